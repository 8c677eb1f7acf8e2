package query

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// rangeCall is one function in FROM.
type rangeCall struct {
	name string
	expr *plan.Expr
	// domains has an entry for each of the columns that the query defines for it.
	domains []schema.ID
}

func (c rangeCall) isTable() bool { return c.expr.Op == plan.Call && c.expr.Function.Table != nil }

// routine returns the stored function that is called, or nil.
func (c rangeCall) routine() *schema.Routine {
	if c.expr.Op != plan.Call || c.expr.Function.Stored == nil {
		return nil
	}
	return c.expr.Function.Stored.Routine
}

// outputDomains returns the domain of each field, if a stored function's outputs make its record.
func (c rangeCall) outputDomains() (ids []schema.ID) {
	if routine := c.routine(); routine != nil && routine.ReturnsOutputs() {
		for _, output := range routine.OutputParameters() {
			ids = append(ids, output.Domain)
		}
	}
	return ids
}

// columnName names a result that is not a record.
func (c rangeCall) columnName() string {
	if routine := c.routine(); routine != nil && len(routine.OutputParameters()) == 1 {
		return cmp.Or(routine.OutputParameters()[0].Name, c.name)
	}
	return c.name
}

// asSet returns the call as one of a generator.
func (c rangeCall) asSet() *plan.Expr {
	switch e := c.expr; {
	case c.isTable():
		return build.Call(e.Function.AsGenerator(), e.Args...)
	case e.Op == plan.Call && e.Function.Generator != nil:
		return e
	}
	set := build.Call(functions.Singleton(c.name, c.expr.Type), c.expr)
	set.Modifier = c.expr.Modifier
	return set
}

func (b *FromBinder) functionSource(lateral *scope.Scope, item *pg.RangeFunction) (Source, error) {
	calls, err := b.rangeCalls(lateral.In("functions in FROM"), item)
	if err != nil {
		return Source{}, err
	}
	r, generate := &scope.Relation{Name: calls[0].name}, &plan.Generate{}
	if len(calls) == 1 {
		calls[0].name = cmp.Or(item.Alias.GetAliasname(), r.Name)
	}
	result := &scope.Relation{Name: r.Name, Unlockable: "a function"}
	if len(calls) == 1 && !item.Ordinality {
		if t := calls[0].expr.Type; t != nil && t.IsRecord() && t.IsComposite() {
			result.RowTypeOwner = b.Catalog.Object(schema.ID(t.OID))
		}
		selected, err := b.inlineSet(calls[0])
		if err != nil {
			return Source{}, err
		}
		if selected != nil {
			result.Scalar = !calls[0].expr.Type.IsRecord()
			return b.derived(*selected, result, item.Alias)
		}
	}
	define := func(t *types.Type, modifier types.Modifier) *plan.Expr {
		ref := b.NewColumn(t, modifier)
		generate.Columns = append(generate.Columns, ref.Column)
		return ref
	}
	var checks []*plan.Expr
	for _, call := range calls {
		if call.isTable() && (len(calls) == 1 || len(call.expr.Function.Columns) == 1) {
			for _, column := range call.expr.Function.Columns {
				r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: define(column.Type.Type, column.Modifier)})
			}
			r.Scalar = len(r.Columns) == 1
			if len(calls) > 1 {
				call.expr = call.asSet()
			}
			generate.Calls = append(generate.Calls, call.expr)
			continue
		}
		set := call.asSet()
		generate.Calls = append(generate.Calls, set)
		ref := define(set.Type, set.Modifier)
		if set.Type.IsRecord() {
			more, err := b.checkRecord(call, ref)
			if err != nil {
				return Source{}, err
			}
			fields, err := b.exprs.FieldsOf(ref)
			if err != nil {
				return Source{}, err
			}
			for i, domain := range call.outputDomains() {
				fields[i].Expr.Domain = domain
			}
			r.Columns = append(r.Columns, fields...)
			checks = append(checks, more...)
		} else {
			ref.Collation = collate.OfColumn(set)
			ref.Domain = call.expr.Domain
			r.Columns = append(r.Columns, scope.Output{Name: call.columnName(), Expr: ref})
			r.Scalar = true
		}
	}
	if item.Ordinality {
		ref := b.NewColumn(types.Int8, types.NoModifier)
		generate.Ordinality, r.Columns = ref.Column, append(r.Columns, scope.Output{Name: "ordinality", Expr: ref})
	}
	selected := scope.Selection{Node: build.Filter(generate, domains.AllPass(checks)), Outputs: r.Columns}
	result.Scalar = r.Scalar && len(r.Columns) == 1
	return b.derived(selected, result, item.Alias)
}

// checkRecord returns the checks of the domains in a call's record. A stored function has made those that its result declares.
func (b *FromBinder) checkRecord(call rangeCall, record *plan.Expr) ([]*plan.Expr, error) {
	if call.routine() != nil && call.domains == nil {
		return nil, nil
	}
	return b.domains.CheckRecord(record, call.domains)
}

