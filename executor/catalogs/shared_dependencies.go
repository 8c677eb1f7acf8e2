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
		if role >= schema.FirstUserID {
			out.add(cells{
				{"dbid", number(database)}, {"classid", number(object.class)}, {"objid", number(object.oid)},
				{"refclassid", number(pgAuthid)}, {"refobjid", number(role)}, {"deptype", number(kinds[role])},
			})
		}
	}
}

func (version) addSharedDependencies(out *rows, object schema.Owned) {
	addRoleTies(out, object.Head().Database, addressOf(object), object.OwnerID(), object.AccessControl().ACL)
}

func (v version) addDefaultACLDependencies(out *rows) {
	for _, d := range v.defaultACLs() {
		addRoleTies(out, d.Database, address{class: pgDefaultACL, oid: d.oid}, d.role, d.ACL)
	}
}
