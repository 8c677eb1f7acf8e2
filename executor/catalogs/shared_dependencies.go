package catalogs

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// addRoleTies writes an object's rows of pg_shdepend. As in PostgreSQL, the roles that cannot be dropped are left out.
func addRoleTies(out *rows, database schema.ID, object address, owner schema.ID, acl schema.ACL) {
	kinds := map[schema.ID]rune{}
	for _, grant := range acl {
		kinds[grant.Grantee] = 'a'
		kinds[grant.Grantor] = 'a'
	}
	kinds[owner] = 'o'
	for _, role := range slices.Sorted(maps.Keys(kinds)) {
		if role != owner || object.column == 0 {
			addRoleTie(out, database, object, role, kinds[role])
		}
	}
}

func addRoleTie(out *rows, database schema.ID, object address, role schema.ID, kind rune) {
	if role >= schema.FirstUserID {
		out.add(cells{
			{"dbid", number(database)}, {"classid", number(object.class)}, {"objid", number(object.oid)},
			{"objsubid", number(object.column)}, {"refclassid", number(pgAuthid)}, {"refobjid", number(role)}, {"deptype", number(kind)},
		})
	}
}

func (version) addSharedDependencies(out *rows, object schema.Object) {
	database := object.Head().Database
	switch object := object.(type) {
	case schema.Owned:
		addRoleTies(out, database, addressOf(object), object.OwnerID(), object.AccessControl().ACL)
		for _, column := range object.AccessControl().ColumnACLs {
			addRoleTies(out, database, address{pgClass, object.Head().ID, column.Column}, object.OwnerID(), column.ACL)
		}
	case *schema.Policy:
		for _, role := range object.Roles {
			addRoleTie(out, database, addressOf(object), role, 'r')
		}
	}
}

func (v version) addDefaultACLDependencies(out *rows) {
	for _, d := range v.defaultACLs() {
		addRoleTies(out, d.Database, address{class: pgDefaultACL, oid: d.oid}, d.role, d.ACL)
	}
}
