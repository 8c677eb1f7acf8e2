//go:build full

package differential

import (
	"fmt"
	"slices"
	"strings"
)

type table struct {
	name    string
	columns []column // the first is a unique int4
}

// relation is a query, or an item of FROM, with the columns that it gives.
type relation struct {
	sql     string
	columns []column
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func list[T any](items []T, write func(T) string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = write(item)
	}
	return strings.Join(written, ", ")
}

func nameOf(c column) string { return c.name }

// routines are those that testdata/expressions calls, with its collation.
const routines = `CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
	CREATE FUNCTION same(anyelement) RETURNS anyelement LANGUAGE plpgsql IMMUTABLE AS $$
		DECLARE v $1%TYPE := $1; BEGIN RETURN v; END $$;
	CREATE FUNCTION either(test bool, a anyelement, b anyelement) RETURNS anyelement LANGUAGE sql STABLE
		AS 'SELECT CASE WHEN test THEN a ELSE b END';
	CREATE FUNCTION mix(a int4, b int4 DEFAULT 3) RETURNS int4 IMMUTABLE STRICT RETURN coalesce(a # b, 0) % 7;
	CREATE FUNCTION as_number(s text) RETURNS int4 LANGUAGE plpgsql IMMUTABLE AS $$
		BEGIN RETURN s::int4; EXCEPTION WHEN data_exception THEN RETURN length(s); END $$`

// trigger returns the statements that give a table a trigger, which changes or skips rows.
func (g *generator) trigger(t table) []string {
	row := g.aliased("", t.columns).columns
	for i, c := range t.columns {
		row[i].name = "NEW." + c.name
	}
	return []string{
		fmt.Sprintf(`CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $body$
			BEGIN IF NEW.k = %d THEN RETURN NULL; END IF; %s := %s; RETURN NEW; END $body$`,
			t.name, g.IntN(4), row[2].name, g.expression(row[2].kind, row, 0)),
		fmt.Sprintf("CREATE TRIGGER adjust BEFORE %s ON %s FOR EACH ROW WHEN (NEW.id %% 3 > 0) EXECUTE FUNCTION %[2]s()",
			pick(g, []string{"INSERT", "UPDATE", "INSERT OR UPDATE OF k"}), t.name),
	}
}

// partitioned turns a table's definition into that of one with partitions, of which one has its columns in reverse.
func (g *generator) partitioned(definition string, t table, declare func(column) string) []string {
	strategies := [][]string{
		{"RANGE", "FOR VALUES FROM (MINVALUE) TO (4)", "FOR VALUES FROM (4) TO (9)", "FOR VALUES FROM (9) TO (MAXVALUE)"},
		{"LIST", "FOR VALUES IN (1, 5, 9)", "FOR VALUES IN (0, 2)", "DEFAULT"},
		{"HASH", "FOR VALUES WITH (MODULUS 2, REMAINDER 0)", "FOR VALUES WITH (MODULUS 4, REMAINDER 1)",
			"FOR VALUES WITH (MODULUS 4, REMAINDER 3)"},
	}
	chosen := pick(g, strategies)
	var reversed []string
	for _, c := range slices.Backward(t.columns[1:]) {
		reversed = append(reversed, declare(c))
	}
	return []string{
		definition + " PARTITION BY " + chosen[0] + " (id)",
		fmt.Sprintf("CREATE TABLE %s_1 PARTITION OF %[1]s %s", t.name, chosen[1]),
		fmt.Sprintf("CREATE TABLE %s_2 (%s, id int NOT NULL)", t.name, strings.Join(reversed, ", ")),
		fmt.Sprintf("ALTER TABLE %s ATTACH PARTITION %[1]s_2 %s", t.name, chosen[2]),
		fmt.Sprintf("CREATE TABLE %s_3 PARTITION OF %[1]s %s", t.name, chosen[3]),
	}
}

// schema replaces the tables with new ones, and returns the statements that do so.
func (g *generator) schema() (statements []string) {
	for _, t := range g.tables {
		statements = append(statements, "DROP TABLE "+t.name)
	}
	g.tables = nil
	collation := pick(g, []string{"", ` COLLATE "en-x-icu"`}) // one for all columns, as two could not be compared
	declare := func(c column) string {
		if strings.HasPrefix(c.kind, "text") {
			return c.name + " " + c.kind + collation
		}
		return c.name + " " + c.kind
	}
	for range 4 {
		t := table{g.name("t"), []column{{"id", "int4"}, {"k", "int4"}}}
		for i := range 2 + g.IntN(4) {
			t.columns = append(t.columns, column{fmt.Sprint("c", i), pick(g, allKinds)})
		}
		g.tables = append(g.tables, t)
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s, %s (id))", t.name,
			list(t.columns, declare), pick(g, []string{"PRIMARY KEY", "UNIQUE"})))
		if g.oneIn(3) {
			statements = append(statements[:len(statements)-1], g.partitioned(statements[len(statements)-1], t, declare)...)
		}
		for range g.IntN(3) {
			statements = append(statements, fmt.Sprintf("CREATE INDEX ON %s (%s %s, %s) %s", t.name, pick(g, t.columns).name,
				pick(g, []string{"", "DESC", "NULLS FIRST"}), pick(g, t.columns).name, pick(g, []string{"", "", "WHERE k IS NOT NULL"})))
		}
		if g.oneIn(2) {
			statements = append(statements, g.trigger(t)...)
		}
		for id := range g.IntN(12) {
			statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES (%d, %s)", t.name, id, g.values(t.columns[1:])))
		}
	}
	return statements
}

