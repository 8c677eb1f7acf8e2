package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// castOfLists casts between arrays or between records, or is nil.
func (r *Registry) castOfLists(from, to *types.Type) *Cast {
	if from.Element == nil || to.Element == nil {
		return r.castOfRecords(from, to)
	}
	return r.castOfArrays(from, to)
}

// castOfArrays casts each element, or is nil.
func (r *Registry) castOfArrays(from, to *types.Type) *Cast {
	element := &Cast{}
	if from.Element != to.Element {
		element = r.FindCast(from.Element, to.Element, Explicit)
	}
	if element == nil || to.IsVector() {
		return nil
	}
	cast := &Cast{From: from, To: to, Coercion: element.Coercion, Volatility: element.Volatility, Uses: element.Uses}
	if element.Convert != nil {
		cast.Convert = func(ctx *Context, args []types.Value) (types.Value, error) {
			var arg [1]types.Value
			return args[0].List().Map(func(item types.Value) (types.Value, error) {
				arg[0] = item
				return element.Convert(ctx, arg[:])
			})
		}
	}
	return cast
}

// castOfRecords casts each field of an anonymous record, or to one, or between versions of one type, or is nil.
func (r *Registry) castOfRecords(from, to *types.Type) *Cast {
	related := from.IsAnonymous() || to.IsAnonymous() || from.OID == to.OID
	if !from.IsRecord() || !to.IsRecord() || !related || len(from.Fields) != len(to.Fields) {
		return nil
	}
	cast := &Cast{From: from, To: to}
	converters := make([]Scalar, len(to.Fields))
	for i, field := range to.Fields {
		if source := from.Fields[i].Type.Type; source != field.Type.Type {
			part := r.FindCast(source, field.Type.Type, Explicit)
			if part == nil {
				return nil
			}
			converters[i] = part.Convert
			cast.Uses = append(cast.Uses, part.Uses...)
			cast.Coercion = max(cast.Coercion, part.Coercion)
			cast.Volatility = max(cast.Volatility, part.Volatility)
		}
	}
	cast.Convert = func(ctx *Context, args []types.Value) (_ types.Value, err error) {
		items := slices.Clone(args[0].List().Items)
		for i, convert := range converters {
			if convert == nil || items[i].IsNull() {
				continue
			}
			items[i], err = convert(ctx, items[i:i+1])
			if err != nil {
				return types.Null, err
			}
		}
		return types.FitRecord(to.Fields, items)
	}
	return cast
}

// commonRecord returns the type that two different record types, or arrays of
// them, are both cast to. PostgreSQL lets each value keep fields of its own.
func (r *Registry) commonRecord(construct string, a, b *types.Type) (*types.Type, error) {
	if a.Element != nil {
		element, err := r.commonRecord(construct, a.Element, b.Element)
		if err != nil {
			return nil, err
		}
		return element.Array, nil
	}
	if !a.IsAnonymous() {
		return a, nil
	}
	if !b.IsAnonymous() {
		return b, nil
	}
	unlike := sqlerr.Unsupported("%s over records with unlike fields", construct)
	if len(a.Fields) != len(b.Fields) {
		return nil, unlike
	}
	fields := make([]types.Field, len(a.Fields))
	for i, field := range a.Fields {
		t, err := r.CommonType(construct, takes(field.Type.Type, b.Fields[i].Type.Type))
		if err != nil {
			return nil, unlike
		}
		fields[i] = types.NewField(field.Name, t)
	}
	return types.RecordOf(fields), nil
}
