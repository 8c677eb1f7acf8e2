package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// ownerDefiner plans the statements about who owns an object.
type ownerDefiner struct{ *definer }

// assignOwners gives new objects their owner and first privileges, and checks new names.
func (d *ownerDefiner) assignOwners() (err error) {
	for _, change := range d.objects {
		if owned, ok := change.New.(schema.Owned); ok {
			err = cmp.Or(err, d.assignOwner(change.Old, owned))
		}
	}
	for _, edit := range d.edits {
		switch {
		case edit.New == nil:
			continue
		case edit.Old == nil:
			err = cmp.Or(err, d.assignOwner(nil, edit.New))
		default:
			err = cmp.Or(err, d.assignOwner(edit.Old, edit.New))
		}
		for column, serial := range edit.Serials {
			serial.OwnerRole = edit.New.OwnerID()
			err = cmp.Or(err, d.mustCreateIn(d.Rights.Of(serial.OwnerRole), serial.Schema), d.assignOwner(nil, &serial))
			edit.Serials[column] = serial
		}
	}
	return err
}

func (d *ownerDefiner) assignOwner(old schema.Object, object schema.Owned) error {
	name, access := object.Head().Name, object.AccessControl()
	if old != nil {
		if old.Head().Name.Name == name.Name || name.Schema == "" {
			return nil
		}
		return d.mustCreateIn(d.Rights, name.Schema)
	}
	owner, err := d.lockedRole(cmp.Or(access.OwnerRole, d.Rights.ID))
	if err == nil {
		*access = d.Catalog.NewAccess(owner, schema.ClassOf(object), name)
	}
	for _, grant := range access.ACL {
		if grantee := d.Catalog.RoleByID(grant.Grantee); grantee != nil {
			d.lockRole(grantee)
		}
	}
	return err
}

// alterOwner is OWNER TO for a schema or a database.
func (d *ownerDefiner) alterOwner(stmt *pg.AlterOwnerStmt) (err error) {
	d.Plan.Tag = "ALTER " + syntax.FeatureName(stmt.ObjectType.String())
	var object schema.Object
	switch name := stmt.Object.GetString_().GetSval(); stmt.ObjectType {
	case pg.ObjectType_OBJECT_SCHEMA:
		object, err = d.schemas.ownSchema(name)
	case pg.ObjectType_OBJECT_DATABASE:
		object, err = d.databases.ownDatabase(name)
	default:
		err = sqlerr.Unsupported("%s ... OWNER TO", d.Plan.Tag)
	}
	if err != nil {
		return err
	}
	return d.changeOwner(object, stmt.Newowner)
}

// changeOwner is OWNER TO for an object that the role owns.
func (d *ownerDefiner) changeOwner(object schema.Object, to *pg.RoleSpec) error {
	owner, err := d.Names.Role(to)
	if err != nil || owner.ID == object.(schema.Owned).OwnerID() {
		return err
	}
	if isOwned(object) {
		sequence := object.(*schema.Sequence)
		table := d.Catalog.Object(sequence.Owner.Table)
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot change owner of sequence \"%s\"", sequence.Name.Name).
			WithDetail("Sequence \"%s\" is linked to table \"%s\".", sequence.Name.Name, table.Head().Name.Name)
	}
	return d.transferOwnership(object, owner)
}

// transferOwnership gives an object, with its columns' sequences, to a role that could have made it.
func (d *ownerDefiner) transferOwnership(object schema.Object, owner *schema.Role) error {
	err := d.Names.MustBeMember(owner)
	switch _, isDatabase := object.(*schema.Database); {
	case err != nil || d.Rights.Superuser:
	case isDatabase && !d.Rights.CreateDB:
		err = sqlerr.Denied("permission denied to change owner of database")
	case isDatabase:
	case object.Head().Schema == "":
		err = d.mustCreateSchemas()
	default:
		err = d.mustCreateIn(d.Rights.Of(owner.ID), object.Head().Schema)
	}
	if err != nil {
		return err
	}
	d.lockRole(owner)
	d.redefine(object).(schema.Owned).AccessControl().GiveTo(owner.ID)
	for _, sequence := range d.Catalog.SequencesOf(object.Head().ID) {
		if d.latest(sequence) != nil {
			d.redefine(sequence).(schema.Owned).AccessControl().GiveTo(owner.ID)
		}
	}
	return nil
}