func (g *generator) values(columns []column) string {
	return list(columns, func(c column) string { return g.literal(c.kind) })
}

func (g *generator) aliased(sql string, columns []column) relation {
	alias := g.name("r")
	r := relation{sql: sql + " " + alias}
	for _, c := range columns {
		r.columns = append(r.columns, column{alias + "." + c.name, c.kind})
	}
	return r
}

func (g *generator) from(outer []column, depth int) relation {
	item := func(lateral string, visible []column) relation {
		if depth > 0 && g.oneIn(5) {
			q := g.query(visible, depth-1, g.kinds(allKinds, "int4"))
			return g.aliased(lateral+"("+q.sql+")", q.columns)
		}
		t := pick(g, g.tables)
		return g.aliased(t.name, t.columns)
	}
	left := item("", outer)
	for range max(0, g.IntN(4)-1) {
		kind, lateral, visible := pick(g, []string{"JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}), "", outer
		if kind != "RIGHT JOIN" && kind != "FULL JOIN" && g.oneIn(2) {
			lateral = "LATERAL "
			visible = slices.Concat(outer, left.columns)
		}
		right := item(lateral, visible)
		both := slices.Concat(left.columns, right.columns)
		on := g.columnOf("int4", left.columns) + " = " + g.columnOf("int4", right.columns)
		if kind != "FULL JOIN" && g.oneIn(3) {
			on += pick(g, []string{" AND ", " OR "}) + g.expression("bool", both, 1)
		}
		left = relation{fmt.Sprintf("%s %s %s ON %s", left.sql, kind, right.sql, on), both}
	}
	return left
}

func (g *generator) columnOf(kind string, scope []column) string {
	return pick(g, slices.DeleteFunc(slices.Clone(scope), func(c column) bool { return c.kind != kind })).name
}

func (g *generator) kinds(choices []string, first ...string) []string {
	for range 1 + g.IntN(2) {
		first = append(first, pick(g, choices))
	}
	return first
}

func (g *generator) condition(scope []column, depth int) string {
	c := pick(g, scope)
	switch choice := g.IntN(8); {
	case choice == 0 && depth > 0:
		return pick(g, []string{"", "NOT "}) + "EXISTS (" + g.query(scope, depth-1, []string{"int4"}).sql + ")"
	case choice == 1 && depth > 0:
		return g.columnOf("int4", scope) + pick(g, []string{" IN", " NOT IN", " < ANY", " >= ALL"}) + " (" + g.query(scope, depth-1,
			[]string{"int4"}).sql + ")"
	case choice == 2 && depth > 0:
		return g.columnOf("int4", scope) + " <= (SELECT " + pick(g, []string{"count", "max", "sum"}) + "(o1) FROM (" + g.query(scope,
			depth-1, []string{"int4"}).sql + ") s)"
	case choice == 3:
		return "(" + g.condition(scope, depth) + pick(g, []string{" AND ", " AND ", " OR "}) + g.condition(scope, 0) + ")"
	case choice < 7:
		return c.name + " " + pick(g, grammar.literals["compare"]) + " " + g.expression(c.kind, scope, 0)
	}
	return g.expression("bool", scope, 2)
}

// aggregates lists, by result, calls whose value does not depend on the order of rows.
var aggregates = map[string][]string{
	"int4": {
		"min(«int4»)", "max(«int4»)", "bit_or(«int4»)", "count(*)::int4",
	}, "int8": {"count(«any»)", "sum(«int4»)", "count(DISTINCT «key»)"},
	"numeric": {"avg(«int4»)", "sum(«numeric»)", "var_pop(«int4»)", "sum(«int8») FILTER (WHERE «bool»)"},
	"text":    {"max(«text»)", "min(«text»)"}, "bool": {"bool_and(«bool»)", "bool_or(«bool»)"}, "date": {"min(«date»)"},
	"interval": {"sum(«interval»)"}, "timestamp": {"max(«timestamp»)"},
	"int4[]": {"array_agg(DISTINCT «int4»)"}, "float8": {"percentile_cont(0.25) WITHIN GROUP (ORDER BY «int4»)"},
}

func (g *generator) fill(template string, scope []column) string {
	template = strings.NewReplacer("«any»", "«"+pick(g, allKinds)+"»", "«key»", "«"+pick(g, keyKinds)+"»").Replace(template)
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		return g.expression(placeholder.FindStringSubmatch(match)[1], scope, g.IntN(2))
	})
}

