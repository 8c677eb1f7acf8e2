package schema

import (
	"cmp"
	"slices"
	"strings"
)

// Privileges is a set. Its bits are PostgreSQL's, and part of the data format.
type Privileges uint16

// The privileges.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	CreateTrigger
	Execute
	Usage
	Create
	CreateTemporary
	Connect
)

// PrivilegeLetters spells each privilege in an aclitem, in the order of the bits.
const PrivilegeLetters = "arwdDxtXUCTc"

// PrivilegeNames spells them in SQL.
var PrivilegeNames = []string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT",
}

// PrivilegeNamed returns the privilege with a name in any case, or 0.
func PrivilegeNamed(name string) Privileges {
	name = strings.ToUpper(name)
	if name == "TEMP" {
		return CreateTemporary
	}
	if i := slices.Index(PrivilegeNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Names lists the privileges in the set.
func (p Privileges) Names() (names []string) {
	for i, name := range PrivilegeNames {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Class is a kind of object that has privileges, as pg_default_acl and acldefault spell it.
type Class string

// The classes.
const (
	Relations Class = "r"
	Sequences Class = "S"
	Schemas   Class = "n"
	Databases Class = "d"
	Types     Class = "T"
	Functions Class = "f"
)

// ClassOf returns the class of an object that has an owner.
func ClassOf(object Object) Class {
	switch object.(type) {
	case *Table, *View:
		return Relations
	case *Sequence:
		return Sequences
	case *Namespace:
		return Schemas
	case *Database:
		return Databases
	case *Routine:
		return Functions
	}
	return Types
}

// All returns the privileges that apply to the class.
func (c Class) All() Privileges {
	switch c {
	case Relations:
		return Insert | Select | Update | Delete | Truncate | References | CreateTrigger
	case Sequences:
		return Select | Update | Usage
	case Schemas:
		return Usage | Create
	case Databases:
		return Create | CreateTemporary | Connect
	case Functions:
		return Execute
	}
	return Usage
}

// public returns what everyone may do with a new object of the class.
func (c Class) public() Privileges {
	switch c {
	case Databases:
		return CreateTemporary | Connect
	case Types:
		return Usage
	case Functions:
		return Execute
	}
	return 0
}

// DefaultACL returns the ACL of an object on which nothing has been granted or revoked.
func (c Class) DefaultACL(owner ID) ACL {
	toEveryone := Grant{Grantee: Everyone, Grantor: owner, Privileges: c.public()}
	toOwner := Grant{Grantee: owner, Grantor: owner, Privileges: c.All()}
	return ACL{}.With(toEveryone).With(toOwner)
}

// Access is part of every object that has an owner.
type Access struct {
	// OwnerRole is 0 for the first superuser. Read it through OwnerID.
	OwnerRole ID `json:"owner_role,omitempty"`
	// ACL is nil, which stands for the class's default, until the first GRANT or REVOKE.
	ACL ACL `json:"acl,omitzero"`
	// ColumnACLs has an entry for each column of a relation that has grants of its own.
	ColumnACLs []ColumnACL `json:"column_acls,omitempty"`
	// RowSecurity has a table show only what its policies allow. ForceRowSecurity holds its owner to them too.
	RowSecurity      bool `json:"row_security,omitempty"`
	ForceRowSecurity bool `json:"force_row_security,omitempty"`
}

// OwnerOnly is the Access of a built-in relation that only superusers may read.
var OwnerOnly = Access{ACL: Relations.DefaultACL(SuperuserID)}

// Owned is an object with an Access.
type Owned interface {
	Object
	AccessControl() *Access
	OwnerID() ID
}

// AccessControl implements Owned.
func (a *Access) AccessControl() *Access { return a }

// OwnerID returns the role that owns the object.
func (a *Access) OwnerID() ID { return cmp.Or(a.OwnerRole, SuperuserID) }

// GiveTo changes the owner, who takes the old one's place in the ACLs.
func (a *Access) GiveTo(owner ID) {
	old := a.OwnerID()
	a.OwnerRole = owner
	if a.ACL != nil {
		a.ACL = a.ACL.replacing(old, owner)
	}
	for _, column := range a.ColumnACLs {
		a.SetACLOfColumn(column.Column, column.ACL.replacing(old, owner))
	}
}

func (acl ACL) replacing(old, role ID) ACL {
	replaced := ACL{}
	for _, grant := range acl {
		if grant.Grantee == old {
			grant.Grantee = role
		}
		if grant.Grantor == old {
			grant.Grantor = role
		}
		replaced = replaced.With(grant)
	}
	return replaced
}

// EffectiveACL returns an object's ACL or else its default. By default everyone reads a built-in relation.
func EffectiveACL(object Owned) ACL {
	if acl := object.AccessControl().ACL; acl != nil {
		return acl
	}
	class := ClassOf(object)
	acl := class.DefaultACL(object.OwnerID())
	if class == Relations && object.Head().Database == Shared {
		return acl.With(Grant{Grantee: Everyone, Grantor: object.OwnerID(), Privileges: Select})
	}
	return acl
}

// Grant is what one role has given another.
type Grant struct {
	Grantee    ID         `json:"grantee"`
	Grantor    ID         `json:"grantor"`
	Privileges Privileges `json:"privileges"`
	// Options are those of Privileges that the grantee may pass on.
	Options Privileges `json:"options,omitempty"`
}

// ACL has one Grant for each pair of roles. Its methods return changed copies.
type ACL []Grant

func (acl ACL) index(like Grant) int {
	return slices.IndexFunc(acl, func(g Grant) bool { return g.Grantee == like.Grantee && g.Grantor == like.Grantor })
}

// With adds a grant.
func (acl ACL) With(grant Grant) ACL {
	acl = append(ACL{}, acl...)
	if i := acl.index(grant); i >= 0 {
		acl[i].Privileges |= grant.Privileges
		acl[i].Options |= grant.Options
	} else if grant.Privileges != 0 {
		acl = append(acl, grant)
	}
	return acl
}

// Without takes away a grant's privileges and options, and returns the options that were lost.
func (acl ACL) Without(grant Grant) (_ ACL, lost Privileges) {
	acl = append(ACL{}, acl...)
	i := acl.index(grant)
	if i < 0 {
		return acl, 0
	}
	lost = acl[i].Options & (grant.Options | grant.Privileges)
	acl[i].Options &^= lost
	acl[i].Privileges &^= grant.Privileges
	if acl[i].Privileges == 0 {
		acl = slices.Delete(acl, i, i+1)
	}
	return acl, lost
}

// Sorted puts the grants in order of grantee.
func (acl ACL) Sorted() ACL {
	acl = slices.Clone(acl)
	slices.SortStableFunc(acl, func(a, b Grant) int { return cmp.Compare(a.Grantee, b.Grantee) })
	return acl
}

// Mentions reports whether a role is a grantee or a grantor.
func (acl ACL) Mentions(role ID) bool {
	return slices.ContainsFunc(acl, func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
}

// DefaultACL is the result of ALTER DEFAULT PRIVILEGES, for the objects that one role goes on
// to create. With a Namespace it adds to the one without, which replaces the class's default.
type DefaultACL struct {
	Database  ID    `json:"database"`
	Namespace ID    `json:"namespace,omitempty"`
	Class     Class `json:"class"`
	ACL       ACL   `json:"acl"`
}

// DefaultsOf returns those of a role's Defaults whose database and schema still exist.
func (c *Catalog) DefaultsOf(role *Role) []DefaultACL {
	isOrphan := func(d DefaultACL) bool { return c.Object(cmp.Or(d.Namespace, d.Database)) == nil }
	return slices.DeleteFunc(slices.Clone(role.Defaults), isOrphan)
}

// NewAccess returns the Access of an object that a role is about to create under a name.
func (c *Catalog) NewAccess(owner *Role, class Class, name Name) Access {
	var general, added ACL
	namespace := c.Namespace(name.Database, name.Schema)
	for _, d := range owner.Defaults {
		switch {
		case d.Database != name.Database || d.Class != class:
		case d.Namespace == 0:
			general = d.ACL
		case namespace != nil && d.Namespace == namespace.ID:
			added = d.ACL
		}
	}
	if general == nil && added != nil {
		general = class.DefaultACL(owner.ID)
	}
	for _, grant := range added {
		general = general.With(grant)
	}
	return Access{OwnerRole: owner.ID, ACL: general.Sorted()}
}

// PublicSchema returns the schema with which a database starts.
func PublicSchema(database, id ID) *Namespace {
	acl := Schemas.DefaultACL(DatabaseOwner).With(Grant{Grantee: Everyone, Grantor: DatabaseOwner, Privileges: Usage})
	return &Namespace{
		Header: Header{ID: id, Name: NamespaceName(database, Public)}, Access: Access{OwnerRole: DatabaseOwner, ACL: acl},
		Description: Description{Comment: "standard public schema"}, // pg_dump takes any other for a change
	}
}
