package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const (
	defaultParser                  = 3722
	pgTSConfig, pgTSDict schema.ID = 3602, 3600
)

func (version) addSearchParser(out *rows) {
	out.add(cells{{"oid", number(defaultParser)}, {"prsname", text("default")}, {"prsnamespace", number(catalogNamespace)}})
}

// eachConfiguration turns the filler of users' configurations into that of the built-in ones.
func eachConfiguration(add func(version, *rows, *schema.SearchConfiguration)) func(version, *rows) {
	return func(v version, out *rows) {
		for _, c := range textsearch.Configurations {
			add(v, out, (*schema.SearchConfiguration)(c))
		}
	}
}

func (v version) addSearchConfiguration(out *rows, c *schema.SearchConfiguration) {
	out.add(cells{
		{"oid", number(c.ID)}, {"cfgname", text(c.Name.Name)}, {"cfgnamespace", v.namespaceOf(c)}, {"cfgowner", v.owner(c)},
		{"cfgparser", number(defaultParser)},
	})
}

func (version) addSearchMapping(out *rows, c *schema.SearchConfiguration) {
	for kind, dictionaries := range c.Mapping {
		for i, oid := range dictionaries {
			out.add(cells{{"mapcfg", number(c.ID)}, {"maptokentype", number(kind)}, {"mapseqno", number(i + 1)}, {"mapdict", number(oid)}})
		}
	}
}

func addDictionary(out *rows, d *textsearch.Dictionary, namespace types.Value) {
	out.add(cells{{"oid", number(d.OID)}, {"dictname", text(d.Name)}, {"dictnamespace", namespace}, {"dictowner", bootstrapRole}})
}

func (version) addDictionaries(out *rows) {
	for _, d := range slices.Concat([]*textsearch.Dictionary{textsearch.Simple}, textsearch.Stemmers) {
		addDictionary(out, d, number(catalogNamespace))
	}
}

func (v version) addExtensionDictionary(out *rows, e *schema.Extension) {
	if e.Name.Name == textsearch.Unaccent.Name {
		addDictionary(out, textsearch.Unaccent, v.namespaceOf(e))
	}
}

func configurationIsVisible(ctx *functions.Context, args []types.Value) (types.Value, error) {
	c := textsearch.Find(ctx.Catalog, ctx.Database, schema.ID(args[0].Int()))
	if c == nil {
		return types.Null, nil
	}
	return flag(textsearch.ConfigurationType.Text(&ctx.Env, args[0]) == parser.QuoteIdentifier(c.Name.Name)), nil
}
