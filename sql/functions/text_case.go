package functions

import (
	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/types"
)

func addTextCaseFunctions(r *Registry) {
	mappings := map[string]func(ctype.Locale, string) string{
		"lower":   ctype.Locale.Lower,
		"upper":   ctype.Locale.Upper,
		"initcap": ctype.Locale.Initcap,
	}
	for name, mapCase := range mappings {
		r.Add(localized(func(locale ctype.Locale) Function {
			return pure(name, takes(types.Text), types.Text, rewriting(func(s string) string { return mapCase(locale, s) }))
		}))
	}
}

// asciiSuffix ends the name of a function's ASCII form. Expressions are compared by their
// functions' names, and the two forms must never pass for each other.
const asciiSuffix = "_ascii"

// localized builds a function that classifies characters or maps their case, with its ASCII form.
func localized(build func(ctype.Locale) Function) Function {
	f := build(ctype.Unicode)
	f.ASCII = new(build(ctype.ASCII))
	f.ASCII.Name += asciiSuffix
	return f
}
