package catalogs

import (
	"cmp"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const defaultCollation, cCollation schema.ID = 100, 950

// collationOf returns 0 for a type that takes none.
func collationOf(t *types.Type) schema.ID { return collationOID(t.Collation()) }

func columnCollation(column *schema.Column) schema.ID {
	return collationOID(cmp.Or(column.Collation, column.Type.Collation()))
}

// collationOID returns 0 for an unknown name.
func collationOID(wanted types.Collation) schema.ID {
	if definition := wanted.Definition(); definition != nil {
		return schema.ID(definition.OID)
	}
	return 0
}

func (version) addCollations(out *rows) {
	out.common(cells{{"collnamespace", number(catalogNamespace)}, {"collowner", bootstrapRole}})
	out.common(cells{{"collisdeterministic", yes}, {"collencoding", number(-1)}})
	for _, collation := range types.Collations {
		oid, name := schema.ID(collation.OID), string(collation.Name)
		locale := choose(oid == defaultCollation, types.Null, text(choose(name == "POSIX", name, "C")))
		out.add(cells{
			{"oid", number(oid)}, {"collname", text(name)}, {"collprovider", number(choose(oid == defaultCollation, 'd', 'c'))},
			{"collcollate", locale}, {"collctype", locale},
		})
	}
}

func collationNamed(_ *functions.Context, written string) (int64, error) {
	wanted, err := singleName(strings.TrimPrefix(written, schema.PGCatalog+"."))
	if err != nil {
		return 0, err
	}
	if oid := collationOID(types.Collation(wanted)); oid != 0 {
		return int64(oid), nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, wanted)
}

func collationName(_ *functions.Context, oid int64) string {
	for _, collation := range types.Collations {
		if int64(collation.OID) == oid {
			return parser.QuoteIdentifier(string(collation.Name))
		}
	}
	return ""
}
