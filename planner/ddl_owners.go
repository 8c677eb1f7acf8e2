package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func denied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, format, args...)
}

// mustOwn refuses to change another role's object. A schema's owner may drop what is in it.
func (d *definer) mustOwn(object schema.Object) error {
	name := object.Head().Name
	if name.Database == schema.Shared && name.Schema != "" {
		return errSystemView(reference{Name: name})
	}
	if namespace := d.Catalog.Namespace(d.Database, name.Schema); d.drops && namespace != nil && d.Rights.Owns(namespace) {
		return nil
	}
	return d.Rights.RequireOwner(object)
}

// mustOwnNamed is mustOwn for a relation or, by the name of an index, its table.
func (d *definer) mustOwnNamed(object schema.Object, name string) error {
	err := d.mustOwn(object)
	if err != nil && object.Head().Name.Name != name {
		return schema.NotOwner("index", name)
	}
	return err
}

// mustCreateIn refuses a role that may not create in a schema.
func (d *definer) mustCreateIn(rights *schema.Rights, name string) error {
	if namespace := d.Catalog.Namespace(d.Database, name); namespace != nil {
		return rights.Require(namespace, schema.Create)
	}
	database := d.Catalog.Object(d.Database)
	if rights.Require(database, schema.CreateTemporary) != nil {
		return denied("permission denied to create temporary tables in database \"%s\"", database.Head().Name.Name)
	}
	return nil
}

func (d *definer) mustCreateSchemas() error {
	return d.Rights.Require(d.Catalog.Object(d.Database), schema.Create)
}

func (b *binder) mustBeMember(role *schema.Role) error {
	if !b.Rights.MayBecome(role.ID) {
		return denied("must be member of role \"%s\"", role.Name.Name)
	}
	return nil
}

// settleOwners gives new objects their owner and first privileges, and checks new names.
func (d *definer) settleOwners() (err error) {
	for _, change := range d.objects {
		if owned, ok := change.New.(schema.Owned); ok {
			err = cmp.Or(err, d.settleOwner(change.Old, owned))
		}
	}
	for _, edit := range d.edits {
		switch {
		case edit.New == nil:
			continue
		case edit.Old == nil:
			err = cmp.Or(err, d.settleOwner(nil, edit.New))
		default:
			err = cmp.Or(err, d.settleOwner(edit.Old, edit.New))
		}
		for column, serial := range edit.Serials {
			serial.OwnerRole = edit.New.OwnerID()
			err = cmp.Or(err, d.mustCreateIn(d.Rights.Of(serial.OwnerRole), serial.Schema), d.settleOwner(nil, &serial))
			edit.Serials[column] = serial
		}
	}
	return err
}

func (d *definer) settleOwner(old schema.Object, object schema.Owned) error {
	name, access := object.Head().Name, object.AccessControl()
	if old != nil {
		if old.Head().Name.Name == name.Name || name.Schema == "" {
			return nil
		}
		return d.mustCreateIn(d.Rights, name.Schema)
	}
	owner, err := d.keptRole(cmp.Or(access.OwnerRole, d.Rights.ID))
	if err == nil {
		*access = d.Catalog.NewAccess(owner, schema.ClassOf(object), name)
	}
	for _, grant := range access.ACL {
		if grantee := d.Catalog.RoleByID(grant.Grantee); grantee != nil {
			d.keepRole(grantee)
		}
	}
	return err
}

// keptRole returns a role that an object is about to name, which cannot be dropped meanwhile.
func (b *binder) keptRole(id schema.ID) (*schema.Role, error) {
	role := b.Rights.Catalog.RoleByID(id)
	if role == nil {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "role %d was concurrently dropped", id)
	}
	b.keepRole(role)
	return role, nil
}

func (b *binder) keepRole(role *schema.Role) {
	if role.ID >= schema.FirstUserID {
		b.lock(role, lock.AccessShare)
	}
}

// alterOwner is OWNER TO for a schema or a database.
func (d *definer) alterOwner(stmt *pg.AlterOwnerStmt) (err error) {
	d.plan.Tag = "ALTER " + featureName(stmt.ObjectType.String())
	var object schema.Object
	switch name := stmt.Object.GetString_().GetSval(); stmt.ObjectType {
	case pg.ObjectType_OBJECT_SCHEMA:
		object, err = d.ownSchema(name)
	case pg.ObjectType_OBJECT_DATABASE:
		object, err = d.ownDatabase(name)
	default:
		err = sqlerr.Unsupported("%s ... OWNER TO", d.plan.Tag)
	}
	if err != nil {
		return err
	}
	return d.changeOwner(object, stmt.Newowner)
}

// changeOwner is OWNER TO for an object that the role owns.
func (d *definer) changeOwner(object schema.Object, to *pg.RoleSpec) error {
	owner, err := d.role(to)
	if err != nil || owner.ID == object.(schema.Owned).OwnerID() {
		return err
	}
	if isOwned(object) {
		sequence := object.(*schema.Sequence)
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot change owner of sequence \"%s\"", sequence.Name.Name).
			WithDetail("Sequence \"%s\" is linked to table \"%s\".", sequence.Name.Name, d.Catalog.Object(sequence.Owner.Table).Head().Name.Name)
	}
	return d.giveAway(object, owner)
}

