package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/scram"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// roleDefiner plans the statements about roles, their members and the settings that sessions start with.
type roleDefiner struct{ *definer }

var currentUser = &pg.Node{Node: &pg.Node_RoleSpec{RoleSpec: &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CURRENT_USER}}}

// lockRoles makes changes to names and memberships take turns, so that two cannot together make a circle of members.
func (d *roleDefiner) lockRoles() { d.Plan.Names = append(d.Plan.Names, schema.RoleName("")) }

// editRole returns a copy of a role, which takes its place. A new role is its own copy.
func (d *roleDefiner) editRole(old *schema.Role) *schema.Role {
	if old.ID == 0 {
		return old
	}
	role := schema.Copy(d.latest(old).(*schema.Role))
	role.MemberOf = slices.Clone(role.MemberOf)
	d.adjustObject(old, role)
	return role
}

func (d *roleDefiner) managesRoles() bool { return d.Rights.Superuser || d.Rights.CreateRole }

// mustManage refuses all but superusers for a superuser, and those with CREATEROLE for another role.
func (d *roleDefiner) mustManage(role *schema.Role, verb, otherwise string) error {
	if role.Superuser && !d.Rights.Superuser {
		return sqlerr.Denied("must be superuser to %s superusers", verb)
	}
	if !d.managesRoles() {
		return sqlerr.Denied("%s", otherwise)
	}
	return nil
}

// checkSharedRoleIsKept refuses a token's holder the statements by which any role may change itself, as other people have that role too.
func (d *roleDefiner) checkSharedRoleIsKept(node *pg.Node) error {
	switch node.Node.(type) {
	case *pg.Node_AlterRoleStmt, *pg.Node_AlterRoleSetStmt, *pg.Node_AlterDefaultPrivilegesStmt, *pg.Node_DropOwnedStmt,
		*pg.Node_ReassignOwnedStmt:
		if d.SharesRole {
			return sqlerr.Denied("a token's holder cannot change a role, or all that a role owns")
		}
	}
	return nil
}

func checkNotReserved(name, detail string) error {
	if strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.ReservedName, "role name \"%s\" is reserved", name).WithDetail("%s", detail)
	}
	return nil
}

const reservedPrefix, reservedRoles = `Role names starting with "pg_" are reserved.`, "Cannot alter reserved roles."

// isWebRole reports whether a role, which may be nil, is one of Eddy's own under its usual name.
func isWebRole(role *schema.Role) bool {
	return role != nil && slices.ContainsFunc(schema.WebRoles(), func(usual *schema.Role) bool {
		return usual.ID == role.ID && usual.Name == role.Name
	})
}

func (d *roleDefiner) claimRoleName(name string) error {
	d.lockRoles()
	if d.Catalog.Role(name) != nil && !strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.DuplicateObject, "role \"%s\" already exists", name)
	}
	return checkNotReserved(name, reservedPrefix)
}

func (d *roleDefiner) createRole(stmt *pg.CreateRoleStmt) error {
	role := schema.NewRole(0, stmt.Role)
	role.Login = stmt.StmtType == pg.RoleStmtType_ROLESTMT_USER
	options, err := syntax.OptionsByName(stmt.Options)
	if err == nil {
		err = d.setAttributes(role, options)
	}
	switch {
	case err != nil:
		return err
	case d.Rights.Superuser:
	case role.Superuser:
		return sqlerr.Denied("must be superuser to create superusers")
	case role.Replication:
		return sqlerr.Denied("must be superuser to create replication users")
	case role.BypassRLS:
		return sqlerr.Denied("must be superuser to create bypassrls users")
	case !d.Rights.CreateRole:
		return sqlerr.Denied("permission denied to create role")
	}
	if isWebRole(d.Catalog.Role(stmt.Role)) && len(options) == 0 && !role.Login { // as pg_dumpall writes it
		d.Notice(sqlerr.DuplicateObject, "role \"%s\" is predefined, skipping", stmt.Role)
		return nil
	}
	if err := d.claimRoleName(stmt.Role); err != nil {
		return err
	}
	d.createObject(role)
	return d.addFirstMemberships(role, options)
}

