package ddl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func (d *roleDefiner) dropRoles(stmt *pg.DropRoleStmt) (plan.Statement, error) {
	d.Plan.Tag = "DROP ROLE"
	d.lockRoles()
	if !d.managesRoles() {
		return nil, sqlerr.Denied("permission denied to drop role")
	}
	var dropped []*schema.Role
	for _, node := range stmt.Roles {
		if node.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		}
		role, err := d.Names.Role(node.GetRoleSpec())
		if err != nil && stmt.MissingOk {
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
			continue
		}
		if err == nil {
			err = d.checkDroppable(role)
		}
		if err != nil {
			return nil, err
		}
		dropped = append(dropped, role)
		d.replaceObject(role, nil)
	}
	isLost := func(m schema.Membership) bool { return hasRole(dropped, m.Role) }
	for _, role := range d.Catalog.Roles() {
		if !hasRole(dropped, role.ID) && slices.ContainsFunc(role.MemberOf, isLost) {
			member := d.editRole(role)
			member.MemberOf = slices.DeleteFunc(member.MemberOf, isLost)
		}
	}
	define, err := d.finishDefinition()
	return &plan.DropRoles{Define: define, Roles: dropped}, err
}

func (d *roleDefiner) checkDroppable(role *schema.Role) error {
	switch {
	case role.ID == d.Rights.ID:
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	case role.ID == d.SessionRole:
		return sqlerr.New(sqlerr.ObjectInUse, "session user cannot be dropped")
	case role.Superuser && !d.Rights.Superuser:
		return sqlerr.Denied("must be superuser to drop superusers")
	case role.ID < schema.FirstUserID:
		const message = "cannot drop role %s because it is required by the database system"
		return sqlerr.New(sqlerr.DependentObjectsStillExist, message, role.Name.Name)
	}
	if ties := d.dependentsOfRole(role); ties != nil {
		return role.StillNeeded(strings.Join(ties[:min(len(ties), maxListedDependents)], "\n"))
	}
	return nil
}

// dependentsOfRole describes what names a role. Of other databases it gives only counts.
func (d *roleDefiner) dependentsOfRole(role *schema.Role) (lines []string) {
	catalog, elsewhere := d.Rights.Catalog, map[schema.ID]int{}
	note := func(database schema.ID, owns, mentioned bool, describe func() string) {
		switch {
		case !owns && !mentioned:
		case database != d.Database && database != schema.Shared:
			elsewhere[database]++
		case owns:
			lines = append(lines, "owner of "+describe())
		default:
			lines = append(lines, "privileges for "+describe())
		}
	}
	for _, owned := range catalog.ObjectsNaming(role.ID) {
		describe := func() string { return d.describeObject(owned) }
		note(owned.Head().Database, owned.OwnerID() == role.ID, owned.AccessControl().Grants().Mentions(role.ID), describe)
	}
	for _, policy := range catalog.PoliciesNaming(role.ID) {
		if policy.Database == d.Database {
			lines = append(lines, "target of "+d.describeObject(policy))
		} else {
			elsewhere[policy.Database]++
		}
	}
	for _, creator := range catalog.Roles() {
		for _, entry := range catalog.DefaultsOf(creator) {
			note(entry.Database, creator.ID == role.ID, entry.ACL.Mentions(role.ID), func() string {
				text := fmt.Sprintf("default privileges on new %ss belonging to role %s", classNames[entry.Class], creator.Name.Name)
				if entry.Namespace != 0 {
					text += " in schema " + catalog.Object(entry.Namespace).Head().Name.Name
				}
				return text
			})
		}
	}
	for _, database := range slices.Sorted(maps.Keys(elsewhere)) {
		noun := "objects"
		if elsewhere[database] == 1 {
			noun = "object"
		}
		lines = append(lines, fmt.Sprintf("%d %s in database %s", elsewhere[database], noun, catalog.Object(database).Head().Name.Name))
	}
	return lines
}