// giveAway gives an object, with its columns' sequences, to a role that could have made it.
func (d *definer) giveAway(object schema.Object, owner *schema.Role) error {
	err := d.mustBeMember(owner)
	switch _, isDatabase := object.(*schema.Database); {
	case err != nil || d.Rights.Superuser:
	case isDatabase && !d.Rights.CreateDB:
		err = denied("permission denied to change owner of database")
	case isDatabase:
	case object.Head().Schema == "":
		err = d.mustCreateSchemas()
	default:
		err = d.mustCreateIn(d.Rights.Of(owner.ID), object.Head().Schema)
	}
	if err != nil {
		return err
	}
	d.keepRole(owner)
	d.redefine(object).(schema.Owned).AccessControl().GiveTo(owner.ID)
	for _, sequence := range d.Catalog.SequencesOf(object.Head().ID) {
		if d.latest(sequence) != nil {
			d.redefine(sequence).(schema.Owned).AccessControl().GiveTo(owner.ID)
		}
	}
	return nil
}

// objectsNaming returns the objects of the database, and the databases, that roles own or have in their ACL.
func (d *definer) objectsNaming(roles []*schema.Role) (objects []schema.Owned) {
	for _, role := range roles {
		for _, object := range d.Catalog.ObjectsNaming(role.ID) {
			_, isDatabase := object.(*schema.Database)
			if isDatabase || object.Head().Database == d.Database {
				objects = append(objects, object)
			}
		}
	}
	return schema.SortedByID(objects)
}

// disowned returns the roles that a REASSIGN OWNED or a DROP OWNED names.
func (d *definer) disowned(specs []*pg.Node, verb, action string) ([]*schema.Role, error) {
	return each(specs, func(spec *pg.Node) (*schema.Role, error) {
		role, err := d.role(spec.GetRoleSpec())
		switch {
		case err != nil:
			return nil, err
		case !d.Rights.ActsAs(role.ID):
			return nil, denied("permission denied to %s objects", verb)
		case role.ID < schema.FirstUserID:
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot %s objects owned by role %s because they are required by the database system", action, role.Name.Name)
		}
		return role, nil
	})
}

func hasRole(roles []*schema.Role, id schema.ID) bool {
	return slices.ContainsFunc(roles, func(role *schema.Role) bool { return role.ID == id })
}

// reassignOwned leaves tasks alone, or one role's SQL would come to run with another's rights.
func (d *definer) reassignOwned(stmt *pg.ReassignOwnedStmt) error {
	roles, err := d.disowned(stmt.Roles, "reassign", "reassign ownership of")
	if err != nil {
		return err
	}
	heir, err := d.role(stmt.Newrole)
	if err != nil {
		return err
	}
	if !d.Rights.ActsAs(heir.ID) {
		return denied("permission denied to reassign objects")
	}
	for _, object := range d.objectsNaming(roles) {
		if err == nil && hasRole(roles, object.OwnerID()) && !isOwned(object) {
			err = d.giveAway(object, heir)
		}
	}
	return err
}

func (d *definer) dropOwned(stmt *pg.DropOwnedStmt) error {
	roles, err := d.disowned(stmt.Roles, "drop", "drop")
	if err != nil {
		return err
	}
	d.cascade, d.plan.Departure = stmt.Behavior == pg.DropBehavior_DROP_CASCADE, &plan.Departure{Roles: roles, DropOwned: true}
	objects := d.objectsNaming(roles)
	doomed := func(object schema.Owned) bool {
		return hasRole(roles, object.OwnerID()) && schema.ClassOf(object) != schema.Databases
	}
	for _, object := range objects {
		acl := object.AccessControl().ACL
		if !doomed(object) && slices.ContainsFunc(acl, func(g schema.Grant) bool { return g.Grantee != object.OwnerID() && hasRole(roles, g.Grantee) }) {
			d.stripGrants(object, roles)
		}
	}
	for _, object := range objects {
		if doomed(object) && !isOwned(object) {
			d.dropObject(object)
		}
	}
	d.stripDefaults(roles)
	return nil
}

// stripGrants revokes what the statement's role can of all that has been granted to roles.
func (d *definer) stripGrants(object schema.Owned, roles []*schema.Role) {
	acl := object.AccessControl().ACL
	for _, grant := range acl {
		if hasRole(roles, grant.Grantee) && (d.Rights.Owns(object) || d.Rights.ActsAs(grant.Grantor)) {
			acl, _ = d.Rights.Revoke(acl, object.OwnerID(), grant, true) // which fails only without CASCADE
		}
	}
	if !slices.Equal(acl, object.AccessControl().ACL) {
		d.redefine(object).(schema.Owned).AccessControl().ACL = acl
	}
}
