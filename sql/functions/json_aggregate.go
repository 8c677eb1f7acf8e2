package functions

import "github.com/eddydb/eddy/sql/types"

func addJSONAggregates(r *Registry) {
	for _, j := range jsonFlavors {
		for suffix, rules := range map[string]JSONRules{
			"": {}, "_strict": {AbsentOnNull: true},
			"_unique": {UniqueKeys: true}, "_unique_strict": {AbsentOnNull: true, UniqueKeys: true},
		} {
			r.Add(j.aggregate("_object_agg"+suffix, takes(types.Any, types.Any), j.objectAggregate(rules)))
			if !rules.UniqueKeys {
				r.Add(j.aggregate("_agg"+suffix, takes(types.AnyElement), j.arrayAggregate(rules)))
			}
		}
	}
}

// jsonAggregateStart starts a group, given the types of the arguments.
type jsonAggregateStart func(args []*types.Type) Accumulator

func (j jsonFlavor) arrayAggregate(rules JSONRules) jsonAggregateStart {
	return func(args []*types.Type) Accumulator {
		return &jsonArrayAggregate{element: args[0], rules: rules, writer: jsonWriter{flavor: j}}
	}
}

func (j jsonFlavor) objectAggregate(rules JSONRules) jsonAggregateStart {
	return func(args []*types.Type) Accumulator {
		return &jsonObjectAggregate{args: args, writer: jsonObjectWriter{jsonWriter: jsonWriter{flavor: j}, rules: rules}}
	}
}

func (j jsonFlavor) aggregate(suffix string, args []*types.Type, start jsonAggregateStart) Function {
	return Function{
		Name: j.Name + suffix, Args: args, Result: j.Type, Volatility: Stable, CalledOnNull: true,
		Specialize: func(f *Function) error {
			actual := f.Args
			f.Aggregate = func() Accumulator { return start(actual) }
			return nil
		},
	}
}

type jsonArrayAggregate struct {
	element *types.Type
	rules   JSONRules
	writer  jsonWriter
	started bool
}

func (a *jsonArrayAggregate) Add(ctx *Context, args []types.Value) error {
	a.started = true
	if a.rules.AbsentOnNull && args[0].IsNull() {
		return nil
	}
	a.writer.next(", ")
	if args[0].Kind() == types.KindList {
		a.writer.next("\n ")
	}
	a.writer.value(ctx, a.element, args[0])
	return a.writer.err
}

func (a *jsonArrayAggregate) Result(*Context) (types.Value, error) {
	if !a.started {
		return types.Null, nil
	}
	return a.writer.enclosed("[", "]")
}

type jsonObjectAggregate struct {
	args    []*types.Type
	writer  jsonObjectWriter
	started bool
}

func (a *jsonObjectAggregate) Add(ctx *Context, args []types.Value) error {
	a.started = true
	if a.writer.flavor.canonical && args[0].IsNull() {
		return invalidParameter("field name must not be null")
	}
	return a.writer.member(ctx, a.args, args)
}

func (a *jsonObjectAggregate) Result(*Context) (types.Value, error) {
	if !a.started {
		return types.Null, nil
	}
	return a.writer.enclosed("{ ", " }")
}
