package lookup

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// DatabaseNamed returns a database, which must exist.
func (r *Resolver) DatabaseNamed(name string) (*schema.Database, error) {
	if database := r.Catalog.Database(name); database != nil {
		return database, nil
	}
	return nil, schema.UndefinedDatabase(name)
}

// MustBeMember fails unless the current role may become a role.
func (r *Resolver) MustBeMember(role *schema.Role) error {
	if !r.Rights.MayBecome(role.ID) {
		return sqlerr.Denied("must be member of role \"%s\"", role.Name.Name)
	}
	return nil
}

// Role returns the role that a name, CURRENT_USER or SESSION_USER means.
func (r *Resolver) Role(spec *pg.RoleSpec) (*schema.Role, error) {
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_CSTRING:
		return r.RoleNamed(spec.Rolename)
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		return nil, schema.UndefinedRole("public")
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return r.RoleNamed(r.Catalog.NameOfRole(r.SessionRole))
	}
	return r.RoleNamed(r.Catalog.NameOfRole(r.Rights.ID))
}

// RoleNamed returns a role, which must exist.
func (r *Resolver) RoleNamed(name string) (*schema.Role, error) {
	if role := r.Catalog.Role(name); role != nil {
		return role, nil
	}
	return nil, schema.UndefinedRole(name)
}
