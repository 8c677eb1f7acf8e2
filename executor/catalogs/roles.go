package catalogs

import (
	"fmt"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const pgAuthid schema.ID = 1260

// bootstrapRole is the OID of the superuser, who owns all that is built in.
var bootstrapRole = number(schema.SuperuserID)

func roleFunctions() []functions.Function {
	nameOf := func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		return text(ctx.Catalog.NameOfRole(schema.ID(args[0].Int()))), nil
	}
	return []functions.Function{describer("pg_get_userbyid", types.Name, nameOf, types.OID)}
}

// builtinAccess keeps the catalogs of passwords to superusers, as PostgreSQL does.
func builtinAccess(name string) schema.Access {
	return choose(name == "pg_authid" || name == "pg_shadow", schema.OwnerOnly, schema.Access{})
}

// owner returns the OID of the role that owns an object.
func (version) owner(object schema.Object) types.Value {
	if owned, ok := object.(schema.Owned); ok {
		return number(owned.OwnerID())
	}
	return bootstrapRole
}

// acl returns an object's grants, or NULL if it has those that it started with.
func (v version) acl(object schema.Object) types.Value {
	owned, ok := object.(schema.Owned)
	if !ok || owned.AccessControl().ACL == nil || schema.IsSystem(object.Head().Schema) {
		return types.Null
	}
	return v.aclItems(owned.AccessControl().ACL)
}

// addRole leaves rolpassword NULL. pg_dumpall would take any mask for the password itself.
func (version) addRole(out *rows, r *schema.Role) {
	until := types.Null
	if r.ValidUntil != nil {
		until = number(*r.ValidUntil)
	}
	out.add(cells{
		{"oid", number(r.ID)}, {"rolname", text(r.Name.Name)}, {"rolsuper", flag(r.Superuser)}, {"rolinherit", flag(r.Inherit)},
		{"rolcreaterole", flag(r.CreateRole)}, {"rolcreatedb", flag(r.CreateDB)}, {"rolcanlogin", flag(r.Login)},
		{"rolreplication", flag(r.Replication)}, {"rolbypassrls", flag(r.BypassRLS)},
		{"rolconnlimit", number(r.ConnectionLimit)}, {"rolvaliduntil", until},
	})
}

func (v version) addRoleWithPassword(out *rows, r *schema.Role) {
	out.common(cells{{"rolpassword", types.NullIfEmpty(r.Verifier)}})
	v.addRole(out, r)
}

func (version) addMemberships(out *rows, role *schema.Role) {
	for _, m := range role.MemberOf {
		out.add(cells{
			{"roleid", number(m.Role)}, {"member", number(role.ID)}, {"grantor", number(m.Grantor)}, {"admin_option", flag(m.Admin)},
		})
	}
}

// addSettings adds those of a role or a database.
func (v version) addSettings(out *rows, object schema.Object) {
	var role schema.ID
	var settings []schema.Setting
	switch object := object.(type) {
	case *schema.Role:
		role = object.ID
		settings = object.Settings
	case *schema.Database:
		settings = object.Settings
	}
	byDatabase := map[schema.ID][]types.Value{}
	for _, setting := range settings {
		byDatabase[setting.Database] = append(byDatabase[setting.Database], text(setting.Name+"="+setting.Value))
	}
	for database, config := range byDatabase {
		if database == schema.Shared || v.catalog.Object(database) != nil {
			out.add(cells{{"setdatabase", number(database)}, {"setrole", number(role)}, {"setconfig", types.NewArray(config)}})
		}
	}
}

// defaultACLRow is a row of pg_default_acl.
type defaultACLRow struct {
	schema.DefaultACL
	oid, role schema.ID
}

// defaultACLs returns those of all databases.
func (v version) defaultACLs() (list []defaultACLRow) {
	oids := hashedOIDs{}
	for _, role := range v.catalog.Roles() {
		for _, d := range v.catalog.DefaultsOf(role) {
			oid := oids.take(role.ID, fmt.Sprintf("[%d %d %s]", d.Database, d.Namespace, d.Class))
			list = append(list, defaultACLRow{d, oid, role.ID})
		}
	}
	return list
}

func (v version) addDefaultACLs(out *rows) {
	for _, d := range v.defaultACLs() {
		if d.Database == v.database {
			out.add(cells{
				{"oid", number(d.oid)}, {"defaclrole", number(d.role)}, {"defaclnamespace", number(d.Namespace)},
				{"defaclobjtype", number(d.Class[0])}, {"defaclacl", v.aclItems(d.ACL)},
			})
		}
	}
}

func roleNamed(ctx *functions.Context, written string) (int64, error) {
	name, err := singleName(written)
	if err != nil {
		return 0, err
	}
	if role := ctx.Catalog.Role(name); role != nil {
		return int64(role.ID), nil
	}
	return 0, schema.UndefinedRole(name)
}

func roleName(ctx *functions.Context, oid int64) string {
	if role := ctx.Catalog.RoleByID(schema.ID(oid)); role != nil {
		return parser.QuoteIdentifier(role.Name.Name)
	}
	return ""
}
