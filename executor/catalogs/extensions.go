package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func extensionFunctions() []functions.Function {
	return []functions.Function{
		tableFunction("pg_available_extensions", listExtensions, parseColumns("name:name default_version:text comment:text")),
	}
}

func listExtensions(_ *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, e := range schema.Extensions {
		if err := emit([]types.Value{text(e.Name), text(schema.ExtensionVersion), text(e.Comment)}); err != nil {
			return err
		}
	}
	return nil
}

func extensionAddress(e schema.Extension) address { return address{class: pgExtension, oid: e.OID} }

func (version) addExtensions(out *rows) {
	for _, e := range schema.Extensions {
		out.add(cells{
			{"oid", number(e.OID)}, {"extname", text(e.Name)}, {"extowner", bootstrapRole},
			{"extnamespace", number(catalogNamespace)}, {"extversion", text(schema.ExtensionVersion)},
		})
	}
}

// addExtensionMembers adds the language plpgsql, and the schema eddy with its functions. Its relations add themselves.
func (v version) addExtensionMembers(out *rows) {
	d := dependencies{v, out}
	d.add(plpgsql.address(), extensionAddress(schema.PLpgSQLExtension), member)
	for _, name := range plpgsql.handlers() {
		handler := address{class: pgProc, oid: procedureOID(name)}
		d.add(handler, extensionAddress(schema.PLpgSQLExtension), member)
		d.add(plpgsql.address(), handler, normal)
	}
	d.add(address{class: pgNamespace, oid: eddyNamespace}, extensionAddress(schema.EddyExtension), member)
	for _, object := range builtins().list {
		if object.Head().Schema == schema.Eddy {
			d.add(addressOf(object), extensionAddress(schema.EddyExtension), member)
		}
	}
}
