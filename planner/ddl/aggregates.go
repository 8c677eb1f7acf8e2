package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// aggregateDefiner plans one CREATE AGGREGATE.
type aggregateDefiner struct {
	*routineDefiner
	routine    *schema.Routine
	attributes *attributes
}

func (d *routineDefiner) createAggregate(stmt *pg.DefineStmt) (err error) {
	d.Plan.Tag = "CREATE AGGREGATE"
	routine := &schema.Routine{
		Kind: schema.Aggregate, Language: schema.LanguageInternal, Volatility: schema.Immutable, Cost: 1,
		Aggregation: &schema.Aggregation{},
	}
	routine.Name, err = d.placeRoutine(stmt.Defnames)
	if err != nil {
		return err
	}
	a := &aggregateDefiner{routineDefiner: d, routine: routine}
	a.attributes, err = readAttributes("aggregate", syntax.AggregateAttributes, stmt.Definition)
	if err != nil {
		return err
	}
	if !stmt.Oldstyle && stmt.Args[1].GetInteger().Ival >= 0 { // which counts the direct arguments
		return sqlerr.Unsupported("a user's ordered-set aggregate")
	}
	if err := a.checkAttributes(); err != nil {
		return err
	}
	if err := a.setParameters(stmt); err != nil {
		return err
	}
	routine.Parallel = a.attributes.choice("parallel", []string{"unsafe", "restricted", "safe"}, "urs")
	err = a.setAggregation()
	if err := cmp.Or(a.attributes.err, err); err != nil {
		return err
	}
	if err := cmp.Or(d.checkResultIsDecided(routine), d.holdDependencies(routine)); err != nil {
		return err
	}
	return d.storeRoutine(routine, stmt.Replace)
}

// checkAttributes refuses those that are missing, or that do not go together.
func (a *aggregateDefiner) checkAttributes() error {
	has := a.attributes.has
	for _, name := range []string{"stype", "sfunc"} {
		if !has(name) {
			return invalidRoutine("aggregate %s must be specified", name)
		}
	}
	for _, name := range []string{"msfunc", "minvfunc"} {
		if has("mstype") && !has(name) {
			return invalidRoutine("aggregate %s must be specified when mstype is specified", name)
		}
	}
	for _, name := range []string{"msfunc", "minvfunc", "mfinalfunc", "msspace", "minitcond"} {
		if has(name) && !has("mstype") {
			return invalidRoutine("aggregate %s must not be specified without mstype", name)
		}
	}
	if a.attributes.flag("hypothetical") {
		return invalidRoutine("only ordered-set aggregates can be hypothetical")
	}
	return nil
}

