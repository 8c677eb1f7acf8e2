package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// grantDefiner plans the statements about privileges.
type grantDefiner struct{ *definer }

var grantClasses = map[pg.ObjectType]schema.Class{
	pg.ObjectType_OBJECT_TABLE: schema.Relations, pg.ObjectType_OBJECT_SEQUENCE: schema.Sequences,
	pg.ObjectType_OBJECT_SCHEMA: schema.Schemas, pg.ObjectType_OBJECT_DATABASE: schema.Databases,
	pg.ObjectType_OBJECT_FUNCTION: schema.Functions, pg.ObjectType_OBJECT_PROCEDURE: schema.Functions,
	pg.ObjectType_OBJECT_ROUTINE: schema.Functions,
}

var classNames = map[schema.Class]string{
	schema.Relations: "relation", schema.Sequences: "sequence", schema.Schemas: "schema", schema.Databases: "database",
	schema.Functions: "function",
}

// grantStatement is a GRANT or a REVOKE, apart from its objects.
type grantStatement struct {
	*definer
	*pg.GrantStmt
	class    schema.Class
	grantees []schema.ID
	// privileges is 0 for ALL, and for a statement that has only columns.
	privileges schema.Privileges
	columns    []columnGrant
}

// concernsWhole reports whether the statement has any privilege without a list of columns.
func (g grantStatement) concernsWhole() bool { return g.privileges != 0 || g.columns == nil }

func (d *grantDefiner) newGrantStatement(stmt *pg.GrantStmt, alsoValid schema.Privileges) (g grantStatement, err error) {
	if g = (grantStatement{definer: d.definer, GrantStmt: stmt, class: grantClasses[stmt.Objtype]}); g.class == "" {
		return g, sqlerr.Unsupported("a privilege on a %s", strings.ToLower(syntax.FeatureName(stmt.Objtype.String())))
	}
	g.grantees, err = syntax.Each(stmt.Grantees, d.grantee)
	if err != nil {
		return g, err
	}
	for _, node := range stmt.Privileges {
		named := node.GetAccessPriv()
		switch privilege := schema.PrivilegeNamed(named.PrivName); {
		case privilege == 0 && named.PrivName != "":
			return g, sqlerr.New(sqlerr.SyntaxError, "unrecognized privilege type \"%s\"", named.PrivName)
		case named.Cols != nil:
			if err := g.addColumnGrant(named); err != nil {
				return g, err
			}
		case privilege != schema.Execute && g.class == schema.Functions:
			return g, errInvalidPrivilege(privilege, kindName(stmt.Objtype))
		case privilege&(g.class.All()|alsoValid) == 0:
			return g, errInvalidPrivilege(privilege, classNames[g.class])
		default:
			g.privileges |= privilege
		}
	}
	return g, nil
}

func (d *grantDefiner) grantee(node *pg.Node) (schema.ID, error) {
	if node.GetRoleSpec().Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
		return schema.Everyone, nil
	}
	role, err := d.Names.Role(node.GetRoleSpec())
	if err != nil {
		return 0, err
	}
	d.lockRole(role)
	return role.ID, nil
}

func errInvalidPrivilege(privilege schema.Privileges, kind string) error {
	name := strings.Replace(privilege.Names()[0], "TEMPORARY", "TEMP", 1)
	return sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for %s", name, kind)
}

func (d *grantDefiner) grant(stmt *pg.GrantStmt) error {
	var alsoValid schema.Privileges
	d.Plan.Tag = grantTag(stmt.IsGrant)
	if stmt.Objtype == pg.ObjectType_OBJECT_TABLE {
		alsoValid = schema.Usage // as TABLE also takes a sequence
	}
	if stmt.Grantor != nil {
		grantor, err := d.Names.Role(stmt.Grantor)
		if err != nil {
			return err
		}
		if grantor.ID != d.Rights.ID {
			return sqlerr.New(sqlerr.FeatureNotSupported, "grantor must be current user")
		}
	}
	if stmt.Objtype == pg.ObjectType_OBJECT_LANGUAGE {
		return d.grantOnLanguages(stmt)
	}
	g, err := d.newGrantStatement(stmt, alsoValid)
	for i := 0; err == nil && i < len(stmt.Objects); i++ {
		var objects []schema.Object
		objects, err = g.objectsNamed(stmt.Objects[i])
		for j := 0; err == nil && j < len(objects); j++ {
			err = g.applyTo(objects[j])
		}
	}
	return err
}

