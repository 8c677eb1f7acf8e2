package indexes

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// itemSchema has a column for each strategy, and a primary key of two columns.
const itemSchema = `
	CREATE EXTENSION btree_gist; CREATE EXTENSION btree_gin; CREATE EXTENSION pg_trgm; CREATE EXTENSION hstore; CREATE EXTENSION ltree;
	CREATE TABLE item (shop int, id int, n int, tags int[], doc jsonb, words tsvector, during int8range, amounts nummultirange,
		host inet, spot point, name text, pairs hstore, path ltree, paths ltree[], PRIMARY KEY (shop, id))`

// indexings are two ways to index the table.
var indexings = map[string]string{
	"apart": `CREATE INDEX ON item (n); CREATE INDEX ON item USING gin (tags); CREATE INDEX ON item USING gin (doc);
		CREATE INDEX ON item USING gin (words); CREATE INDEX ON item USING gist (during); CREATE INDEX ON item USING gist (amounts);
		CREATE INDEX ON item USING spgist (host); CREATE INDEX ON item USING gist (spot);
		CREATE INDEX ON item USING gin (name gin_trgm_ops); CREATE INDEX ON item USING gin (pairs);
		CREATE INDEX ON item USING gist (path); CREATE INDEX ON item USING gist (paths)`,
	"together": `CREATE INDEX ON item USING gin (tags, doc jsonb_path_ops, (tags[2:])); CREATE INDEX ON item USING gist (n, during, words);
		CREATE INDEX ON item USING gist (shop, amounts, spot); CREATE INDEX ON item USING brin (host, id);
		CREATE INDEX ON item USING gin (doc, id) WHERE n = 1; CREATE INDEX ON item USING gist (shop, path, name gist_trgm_ops, pairs)`,
}

type generator struct{ *rand.Rand }

func (g generator) of(choices ...string) string { return choices[g.IntN(len(choices))] }

// several joins up to so many things.
func (g generator) several(most int, separator string, one func() string) string {
	parts := make([]string, g.IntN(most+1))
	for i := range parts {
		parts[i] = one()
	}
	return strings.Join(parts, separator)
}

func (g generator) number() string { return g.of("0", "1", "2", "3") }

func (g generator) tags() string {
	return "'{" + g.several(3, ",", func() string { return g.of("1", "2", "3", "4", "5", "NULL") }) + "}'::int[]"
}

func (g generator) scalar() string {
	return g.of(`"a"`, `"b"`, "1", "1.0", "10", "true", "null", `"1"`)
}

func (g generator) json(depth int) string {
	switch kind := g.IntN(4); {
	case depth == 0 || kind == 0:
		return g.scalar()
	case kind == 1:
		return "[" + g.several(3, ",", func() string { return g.json(depth - 1) }) + "]"
	}
	return "{" + g.several(2, ",", func() string { return g.of(`"a":`, `"b":`) + g.json(depth-1) }) + "}"
}

func (g generator) doc() string { return "'" + g.json(1+g.IntN(2)) + "'::jsonb" }

func (g generator) names() string {
	return "'{" + g.several(2, ",", func() string { return g.of("a", "b", "1", "NULL") }) + "}'::text[]"
}

func (g generator) steps() string {
	return g.several(2, "", func() string { return g.of(".a", ".b", ".a", "[*]", "[0]", ".*", ".**", ".size()") })
}

func (g generator) predicate(start string, depth int) string {
	if depth == 0 || g.IntN(2) == 0 {
		return g.of(start, start, "$") + g.steps() + g.of(" == ", " == ", " != ") + g.scalar()
	}
	left, right := g.predicate(start, depth-1), g.predicate(start, depth-1)
	filtered := start + g.steps() + " ? (" + g.predicate("@", depth-1) + ")"
	return g.of("("+left+" && "+right+")", "("+left+" || "+right+")", "!("+left+")", "exists("+filtered+")")
}

func (g generator) word() string { return g.of("a", "ab", "abc", "b", "c") }

func (g generator) words() string {
	return "'" + g.several(4, " ", func() string { return g.word() + g.of("", ":1", ":2A", ":3", ":2,4B") }) + "'::tsvector"
}

func (g generator) search(depth int) string {
	if depth == 0 || g.IntN(3) == 0 {
		return g.of("", "", "", "!") + g.word() + g.of("", "", "", ":*", ":A", ":*B")
	}
	return g.of("", "", "", "!") + "(" + g.search(depth-1) + g.of(" & ", " | ", " <-> ") + g.search(depth-1) + ")"
}

// span picks two of some rising bounds, of which the first and the last are none.
func (g generator) span(bounds ...string) string {
	first := g.IntN(len(bounds) - 1)
	last := max(1, first+g.IntN(len(bounds)-first))
	return g.of("[", "(") + bounds[first] + "," + bounds[last] + g.of("]", ")")
}

func (g generator) during() string {
	return "'" + g.span("", "-9223372036854775807", "-600", "0", "1", "2", "7", "8", "9", "64", "70000", "9223372036854775806", "") +
		"'::int8range"
}

func (g generator) amounts() string {
	one := func() string {
		return g.span("", "-1e400", "-2.5", "0", "1e-400", "1", "1.00000000000000000001", "3", "Infinity", "NaN", "")
	}
	return "'{" + g.several(2, ",", one) + "}'::nummultirange"
}

func (g generator) host() string {
	return "'" + g.of("10.0.0.1", "10.0.0.1/8", "10.0.0.0/8", "10.0.0.0/24", "10.1.2.3/16", "10.255.255.255", "0.0.0.0/0", "11.0.0.0/7",
		"::1", "::/0", "::1/64") + "'::inet"
}

