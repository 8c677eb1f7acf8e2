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

// collations all sort bytewise.
var collations = map[schema.ID]string{defaultCollation: "default", cCollation: "C", 951: "POSIX", 12340: "ucs_basic"}

// collationOf returns 0 for a type that takes none.
func collationOf(t *types.Type) schema.ID { return collationOID(t.Collation()) }

func columnCollation(column *schema.Column) schema.ID {
	return collationOID(cmp.Or(column.Collation, column.Type.Collation()))
}

// collationOID returns 0 for an unknown name.
func collationOID(wanted types.Collation) schema.ID {
	for oid, name := range collations {
		if name == string(wanted) {
			return oid
		}
	}
	return 0
}

func (version) addCollations(out *rows) {
	out.common(cells{{"collnamespace", number(catalogNamespace)}, {"collowner", bootstrapRole}})
	out.common(cells{{"collisdeterministic", yes}, {"collencoding", number(-1)}})
	for oid, name := range collations {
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
	if name, known := collations[schema.ID(oid)]; known {
		return parser.QuoteIdentifier(name)
	}
	return ""
}
