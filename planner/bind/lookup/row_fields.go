package lookup

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// A whole row in a view has the columns that its relation has now. A view that takes
// such a row apart goes on meaning the fields that there were when it was defined.

// KnownField is a field by the name that the text has for it. Its position is -1 if it is gone.
type KnownField struct {
	Name     string
	Position int
}

// KnownFields returns the fields that the text being bound may select from a record.
func (r *Resolver) KnownFields(t *types.Type) []KnownField {
	var fields []KnownField
	if owner := r.rowOwner(t); owner.binding != nil {
		for _, column := range owner.binding.Columns {
			fields = append(fields, KnownField{column.Name, owner.ordinal(column)})
		}
		return fields
	}
	for i, field := range t.Fields {
		fields = append(fields, KnownField{field.Name, i})
	}
	return fields
}

// rowOwner returns the user's relation whose row type is t, as the view being bound knew it.
// Outside stored text it has no binding, and is noted for the view that may be being defined.
func (r *Resolver) rowOwner(t *types.Type) Resolved {
	object := r.Catalog.Object(schema.ID(t.OID))
	if schema.ColumnsOf(object) == nil || object.Head().Database == schema.Shared {
		return Resolved{}
	}
	if r.text.bound != nil {
		return Resolved{Object: object, binding: r.rowBinding(r.text.bound, object.Head().ID)}
	}
	if !r.InStoredText && bindingOf(r.Fields, object.Head().ID) == nil {
		r.Fields = append(r.Fields, newBinding(object.Head().Name, object))
	}
	return Resolved{}
}

// rowBinding finds the columns that a view knew a relation to have. A view of
// format 1 has no Fields, and knew those of the view that made the row.
func (r *Resolver) rowBinding(text *schema.BoundText, id schema.ID) *schema.Binding {
	seen := map[schema.ID]bool{}
	for queue := []*schema.BoundText{text}; len(queue) > 0; queue = queue[1:] {
		if binding := bindingOf(slices.Concat(queue[0].Fields, queue[0].Bindings), id); binding != nil {
			return binding
		}
		for _, binding := range queue[0].Bindings {
			if inner, ok := r.Catalog.Object(binding.Table.ID).(*schema.View); ok && !seen[inner.ID] {
				seen[inner.ID] = true
				queue = append(queue, &inner.BoundText)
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

// PositionOf returns the position of the first field of a name, or -1, and whether another has that name.
func PositionOf(fields []KnownField, name string) (position int, ambiguous bool) {
	named := func(field KnownField) bool { return field.Name == name }
	i := slices.IndexFunc(fields, named)
	if i < 0 {
		return -1, false
	}
	return fields[i].Position, slices.ContainsFunc(fields[i+1:], named)
}
