package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// fixedPrivilegeFunctions are about the kinds of object on which nothing can be granted, so that only superusers have privileges.
func fixedPrivilegeFunctions() []functions.Function {
	tablespaces := map[string]schema.ID{"pg_default": defaultTablespace, "pg_global": globalTablespace}
	takesOID := func(f functions.Function) bool { return f.Args[len(f.Args)-2] == types.OID }
	return slices.Concat(
		privilegeOverloads("has_tablespace_privilege", checkOnFixed("tablespace", "CREATE", tablespaces)),
		privilegeOverloads("has_server_privilege", checkOnFixed("server", "USAGE", nil)),
		privilegeOverloads("has_foreign_data_wrapper_privilege", checkOnFixed("foreign-data wrapper", "USAGE", nil)),
		slices.DeleteFunc(privilegeOverloads("has_parameter_privilege", checkOnSetting), takesOID),
	)
}

func checkOnFixed(kind, privilege string, objects map[string]schema.ID) privilegeCheck {
	return func(_ *functions.Context, who *schema.Rights, args []types.Value) (types.Value, error) {
		if err := eachPrivilege(args[1], func(name string, _ bool) bool { return name == privilege }); err != nil {
			return types.Null, err
		}
		for name, oid := range objects {
			if isName(args[0]) && args[0].Str() == name || !isName(args[0]) && args[0].Int() == int64(oid) {
				return flag(who.Superuser), nil
			}
		}
		if isName(args[0]) {
			return types.Null, sqlerr.New(sqlerr.UndefinedObject, "%s \"%s\" does not exist", kind, args[0].Str())
		}
		return types.Null, nil
	}
}

func checkOnSetting(_ *functions.Context, who *schema.Rights, args []types.Value) (types.Value, error) {
	err := eachPrivilege(args[1], func(name string, _ bool) bool { return name == "SET" || name == "ALTER SYSTEM" })
	return flag(who.Superuser), err
}
