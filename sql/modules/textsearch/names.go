package textsearch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The types regconfig and regdictionary. The name of a built-in configuration or dictionary is read and written without a catalog.
var (
	ConfigurationType = defineNamed(3734, 3735, "regconfig", configurationNames())
	DictionaryType    = defineNamed(3769, 3770, "regdictionary", dictionaryNames())
)

func configurationNames() map[string]int64 {
	names := map[string]int64{}
	for _, c := range Configurations {
		names[c.Name.Name] = int64(c.ID)
	}
	return names
}

func dictionaryNames() map[string]int64 {
	names := map[string]int64{Simple.Name: int64(Simple.OID)}
	for _, d := range Stemmers {
		names[d.Name] = int64(d.OID)
	}
	return names
}

func splitName(written string) (schema.Name, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 || len(parts) > 2 {
		return schema.Name{}, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	return schema.Name{Schema: strings.Join(parts[:len(parts)-1], ""), Name: parts[len(parts)-1]}, nil
}

func defineNamed(oid, arrayOID uint32, name string, builtin map[string]int64) (t typed.Type[int64]) {
	builtinNamed := func(text string) int64 {
		if name, _ := splitName(text); name.Schema == "" || name.Schema == schema.PGCatalog {
			return builtin[name.Name]
		}
		return 0
	}
	parse := func(env *types.Env, text string) int64 {
		if number, err := strconv.ParseUint(text, 10, 32); err == nil {
			return int64(number)
		}
		if oid := builtinNamed(text); oid != 0 {
			return oid
		}
		if env == nil || env.Relations == nil {
			sqlerr.Abort(errUndefined(name, text))
		}
		return typed.Must(env.Relations.ObjectOID(t.Type, text))
	}
	format := func(env *types.Env, oid int64) (text string) {
		for name, known := range builtin {
			if known == oid {
				return name
			}
		}
		if env != nil && env.Relations != nil {
			text = env.Relations.ObjectName(t.Type, oid)
		}
		return cmp.Or(text, strconv.FormatInt(oid, 10))
	}
	return typed.Integer(nil).Define(types.Type{
		OID: oid, ArrayOID: arrayOID, Name: name, Size: 4, Category: types.CategoryNumeric,
		Ordered: true, OperatorClass: "oid_ops", RoutinePrefix: name, StableText: true,
		NeedsCatalog: func(text string) bool { return builtinNamed(text) == 0 },
	}, typed.Forms[int64]{
		Parse:  parse,
		Format: format,
		Decode: func(r *typed.Reader) int64 { return int64(uint32(r.Int32())) },
		Encode: func(dst []byte, oid int64) []byte { return typed.AppendInt32(dst, int(oid)) },
	})
}

// kinds has what messages call the values of each type.
var kinds = map[string]string{"regconfig": "configuration", "regdictionary": "dictionary"}

func errUndefined(typeName, written string) error {
	name, _ := splitName(written)
	if slices.Contains(missingLanguages, strings.TrimSuffix(name.Name, stemSuffix)) {
		return sqlerr.Unsupported("the text search %s %s", kinds[typeName], name.Name)
	}
	return sqlerr.New(sqlerr.UndefinedObject, "text search %s \"%s\" does not exist", kinds[typeName], written)
}

func addNames(r *functions.Registry) {
	for _, t := range typed.Takes(ConfigurationType.Type, DictionaryType.Type) {
		types.AddBuiltin(t)
		r.AddCasts(functions.Cast{From: types.Int4, To: t})
	}
	r.AddNames(ConfigurationType.Type, functions.Names{OID: configurationOID, Name: configurationName})
	r.AddNames(DictionaryType.Type, functions.Names{OID: unaccentOID, Name: unaccentName})
}

func configurationOID(ctx *functions.Context, written string) (int64, error) {
	name, err := splitName(written)
	if err != nil {
		return 0, err
	}
	name.Database = ctx.Database
	if ctx.Catalog != nil {
		if found := ctx.Catalog.SearchConfiguration(name, ctx.SearchPath); found != nil {
			return int64(found.ID), nil
		}
	}
	return 0, errUndefined("regconfig", written)
}

func configurationName(ctx *functions.Context, oid int64) string {
	c := Find(ctx.Catalog, ctx.Database, schema.ID(oid))
	if c == nil {
		return ""
	}
	label := parser.QuoteIdentifier(c.Name.Name)
	if found, _ := configurationOID(ctx, label); found == oid && ConfigurationType.NeedsCatalog(label) {
		return label
	}
	return parser.QuoteIdentifier(c.Schema) + "." + label
}

// unaccentOID finds the one dictionary that is not always there.
func unaccentOID(ctx *functions.Context, written string) (int64, error) {
	name, err := splitName(written)
	if err == nil && (name.Name != Unaccent.Name || ctx.Catalog.Extension(ctx.Database, Unaccent.Name) == nil) {
		err = errUndefined("regdictionary", written)
	}
	return int64(Unaccent.OID), err
}

func unaccentName(ctx *functions.Context, oid int64) string {
	if oid != int64(Unaccent.OID) {
		return ""
	}
	return ctx.ExtensionQualifier(Unaccent.Name) + Unaccent.Name
}

// TokenKind returns the number of a kind of token, or 0.
func TokenKind(alias string) int {
	return max(0, slices.IndexFunc(tokenNames[:], func(names [2]string) bool { return names[0] == alias }))
}