func (d *roleDefiner) setAttributes(role *schema.Role, options map[string]*pg.DefElem) error {
	for name, flag := range map[string]*bool{
		"superuser": &role.Superuser, "inherit": &role.Inherit, "createrole": &role.CreateRole, "createdb": &role.CreateDB,
		"canlogin": &role.Login, "isreplication": &role.Replication, "bypassrls": &role.BypassRLS,
	} {
		if option := options[name]; option != nil {
			*flag = option.Arg.GetBoolean().GetBoolval()
		}
	}
	if options["sysid"] != nil {
		d.Notice(sqlerr.SuccessfulCompletion, "SYSID can no longer be specified")
	}
	if option := options["connectionlimit"]; option != nil {
		role.ConnectionLimit = option.Arg.GetInteger().GetIval()
		if role.ConnectionLimit < -1 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "invalid connection limit: %d", role.ConnectionLimit)
		}
	}
	if option := options["validUntil"]; option != nil {
		until, err := types.TimestampTZ.Parse(d.Env, syntax.OptionText(option))
		if err != nil {
			return err
		}
		role.ValidUntil = new(until.Int())
	}
	if option := options["password"]; option != nil {
		return d.setPassword(role, option.Arg.GetString_())
	}
	return nil
}

// setPassword takes a password, its verifier, or nil for none.
func (d *roleDefiner) setPassword(role *schema.Role, given *pg.String) error {
	verifier, err := scram.VerifierFor(given.GetSval())
	if given != nil && verifier == "" && err == nil {
		d.Notice(sqlerr.SuccessfulCompletion, "empty string is not a valid password, clearing password")
	}
	role.SetVerifier(verifier)
	return err
}

func (d *roleDefiner) alterRole(stmt *pg.AlterRoleStmt) error {
	if err := checkNotReserved(stmt.Role.Rolename, reservedRoles); err != nil {
		return err
	}
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	old, err := d.Names.Role(stmt.Role)
	if err != nil {
		return err
	}
	switch ownPassword := old.ID == d.Rights.ID && len(options) == 1 && options["password"] != nil; {
	case d.Rights.Superuser:
	case old.Superuser || options["superuser"] != nil:
		return sqlerr.Denied("must be superuser to alter superuser roles or change superuser attribute")
	case old.Replication || options["isreplication"] != nil:
		return sqlerr.Denied("must be superuser to alter replication roles or change replication attribute")
	case options["bypassrls"] != nil:
		return sqlerr.Denied("must be superuser to change bypassrls attribute")
	case !d.Rights.CreateRole && !ownPassword:
		return sqlerr.Denied("permission denied")
	}
	if members := options["rolemembers"]; members != nil {
		err := d.changeMembers(old, members.Arg.GetList().Items, membershipChange{grants: stmt.Action > 0, grantor: d.Rights.ID})
		if err != nil || len(options) == 1 {
			return err
		}
	}
	role := d.editRole(old)
	if err := d.setAttributes(role, options); err != nil || role.Superuser || role.ID != schema.SuperuserID {
		return err
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "permission denied to alter role").
		WithDetail("The bootstrap user must have the SUPERUSER attribute.")
}

func (d *roleDefiner) renameRole(from, to string) error {
	old, err := d.Names.RoleNamed(from)
	switch {
	case err != nil:
		return err
	case old.ID == d.SessionRole:
		return sqlerr.New(sqlerr.FeatureNotSupported, "session user cannot be renamed")
	case old.ID == d.Rights.ID:
		return sqlerr.New(sqlerr.FeatureNotSupported, "current user cannot be renamed")
	}
	if err := cmp.Or(checkNotReserved(from, reservedPrefix), d.claimRoleName(to)); err != nil {
		return err
	}
	if err := d.mustManage(old, "rename", "permission denied to rename role"); err != nil {
		return err
	}
	if old.ID == schema.SuperuserID || isWebRole(old) {
		return sqlerr.Unsupported("renaming the role \"%s\"", from)
	}
	d.editRole(old).Name.Name = to
	return nil
}

// commentedRole returns the remark of a role, in its new definition.
func (d *roleDefiner) commentedRole(name string) (*schema.Description, error) {
	role, err := d.Names.RoleNamed(name)
	switch {
	case err != nil:
		return nil, err
	case role.Superuser && !d.Rights.Superuser:
		return nil, sqlerr.Denied("must be superuser")
	case !d.managesRoles():
		return nil, sqlerr.Denied("must have CREATEROLE privilege")
	}
	return &d.editRole(role).Description, nil
}