// objectsNaming returns the objects of the database, and the databases, that roles own or have in their ACL.
func (d *ownerDefiner) objectsNaming(roles []*schema.Role) (objects []schema.Owned) {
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

// formerOwners returns the roles that a REASSIGN OWNED or a DROP OWNED names.
func (d *ownerDefiner) formerOwners(specs []*pg.Node, verb, action string) ([]*schema.Role, error) {
	return syntax.Each(specs, func(spec *pg.Node) (*schema.Role, error) {
		role, err := d.Names.Role(spec.GetRoleSpec())
		switch {
		case err != nil:
			return nil, err
		case !d.Rights.ActsAs(role.ID):
			return nil, sqlerr.Denied("permission denied to %s objects", verb)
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
func (d *ownerDefiner) reassignOwned(stmt *pg.ReassignOwnedStmt) error {
	roles, err := d.formerOwners(stmt.Roles, "reassign", "reassign ownership of")
	if err != nil {
		return err
	}
	heir, err := d.Names.Role(stmt.Newrole)
	if err != nil {
		return err
	}
	if !d.Rights.ActsAs(heir.ID) {
		return sqlerr.Denied("permission denied to reassign objects")
	}
	for _, object := range d.objectsNaming(roles) {
		if err == nil && hasRole(roles, object.OwnerID()) && !isOwned(object) {
			err = d.transferOwnership(object, heir)
		}
	}
	return err
}

func (d *ownerDefiner) dropOwned(stmt *pg.DropOwnedStmt) (plan.Statement, error) {
	d.Plan.Tag = "DROP OWNED"
	roles, err := d.formerOwners(stmt.Roles, "drop", "drop")
	if err != nil {
		return nil, err
	}
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	objects := d.objectsNaming(roles)
	isDropped := func(object schema.Owned) bool {
		return hasRole(roles, object.OwnerID()) && schema.ClassOf(object) != schema.Databases
	}
	for _, object := range objects {
		acl := object.AccessControl().Grants()
		isRevoked := func(g schema.Grant) bool { return g.Grantee != object.OwnerID() && hasRole(roles, g.Grantee) }
		if !isDropped(object) && slices.ContainsFunc(acl, isRevoked) {
			d.stripGrants(object, roles)
		}
	}
	for _, object := range objects {
		if isDropped(object) && !isOwned(object) {
			d.drops.dropObject(object)
		}
	}
	policyDefiner{d.definer}.stripRoles(roles)
	d.grants.stripDefaults(roles)
	define, err := d.finishDefinition()
	return &plan.DropOwned{Define: define, Roles: roles}, err
}

// stripGrants revokes what the statement's role can of all that has been granted to roles.
func (d *ownerDefiner) stripGrants(object schema.Owned, roles []*schema.Role) {
	stripped := func(acl schema.ACL) (_ schema.ACL, changed bool) {
		kept := acl
		for _, grant := range acl {
			if hasRole(roles, grant.Grantee) && (d.Rights.Owns(object) || d.Rights.ActsAs(grant.Grantor)) {
				kept, _ = d.Rights.Revoke(kept, object.OwnerID(), grant, true) // which fails only without CASCADE
			}
		}
		return kept, !slices.Equal(kept, acl)
	}
	if acl, changed := stripped(object.AccessControl().ACL); changed {
		d.redefine(object).(schema.Owned).AccessControl().ACL = acl
	}
	for _, column := range object.AccessControl().ColumnACLs {
		if acl, changed := stripped(column.ACL); changed {
			d.redefine(object).(schema.Owned).AccessControl().SetACLOfColumn(column.Column, acl)
		}
	}
}
