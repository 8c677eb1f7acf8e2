package functions

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// FitsPlaceholder reports whether one argument, taken alone, suits a placeholder.
func FitsPlaceholder(actual, declared *types.Type) bool {
	switch declared {
	case types.AnyArray, types.AnyCompatibleArray:
		return actual.Element != nil || actual == types.Unknown
	case types.AnyNonArray, types.AnyCompatibleNonArray:
		return actual.Element == nil
	case types.AnyEnum:
		return actual.Category == types.CategoryEnum || actual == types.Unknown
	case types.AnyRecord:
		return actual.IsRecord() || actual == types.Unknown || actual == types.AnyRecord
	}
	return declared == types.Any || declared == types.AnyElement || declared == types.AnyCompatible
}

// substitution holds the types that a signature's placeholders stand for in one call.
type substitution struct{ element, compatible, record *types.Type }

// substitution reports false if the arguments disagree about a placeholder.
func (r *Registry) substitution(f *Function, args []*types.Type) (s substitution, consistent bool) {
	var compatible []*types.Type
	for i, actual := range args {
		declared := f.parameter(i)
		if declared.IsArrayPlaceholder() {
			actual = actual.Innermost()
		}
		switch {
		case declared.Family() == types.AnyCompatible:
			compatible = append(compatible, actual)
		case actual == types.Unknown || declared == types.Any || !declared.IsPlaceholder():
		case declared == types.AnyRecord:
			s.record = actual
		default:
			s.element = cmp.Or(s.element, actual)
			if s.element != actual {
				return s, false
			}
		}
	}
	var err error
	if compatible != nil {
		s.compatible, err = r.CommonType("argument", compatible)
	}
	return s, err == nil && !slices.ContainsFunc(f.Args, s.violates)
}

// violates reports whether what the arguments have settled on is not the kind of type that a placeholder asks for.
func (s substitution) violates(declared *types.Type) bool {
	switch declared {
	case types.AnyEnum:
		return s.element == nil || s.element.Category != types.CategoryEnum
	case types.AnyNonArray:
		return s.element != nil && s.element.Element != nil
	case types.AnyCompatibleNonArray:
		return s.compatible != nil && s.compatible.Element != nil
	}
	return false
}

// callable reports whether f can take args, after implicit casts.
func (r *Registry) callable(f *Function, args []*types.Type) bool {
	if !f.takesCount(len(args)) {
		return false
	}
	for i, actual := range args {
		if !r.coerces(actual, f.parameter(i)) {
			return false
		}
	}
	_, consistent := r.substitution(f, args)
	return consistent
}

// argument returns the type in which an argument is passed.
func (s substitution) argument(declared, actual *types.Type) (*types.Type, error) {
	switch {
	case declared != types.Any && declared != types.AnyRecord:
		return s.resolve(declared)
	case actual != types.Unknown:
		return actual, nil
	case declared == types.Any:
		return types.Text, nil
	case s.record == nil:
		return nil, types.ErrAnonymousInput
	}
	return s.record, nil
}

// resolve returns the type that a declared one stands for.
func (s substitution) resolve(declared *types.Type) (*types.Type, error) {
	var t *types.Type
	switch declared.Family() {
	case types.AnyElement:
		t = s.element
	case types.AnyCompatible:
		t = s.compatible
	default:
		return declared, nil
	}
	switch {
	case t == nil:
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case !declared.IsArrayPlaceholder():
		return t, nil
	case t.Array == nil:
		return nil, sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", t)
	}
	return t.Array, nil
}

// DecidesResult reports whether the type of a resolved function's result follows that of an
// argument and, if so, whether it follows that of the argument's items.
func (f *Function) DecidesResult(position int) (decides, byItems bool) {
	if f.declared == nil {
		return false, false
	}
	parameter, result := f.declared.parameter(position), f.declared.Result
	return result != nil && result.Family() != nil && result.Family() == parameter.Family(), parameter.IsArrayPlaceholder()
}

// ReturnsArrayOfPlaceholder reports whether a resolved function returns an array of the type that its arguments decide.
func (f *Function) ReturnsArrayOfPlaceholder() bool {
	return f.declared != nil && f.declared.Result.IsArrayPlaceholder()
}
