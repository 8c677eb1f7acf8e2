package catalogs

import "github.com/eddydb/eddy/sql/modules/textsearch"

const defaultParser = 3722

func (version) addSearchParser(out *rows) {
	out.add(cells{{"oid", number(defaultParser)}, {"prsname", text("default")}, {"prsnamespace", number(catalogNamespace)}})
}

func (version) addSearchConfigurations(out *rows) {
	out.common(cells{{"cfgnamespace", number(catalogNamespace)}, {"cfgowner", bootstrapRole}, {"cfgparser", number(defaultParser)}})
	for _, c := range textsearch.Configurations {
		out.add(cells{{"oid", number(c.OID)}, {"cfgname", text(c.Name)}})
	}
}

func (version) addDictionaries(out *rows) {
	out.common(cells{{"dictnamespace", number(catalogNamespace)}, {"dictowner", bootstrapRole}})
	for _, c := range textsearch.Configurations {
		oid, name := c.Dictionary()
		out.add(cells{{"oid", number(oid)}, {"dictname", text(name)}})
	}
}

func (version) addSearchMappings(out *rows) {
	for _, c := range textsearch.Configurations {
		for kind, dictionary := range c.Mapping() {
			out.add(cells{
				{"mapcfg", number(c.OID)}, {"maptokentype", number(kind)}, {"mapseqno", number(1)}, {"mapdict", number(dictionary)},
			})
		}
	}
}
