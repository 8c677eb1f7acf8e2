package ddl

import (
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// mustOwn refuses to change another role's object. A schema's owner may drop what is in it.
func (d *definer) mustOwn(object schema.Object) error {
	name := object.Head().Name
	if name.Database == schema.Shared && name.Schema != "" {
		return lookup.ErrSystemView(lookup.Reference{Name: name})
	}
	if namespace := d.Catalog.Namespace(d.Database, name.Schema); d.isDrop && namespace != nil && d.Rights.Owns(namespace) {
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
		return sqlerr.Denied("permission denied to create temporary tables in database \"%s\"", database.Head().Name.Name)
	}
	return nil
}

func (d *definer) mustCreateSchemas() error {
	return d.Rights.Require(d.Catalog.Object(d.Database), schema.Create)
}

// lockedRole returns a role that an object is about to name, which cannot be dropped meanwhile.
func (d *definer) lockedRole(id schema.ID) (*schema.Role, error) {
	role := d.Rights.Catalog.RoleByID(id)
	if role == nil {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "role %d was concurrently dropped", id)
	}
	d.lockRole(role)
	return role, nil
}

func (d *definer) lockRole(role *schema.Role) {
	if role.ID >= schema.FirstUserID {
		d.Lock(role, lock.AccessShare)
	}
}
