package functions

import (
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addJSONRecordFunctions(r *Registry) {
	for _, j := range jsonFlavors {
		for suffix, specialize := range map[string]func(*Function) error{"record": j.toRecord, "recordset": j.toRecords} {
			f := Function{
				Name: j.Name + "_to_" + suffix, Args: takes(j.Type), Result: types.AnyRecord, Volatility: Stable,
				Specialize: specialize,
			}
			r.Add(f)
			f.Name = j.Name + "_populate_" + suffix
			f.CalledOnNull = true
			f.Args = takes(types.AnyElement, j.Type)
			f.Result = types.AnyElement
			r.Add(f)
		}
	}
}

// resultFields returns the fields of the base record, or of the column definition list.
func resultFields(f *Function) ([]types.Field, error) {
	if !f.Result.IsRecord() {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "first argument of %s must be a row type", f.Name)
	}
	return f.Result.Fields, nil
}

func baseAndSource(args []types.Value) (base, source types.Value) {
	if len(args) == 1 {
		return types.Null, args[0]
	}
	return args[0], args[1]
}

func (j jsonFlavor) toRecord(f *Function) error {
	fields, err := resultFields(f)
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		base, source := baseAndSource(args)
		if source.IsNull() {
			return base, nil
		}
		document, err := j.open(source)
		if err != nil {
			return types.Null, err
		}
		items, err := populateRecord(ctx, fields, base, document)
		return types.NewRecord(items), err
	}
	return err
}

func (j jsonFlavor) toRecords(f *Function) error {
	fields, err := resultFields(f)
	f.Generator = func(ctx *Context, args []types.Value, emit func(types.Value) error) error {
		base, source := baseAndSource(args)
		if source.IsNull() {
			return nil
		}
		return j.eachObject(ctx, f.Name, source, func(object jsondoc.Value) error {
			items, err := populateRecord(ctx, fields, base, object)
			if err != nil {
				return err
			}
			return emit(types.NewRecord(items))
		})
	}
	return err
}

// eachObject visits the elements of a document that must be an array of objects.
func (j jsonFlavor) eachObject(ctx *Context, name string, source types.Value, visit func(jsondoc.Value) error) error {
	document, err := j.open(source)
	switch kind := document.Kind(); {
	case err != nil:
		return err
	case kind == jsondoc.Array:
	case j.canonical:
		return invalidParameter("cannot call %s on a non-array", name)
	case kind == jsondoc.Object:
		return invalidParameter("cannot call %s on an object", name)
	default:
		return invalidParameter("cannot call %s on a scalar", name)
	}
	return eachElement(ctx, document, func(object jsondoc.Value) error {
		if object.Kind() != jsondoc.Object {
			return invalidParameter("argument of %s must be an array of objects", name)
		}
		return visit(object)
	})
}