func (g generator) spot() string {
	coordinate := func() string { return g.of("0", "1", "1.0000005", "-2", "Infinity", "NaN") }
	return "'" + coordinate() + "," + coordinate() + "'::point"
}

func (g generator) syllable() string {
	return g.of("ab", "abc", "Bca", "é", "É", "ı", "i", "c", " ", "-")
}

func (g generator) name() string { return "'" + g.several(4, "", g.syllable) + "'::text" }

func (g generator) pattern() string {
	part := func() string { return g.of(g.syllable(), g.syllable(), g.syllable(), "%", "_", `\c`) }
	return "'" + g.of("%", "%", "") + g.several(3, "", part) + g.of("%", "%", "") + "'"
}

func (g generator) regex(depth int) string {
	piece := func() string {
		atom := g.of(g.syllable(), g.syllable(), g.syllable(), ".", "[a-c]", "[]a|]", `\w`, `\-`, `\x61`)
		if depth > 0 && g.IntN(4) == 0 {
			atom = g.of("(", "(?:") + g.regex(depth-1) + g.of("", "|"+g.regex(depth-1)) + ")"
		}
		return atom + g.of("", "", "", "", "", "*", "+", "?", "{0,2}", "+?")
	}
	return g.of("", "", "^") + g.several(3, "", piece)
}

func (g generator) pairs() string {
	return "'" + g.several(2, ",", func() string { return g.of("a", "b", "1") + "=>" + g.of("a", "1", `""`, "NULL") }) + "'::hstore"
}

func (g generator) path() string {
	return "'" + g.several(3, ".", func() string { return g.of("a", "a", "ab", "b") }) + "'::ltree"
}

// orNull replaces a value now and then.
func (g generator) orNull(value string) string {
	if g.IntN(12) == 0 {
		return "CASE WHEN false THEN " + value + " END"
	}
	return value
}

func (g generator) row() string {
	values := []string{g.number(), g.tags(), g.doc(), g.words(), g.during(), g.amounts(), g.host(), g.spot()}
	values = append(values, g.name(), g.pairs(), g.path(), "ARRAY["+g.path()+", "+g.path()+"]")
	for i := range values {
		values[i] = g.orNull(values[i])
	}
	return strings.Join(values, ", ")
}

// test is a condition that an index can serve.
func (g generator) test() string {
	either := func(column, operators, value string) string {
		operator := " " + g.of(strings.Fields(operators)...) + " "
		return g.of(column+operator+g.orNull(value), value+operator+column)
	}
	const rangeOperators = "= && && @> <@ << >> &< &> -|-"
	return g.of(
		either(g.of("n", "n", "shop", "id"), "= = = < >=", g.number()), "n IN (1, NULL, 3)",
		either(g.of("tags", "tags", "tags[2:]"), "@> <@ && =", g.tags()), either("tags", "@> &&", g.tags()),
		either("doc", "@>", g.doc()), "doc @> ANY (ARRAY["+g.doc()+", "+g.doc()+"])",
		g.of("doc ? 'a'", "doc ?| "+g.names(), "doc ?& "+g.names()),
		"doc @@ '"+g.of("", "strict ")+g.predicate("$", 2)+"'", "doc @? '$"+g.steps()+" ? ("+g.predicate("@", 1)+")'",
		either("words", "@@", "'"+g.search(3)+"'::tsquery"), either("words", "@@", "'"+g.search(1)+"'::tsquery"),
		either("during", rangeOperators, g.during()), "during @> "+g.number()+"::int8", "n = 1 AND during && "+g.during(),
		either("amounts", rangeOperators, g.amounts()), "shop = 1 AND amounts @> 1.0",
		either("host", "= < >= && << <<= >> >>=", g.host()), either("spot", "~= << >> <<| |>>", g.spot()),
		either("name", "= % <% %> <<% %>>", g.name()), "name "+g.of("LIKE", "ILIKE")+" "+g.pattern(),
		"name "+g.of("~", "~*")+" '"+g.regex(2)+"'",
		either("pairs", "@>", g.pairs()), g.of("pairs ? 'a'", "pairs ?| "+g.names(), "pairs ?& "+g.names()),
		either("path", "= < @> <@", g.path()), either("paths", "@> <@", g.path()),
		g.of("path", "paths", "shop = 1 AND path")+" ~ '"+g.of("a", "ab", "A@", "a*", "!a", "a{0,1}")+g.of("", ".*", ".b.*",
			".a|b")+"'::lquery",
	)
}

func (g generator) condition(depth int) string {
	if depth == 0 || g.IntN(3) == 0 {
		return g.test()
	}
	return "(" + g.condition(depth-1) + g.of(" AND ", " AND ", " OR ") + g.of(g.condition(depth-1), g.test(), "id % 2 = 0") + ")"
}

func (g generator) write() string {
	key := fmt.Sprintf("%d, %d", g.IntN(2), g.IntN(40))
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("DELETE FROM item WHERE %s AND id %% 8 = %s", g.test(), g.number())
	case 1:
		return fmt.Sprintf("UPDATE item SET tags = tags[2:], n = %s WHERE %s AND id %% 4 = 0", g.number(), g.test())
	case 2:
		return fmt.Sprintf("DELETE FROM item WHERE shop = 2; UPDATE item SET shop = 2 WHERE (shop, id) = (%s)", key)
	}
	return g.upsert(key)
}

func (g generator) upsert(key string) string {
	const columns = "n, tags, doc, words, during, amounts, host, spot, name, pairs, path, paths"
	row := g.row()
	return fmt.Sprintf("INSERT INTO item VALUES (%s, %s) ON CONFLICT (shop, id) DO UPDATE SET (%s) = (%s)", key, row, columns, row)
}
