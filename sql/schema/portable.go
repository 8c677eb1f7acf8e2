package schema

import "github.com/eddydb/eddy/sql/sqlerr"

// PortableRef is a TableRef in terms that mean the same on another server.
type PortableRef struct {
	PortableName
	// RenamedTo is the present name of the relation that it was made for, if that is another.
	RenamedTo *PortableName `json:"renamed_to,omitempty"`
}

// PortableName is a Name without its database.
type PortableName struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
}

// Portable returns the name without its database.
func (n Name) Portable() PortableName { return PortableName{n.Schema, n.Name} }

// In returns the name in a database.
func (n PortableName) In(database ID) Name { return Name{database, n.Schema, n.Name} }

// Export returns a reference in portable terms.
func (c *Catalog) Export(ref TableRef) PortableRef {
	portable := PortableRef{PortableName: ref.Portable()}
	if object := c.Object(ref.ID); object != nil && object.Head().Name != ref.Name {
		portable.RenamedTo = new(object.Head().Portable())
	}
	return portable
}

// ExportAll is Export for a list, which is nil for nil.
func (c *Catalog) ExportAll(refs []TableRef) (portable []PortableRef) {
	for _, ref := range refs {
		portable = append(portable, c.Export(ref))
	}
	return portable
}

// Importer turns portable terms back into those of one database, for a role that it does not trust.
type Importer struct {
	Catalog  *Catalog
	Database ID
	// Rights are those of the role that is restoring.
	Rights *Rights
	// NewID gives a relation that does not exist an ID that none will have.
	NewID func() (ID, error)
}

// Relation returns a reference to a user's table or view, or one of the schema eddy, and what it means now, if anything.
func (in Importer) Relation(portable PortableRef) (TableRef, Object, error) {
	present := portable.PortableName
	if portable.RenamedTo != nil {
		present = *portable.RenamedTo
	}
	for _, name := range [...]PortableName{portable.PortableName, present} {
		if name.Schema == "" || name.Name == "" || IsTemporary(name.Schema) || IsSystem(name.Schema) && name.Schema != Eddy {
			return TableRef{}, nil, sqlerr.New(sqlerr.InvalidParameterValue, "\"%s.%s\" cannot be followed", name.Schema, name.Name)
		}
	}
	ref := TableRef{Name: portable.In(in.Database)}
	object := in.Catalog.FollowRelation(TableRef{Name: present.In(in.Database)})
	if present.Schema == Eddy {
		ref.Database = Shared
		object = in.Catalog.FollowRelation(TableRef{Name: present.In(Shared)})
	}
	var err error
	if object != nil {
		ref.ID = object.Head().ID
	} else {
		ref.ID, err = in.NewID()
	}
	return ref, object, err
}

// Tables returns references to users' tables, or nil for none.
func (in Importer) Tables(portable []PortableRef) (refs []TableRef, _ error) {
	for _, table := range portable {
		ref, _, err := in.Relation(table)
		if err != nil {
			return nil, err
		}
		if ref.Database != in.Database {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "\"%s\" cannot be followed", ref.Label())
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// ReadableTables is Tables for those that the restoring role must be able to read.
func (in Importer) ReadableTables(portable []PortableRef) ([]TableRef, error) {
	refs, err := in.Tables(portable)
	if err != nil {
		return nil, err
	}
	for _, table := range in.Catalog.Referents(refs) {
		if err := in.Rights.RequireRead(table); err != nil {
			return nil, err
		}
	}
	return refs, nil
}

// Role returns the ID of a role that the restoring one may become, or 0 for no name.
func (in Importer) Role(name string) (ID, error) {
	if name == "" {
		return 0, nil
	}
	role := in.Rights.Catalog.Role(name)
	if role == nil {
		return 0, UndefinedRole(name).
			WithHint("Tasks and subscriptions keep their roles, also under --no-owner. Use --no-publications to leave them out.")
	}
	if !in.Rights.MayBecome(role.ID) {
		return 0, sqlerr.Denied("must be member of role \"%s\"", name)
	}
	return role.ID, nil
}

// ExportRole returns a role's name, or "" if there is no such role.
func (c *Catalog) ExportRole(id ID) string {
	if role := c.RoleByID(id); role != nil {
		return role.Name.Name
	}
	return ""
}

// Referents returns the relations that references were made for, and those that now have their names.
func (c *Catalog) Referents(refs []TableRef) (relations []Object) {
	for _, ref := range refs {
		original, namesake := c.Object(ref.ID), c.FollowRelation(ref)
		if original != nil {
			relations = append(relations, original)
		}
		if namesake != original {
			relations = append(relations, namesake)
		}
	}
	return relations
}

// Covered returns the tables that a capture covers.
func (c *Catalog) Covered(capture *Capture) (tables []Object) {
	for _, object := range c.PermanentObjects(capture.Database) {
		if table, ok := object.(*Table); ok && capture.Covers(table.Header) {
			tables = append(tables, table)
		}
	}
	return tables
}
