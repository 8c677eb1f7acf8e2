package lookup

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
)

// Stored text is bound again whenever it is planned, and its bindings keep its meaning.
// A view holds on to relations and columns by ID, and DDL cannot take them away. A
// subscription holds nothing back, so it means whatever has the name that it knew, and
// follows a rename only if nothing does.

// Resolved is what a relation's name means.
type Resolved struct {
	schema.Object
	// binding is nil unless the name is in stored text.
	binding *schema.Binding
	byName  bool
}

// storedBinding returns what a name meant in the stored text that is being bound, if any.
func (r *Resolver) storedBinding(ref Reference) (Resolved, bool) {
	var bindings []schema.Binding
	inView := r.text.bound != nil
	if inView {
		bindings = r.text.bound.Bindings
	} else if !r.InStoredText {
		bindings = r.Bindings
	}
	i := slices.IndexFunc(bindings, func(bound schema.Binding) bool { return bound.Written == ref.Name })
	switch {
	case i < 0:
		return Resolved{}, false
	case inView:
		return Resolved{r.Catalog.Object(bindings[i].Table.ID), &bindings[i], false}, true
	}
	return Resolved{r.Catalog.FollowRelation(bindings[i].Table), &bindings[i], true}, true
}

// recordBinding adds what a name means to the plan's bindings.
func (r *Resolver) recordBinding(ref Reference, object schema.Object) {
	if r.text.isSource {
		return
	}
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
func (r Resolved) ordinal(bound schema.NamedColumn) int {
	columns := schema.ColumnsOf(r.Object)
	i := slices.IndexFunc(columns, func(c schema.Column) bool { return r.byName && c.Name == bound.Name })
	if i >= 0 || r.Head().ID != r.binding.Table.ID {
		return i
	}
	return slices.IndexFunc(columns, func(c schema.Column) bool { return c.ID == bound.ID })
}

// AsBound gives a relation the name and the columns that the text knew.
func (r Resolved) AsBound(current *scope.Relation) *scope.Relation {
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
		column := scope.Output{Name: bound.Name, Known: bound.ID}
		if ordinal := r.ordinal(bound); ordinal >= 0 {
			column.Expr = current.Columns[ordinal].Expr
			column.OnRead = current.Columns[ordinal].OnRead
		}
		known.Columns = append(known.Columns, column)
	}
	return &known
}

// IsBound reports whether the name is in stored text.
func (r Resolved) IsBound() bool { return r.binding != nil }

// ColumnNames returns those that the text knows.
func (r Resolved) ColumnNames() (names []string) {
	binding := r.binding
	if binding == nil {
		binding = new(newBinding(schema.Name{}, r.Object))
	}
	for _, column := range binding.Columns {
		names = append(names, column.Name)
	}
	return names
}

// PresentTargets gives the columns that a write assigns to the names that they have now.
func (r Resolved) PresentTargets(targets []*pg.Node) ([]*pg.Node, error) {
	if r.binding == nil {
		return targets, nil
	}
	return syntax.Each(targets, func(node *pg.Node) (*pg.Node, error) {
		written := node.GetResTarget()
		i := slices.Index(r.ColumnNames(), written.Name)
		if i < 0 || r.ordinal(r.binding.Columns[i]) < 0 {
			return nil, scope.UndefinedColumn(written.Name)
		}
		name := schema.ColumnsOf(r.Object)[r.ordinal(r.binding.Columns[i])].Name
		target := &pg.ResTarget{Name: name, Indirection: written.Indirection, Val: written.Val, Location: written.Location}
		return &pg.Node{Node: &pg.Node_ResTarget{ResTarget: target}}, nil
	})
}