func (a *aggregateDefiner) setParameters(stmt *pg.DefineStmt) error {
	base := a.attributes.typeName("basetype")
	var parameters []*pg.FunctionParameter
	switch {
	case stmt.Oldstyle && base == nil:
		return invalidRoutine("aggregate input type must be specified")
	case stmt.Oldstyle && !strings.EqualFold(writtenType(base), "any"):
		parameters = append(parameters, &pg.FunctionParameter{ArgType: base, Mode: pg.FunctionParameterMode_FUNC_PARAM_IN})
	case stmt.Oldstyle:
	case base != nil:
		return invalidRoutine("basetype is redundant with aggregate input type specification")
	default:
		for _, node := range stmt.Args[0].GetList().GetItems() {
			parameters = append(parameters, node.GetFunctionParameter())
		}
	}
	if len(parameters) >= functions.MaxArguments {
		return sqlerr.New(sqlerr.TooManyArguments, "aggregates cannot have more than %d arguments", functions.MaxArguments-1)
	}
	for _, parameter := range parameters {
		if err := a.addParameter(a.routine, parameter); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(a.routine.Parameters, func(p schema.Parameter) bool {
		return p.Mode == schema.Variadic && p.Type.Type == types.Any
	}) {
		return sqlerr.Unsupported(`VARIADIC "any" in an aggregate`)
	}
	return nil
}

func (a *aggregateDefiner) setAggregation() (err error) {
	aggregation := a.routine.Aggregation
	a.routine.Result, err = a.setMode(&aggregation.Plain, "")
	if err != nil {
		return err
	}
	if a.attributes.has("serialfunc") || a.attributes.has("deserialfunc") {
		return invalidRoutine("serialization functions may be specified only when the aggregate transition data type is internal")
	}
	state := aggregation.Plain.State
	combine, err := a.stateFunction("combinefunc", "combine", state, state)
	if err != nil {
		return err
	}
	aggregation.Combine = combine.ref
	if a.attributes.has("mstype") {
		aggregation.Moving = &schema.AggregateMode{}
		result, err := a.setMode(aggregation.Moving, "m")
		if err != nil {
			return err
		}
		if result != a.routine.Result {
			const message = "moving-aggregate implementation returns type %s, but plain implementation returns type %s"
			return invalidRoutine(message, a.Names.TypeLabel(result), a.Names.TypeLabel(a.routine.Result))
		}
	}
	return a.setSortOperator()
}

func (a *aggregateDefiner) setSortOperator() (err error) {
	name := a.attributes.name("sortop")
	inputs := a.routine.Inputs()
	if name == nil {
		return nil
	}
	if len(inputs) != 1 {
		return invalidRoutine("sort operator can only be specified for single-argument aggregates")
	}
	a.routine.Aggregation.SortOperator, err = a.operators.existingOperator(name, slices.Repeat(inputs, 2))
	return err
}

// setMode reads the attributes that start with a prefix, and returns the aggregate's result in that mode.
func (a *aggregateDefiner) setMode(mode *schema.AggregateMode, prefix string) (result schema.DeclaredType, err error) {
	modify := a.attributes.choice(prefix+"finalfunc_modify", []string{"read_only", "shareable", "read_write"}, "rsw")
	mode.FinalModify = cmp.Or(modify, schema.ReadOnly)
	mode.FinalExtra = a.attributes.flag(prefix + "finalfunc_extra")
	mode.Space = a.attributes.integer(prefix + "sspace")
	if err := a.setState(mode, prefix); err != nil {
		return result, err
	}
	if err := a.setTransition(mode, prefix); err != nil {
		return result, err
	}
	name := a.attributes.name(prefix + "finalfunc")
	if name == nil {
		return mode.State, nil
	}
	inputs := []schema.DeclaredType{mode.State}
	if mode.FinalExtra {
		inputs = append(inputs, a.routine.Inputs()...)
	}
	final, err := a.supportFunction(name, inputs)
	if err == nil && mode.FinalExtra && final.Strict {
		return result, invalidRoutine("final function with extra arguments must not be declared STRICT")
	}
	mode.Final = final.ref
	return final.result, err
}

func (a *aggregateDefiner) setState(mode *schema.AggregateMode, prefix string) (err error) {
	name := a.attributes.typeName(prefix + "stype")
	if name == nil {
		return a.attributes.err
	}
	mode.State, err = a.usableType(name)
	if err != nil {
		return err
	}
	t := mode.State.Type.Type
	if t.Innermost().Category == types.CategoryPseudo && t.Family() == nil || t == types.Unknown {
		return invalidRoutine("aggregate transition data type cannot be %s", t)
	}
	if err := a.checkResultIsDecided(&schema.Routine{Parameters: a.routine.Parameters, Result: mode.State}); err != nil {
		return invalidRoutine("cannot determine transition data type").WithDetail("%s", sqlerr.From(err).Detail)
	}
	if !a.attributes.has(prefix + "initcond") {
		return nil
	}
	mode.Initial = new(a.attributes.text(prefix + "initcond"))
	if t.Family() == nil {
		_, err = t.Parse(a.Env, *mode.Initial)
	}
	return err
}

func (a *aggregateDefiner) setTransition(mode *schema.AggregateMode, prefix string) error {
	inputs := a.routine.Inputs()
	transition, err := a.stateFunction(prefix+"sfunc", "transition", mode.State, inputs...)
	if err != nil || transition.ref.IsZero() {
		return cmp.Or(err, a.attributes.err)
	}
	mode.Transition = transition.ref
	if transition.Strict && mode.Initial == nil && (len(inputs) == 0 || !isBinaryCoercible(inputs[0], mode.State)) {
		return invalidRoutine("must not omit initial value when transition function is strict and " +
			"transition type is not compatible with input type")
	}
	if prefix == "" {
		return nil
	}
	inverse, err := a.stateFunction("minvfunc", "inverse transition", mode.State, inputs...)
	if err != nil || inverse.ref.IsZero() {
		return cmp.Or(err, a.attributes.err)
	}
	mode.Inverse = inverse.ref
	if inverse.Strict != transition.Strict {
		return functions.ErrUnlikeStrictness
	}
	return nil
}

// stateFunction returns what an attribute names, if anything: a function of the state and more, which returns a state.
func (a *aggregateDefiner) stateFunction(attribute, role string, state schema.DeclaredType, more ...schema.DeclaredType) (support, error) {
	name := a.attributes.name(attribute)
	if name == nil {
		return support{}, nil
	}
	f, err := a.supportFunction(name, append([]schema.DeclaredType{state}, more...))
	if err == nil && !sameOnceResolved(f.result, state) {
		const message = "return type of %s function %s is not %s"
		return f, sqlerr.New(sqlerr.DatatypeMismatch, message, role, strings.Join(name, "."), a.Names.TypeLabel(state))
	}
	return f, err
}
