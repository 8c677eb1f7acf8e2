package functions

import (
	"strconv"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// CallOf returns the function that runs a stored routine for one call. Args has the type of each argument that
// the match places, defaults included. The function takes one value for each of the routine's inputs.
func (r *Registry) CallOf(match *Match, args []*types.Type) (*Function, error) {
	routine := match.Routine
	signature := match.signature()
	placeholders, consistent := r.substitution(signature, args)
	if !consistent {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "arguments declared \"%s\" are not all alike", familyOf(signature))
	}
	call := &RoutineCall{Routine: routine, Parameters: make([]*types.Type, len(routine.Parameters))}
	f := &Function{
		Name: "routine " + strconv.Itoa(int(routine.ID)), Volatility: VolatilityOf(routine), CalledOnNull: !routine.Strict,
		Stored: call, declared: &Function{Result: routine.Result.Type.Type}, registry: r,
	}
	var err error
	for i, parameter := range routine.Parameters {
		call.Parameters[i], err = placeholders.resolve(parameter.Type.Type)
		if err != nil {
			return nil, err
		}
	}
	for i, position := range match.Parameters {
		if parameter := routine.Parameters[position]; parameter.Type.Type == types.AnyRecord && parameter.Mode.IsInput() {
			call.Parameters[position], err = placeholders.argument(types.AnyRecord, args[i])
		}
		if err != nil {
			return nil, err
		}
	}
	for i, parameter := range routine.Parameters {
		if parameter.Mode.IsInput() {
			f.Args = append(f.Args, call.Parameters[i])
			f.declared.Args = append(f.declared.Args, parameter.Type.Type)
		}
	}
	call.Result, err = call.result(placeholders)
	f.Result = call.Result
	call.implement(f)
	return f, err
}

// familyOf names the placeholders about which the arguments of a signature can disagree.
func familyOf(signature *Function) *types.Type {
	for _, declared := range signature.Args {
		if declared.Family() == types.AnyElement {
			return types.AnyElement
		}
	}
	return types.AnyCompatible
}

// VolatilityOf makes a STABLE routine SessionBound, since it may read any table and any setting.
func VolatilityOf(routine *schema.Routine) Volatility {
	switch routine.Volatility {
	case schema.Immutable:
		return Immutable
	case schema.Stable:
		return SessionBound
	}
	return Volatile
}

func (c *RoutineCall) result(placeholders substitution) (*types.Type, error) {
	if !c.Routine.ReturnsOutputs() {
		return placeholders.resolve(c.Routine.Result.Type.Type)
	}
	var fields []types.Field
	for i, parameter := range c.Routine.Parameters {
		if parameter.Mode.IsOutput() {
			fields = append(fields, types.NewField(parameter.ColumnName(len(fields)), c.Parameters[i]))
		}
	}
	return types.RecordOf(fields), nil
}

// implement has a function run the routine's body.
func (c *RoutineCall) implement(f *Function) {
	if c.Routine.ReturnsSet {
		f.Generator = func(ctx *Context, args []types.Value, emit func(types.Value) error) error {
			if ctx.Routines == nil {
				return c.errCannotRun()
			}
			return ctx.Routines.CallSet(ctx, c, args, emit)
		}
		return
	}
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) {
		if ctx.Routines == nil {
			return types.Null, c.errCannotRun()
		}
		return ctx.Routines.Call(ctx, c, args)
	}
}

func (c *RoutineCall) errCannotRun() error {
	return sqlerr.Unsupported("a call of the stored function %s outside a session", c.Routine.Name.Name)
}

// Label names a function in messages. The Name of a stored one is its ID, so that it is never taken for another.
func (f *Function) Label() string {
	if f.Stored != nil {
		return f.Stored.Routine.Name.Name
	}
	return f.Name
}

// RunsStored reports whether a function is a stored routine, or applies one to the items of an array.
func (f *Function) RunsStored() bool {
	return f.Stored != nil || f.Quantifier != nil && f.Quantifier.Operator.Stored != nil
}
