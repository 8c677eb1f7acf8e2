package functions

import (
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func addJSONExpandFunctions(r *Registry) {
	for _, j := range jsonFlavors {
		r.Add(Function{Name: j.Name + "_object_keys", Args: takes(j.Type), Result: types.Text, Generator: j.objectKeys})
		for _, out := range j.outputs() {
			each, elements := j.Name+"_each"+out.suffix, j.Name+"_array_elements"+out.suffix
			r.NameParameters("from_json", each, elements)
			value := schema.NewColumn("value", out.result)
			r.Add(
				Function{
					Name: each, Args: takes(j.Type), Table: j.each(each, out),
					Columns: []schema.Column{schema.NewColumn("key", types.Text), value},
				},
				Function{Name: elements, Args: takes(j.Type), Table: j.elements(elements, out), Columns: []schema.Column{value}},
			)
		}
	}
}

func (j jsonFlavor) objectKeys(ctx *Context, args []types.Value, emit func(types.Value) error) error {
	document, err := j.open(args[0])
	switch {
	case err != nil:
		return err
	case document.Kind() == jsondoc.Array:
		return invalidParameter("cannot call %s_object_keys on an array", j.Name)
	case document.Kind().Scalar():
		return invalidParameter("cannot call %s_object_keys on a scalar", j.Name)
	}
	return eachMember(ctx, document, func(key, _ jsondoc.Value) error { return emit(jsonAsText(key)) })
}

func eachMember(ctx *Context, object jsondoc.Value, visit func(key, part jsondoc.Value) error) error {
	step := 0
	for key, part := range object.Members() {
		if err := ctx.pollCancel(step); err != nil {
			return err
		}
		if err := visit(key, part); err != nil {
			return err
		}
		step++
	}
	return nil
}

func eachElement(ctx *Context, array jsondoc.Value, visit func(jsondoc.Value) error) error {
	step := 0
	for element := range array.Elements() {
		if err := ctx.pollCancel(step); err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
		step++
	}
	return nil
}

func (j jsonFlavor) each(name string, out jsonOutput) TableFunction {
	return func(ctx *Context, args []types.Value, emit func([]types.Value) error) error {
		document, err := j.open(args[0])
		switch {
		case err != nil:
			return err
		case document.Kind() == jsondoc.Object:
		case j.canonical:
			return invalidParameter("cannot call %s on a non-object", name)
		case document.Kind() == jsondoc.Array:
			return invalidParameter("cannot deconstruct an array as an object")
		default:
			return invalidParameter("cannot deconstruct a scalar")
		}
		row := make([]types.Value, 2)
		return eachMember(ctx, document, func(key, part jsondoc.Value) error {
			row[0] = jsonAsText(key)
			row[1] = out.convert(part)
			return emit(row)
		})
	}
}

func (j jsonFlavor) elements(name string, out jsonOutput) TableFunction {
	return func(ctx *Context, args []types.Value, emit func([]types.Value) error) error {
		document, err := j.open(args[0])
		switch kind := document.Kind(); {
		case err != nil && out.result == types.Text: // json can pass on any escape
			return err
		case kind == jsondoc.Array:
		case j.canonical && kind.Scalar():
			return invalidParameter("cannot extract elements from a scalar")
		case j.canonical:
			return invalidParameter("cannot extract elements from an object")
		case kind.Scalar():
			return invalidParameter("cannot call %s on a scalar", name)
		default:
			return invalidParameter("cannot call %s on a non-array", name)
		}
		row := make([]types.Value, 1)
		return eachElement(ctx, document, func(element jsondoc.Value) error {
			row[0] = out.convert(element)
			return emit(row)
		})
	}
}
