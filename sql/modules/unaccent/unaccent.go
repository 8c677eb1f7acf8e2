package unaccent

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// replacements has a character on each line and, after a tab, what takes its place. The pairs are those that PostgreSQL 15 derives
// from the Unicode Consortium's character database and its Latin-ASCII transliteration. Indexes hold the results, so none may change.
//
//go:embed replacements.txt
var replacements string

var replacer = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for line := range strings.Lines(replacements) {
		from, to, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		pairs = append(pairs, from, strings.TrimSpace(to))
	}
	return strings.NewReplacer(pairs...)
})

// Add adds the functions. They are stable, as in PostgreSQL.
func Add(r *functions.Registry) {
	r.Add(
		typed.With(functions.Stable, typed.Unary("unaccent", typed.Text, typed.Text, Strip)),
		typed.With(functions.Stable, typed.Binary("unaccent", typed.Integer(types.ByName("regdictionary")), typed.Text, typed.Text,
			stripWith)),
	)
}

// DictionaryOID is that of the extension's text search dictionary.
const DictionaryOID = 4990

// Strip removes accents.
func Strip(text string) string { return replacer().Replace(text) }

func stripWith(dictionary int64, text string) string {
	if dictionary != DictionaryOID {
		sqlerr.Abort(sqlerr.Unsupported("unaccent with another dictionary"))
	}
	return Strip(text)
}
