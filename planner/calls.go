package planner

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// block collects the calls that a SELECT computes apart from its expressions.
// Each is replaced by a reference to the column that will hold its value.
type block struct {
	aggregates []plan.AggregateCall
	sets       plan.Generate
	groupings  []groupingCall
	// windows have no input until all are known.
	windows      []*plan.Window
	namedWindows map[string]namedWindow
}

func (b *binder) call(s *scope, node *pg.FuncCall) (*plan.Expr, error) {
	e, err := b.application(s, node)
	if err != nil {
		return nil, err
	}
	populates := e.Op == plan.Call && strings.Contains(e.Function.Name, "_populate_record")
	collation, domain := collationOf(e), e.Domain
	e, err = b.collected(s, node, e)
	if err != nil {
		return nil, err
	}
	if !populates {
		e.Domain = domain
		return collated(e, collation), nil
	}
	return b.inDomain(e, 0)
}

// collected hands a call that is not a scalar's to its block.
func (b *binder) collected(s *scope, node *pg.FuncCall, e *plan.Expr) (*plan.Expr, error) {
	switch {
	case node.Over != nil:
		return b.windowCall(s, node, e)
	case e.Op == plan.Call && e.Function.Table != nil:
		return b.setReturning(s, callOf(e.Function.AsGenerator(), e.Args...))
	case e.Type == types.AnyRecord:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "could not determine row type for result of %s", e.Function.Name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	case e.Op == plan.Call && (e.Function.Aggregate != nil || e.Function.OrderedSet != nil):
		return b.aggregate(s, node, e)
	case e.Op == plan.Call && e.Function.Generator != nil:
		return b.setReturning(s, e)
	}
	return e, nil
}

// application binds a call without regard to where it stands.
func (b *binder) application(s *scope, node *pg.FuncCall) (*plan.Expr, error) {
	if takesSequence(node) {
		return b.sequenceCall(s, node)
	}
	if err := handles(node, "funcname", "args", "funcformat", "func_variadic", "agg_star", "agg_distinct", "agg_order", "agg_filter", "agg_within_group", "over"); err != nil {
		return nil, err
	}
	args, err := b.arguments(s, node)
	if err != nil {
		return nil, err
	}
	name, builtin := builtinName(node.Funcname)
	if !builtin {
		name = strings.Join(words(node.Funcname), ".")
	}
	resolve := functions.Resolve
	if node.FuncVariadic {
		resolve = functions.ResolveVariadic
	}
	function, err := resolve(name, typesOf(args))
	if err != nil {
		if field := b.callAsField(node, args); field != nil {
			return field, nil
		}
		return nil, err
	}
	if err = checkCallSyntax(node, function); err == nil && node.AggWithinGroup {
		err = b.fitOrderedSet(node, function, args)
	}
	if err != nil {
		return nil, err
	}
	return b.apply(function, args)
}

func (b *binder) aggregate(s *scope, node *pg.FuncCall, e *plan.Expr) (*plan.Expr, error) {
	call := plan.AggregateCall{Function: e.Function, Args: e.Args, Distinct: node.AggDistinct}
	var err error
	call.Filter, err = b.condition(s.in("FILTER"), node.AggFilter, "FILTER")
	if err != nil {
		return nil, err
	}
	if err := b.aggregateOrder(s, node, &call); err != nil {
		return nil, err
	}
	s = s.levelOf(plan.UsageOf(call.Exprs()...).Free())
	if err := b.checkAggregate(s, &call); err != nil {
		return nil, err
	}
	if !node.AggWithinGroup { // whose keys are its values
		makeSortable(call.OrderBy)
	}
	return b.callColumn(&s.block.aggregates, call, e.Type), nil
}

// callColumn adds call to calls unless its like is there, and refers to its result.
func (b *binder) callColumn(calls *[]plan.AggregateCall, call plan.AggregateCall, t *types.Type) *plan.Expr {
	for _, earlier := range *calls {
		if b.sameAggregate(&earlier, &call) {
			ref := plan.NewExpr(plan.ColumnRef, t)
			ref.Column = earlier.Column
			return ref
		}
	}
	ref := b.newColumn(t, types.NoModifier, origin{})
	call.Column = ref.Column
	*calls = append(*calls, call)
	return ref
}