// windowed returns a call whose value is the same for peers.
func (g *generator) windowed(kind string, scope []column) string {
	call := pick(g, map[string][]string{
		"int8": {"rank()", "dense_rank()", "sum(«int4»)", "count(«any»)"}, "int4": {"min(«int4»)", "max(«int4»)"},
	}[kind])
	return fmt.Sprintf("%s OVER (%s ORDER BY %s %s %s)", g.fill(call, scope),
		pick(g, []string{"", "PARTITION BY " + g.columnOf("int4", scope)}),
		g.columnOf("int4", scope), pick(g, []string{"", "DESC"}), pick(g, []string{
			"", "RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING", "GROUPS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP",
			"GROUPS 2 PRECEDING EXCLUDE CURRENT ROW",
		}))
}

// query returns a SELECT with columns of the given types, named o1, o2 and so on.
func (g *generator) query(outer []column, depth int, kinds []string) (q relation) {
	for i, kind := range kinds {
		q.columns = append(q.columns, column{fmt.Sprint("o", i+1), kind})
	}
	comparable := !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(keyKinds, kind) })
	switch choice := g.IntN(10); {
	case choice == 0 && depth > 0 && comparable:
		q.sql = fmt.Sprintf("(%s) %s %s (%s)", g.query(outer, depth-1, kinds).sql, pick(g, []string{"UNION", "INTERSECT", "EXCEPT"}),
			pick(g, []string{"", "ALL"}), g.query(outer, depth-1, kinds).sql)
	case choice == 1 && depth > 0:
		name := g.name("w")
		q.sql = fmt.Sprintf("WITH %s AS %s (%s) SELECT * FROM %[1]s UNION ALL SELECT * FROM %[1]s WHERE %[4]s", name,
			pick(g, []string{"", "MATERIALIZED", "NOT MATERIALIZED"}), g.query(outer, depth-1, kinds).sql,
			g.expression("bool", q.columns, 1))
	default:
		q.sql = g.selectCore(outer, depth, q.columns, comparable)
	}
	if comparable && g.oneIn(4) {
		q.sql += fmt.Sprintf(" ORDER BY %s LIMIT %d OFFSET %d", g.order(q.columns), g.IntN(6), g.IntN(2))
	}
	return q
}

func (g *generator) order(columns []column) string {
	return list(columns, func(c column) string { return c.name + pick(g, []string{"", "", " DESC", " NULLS FIRST"}) })
}

func (g *generator) selectCore(outer []column, depth int, outputs []column, comparable bool) string {
	from := g.from(outer, depth)
	scope, rest := slices.Concat(from.columns, outer), ""
	if outer != nil && !g.oneIn(4) {
		rest = fmt.Sprintf(" WHERE %s = %s AND %s", g.columnOf("int4", from.columns), g.columnOf("int4", outer), g.condition(scope, depth))
	} else if !g.oneIn(3) {
		rest = " WHERE " + g.condition(scope, depth)
	}
	output := func(c column) string {
		if (c.kind == "int4" || c.kind == "int8") && g.oneIn(8) {
			return g.windowed(c.kind, from.columns)
		}
		return g.expression(c.kind, scope, g.IntN(3))
	}
	if g.oneIn(4) {
		keys := []column{{g.columnOf("int4", from.columns), "int4"}, {g.columnOf("int4", from.columns), "int4"}}[:1+g.IntN(2)]
		rest += fmt.Sprintf(pick(g, []string{
			" GROUP BY %s", " GROUP BY %s", " GROUP BY ROLLUP (%s)", " GROUP BY %s HAVING count(*) > 1",
		}), list(keys, nameOf))
		output = func(c column) string {
			if calls := aggregates[c.kind]; calls != nil && !g.oneIn(3) {
				return g.fill(pick(g, calls), from.columns)
			}
			return g.expression(c.kind, keys, 1)
		}
	}
	distinct := ""
	if comparable && g.oneIn(6) {
		distinct = "DISTINCT "
	}
	return "SELECT " + distinct + list(outputs, func(c column) string { return output(c) + " AS " + c.name }) + " FROM " + from.sql + rest
}

// write returns a statement whose effect does not depend on the order of rows.
func (g *generator) write() string {
	t := pick(g, g.tables)
	own := g.aliased(t.name+" AS", t.columns)
	c := pick(g, t.columns[1:])
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("DELETE FROM %s WHERE %s = %d AND %s RETURNING *", own.sql, own.columns[0].name, g.IntN(14),
			g.condition(own.columns, 1))
	case 1, 2:
		return fmt.Sprintf("UPDATE %s SET %s = %s WHERE %s RETURNING *", own.sql, c.name, g.expression(c.kind, own.columns, 1),
			g.condition(own.columns, 1))
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%d, %s) %s RETURNING *", own.sql, g.IntN(14), g.values(t.columns[1:]),
		pick(g, []string{"", "ON CONFLICT DO NOTHING", fmt.Sprintf("ON CONFLICT (id) DO UPDATE SET %s = excluded.%[1]s", c.name)}))
}
