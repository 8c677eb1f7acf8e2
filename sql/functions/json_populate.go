package functions

import (
	"fmt"
	"slices"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// FromJSON converts a JSON text to a type, as json_populate_record does with what it finds under a key.
func FromJSON(ctx *Context, key string, t *types.Type, text string) (types.Value, error) {
	if err := types.CheckText(text); err != nil {
		return types.Null, err
	}
	parsed, err := types.JSON.Parse(&ctx.Env, text)
	if err != nil {
		return types.Null, err
	}
	document, err := plainJSON.open(parsed)
	if err != nil {
		return types.Null, err
	}
	return populateValue(ctx, key, t, types.Null, document)
}

// populateRecord returns the fields of base, which may be NULL, with those that an object names replaced.
func populateRecord(ctx *Context, fields []types.Field, base types.Value, object jsondoc.Value) (_ []types.Value, err error) {
	switch kind := object.Kind(); {
	case kind == jsondoc.Array:
		return nil, invalidParameter("cannot call populate_composite on an array")
	case kind.Scalar():
		return nil, invalidParameter("cannot call populate_composite on a scalar")
	}
	parts := make(map[string]jsondoc.Value, len(fields))
	for _, field := range fields {
		parts[field.Name] = jsondoc.Value{}
	}
	for key, part := range object.Members() {
		name := key.Unquoted()
		if _, wanted := parts[name]; wanted {
			parts[name] = part
		}
	}
	items := make([]types.Value, len(fields))
	if !base.IsNull() {
		copy(items, base.List().Items)
	}
	for i, field := range fields {
		if part := parts[field.Name]; part.Exists() {
			items[i], err = populateField(ctx, field, items[i], part)
			if err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

func populateField(ctx *Context, field types.Field, base types.Value, part jsondoc.Value) (types.Value, error) {
	v, err := populateValue(ctx, field.Name, field.Type.Type, base, part)
	if err != nil || v.IsNull() || field.Modifier == types.NoModifier {
		return v, err
	}
	return field.Type.Modifiers.Apply(v, field.Modifier, false)
}

// populateValue converts the part that was found under a key. A string is read
// as the text form of any type but json and jsonb.
func populateValue(ctx *Context, key string, t *types.Type, base types.Value, part jsondoc.Value) (types.Value, error) {
	switch kind := part.Kind(); {
	case kind == jsondoc.Null:
		return types.Null, nil
	case kind == jsondoc.String && isJSON(t):
		return t.Parse(&ctx.Env, string(jsondoc.AppendQuoted(nil, part.Unquoted())))
	case kind == jsondoc.String:
	case t.IsRecord():
		items, err := populateRecord(ctx, t.Fields, base, part)
		return types.NewRecord(items), err
	case t.Element != nil:
		return populateArray(ctx, key, t.Element, part)
	}
	return t.Parse(&ctx.Env, jsonAsText(part).Str())
}

// populateArray takes the dimensions from the first element at each level.
func populateArray(ctx *Context, key string, element *types.Type, array jsondoc.Value) (types.Value, error) {
	var dims []types.Dimension
	for first := array; first.Exists() && first.Kind() == jsondoc.Array; first = first.Element(0) {
		if dims = append(dims, types.Dimension{Length: int32(first.Len()), Lower: 1}); len(dims) > types.MaxArrayDimensions {
			break
		}
	}
	if dims == nil {
		return types.Null, expectedJSONArray(key, nil)
	}
	if _, err := types.CountItems(dims); err != nil {
		return types.Null, err
	}
	var items []types.Value
	var collect func(part jsondoc.Value, at []int) error
	collect = func(part jsondoc.Value, at []int) error {
		switch {
		case len(at) == len(dims):
			item, err := populateValue(ctx, key, element, types.Null, part)
			items = append(items, item)
			return err
		case part.Kind() != jsondoc.Array:
			return expectedJSONArray(key, at)
		case part.Len() != int(dims[len(at)].Length):
			return sqlerr.New(sqlerr.InvalidTextRepresentation, "malformed JSON array").
				WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
		}
		at = append(slices.Clip(at), -1)
		return eachElement(ctx, part, func(inner jsondoc.Value) error {
			at[len(at)-1]++
			return collect(inner, at)
		})
	}
	if err := collect(array, nil); err != nil {
		return types.Null, err
	}
	return types.NewShapedArray(items, dims)
}

func expectedJSONArray(key string, at []int) error {
	err := sqlerr.New(sqlerr.InvalidTextRepresentation, "expected JSON array")
	if at == nil {
		return err.WithHint(`See the value of key "%s".`, key)
	}
	var subscripts []byte
	for _, index := range at {
		subscripts = fmt.Appendf(subscripts, "[%d]", index)
	}
	return err.WithHint(`See the array element %s of key "%s".`, subscripts, key)
}
