package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// constant marks the places in a generated query where its subscriptions differ.
const constant = "¤"

// generator composes queries from all that is maintained incrementally. Each has the integer
// columns id, k and v, as the tables do. None can fail, and none leaves its result open.
type generator struct {
	*rand.Rand
	names int
}

// scope is the names of some columns.
type scope []string

var rowColumns = scope{"id", "k", "v"}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) of(choices ...string) string { return pick(g.Rand, choices...) }

func (g *generator) alias() (name string, columns scope) {
	g.names++
	name = fmt.Sprint("r", g.names)
	return name, scope{name + ".id", name + ".k", name + ".v"}
}

// fill puts a column for each @, and a condition for each ?.
func (g *generator) fill(template string, in scope) string {
	var text strings.Builder
	for _, r := range template {
		switch r {
		case '@':
			text.WriteString(g.of(in...))
		case '?':
			text.WriteString(g.comparison(in))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (g *generator) comparison(in scope) string {
	return g.fill(g.of(
		"@ = ¤", "@ = ¤", "@ < ¤", "@ >= ¤", "@ <> ¤", "@ IN (¤, ¤, 7)", "@ = ANY (ARRAY[¤, NULL, 1])", "@ BETWEEN ¤ AND 5",
		"@ IS NULL", "@ IS NOT NULL", "@ = @", "@ <= @", "@ IS DISTINCT FROM @", "@ % 2 = 0", "@ + 1 = ¤", "@::text = '¤'",
		"half(@) = ¤", "parity(@) = @",
	), in)
}

func (g *generator) condition(in scope, depth int) string {
	if depth == 0 || g.oneIn(2) {
		return g.fill(g.of("?", "?", "?", "? AND ?", "(? OR ?)", "(@ = ¤ OR @ = @ AND ? OR @ IS NULL)", "(@ = ¤ OR @ = ¤)"), in)
	}
	if g.oneIn(4) {
		return "(" + g.lookup(in) + " OR " + g.comparison(in) + ")"
	}
	nested := g.fill(g.of(
		"EXISTS (%s)", "NOT EXISTS (%s)", "@ IN (SELECT k FROM (%s) s)", "@ NOT IN (SELECT v FROM (%s) s)",
		"@ < ANY (SELECT k FROM (%s) s)", "@ >= ALL (SELECT v FROM (%s) s)", "@ <> ANY (SELECT v FROM (%s) s)",
		"(@ IN (SELECT id FROM (%s) s)) IS NULL", "@ = (SELECT max(k) FROM (%s) s)", "@ < (SELECT count(*) FROM (%s) s)",
	), in)
	return fmt.Sprintf(nested, g.query(in, depth-1)) + g.fill(g.of("", "", " AND ?", " OR ?"), in)
}

// lookup is a test that a key of one table decides.
func (g *generator) lookup(in scope) string {
	name, own := g.alias()
	from := " FROM " + g.of(randomTableNames...) + " " + name + " WHERE " + g.of("true", g.comparison(own))
	if g.oneIn(3) {
		return g.of(in...) + " IN (SELECT " + g.of(own...) + from + ")"
	}
	return g.of("", "NOT ") + "EXISTS (SELECT" + from + " AND " + g.of(own...) + " = " + g.of(in...) + ")"
}

// page is the first rows of a table, with what belongs to each.
func (g *generator) page(outer scope, depth int) string {
	name, own := g.alias()
	table, all := g.of("a", "b")+" "+name, slices.Concat(own, outer)
	order := " ORDER BY " + g.of("", own[1]+", ", own[2]+" DESC, ", "("+g.lookup(own)+") IS TRUE, ") + own[0] + g.of("", " DESC")
	limit := " LIMIT " + g.of("1", "2", "¤") + g.of("", "", " OFFSET 1")
	right, added := g.item(all, "LATERAL ", depth)
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("SELECT * FROM %s WHERE %s%s%s", table, g.condition(all, depth), order, limit)
	case 1:
		return fmt.Sprintf("SELECT %s, %s AS k, %s AS v FROM %s %s %s ON %s = %s GROUP BY %[1]s HAVING %[9]s%s%s", own[0],
			g.aggregate(added),
			g.aggregate(added), table, g.of("JOIN", "LEFT JOIN"), right, g.of(added...), g.of(own...), g.of("true", "count(*) > 1"),
			order, limit)
	case 2:
		return fmt.Sprintf("SELECT id, k, n::int AS v FROM (SELECT id, k, %s n FROM %s ORDER BY %s%s) s", g.of(
			"rank() OVER (ORDER BY k DESC)", "dense_rank() OVER (ORDER BY k DESC, v)", "row_number() OVER (ORDER BY k DESC, id)",
		), table, g.of("k DESC, id", "n, id DESC", "k DESC, v, id", "n DESC, id"), limit)
	}
	return fmt.Sprintf("SELECT %s, %s, %s FROM %s %s (%s) %s ON true%s, 2, 3%s", own[0], added[1], added[2], table,
		g.of("JOIN LATERAL", "LEFT JOIN LATERAL"), g.query(all, depth-1), strings.TrimSuffix(added[0], ".id"), order, limit)
}

func (g *generator) value(in scope, depth int) string {
	if depth == 0 || !g.oneIn(6) {
		return g.fill(g.of("@", "@", "@", "@", "@", "@ + ¤", "coalesce(@, ¤)", "CASE WHEN ? THEN @ END", "¤"), in)
	}
	return fmt.Sprintf(g.of(
		"(SELECT sum(v)::int FROM (%s) s)", "(SELECT k FROM (%s) s ORDER BY v DESC, k LIMIT 1)", "(EXISTS (%s))::int",
		"cardinality(ARRAY(SELECT k FROM (%s) s))",
	), g.query(in, depth-1))
}

func (g *generator) aggregate(in scope) string {
	return "(" + g.fill(g.of(
		"count(*)", "count(@)", "sum(@)", "min(@)", "max(@)", "avg(@) * 2", "count(DISTINCT @)", "sum(DISTINCT @)",
		"max(@) FILTER (WHERE ?)",
		"sum(@ * 0.5)", "sum(@ * 0.25::float8)", "max(@::text)", "bool_or(?)", "(array_agg(DISTINCT @))[2]",
		"mode() WITHIN GROUP (ORDER BY @)", "largest(@::int)",
		"length(json_agg(@)::text)", "percentile_disc(0.5) WITHIN GROUP (ORDER BY @)",
	), in) + ")::int"
}

func (g *generator) window(in scope) string {
	return "(" + g.fill(g.of("rank()", "dense_rank()", "sum(@)", "count(*)", "min(@)")+" OVER ("+g.of("", "PARTITION BY @")+" ORDER BY @ "+
		g.of("", "DESC", "RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING"), in) + "))::int"
}

func (g *generator) item(outer scope, lateral string, depth int) (string, scope) {
	name, columns := g.alias()
	switch {
	case depth > 0 && g.oneIn(3):
		return fmt.Sprintf("%s(%s) %s", lateral, g.query(outer, depth-1), name), columns
	case g.oneIn(15):
		return "of_key(" + g.of(append(scope{"¤"}, outer...)...) + ") " + name, columns
	case g.oneIn(20):
		return "(VALUES (1, 1, 2), (2, ¤, NULL), (2, 0, 0)) " + name + " (id, k, v)", columns
	}
	return g.of(randomTableNames...) + " " + name, columns
}

func (g *generator) from(outer scope, depth int) (string, scope) {
	text, columns := g.item(outer, "", depth)
	for range pick(g.Rand, 0, 0, 0, 1, 1, 2) {
		kind, lateral, visible := g.of("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"), "", outer
		if (kind == "JOIN" || kind == "LEFT JOIN") && g.oneIn(2) {
			lateral = "LATERAL "
			visible = slices.Concat(outer, columns)
		}
		right, added := g.item(visible, lateral, depth)
		on := g.of(columns...) + g.of(" = ", " = ", " = ", " = ", " + 1 = ") + g.of(added...)
		columns = slices.Concat(columns, added)
		if kind != "FULL JOIN" && g.oneIn(3) {
			on += g.of(" AND ", " AND ", " OR ") + "(" + g.condition(columns, depth/2) + ")"
		}
		text = fmt.Sprintf("%s %s %s ON %s", text, kind, right, on)
	}
	return text, columns
}

func (g *generator) selection(outer scope, depth int) string {
	from, own := g.from(outer, depth)
	all, conditions := slices.Concat(own, own, outer), []string{"true"}
	if outer != nil && !g.oneIn(4) {
		conditions = append(conditions, g.of(own...)+g.of(" = ", " = ", " = ", " > ")+g.of(outer...))
	}
	if g.oneIn(2) {
		conditions = append(conditions, "("+g.condition(all, depth)+")")
	}
	outputs, rest := []any{g.value(all, depth), g.value(all, 0), g.value(all, 0)}, ""
	switch g.IntN(12) {
	case 0:
		outputs = []any{g.aggregate(own), g.aggregate(own), g.aggregate(own)}
	case 1, 2:
		outputs = []any{g.aggregate(own), g.of(own...), g.aggregate(own)}
		rest = " GROUP BY 2" + g.of("", "", ", "+g.of(own...), " HAVING "+g.aggregate(own)+" > ¤")
	case 3:
		outputs[2] = g.window(own)
	}
	return "SELECT " + g.of("", "", "", "", "DISTINCT ") + fmt.Sprintf("%s AS id, %s AS k, %s AS v", outputs...) +
		" FROM " + from + " WHERE " + strings.Join(conditions, " AND ") + rest
}

// order has no ties but between equal rows.
func (g *generator) order() string {
	var keys []string
	for _, i := range g.Perm(len(rowColumns)) {
		keys = append(keys, rowColumns[i]+g.of("", "", " DESC", " NULLS FIRST"))
	}
	return "ORDER BY " + strings.Join(keys, ", ")
}

// query may read the outer columns.
func (g *generator) query(outer scope, depth int) string {
	inner := func() string { return g.query(outer, depth-1) }
	switch choice := g.IntN(18); {
	case choice < 3:
		return fmt.Sprintf("%s %s LIMIT %s OFFSET %s", g.selection(outer, depth), g.order(), g.of("1", "2", "3", "¤"), g.of("0", "0", "1"))
	case choice == 3: // which an index can give
		return fmt.Sprintf("SELECT * FROM %s WHERE k = %s ORDER BY id %s LIMIT 2", g.of("a", "b", "d"),
			g.of(append(scope{"¤"}, outer...)...), g.of("", "DESC"))
	case depth > 0 && choice >= 16:
		return g.page(outer, depth)
	case depth == 0 || choice > 8:
		return g.selection(outer, depth)
	case choice < 6:
		return fmt.Sprintf("(%s) %s %s (%s)", inner(), g.of("UNION", "INTERSECT", "EXCEPT"), g.of("", "ALL"), inner())
	case choice == 6:
		return fmt.Sprintf("SELECT id, k, n::int AS v FROM (SELECT *, %s) n FROM (%s) s) s WHERE n %s", g.of(
			"row_number() OVER (PARTITION BY k "+g.order(), "rank() OVER (ORDER BY k DESC", "dense_rank() OVER (PARTITION BY k ORDER BY v",
		), inner(), g.of("= 1", "<= ¤", "< 3", "> 1"))
	case choice == 7:
		return fmt.Sprintf("SELECT DISTINCT ON (k) * FROM (%s) s ORDER BY k, v DESC, id", inner())
	}
	name, _ := g.alias()
	return fmt.Sprintf("WITH %s AS %s (%s) SELECT x.id, y.k, x.v FROM %[1]s x %[4]s %[1]s y ON x.k = y.v",
		name, g.of("", "MATERIALIZED"), inner(), g.of("JOIN", "LEFT JOIN", "FULL JOIN"))
}

// template returns a query with places for constants.
func (g *generator) template() string { return g.query(nil, pick(g.Rand, 0, 1, 1, 1, 2, 2, 3)) }

func (g *generator) instance(template string) string {
	for strings.Contains(template, constant) {
		template = strings.Replace(template, constant, g.of("0", "1", "1", "2", "2", "3"), 1)
	}
	return template
}
