package schema

import (
	"reflect"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Rights answers what one role may do in one database, as of one catalog. It is immutable.
type Rights struct {
	// Role has only its ID if it has been dropped, and may then do what everyone may.
	*Role
	Catalog *Catalog
	// database gives DatabaseOwner its member.
	database ID
	// inherited holds the role and those whose privileges it has, the nearest first, and
	// groups all that it is a member of.
	inherited, groups []ID
}

type rightsKey struct{ role, database ID }

// RightsOf returns a role's rights.
func (c *Catalog) RightsOf(role, database ID) *Rights {
	key := rightsKey{role, database}
	cached := c.reads == nil // a recording view must see the reads
	if known, ok := c.rights.Load(key); ok && cached {
		return known.(*Rights)
	}
	r := &Rights{Role: c.RoleByID(role), Catalog: c, database: database}
	if r.Role == nil {
		r.Role = &Role{Header: Header{ID: role, Name: RoleName(c.NameOfRole(role))}}
		return r
	}
	r.inherited = r.closure(true)
	r.groups = r.closure(false)
	if cached {
		c.rights.Store(key, r)
	}
	return r
}

// In returns the same role's rights as of another catalog.
func (r *Rights) In(catalog *Catalog) *Rights {
	if catalog == r.Catalog {
		return r
	}
	return catalog.RightsOf(r.ID, r.database)
}

// Of returns another role's rights.
func (r *Rights) Of(role ID) *Rights { return r.Catalog.RightsOf(role, r.database) }

// closure returns the role and all that it is a member of. If inheriting, it does not look past a role with NOINHERIT.
func (r *Rights) closure(inheriting bool) []ID {
	ids := []ID{r.ID}
	seen := map[ID]bool{r.ID: true}
	add := func(id ID) {
		if !seen[id] {
			ids = append(ids, id)
			seen[id] = true
		}
	}
	database, _ := r.Catalog.Object(r.database).(*Database)
	for i := 0; i < len(ids); i++ {
		role := r.Catalog.RoleByID(ids[i])
		if role == nil || inheriting && !role.Inherit {
			continue
		}
		for _, membership := range role.MemberOf {
			add(membership.Role)
		}
		if database != nil && database.OwnerID() == role.ID {
			add(DatabaseOwner)
		}
	}
	return ids
}

// Inherited lists the role and those whose privileges it has, the nearest first.
func (r *Rights) Inherited() []ID { return r.inherited }

// ActsAs reports whether the role has another's privileges.
func (r *Rights) ActsAs(role ID) bool { return r.Superuser || slices.Contains(r.inherited, role) }

// MayBecome reports whether the role may SET ROLE to another.
func (r *Rights) MayBecome(role ID) bool { return r.Superuser || r.BelongsTo(role) }

// BelongsTo reports whether the role is another or a member of it, which being a superuser does not make it.
func (r *Rights) BelongsTo(role ID) bool { return slices.Contains(r.groups, role) }

// Administers reports whether the role holds the admin option on another.
func (r *Rights) Administers(group ID) bool {
	return r.Superuser || slices.ContainsFunc(r.groups, func(id ID) bool {
		role := r.Catalog.RoleByID(id)
		return role != nil && slices.ContainsFunc(role.MemberOf, func(m Membership) bool { return m.Role == group && m.Admin })
	})
}

// Owns reports whether the role may do what an object's owner may.
func (r *Rights) Owns(object Object) bool {
	owned, ok := r.Current(object).(Owned)
	return r.Superuser || ok && r.ActsAs(owned.OwnerID())
}

// Current returns the version of an object that the rights go by: the object itself if it is gone.
func (r *Rights) Current(object Object) Object {
	if current := r.Catalog.Object(object.Head().ID); current != nil {
		return current
	}
	return object
}

// Held returns the privileges that the role has on this version of an object.
func (r *Rights) Held(object Owned) Privileges {
	class, access := ClassOf(object), object.AccessControl()
	if r.Superuser || access.ACL == nil && r.ActsAs(access.OwnerID()) {
		return class.All()
	}
	held := r.granted(EffectiveACL(object))
	if name := object.Head().Name; (name.Database != Shared || name.Schema == PGCatalog) && r.ActsAs(ReadAllData) {
		held |= map[Class]Privileges{Relations: Select, Sequences: Select, Schemas: Usage}[class]
	}
	if object.Head().Database != Shared && r.ActsAs(WriteAllData) {
		held |= map[Class]Privileges{Relations: Insert | Update | Delete, Sequences: Update, Schemas: Usage}[class]
	}
	return held
}

func (r *Rights) granted(acl ACL) (held Privileges) {
	for _, grant := range acl {
		if grant.Grantee == Everyone || r.ActsAs(grant.Grantee) {
			held |= grant.Privileges
		}
	}
	return held
}

// Grantable returns the privileges that the role may pass on.
func (r *Rights) Grantable(object Owned) (options Privileges) {
	if r.ActsAs(object.OwnerID()) {
		return ClassOf(object).All()
	}
	for _, grant := range object.AccessControl().ACL {
		if r.ActsAs(grant.Grantee) {
			options |= grant.Options
		}
	}
	return options
}

// Require fails unless the role has any of the privileges on an object.
func (r *Rights) Require(object Object, anyOf Privileges) error {
	if r.Superuser || r.Held(r.Current(object).(Owned))&anyOf != 0 {
		return nil
	}
	return Denied(object)
}

// RequireOwner fails unless the role Owns an object.
func (r *Rights) RequireOwner(object Object) error {
	if r.Owns(object) {
		return nil
	}
	return NotOwner(KindOf(object), object.Head().Name.Name)
}

// RequireUsage fails unless the role may look names up in a schema. It always may in the
// system's and its temporary one.
func (r *Rights) RequireUsage(schema string) error {
	if r.Superuser {
		return nil
	}
	if namespace := r.Catalog.Namespace(r.database, schema); namespace != nil {
		return r.Require(namespace, Usage)
	}
	return nil
}

// RequireRead fails unless the role may SELECT from a relation.
func (r *Rights) RequireRead(relation Object) error {
	if err := r.RequireUsage(r.Current(relation).Head().Schema); err != nil {
		return err
	}
	return r.Require(relation, Select)
}

// WithPrivilegeSources returns objects, of which some may be nil, followed by the others on whose
// definitions it depends whether the role may read them.
func (r *Rights) WithPrivilegeSources(objects []Object) []Object {
	readers := []*Rights{r}
	for _, object := range objects {
		if view, ok := object.(*View); ok {
			readers = append(readers, r.Of(view.OwnerID()))
		}
		if object != nil && !r.Superuser {
			objects = append(objects, r.Catalog.Lookup(NamespaceName(r.database, object.Head().Schema)))
		}
	}
	for _, reader := range readers {
		for _, id := range reader.inherited {
			objects = append(objects, r.Catalog.Object(id))
		}
	}
	return objects
}

// Denied is the error for a privilege that is lacking.
func Denied(object Object) *sqlerr.Error {
	return sqlerr.Denied("permission denied for %s %s", KindOf(object), object.Head().Name.Name)
}

// NotOwner is the error for what only an owner may do.
func NotOwner(kind, name string) *sqlerr.Error {
	return sqlerr.Denied("must be owner of %s %s", kind, name)
}

// KindOf names an object's kind, as messages do.
func KindOf(object Object) string {
	if _, ok := object.(*Namespace); ok {
		return "schema"
	}
	if _, ok := object.(*SearchConfiguration); ok {
		return "text search configuration"
	}
	if _, ok := object.(*Statistics); ok {
		return "statistics object"
	}
	if IsMaterialized(object) {
		return "materialized view"
	}
	if IsType(object) {
		return "type"
	}
	if routine, ok := object.(*Routine); ok {
		return strings.ToLower(routine.Kind.Keyword())
	}
	return strings.ToLower(reflect.TypeOf(object).Elem().Name())
}
