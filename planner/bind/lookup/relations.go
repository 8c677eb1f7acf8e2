package lookup

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// Reference is a relation's name as it was written.
type Reference struct {
	schema.Name
	Offset int
}

// Reference returns a relation's name, and refuses one in another database.
func (r *Resolver) Reference(node *pg.RangeVar) (Reference, error) {
	ref := Reference{schema.Name{Database: r.Database, Schema: node.Schemaname, Name: node.Relname}, int(node.Location)}
	if node.Catalogname != "" && !r.isCurrentDatabase(node.Catalogname) {
		const message = "cross-database references are not implemented: \"%s.%s\""
		return ref, sqlerr.New(sqlerr.FeatureNotSupported, message, node.Catalogname, ref).At(ref.Offset)
	}
	return ref, nil
}

func (r *Resolver) isCurrentDatabase(name string) bool {
	database := r.Catalog.Database(name)
	return database != nil && database.ID == r.Database
}

// DottedName is Reference for a name that the grammar gives as a list.
func (r *Resolver) DottedName(parts []string) (Reference, error) {
	if len(parts) > 3 {
		return Reference{}, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return r.Reference(&pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: -1})
}

// HasSchema reports whether the session can name a schema.
func (r *Resolver) HasSchema(name string) bool {
	return r.Catalog.HasSchema(r.Database, name, r.SearchPath)
}

// ErrSystemView refuses a change to a built-in relation.
func ErrSystemView(ref Reference) error {
	return sqlerr.Denied("permission denied: \"%s\" is a system view", ref)
}

func (r Reference) String() string {
	if r.Schema == "" {
		return r.Name.Name
	}
	return r.Schema + "." + r.Name.Name
}

// Find returns what a name refers to, or nil. For an index, that is its table.
func (r *Resolver) Find(ref Reference) (object schema.Object, isIndex bool) {
	r.NeedUsage(ref.Schema)
	object, name := r.Catalog.Search(ref.Name, r.SearchPath)
	if object == nil || schema.IsType(object) || name.Schema == schema.Internal && r.SearchesNames() {
		return nil, false
	}
	return object, object.Head().Name.Name != name.Name
}

// NotFound returns the error for a name that means nothing.
func (r Reference) NotFound() error { return r.Undefined().At(r.Offset) }

// OrdinaryTable is UserTable for a statement that takes no materialized view.
func (r *Resolver) OrdinaryTable(ref Reference, mode lock.Mode) (*schema.Table, error) {
	table, err := r.UserTable(ref, mode)
	if err == nil && table.Materialized != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table", ref.Name.Name)
	}
	return table, err
}

// UserTable returns a table or a materialized view that the statement will change, and locks it.
func (r *Resolver) UserTable(ref Reference, mode lock.Mode) (*schema.Table, error) {
	object, isIndex := r.Find(ref)
	table, isTable := object.(*schema.Table)
	switch {
	case object == nil:
		return nil, ref.NotFound()
	case object.Head().Database == schema.Shared:
		return nil, ErrSystemView(ref)
	case !isTable || isIndex:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table", ref.Name.Name)
	}
	r.Lock(table, mode)
	return table, nil
}

// Resolve returns the relation that a query reads under a name.
func (r *Resolver) Resolve(ref Reference) (Resolved, error) {
	found, bound := r.storedBinding(ref)
	var isIndex bool
	if !bound {
		found.Object, isIndex = r.Find(ref)
	}
	switch {
	case found.Object == nil:
		return found, ref.NotFound()
	case isIndex:
		return found, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is an index", ref.Name.Name).At(ref.Offset)
	case found.Head().Temporary():
		r.Unrepeatable = "the temporary " + schema.KindOf(found.Object) + " " + ref.Name.Name
	}
	r.Plan.NamesTypes = r.Plan.NamesTypes || found.Head().Database == schema.Shared
	if bound {
		r.NeedUsage(found.Head().Schema)
	} else {
		r.recordBinding(ref, found.Object)
	}
	return found, nil
}

// Target returns what the name of a write's target means, if anything, and the name that this has now.
func (r *Resolver) Target(ref Reference) (Resolved, Reference) {
	if found, bound := r.storedBinding(ref); bound && found.Object != nil {
		return found, Reference{found.Head().Name, ref.Offset}
	}
	object, isIndex := r.Find(ref)
	if object != nil && !isIndex {
		r.recordBinding(ref, object)
	}
	return Resolved{Object: object}, ref
}

// NamesView reports whether a name means a view.
func (r *Resolver) NamesView(node *pg.RangeVar) bool {
	ref, _ := r.Reference(node) // whose error comes again
	object, _ := r.Find(ref)
	_, isView := object.(*schema.View)
	return isView
}
