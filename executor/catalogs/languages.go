package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// language is a row of pg_language. Everyone may use a trusted one.
type language struct {
	oid                    schema.ID
	name, comment          string
	trusted                bool
	call, inline, validate string
}

var plpgsql = language{
	oid: 13903, name: schema.LanguagePLpgSQL, comment: "PL/pgSQL procedural language", trusted: true,
	call: "plpgsql_call_handler", inline: "plpgsql_inline_handler", validate: "plpgsql_validator",
}

var languages = []language{
	{oid: 12, name: schema.LanguageInternal, comment: "built-in functions", validate: "fmgr_internal_validator"},
	{oid: 13, name: "c", comment: "dynamically-loaded C functions", validate: "fmgr_c_validator"},
	{oid: 14, name: schema.LanguageSQL, comment: "SQL-language functions", trusted: true, validate: "fmgr_sql_validator"},
	plpgsql,
}

func (l language) handlers() []string {
	return slices.DeleteFunc([]string{l.call, l.inline, l.validate}, func(name string) bool { return name == "" })
}

func (l language) address() address { return address{class: pgLanguage, oid: l.oid} }

// languageNamed returns the zero language for an unknown name.
func languageNamed(name string) language {
	for _, l := range languages {
		if l.name == name {
			return l
		}
	}
	return language{}
}

func (version) addLanguages(out *rows) {
	for _, l := range languages {
		out.add(cells{
			{"oid", number(l.oid)}, {"lanname", text(l.name)}, {"lanowner", bootstrapRole},
			{"lanispl", flag(l.call != "")}, {"lanpltrusted", flag(l.trusted)}, {"lanplcallfoid", number(procedureOID(l.call))},
			{"laninline", number(procedureOID(l.inline))}, {"lanvalidator", number(procedureOID(l.validate))},
		})
	}
}

// findLanguage returns a stand-in with a language's privileges, which cannot be changed.
func findLanguage(_ *functions.Context, args []types.Value) (schema.Owned, error) {
	for _, l := range languages {
		if isName(args[0]) && l.name == args[0].Str() || !isName(args[0]) && int64(l.oid) == args[0].Int() {
			return &schema.Domain{}, nil // which everyone may use too
		}
	}
	if isName(args[0]) {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "language \"%s\" does not exist", args[0].Str())
	}
	return nil, nil
}
