package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// membershipChange is a GRANT or REVOKE of a role. A REVOKE with admin takes only that option.
type membershipChange struct {
	grants, admin bool
	grantor       schema.ID
	// inherits is set by WITH INHERIT TRUE, which is only taken where it changes nothing.
	inherits bool
}

func (d *roleDefiner) grantRoles(stmt *pg.GrantRoleStmt) error {
	change := membershipChange{grants: stmt.IsGrant, grantor: d.Rights.ID}
	for _, node := range stmt.Opt {
		option := node.GetDefElem()
		switch on := option.Arg.GetBoolean().GetBoolval(); {
		case option.Defname == "admin":
			change.admin = on || !stmt.IsGrant
		case option.Defname != "inherit" && option.Defname != "set":
			return sqlerr.New(sqlerr.SyntaxError, "unrecognized role option \"%s\"", option.Defname).At(int(option.Location))
		case !on:
			return sqlerr.Unsupported("a membership without the option %s", strings.ToUpper(option.Defname))
		case option.Defname == "inherit":
			change.inherits = true
		}
	}
	if stmt.Grantor != nil {
		grantor, err := d.Names.Role(stmt.Grantor)
		if err != nil {
			return err
		}
		change.grantor = grantor.ID
		if grantor.ID != d.Rights.ID && !d.Rights.Superuser {
			return sqlerr.Denied("must be superuser to set grantor")
		}
	}
	for _, node := range stmt.GrantedRoles {
		if node.GetAccessPriv().Cols != nil {
			return sqlerr.New(sqlerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		group, err := d.Names.RoleNamed(node.GetAccessPriv().PrivName)
		if err == nil {
			err = d.changeMembers(group, stmt.GranteeRoles, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addFirstMemberships carries out the IN ROLE, ROLE and ADMIN of a new role.
func (d *roleDefiner) addFirstMemberships(role *schema.Role, options map[string]*pg.DefElem) error {
	list := func(name string) []*pg.Node { return options[name].GetArg().GetList().GetItems() }
	change := membershipChange{grants: true, grantor: d.Rights.ID}
	for _, node := range list("addroleto") {
		group, err := d.Names.Role(node.GetRoleSpec())
		if err != nil {
			return err
		}
		if err := d.mustAdminister(group); err != nil {
			return err
		}
		if err := d.addMember(group, role, change); err != nil {
			return err
		}
	}
	if err := d.changeMembers(role, list("adminmembers"), membershipChange{grants: true, admin: true, grantor: d.Rights.ID}); err != nil {
		return err
	}
	return d.changeMembers(role, list("rolemembers"), change)
}

func (d *roleDefiner) mustAdminister(group *schema.Role) error {
	if group.Superuser && !d.Rights.Superuser {
		return sqlerr.Denied("must be superuser to alter superusers")
	}
	if !d.Rights.CreateRole && !d.Rights.Administers(group.ID) {
		return sqlerr.Denied("must have admin option on role \"%s\"", group.Name.Name)
	}
	return nil
}

func (d *roleDefiner) changeMembers(group *schema.Role, specs []*pg.Node, change membershipChange) error {
	d.lockRoles()
	members, err := syntax.Each(specs, func(node *pg.Node) (*schema.Role, error) { return d.Names.Role(node.GetRoleSpec()) })
	if err == nil {
		err = d.mustAdminister(group)
	}
	for i := 0; err == nil && i < len(members); i++ {
		if change.grants {
			err = d.addMember(group, members[i], change)
		} else {
			d.removeMember(group, members[i], change)
		}
	}
	return err
}

func (d *roleDefiner) addMember(group, old *schema.Role, change membershipChange) error {
	switch {
	case group.ID == schema.DatabaseOwner:
		return sqlerr.New(sqlerr.InvalidGrantOperation, "role \"%s\" cannot have explicit members", group.Name.Name)
	case old.ID == schema.DatabaseOwner:
		return sqlerr.New(sqlerr.InvalidGrantOperation, "role \"%s\" cannot be a member of any role", old.Name.Name)
	case d.isWithin(group, old, map[*schema.Role]bool{}):
		return sqlerr.New(sqlerr.InvalidGrantOperation, "role \"%s\" is a member of role \"%s\"", group.Name.Name, old.Name.Name)
	case change.inherits && !old.Inherit:
		return sqlerr.Unsupported("WITH INHERIT TRUE for a role that is NOINHERIT")
	}
	member, membership := d.editRole(old), schema.Membership{Role: group.ID, Grantor: change.grantor, Admin: change.admin}
	switch i := member.MembershipIn(group.ID); {
	case i < 0:
		member.MemberOf = append(member.MemberOf, membership)
	case change.admin && !member.MemberOf[i].Admin:
		member.MemberOf[i] = membership
	default:
		d.Notice(sqlerr.SuccessfulCompletion, "role \"%s\" is already a member of role \"%s\"", member.Name.Name, group.Name.Name)
	}
	return nil
}

// isWithin reports whether a role is a group or one of its members, as the statement has left them so far.
func (d *roleDefiner) isWithin(role, group *schema.Role, seen map[*schema.Role]bool) bool {
	if role == nil || role == group || seen[role] {
		return role == group
	}
	seen[role] = true
	return slices.ContainsFunc(d.latest(role).(*schema.Role).MemberOf, func(m schema.Membership) bool {
		return m.Role == group.ID || d.isWithin(d.Catalog.RoleByID(m.Role), group, seen)
	})
}

func (d *roleDefiner) removeMember(group, old *schema.Role, change membershipChange) {
	member := d.editRole(old)
	switch i := member.MembershipIn(group.ID); {
	case i < 0:
		d.Warn(sqlerr.Warning, "role \"%s\" is not a member of role \"%s\"", member.Name.Name, group.Name.Name)
	case change.admin:
		member.MemberOf[i].Admin = false
	default:
		member.MemberOf = slices.Delete(member.MemberOf, i, i+1)
	}
}
