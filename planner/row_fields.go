package planner

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// A whole row in a view has the columns that its relation has now. A view that takes
// such a row apart goes on meaning the fields that there were when it was defined.

// knownField is a field by the name that the text has for it. Its position is -1 if it is gone.
type knownField struct {
	name     string
	position int
}

// knownFields returns the fields that the text being bound may select from a record.
func (b *binder) knownFields(t *types.Type) []knownField {
	var fields []knownField
	if owner := b.rowOwner(t); owner.binding != nil {
		for _, column := range owner.binding.Columns {
			fields = append(fields, knownField{column.Name, owner.ordinal(column)})
		}
		return fields
	}
	for i, field := range t.Fields {
		fields = append(fields, knownField{field.Name, i})
	}
	return fields
}

// rowOwner returns the user's relation whose row type is t, as the view being bound knew it.
// Outside stored text it has no binding, and is noted for the view that may be being defined.
func (b *binder) rowOwner(t *types.Type) resolved {
	object := b.Catalog.Object(schema.ID(t.OID))
	if schema.ColumnsOf(object) == nil || object.Head().Database == schema.Shared {
		return resolved{}
	}
	if len(b.views.open) > 0 {
		return resolved{Object: object, binding: b.rowBinding(b.views.open[len(b.views.open)-1], object.Head().ID)}
	}
	if !b.stored && bindingOf(b.views.fields, object.Head().ID) == nil {
		b.views.fields = append(b.views.fields, newBinding(object.Head().Name, object))
	}
	return resolved{}
}

// rowBinding finds the columns that a view knew a relation to have. A view of
// format 1 has no Fields, and knew those of the view that made the row.
func (b *binder) rowBinding(view *schema.View, id schema.ID) *schema.Binding {
	seen := map[schema.ID]bool{}
	for queue := []*schema.View{view}; len(queue) > 0; queue = queue[1:] {
		if binding := bindingOf(slices.Concat(queue[0].Fields, queue[0].Bindings), id); binding != nil {
			return binding
		}
		for _, binding := range queue[0].Bindings {
			if inner, ok := b.Catalog.Object(binding.Table.ID).(*schema.View); ok && !seen[inner.ID] {
				seen[inner.ID] = true
				queue = append(queue, inner)
			}
		}
	}
	return nil
}

func bindingOf(bindings []schema.Binding, id schema.ID) *schema.Binding {
	i := slices.IndexFunc(bindings, func(bound schema.Binding) bool { return bound.Table.ID == id })
	if i < 0 {
		return nil
	}
	return &bindings[i]
}

// positionOf returns the position of the first field of a name, or -1, and whether another has that name.
func positionOf(fields []knownField, name string) (position int, ambiguous bool) {
	named := func(field knownField) bool { return field.name == name }
	i := slices.IndexFunc(fields, named)
	if i < 0 {
		return -1, false
	}
	return fields[i].position, slices.ContainsFunc(fields[i+1:], named)
}
