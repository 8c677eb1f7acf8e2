package ddl

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// namedFunction is a function, built in or not, that the definition of an aggregate, an operator or a cast names.
type namedFunction struct {
	*schema.Routine
	ref schema.Ref
}

// functionsNamed returns all that a name may mean, in the order of the search path.
func (d *definer) functionsNamed(parts []string) ([]namedFunction, error) {
	overloads, err := d.Names.Overloads(parts)
	if err != nil {
		return nil, err
	}
	var users, builtin []namedFunction
	for _, routine := range overloads.Routines {
		users = append(users, namedFunction{routine, schema.Ref{ID: routine.ID}})
	}
	for _, f := range functions.Builtin().Overloads(overloads.Builtin) {
		if !f.Variadic { // whose Scalar takes items, where a definition would pass an array
			builtin = append(builtin, namedFunction{f.AsRoutine(), schema.Ref{Signature: functions.Signature(f.Name, f.Args)}})
		}
	}
	return slices.Insert(users, overloads.BuiltinAt, builtin...), nil
}

func (d *definer) typeLabels(list []schema.DeclaredType, separator string) string {
	labels := make([]string, len(list))
	for i, t := range list {
		labels[i] = d.Names.TypeLabel(t)
	}
	return strings.Join(labels, separator)
}

func (d *definer) describeFunction(parts []string, inputs []schema.DeclaredType) string {
	return strings.Join(parts, ".") + "(" + d.typeLabels(inputs, ", ") + ")"
}

func (d *definer) errNoFunction(parts []string, inputs []schema.DeclaredType) error {
	return sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", d.describeFunction(parts, inputs))
}

// exactFunction returns the function that takes exactly these inputs.
func (d *definer) exactFunction(parts []string, inputs []schema.DeclaredType) (namedFunction, error) {
	candidates, err := d.functionsNamed(parts)
	if err != nil {
		return namedFunction{}, err
	}
	i := slices.IndexFunc(candidates, func(f namedFunction) bool { return slices.Equal(f.Inputs(), inputs) })
	if i < 0 {
		return namedFunction{}, d.errNoFunction(parts, inputs)
	}
	return candidates[i], nil
}

func (d *definer) mustExecute(f namedFunction) error {
	if f.ID == 0 {
		return nil
	}
	return d.Rights.Require(f.Routine, schema.Execute)
}

// holdDependencies keeps what a new object depends on from being dropped before it is stored.
func (d *definer) holdDependencies(object schema.Dependent) error {
	for _, id := range object.DependsOn() {
		needed := d.Catalog.Object(id)
		if needed == nil {
			continue
		}
		if needed.Head().Temporary() && !object.Head().Temporary() {
			return sqlerr.Unsupported("a permanent %s that depends on a temporary %s", schema.KindOf(object), schema.KindOf(needed))
		}
		d.Lock(needed, lock.AccessShare)
	}
	return nil
}

// isBinaryCoercible reports whether a value can be passed as it is. A domain's can be passed as its base.
func isBinaryCoercible(from, to schema.DeclaredType) bool {
	if to.Type.IsPlaceholder() {
		return functions.FitsPlaceholder(from.Type.Type, to.Type.Type) || from == to
	}
	return from == to || to.Domain == 0 && functions.IsBinaryCoercible(from.Type.Type, to.Type.Type)
}
