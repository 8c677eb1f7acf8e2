package lookup

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/sql/schema"
)

// Stored text is bound again whenever it is planned, and its bindings keep its meaning.
// A view holds on to relations and columns by ID, and DDL cannot take them away. A
// subscription holds nothing back, so it means whatever has the name that it knew, and
// follows a rename only if nothing does.

// resolved is what a relation's name means.
type resolved struct {
	schema.Object
	// binding is nil unless the name is in stored text.
	binding *schema.Binding
	byName  bool
}

// storedBinding returns what a name meant in the stored text that is being bound, if any.
func (r *Resolver) storedBinding(ref Reference) (resolved, bool) {
	var bindings []schema.Binding
	inView := len(r.Views.Open) > 0
	if inView {
		bindings = r.Views.Open[len(r.Views.Open)-1].Bindings
	} else if !r.InStoredText {
		bindings = r.Bindings
	}
	i := slices.IndexFunc(bindings, func(bound schema.Binding) bool { return bound.Written == ref.Name })
	switch {
	case i < 0:
		return resolved{}, false
	case inView:
		return resolved{r.Catalog.Object(bindings[i].Table.ID), &bindings[i], false}, true
	}
	return resolved{r.Catalog.FollowRelation(bindings[i].Table), &bindings[i], true}, true
}

// recordBinding adds what a name means to the plan's bindings.
func (r *Resolver) recordBinding(ref Reference, object schema.Object) {
	if slices.ContainsFunc(r.Plan.Bindings, func(bound schema.Binding) bool { return bound.Written == ref.Name }) {
		return
	}
	r.Plan.Bindings = append(r.Plan.Bindings, newBinding(ref.Name, object))
}

func newBinding(written schema.Name, object schema.Object) schema.Binding {
	binding := schema.Binding{Written: written, Table: object.Head()}
	for _, column := range schema.ColumnsOf(object) {
		binding.Columns = append(binding.Columns, schema.NamedColumn{ID: column.ID, Name: column.Name})
	}
	return binding
}

// ordinal returns the present position of a column that the text knew, or -1.
func (r resolved) ordinal(bound schema.NamedColumn) int {
	columns := schema.ColumnsOf(r.Object)
	i := slices.IndexFunc(columns, func(c schema.Column) bool { return r.byName && c.Name == bound.Name })
	if i >= 0 || r.Head().ID != r.binding.Table.ID {
		return i
	}
	return slices.IndexFunc(columns, func(c schema.Column) bool { return c.ID == bound.ID })
}

// AsBound gives a relation the name and the columns that the text knew.
func (r resolved) AsBound(current *scope.Relation) *scope.Relation {
	if r.binding == nil || r.Head().Database == schema.Shared {
		return current
	}
	known := *current
	if !r.byName { // in a view, the whole row follows its relation
		known.Fields = current.Columns
	}
	known.Name = r.binding.Table.Name.Name
	known.Schema = r.binding.Table.Schema
	known.Columns = nil
	for _, bound := range r.binding.Columns {
		column := scope.Output{Name: bound.Name}
		if ordinal := r.ordinal(bound); ordinal >= 0 {
			column.Expr = current.Columns[ordinal].Expr
		}
		known.Columns = append(known.Columns, column)
	}
	return &known
}