// grantOnLanguages takes the statements that leave everyone free to use a language, which everyone always is.
func (d *grantDefiner) grantOnLanguages(stmt *pg.GrantStmt) error {
	for _, name := range syntax.Words(stmt.Objects) {
		if err := checkLanguage(name); err != nil {
			return err
		}
	}
	grantees, err := syntax.Each(stmt.Grantees, d.grantee)
	if err != nil {
		return err
	}
	for _, node := range stmt.Privileges {
		if named := node.GetAccessPriv(); named.PrivName != "usage" || named.Cols != nil {
			return sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for language", strings.ToUpper(named.PrivName))
		}
	}
	if stmt.GrantOption || !stmt.IsGrant && slices.Contains(grantees, schema.Everyone) {
		return sqlerr.Unsupported("restricting the use of a language")
	}
	return nil
}

func (d *grantDefiner) grantableSchema(name string) (*schema.Namespace, error) {
	if schema.IsSystem(name) {
		return nil, sqlerr.Unsupported("changing the privileges of a system schema")
	}
	return d.schemas.userSchema(name)
}

func grantTag(grants bool) string {
	if grants {
		return "GRANT"
	}
	return "REVOKE"
}

func (g grantStatement) objectsNamed(node *pg.Node) ([]schema.Object, error) {
	name, all := node.GetString_().GetSval(), g.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA
	switch {
	case g.class == schema.Databases:
		database, err := g.Names.DatabaseNamed(name)
		return []schema.Object{database}, err
	case g.class == schema.Schemas || all:
		namespace, err := g.grants.grantableSchema(name)
		if err != nil || !all {
			return []schema.Object{namespace}, err
		}
		g.Names.NeedUsage(name)
		return slices.DeleteFunc(slices.Clone(g.Catalog.Dependents(namespace)), g.leavesOut), nil
	case g.class == schema.Functions:
		routine, err := g.routines.routineNamed(node.GetObjectWithArgs(), g.Objtype)
		return []schema.Object{routine}, err
	}
	name = node.GetRangeVar().Relname
	switch object, isIndex, err := g.relationNamed(node.GetRangeVar(), false); {
	case err != nil:
		return nil, err
	case object.Head().Database == schema.Shared:
		return nil, sqlerr.Unsupported("changing the privileges of a system view")
	case isIndex:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is an index", name)
	case g.class == schema.Sequences && schema.ClassOf(object) != g.class:
		return nil, notSequence(name)
	default:
		return []schema.Object{object}, nil
	}
}

// leavesOut reports whether a member of a schema is not among those that ALL ... IN SCHEMA names.
func (g grantStatement) leavesOut(member schema.Object) bool {
	if routine, ok := member.(*schema.Routine); ok {
		return !slices.Contains(routineKinds[g.Objtype], routine.Kind)
	}
	return schema.ClassOf(member) != g.class
}

func (g grantStatement) applyTo(old schema.Object) error {
	if g.concernsWhole() {
		if err := g.applyToWhole(old); err != nil {
			return err
		}
	}
	return g.applyToColumns(old)
}

func (g grantStatement) applyToWhole(old schema.Object) (err error) {
	object, name := schema.Copy(g.latest(old)).(schema.Owned), old.Head().Name.Name
	class := schema.ClassOf(object)
	wanted := g.privileges & class.All()
	switch {
	case g.privileges == 0:
		wanted = class.All()
	case wanted != g.privileges && class == schema.Relations:
		return errInvalidPrivilege(schema.Usage, "table")
	case wanted != g.privileges:
		g.Warn(sqlerr.InvalidGrantOperation, "sequence \"%s\" only supports USAGE, SELECT, and UPDATE privileges", name)
	}
	grantor, allowed := g.Rights.Grantor(object, wanted)
	if allowed == 0 && g.Rights.Held(object) == 0 && !g.Rights.Owns(object) {
		if class == schema.Relations {
			return sqlerr.Denied("permission denied for table %s", name)
		}
		return schema.Denied(object)
	}
	g.warnOfShortfall("\""+name+"\"", allowed, allowed != wanted && g.privileges != 0)
	if allowed == 0 {
		return nil
	}
	g.adjustObject(old, object)
	object.AccessControl().ACL, err = g.changed(schema.EffectiveACL(object), object.OwnerID(), grantor, allowed)
	return err
}

