//go:build full

package differential

import (
	"bufio"
	_ "embed"
	"math/rand/v2"
	"regexp"
	"strings"
)

//go:embed testdata/expressions
var expressionTable string

// grammar holds, by type, the literals and the templates of testdata/expressions.
var grammar = func() (g struct{ literals, templates map[string][]string }) {
	g.literals, g.templates = map[string][]string{}, map[string][]string{}
	for lines := bufio.NewScanner(strings.NewReader(expressionTable)); lines.Scan(); {
		if kind, values, ok := strings.Cut(lines.Text(), " is "); ok && !strings.Contains(kind, " ") {
			g.literals[kind] = append(g.literals[kind], strings.Split(values, " ¦ ")...)
		} else if kind, templates, ok := strings.Cut(lines.Text(), " from "); ok && !strings.HasPrefix(kind, "#") {
			g.templates[kind] = append(g.templates[kind], strings.Split(templates, " ¦ ")...)
		}
	}
	return g
}()

var (
	// keyKinds are the types whose equal values print alike.
	keyKinds = []string{"int4", "int4", "int8", "text", "bool", "date"}
	allKinds = append([]string{
		"int2", "numeric", "float8", "timestamp", "timestamptz", "interval", "time", "bytea", "jsonb", "int4[]", "text[]",
	}, keyKinds...)
)

type column struct{ name, kind string }

type generator struct {
	*rand.Rand
	tables []table
	names  int
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) literal(kind string) string {
	if g.oneIn(9) {
		return "NULL::" + kind
	}
	return "'" + pick(g, grammar.literals[kind]) + "'::" + kind
}

var placeholder = regexp.MustCompile(`«([^»]+)»`)

// expression returns one of a type, over the columns in scope.
func (g *generator) expression(kind string, scope []column, depth int) string {
	if depth <= 0 || g.oneIn(5) {
		var fitting []string
		for _, c := range scope {
			if c.kind == kind {
				fitting = append(fitting, c.name)
			}
		}
		if len(fitting) > 0 && !g.oneIn(5) {
			return pick(g, fitting)
		}
		return g.literal(kind)
	}
	template := pick(g, grammar.templates[kind])
	if g.oneIn(6) {
		template = strings.ReplaceAll(pick(g, grammar.templates["each"]), "«same»", "«"+kind+"»")
	}
	template = strings.ReplaceAll(template, "«any»", "«"+pick(g, allKinds)+"»")
	template = strings.ReplaceAll(template, "«key»", "«"+pick(g, keyKinds)+"»")
	return "(" + placeholder.ReplaceAllStringFunc(template, func(match string) string {
		wanted := placeholder.FindStringSubmatch(match)[1]
		if grammar.templates[wanted] == nil { // a word, such as an operator or a field
			return pick(g, grammar.literals[wanted])
		}
		return g.expression(wanted, scope, depth-1)
	}) + ")"
}
