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
		r.Add(localized(CollationUse(name+"() function"), func(locale ctype.Locale) Function {
			return pure(name, takes(types.Text), types.Text, rewriting(func(s string) string { return mapCase(locale, s) }))
		}))
	}
}