func (b *FromBinder) rangeCalls(s *scope.Scope, item *pg.RangeFunction) (calls []rangeCall, _ error) {
	for _, entry := range item.Functions {
		node, own := entry.GetList().Items[0], entry.GetList().Items[1].GetList().GetItems()
		if own != nil && item.Coldeflist != nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "multiple column definition lists are not allowed for the same function")
		}
		definitions, nodes := slices.Concat(own, item.Coldeflist), splitUnnest(node)
		if item.Coldeflist != nil && (len(item.Functions) > 1 || len(nodes) > 1 || item.Ordinality) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "a column definition list cannot be used with several functions or WITH ORDINALITY").
				WithHint("Put the column definition list inside ROWS FROM().").At(syntax.LocationOf(item.Coldeflist[0]))
		}
		for _, node := range nodes {
			e, err := b.rangeCall(s, node, definitions)
			if err != nil {
				return nil, syntax.Placed(err, syntax.LocationOf(node))
			}
			call := rangeCall{name: b.exprs.TargetName(&pg.ResTarget{Val: node}), expr: e}
			for _, definition := range definitions {
				call.domains = append(call.domains, b.names.DomainNamed(definition.GetColumnDef().TypeName))
			}
			calls = append(calls, call)
		}
	}
	return calls, nil
}

// splitUnnest restates unnest of several arrays as a call for each.
func splitUnnest(node *pg.Node) (nodes []*pg.Node) {
	call := node.GetFuncCall()
	isUnnest := slices.Equal(syntax.Words(call.GetFuncname()), []string{"unnest"})
	if !isUnnest || len(call.Args) < 2 || syntax.RefuseOtherFields(call, "funcname", "args", "funcformat") != nil {
		return []*pg.Node{node}
	}
	for _, arg := range call.Args {
		nodes = append(nodes, pg.MakeFuncCallNode(call.Funcname, []*pg.Node{arg}, call.Location))
	}
	return nodes
}

func (b *FromBinder) rangeCall(s *scope.Scope, node *pg.Node, definitions []*pg.Node) (e *plan.Expr, err error) {
	if call := node.GetFuncCall(); call != nil {
		e, err = b.exprs.Calls.Resolve(s, call)
	} else {
		e, err = b.exprs.Bind(s, node)
	}
	switch {
	case err != nil:
		return nil, err
	case e.Op == plan.Call && e.Function.Aggregate != nil:
		return nil, sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in functions in FROM")
	case len(definitions) > 0:
		return e, b.defineResult(e, definitions)
	case e.Type == types.AnyRecord:
		return nil, sqlerr.New(sqlerr.SyntaxError, "a column definition list is required for functions returning \"record\"")
	}
	return e, nil
}

// defineResult gives a call, in place, the record type of a column definition list.
func (b *FromBinder) defineResult(e *plan.Expr, definitions []*pg.Node) error {
	if fault := faultOfDefinitions(e); fault != "" {
		return sqlerr.New(sqlerr.SyntaxError, "a column definition list is %s", fault).At(syntax.LocationOf(definitions[0]))
	}
	fields, err := b.definedFields(definitions)
	if err != nil {
		return err
	}
	actual := e.Type
	e.Type = types.RecordOf(fields)
	if actual == types.AnyRecord {
		return e.Function.Returning(e.Type)
	}
	if !slices.EqualFunc(actual.Fields, fields, func(x, y types.Field) bool {
		return x.Type == y.Type && (x.Modifier == y.Modifier || y.Modifier == types.NoModifier)
	}) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "function return row and query-specified return row do not match")
	}
	return nil
}

// faultOfDefinitions says why a call takes no column definition list, or returns "".
func faultOfDefinitions(e *plan.Expr) string {
	routine := rangeCall{expr: e}.routine()
	switch {
	case routine != nil && routine.ReturnsOutputs(), e.Type == nil && len(e.Function.Columns) > 1:
		return "redundant for a function with OUT parameters"
	case e.Type.IsComposite() && e.Type.IsRecord():
		return "redundant for a function returning a named composite type"
	case e.Type == nil || e.Type != types.AnyRecord && !e.Type.IsAnonymous():
		return "only allowed for functions returning \"record\""
	}
	return ""
}

func (b *FromBinder) definedFields(definitions []*pg.Node) ([]types.Field, error) {
	if len(definitions) > build.MaxTableColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "column definition lists can have at most %d entries", build.MaxTableColumns)
	}
	var fields []types.Field
	for _, node := range definitions {
		definition := node.GetColumnDef()
		if err := syntax.RefuseOtherFields(definition, "colname", "type_name", "is_local"); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(fields, func(field types.Field) bool { return field.Name == definition.Colname }) {
			return nil, scope.DuplicateColumn(definition.Colname)
		}
		t, modifier, err := b.names.ResolveType(definition.TypeName)
		if err != nil {
			return nil, err
		}
		fields = append(fields, types.Field{Name: definition.Colname, Type: types.Ref{Type: t}, Modifier: modifier})
	}
	return fields, nil
}
