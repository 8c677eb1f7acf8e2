package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const pgAuthid schema.ID = 1260

// bootstrapRole is the OID of the superuser, who owns all that is built in.
var bootstrapRole = number(schema.SuperuserID)

func init() {
	fillers["pg_authid"], fillers["pg_auth_members"] = (*snapshot).fillRoles, (*snapshot).fillMembers
	fillers["pg_db_role_setting"], fillers["pg_default_acl"] = (*snapshot).fillRoleSettings, (*snapshot).fillDefaultACLs
	functions.RegisterNames(types.RegRole, functions.Names{OID: roleNamed, Name: roleName})
	functions.Register(describer("pg_get_userbyid", types.Name, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		return text(ctx.Catalog.NameOfRole(schema.ID(args[0].Int()))), nil
	}, types.OID))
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

// fillRoles leaves rolpassword NULL, for withVerifiers. pg_dumpall would take any mask for the password itself.
func (s *snapshot) fillRoles(out *rows) {
	for _, r := range s.catalog.Roles() {
		until := types.Null
		if r.ValidUntil != nil {
			until = number(*r.ValidUntil)
		}
		out.add(cells{
			{"oid", number(r.ID)}, {"rolname", text(r.Name.Name)}, {"rolsuper", flag(r.Superuser)}, {"rolinherit", flag(r.Inherit)},
			{"rolcreaterole", flag(r.CreateRole)}, {"rolcreatedb", flag(r.CreateDB)}, {"rolcanlogin", flag(r.Login)},
			{"rolreplication", flag(r.Replication)}, {"rolbypassrls", flag(r.BypassRLS)}, {"rolconnlimit", number(r.ConnectionLimit)}, {"rolvaliduntil", until},
		})
	}
}

// withVerifiers returns an index of pg_authid as a superuser sees it.
func (s *snapshot) withVerifiers(table *schema.Table, index *schema.Index, masked Index) Index {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.unmasked[index]; known != nil {
		return known
	}
	oid, password := table.OrdinalOf("oid"), table.OrdinalOf("rolpassword")
	entries := slices.Clone(masked)
	for i := range entries {
		row := slices.Clone(entries[i].row)
		row[password] = types.NullIfEmpty(s.catalog.RoleByID(schema.ID(row[oid].Int())).Verifier)
		entries[i].row = row
	}
	s.unmasked[index] = entries
	return entries
}

func (s *snapshot) fillMembers(out *rows) {
	for _, role := range s.catalog.Roles() {
		for _, m := range role.MemberOf {
			out.add(cells{{"roleid", number(m.Role)}, {"member", number(role.ID)}, {"grantor", number(m.Grantor)}, {"admin_option", flag(m.Admin)}})
		}
	}
}

func (s *snapshot) fillRoleSettings(out *rows) {
	add := func(role schema.ID, settings []schema.Setting) {
		byDatabase := map[schema.ID][]types.Value{}
		for _, setting := range settings {
			byDatabase[setting.Database] = append(byDatabase[setting.Database], text(setting.Name+"="+setting.Value))
		}
		for database, config := range byDatabase {
			if database == schema.Shared || s.catalog.Object(database) != nil {
				out.add(cells{{"setdatabase", number(database)}, {"setrole", number(role)}, {"setconfig", types.NewArray(config)}})
			}
		}
	}
	for _, role := range s.catalog.Roles() {
		add(role.ID, role.Settings)
	}
	for _, object := range s.catalog.Databases() {
		if database, ok := object.(*schema.Database); ok {
			add(0, database.Settings)
		}
	}
}

func (s *snapshot) fillDefaultACLs(out *rows) {
	var entries numbered[cells]
	for _, role := range s.catalog.Roles() {
		for _, d := range slices.DeleteFunc(s.catalog.DefaultsOf(role), func(d schema.DefaultACL) bool { return d.Database != s.database }) {
			entries.add(cells{
				{"defaclrole", number(role.ID)}, {"defaclnamespace", number(d.Namespace)}, {"defaclobjtype", number(d.Class[0])}, {"defaclacl", s.aclItems(d.ACL)},
			}, role.ID, []any{d.Namespace, d.Class})
		}
	}
	for oid, entry := range entries.all {
		out.add(cells{{"oid", number(oid)}}, entry)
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