func (b *binder) checkAggregate(s *scope, call *plan.AggregateCall) error {
	exprs := call.Exprs()
	if s.block != nil {
		if nested := cmp.Or(s.block.aggregateIn(exprs...), s.block.groupingIn(exprs...)); nested != nil {
			return sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot be nested").At(nested.Offset)
		}
		if window := s.block.windowIn(exprs...); window != nil {
			return sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot contain window function calls").At(window.Offset)
		}
		if set := s.block.setIn(exprs...); set != nil {
			return sqlerr.New(sqlerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls").At(set.Offset)
		}
	}
	if s.block == nil {
		return sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in %s", s.clause)
	}
	if !call.Distinct {
		return nil
	}
	for _, key := range call.OrderBy {
		if !slices.ContainsFunc(call.Args, func(arg *plan.Expr) bool { return b.same(arg.Unlabelled(), key.Expr.Unlabelled()) }) {
			return sqlerr.New(sqlerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").At(startOf(key.Expr))
		}
	}
	for _, arg := range call.Args {
		if err := ordered(arg, equalityOperator); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) sameAggregate(x, y *plan.AggregateCall) bool {
	sameDirection := func(p, q plan.SortKey) bool { return p.Descending == q.Descending && p.NullsFirst == q.NullsFirst }
	return x.Function.Name == y.Function.Name && x.Distinct == y.Distinct && len(x.Args) == len(y.Args) &&
		slices.EqualFunc(x.OrderBy, y.OrderBy, sameDirection) && slices.EqualFunc(x.Exprs(), y.Exprs(), b.same)
}

func (k *block) aggregateIn(exprs ...*plan.Expr) *plan.Expr {
	return referenceTo((&plan.Aggregate{Calls: k.aggregates}).Parts().Defines, exprs...)
}

func (k *block) setIn(exprs ...*plan.Expr) *plan.Expr { return referenceTo(k.sets.Columns, exprs...) }

// referenceTo returns the first reference in exprs to one of columns, or nil.
func referenceTo(columns []plan.Column, exprs ...*plan.Expr) (found *plan.Expr) {
	plan.Walk(exprs, func(e *plan.Expr) {
		if e.Op == plan.ColumnRef && slices.Contains(columns, e.Column) {
			found = cmp.Or(found, e)
		}
	})
	return found
}

// levelOf returns the query to which an aggregate belongs: the innermost whose
// columns it reads, or its own if it reads none.
func (s *scope) levelOf(reads plan.Columns) *scope {
	for level := s; level != nil; level = level.outer {
		if reads.Intersects(level.own()) {
			return level
		}
	}
	return s
}

// own returns the columns that the scope's own FROM clause provides.
func (s *scope) own() plan.Columns {
	var columns plan.Columns
	for _, r := range append(slices.Clip(s.relations), &relation{columns: s.columns}) {
		if r.table != nil && r.table.Key != 0 {
			columns.Add(r.table.Key)
		}
		for _, column := range r.columns {
			if column.expr != nil {
				columns.Add(column.expr.Column)
			}
		}
	}
	return columns
}

func (b *binder) setReturning(s *scope, e *plan.Expr) (*plan.Expr, error) {
	if s.block == nil || s.noSets != "" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", cmp.Or(s.noSets, s.clause))
	}
	sets := &s.block.sets
	if i := slices.IndexFunc(sets.Calls, func(earlier *plan.Expr) bool { return b.same(earlier, e) }); i >= 0 {
		ref := plan.NewExpr(plan.ColumnRef, e.Type)
		ref.Column = sets.Columns[i]
		return ref, nil
	}
	ref := b.newColumn(e.Type, types.NoModifier, origin{})
	sets.Calls, sets.Columns = append(sets.Calls, e), append(sets.Columns, ref.Column)
	return ref, nil
}

// keywordFunctions are the functions behind the keywords that take no brackets.
var keywordFunctions = map[pg.SQLValueFunctionOp]string{
	pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        "current_date",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   "now",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: "now",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      "localtimestamp",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    "localtimestamp",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME:        "current_time",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:      "current_time",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME:           "localtime",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         "localtime",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        "current_user",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_USER:        "current_user",
	pg.SQLValueFunctionOp_SVFOP_USER:                "current_user",
	pg.SQLValueFunctionOp_SVFOP_SESSION_USER:        "session_user",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     "current_database",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      "current_schema",
}

// keywordOf returns the keyword, in lower case.
func keywordOf(node *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(node.Op.String(), "SVFOP_"), "_N"))
}

func (b *binder) keywordFunction(node *pg.SQLValueFunction) (*plan.Expr, error) {
	name, ok := keywordFunctions[node.Op]
	if !ok {
		return nil, sqlerr.Unsupported("%s", strings.ToUpper(keywordOf(node)))
	}
	function, err := functions.Resolve(name, nil)
	if err != nil {
		return nil, err
	}
	e, err := b.apply(function, nil)
	if err != nil || node.Typmod < 0 {
		return e, err
	}
	precision, err := e.Type.Modifiers.Pack([]int32{node.Typmod})
	if err != nil {
		return nil, err
	}
	return b.cast(e, e.Type, precision, functions.Explicit)
}
