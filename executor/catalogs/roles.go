package catalogs

import (
	"fmt"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// bootstrapRole is the OID of the superuser, who owns all that is built in.
var bootstrapRole = number(10)

func init() {
	fillers["pg_authid"] = (*snapshot).fillRoles
	functions.RegisterNames(types.RegRole, functions.Names{OID: roleNamed, Name: roleName})
	functions.Register(
		describer("pg_get_userbyid", types.Name, userByID, types.OID),
		describer("acldefault", types.ACLItem.Array, defaultACL, types.Char, types.OID),
	)
}

// owner returns the OID of the role that owns an object.
func (version) owner(schema.Object) types.Value { return bootstrapRole }

// acl returns an object's grants, or NULL if it has those that it started with.
func (version) acl(schema.Object) types.Value { return types.Null }

func (*snapshot) fillRoles(out *rows) {
	out.add(cells{
		{"oid", bootstrapRole}, {"rolname", text(schema.Superuser)}, {"rolsuper", yes}, {"rolinherit", yes}, {"rolcreaterole", yes},
		{"rolcreatedb", yes}, {"rolcanlogin", yes}, {"rolreplication", yes}, {"rolbypassrls", yes}, {"rolconnlimit", number(-1)},
	})
}

func roleNamed(_ *functions.Context, written string) (int64, error) {
	name, err := singleName(written)
	if err == nil && name != schema.Superuser {
		err = sqlerr.New(sqlerr.UndefinedObject, "role \"%s\" does not exist", name)
	}
	return bootstrapRole.Int(), err
}

func roleName(_ *functions.Context, oid int64) string {
	return choose(oid == bootstrapRole.Int(), schema.Superuser, "")
}

func userByID(ctx *functions.Context, args []types.Value) (types.Value, error) {
	if name := roleName(ctx, args[0].Int()); name != "" {
		return text(name), nil
	}
	return text(fmt.Sprintf("unknown (OID=%d)", args[0].Int())), nil
}

// defaultGrants has what PUBLIC and the owner may do with a new object, by acldefault's letter for its kind.
var defaultGrants = map[int64][2]string{
	'c': {}, 'r': {"", "arwdDxt"}, 's': {"", "rwU"}, 'd': {"Tc", "CTc"}, 'f': {"X", "X"}, 'l': {"U", "U"}, 'L': {"", "rw"},
	'n': {"", "UC"}, 'p': {"", "sA"}, 't': {"", "C"}, 'F': {"", "U"}, 'S': {"", "U"}, 'T': {"U", "U"},
}

func defaultACL(ctx *functions.Context, args []types.Value) (types.Value, error) {
	grants, known := defaultGrants[args[0].Int()]
	if !known {
		return types.Null, sqlerr.New(sqlerr.InternalError, "unrecognized object type abbreviation: %c", rune(args[0].Int()))
	}
	var items []types.Value
	owner := types.RegRole.Text(&ctx.Env, args[1])
	for i, grantee := range []string{"", owner} {
		if grants[i] != "" {
			items = append(items, text(grantee+"="+grants[i]+"/"+owner))
		}
	}
	return types.NewArray(items), nil
}