// warnOfShortfall says so if the role may pass on none of the privileges, or only a part.
func (g grantStatement) warnOfShortfall(subject string, allowed schema.Privileges, isPart bool) {
	code, outcome := sqlerr.PrivilegeNotRevoked, "could be revoked"
	if g.IsGrant {
		code = sqlerr.PrivilegeNotGranted
		outcome = "were granted"
	}
	if allowed == 0 {
		g.Warn(code, "no privileges %s for %s", outcome, subject)
	} else if isPart {
		g.Warn(code, "not all privileges %s for %s", outcome, subject)
	}
}

// changed returns an ACL after the statement.
func (g grantStatement) changed(acl schema.ACL, owner, grantor schema.ID, privileges schema.Privileges) (_ schema.ACL, err error) {
	for i := 0; err == nil && i < len(g.grantees); i++ {
		grant := schema.Grant{Grantee: g.grantees[i], Grantor: grantor, Privileges: privileges}
		if g.GrantOption {
			grant.Options = privileges
		}
		if g.IsGrant {
			acl, err = g.Rights.Grant(acl, owner, grant)
			continue
		}
		if g.GrantOption {
			grant.Privileges = 0
		}
		acl, err = g.Rights.Revoke(acl, owner, grant, g.Behavior == pg.DropBehavior_DROP_CASCADE)
	}
	return acl, err
}

func (d *grantDefiner) alterDefaultPrivileges(stmt *pg.AlterDefaultPrivilegesStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	g, err := d.newGrantStatement(stmt.Action, 0)
	if err != nil {
		return err
	}
	specs, places := []*pg.Node{currentUser}, []schema.ID{0}
	if option := options["roles"]; option != nil {
		specs = option.Arg.GetList().Items
	}
	if g.columns != nil {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "default privileges cannot be set for columns")
	}
	option := options["schemas"]
	if option != nil && g.class == schema.Schemas {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	if option != nil {
		places, err = syntax.Each(syntax.Words(option.Arg.GetList().Items), func(name string) (schema.ID, error) {
			namespace, err := d.schemas.userSchema(name)
			if err != nil {
				return 0, err
			}
			return namespace.ID, nil
		})
	}
	for i := 0; err == nil && i < len(specs); i++ {
		var role *schema.Role
		role, err = d.Names.Role(specs[i].GetRoleSpec())
		if err == nil {
			err = d.Names.MustBeMember(role)
		}
		for j := 0; err == nil && j < len(places); j++ {
			err = g.changeDefault(d.roles.editRole(role), places[j])
		}
	}
	return err
}

func (g grantStatement) changeDefault(role *schema.Role, namespace schema.ID) (err error) {
	entry, usual := schema.DefaultACL{Database: g.Database, Namespace: namespace, Class: g.class}, schema.ACL{}
	if namespace == 0 {
		usual = g.class.DefaultACL(role.ID)
	}
	entry.ACL, role.Defaults = usual, g.Catalog.DefaultsOf(role)
	if i := slices.IndexFunc(role.Defaults, func(d schema.DefaultACL) bool {
		return d.Database == entry.Database && d.Namespace == namespace && d.Class == g.class
	}); i >= 0 {
		entry.ACL, role.Defaults = role.Defaults[i].ACL, slices.Delete(role.Defaults, i, i+1)
	}
	privileges := g.privileges
	if privileges == 0 {
		privileges = g.class.All()
	}
	entry.ACL, err = g.changed(entry.ACL, role.ID, role.ID, privileges)
	entry.ACL = entry.ACL.Sorted()
	if !slices.Equal(entry.ACL, usual) {
		role.Defaults = append(role.Defaults, entry)
	}
	return err
}

// stripDefaults removes the database's default privileges of and for roles.
func (d *grantDefiner) stripDefaults(roles []*schema.Role) {
	for _, role := range d.Catalog.Roles() {
		var kept []schema.DefaultACL
		changed := false
		for _, entry := range role.Defaults {
			acl := slices.DeleteFunc(slices.Clone(entry.ACL), func(g schema.Grant) bool { return hasRole(roles, g.Grantee) })
			if entry.Database == d.Database && (hasRole(roles, role.ID) || len(acl) < len(entry.ACL)) {
				changed = true
				entry.ACL = acl
				isUsual := len(acl) == 0
				if entry.Namespace == 0 {
					isUsual = slices.Equal(acl, entry.Class.DefaultACL(role.ID))
				}
				if hasRole(roles, role.ID) || isUsual {
					continue
				}
			}
			kept = append(kept, entry)
		}
		if changed {
			d.roles.editRole(role).Defaults = kept
		}
	}
}
