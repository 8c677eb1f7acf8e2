package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// SEARCH and CYCLE add columns to a recursive query. Each row computes them from its own
// columns and from those that were added to its parent, which the recursive term passes on.

// addedNames returns the columns that SEARCH and CYCLE add, in order.
func (q *withQuery) addedNames() (names []string) {
	if search := q.SearchClause; search != nil {
		names = append(names, search.SearchSeqColumn)
	}
	if cycle := q.CycleClause; cycle != nil {
		names = append(names, cycle.CycleMarkColumn, cycle.CyclePathColumn)
	}
	return names
}

// withParentColumns returns a recursive term that also yields the parent's added columns, and
// that does not go on from a row which closes a cycle.
func (q *withQuery) withParentColumns(term *pg.SelectStmt) (*pg.SelectStmt, error) {
	if q.addedNames() == nil {
		return term, nil
	}
	if term.Op != pg.SetOperation_SETOP_NONE {
		return nil, sqlerr.New(sqlerr.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	}
	parent := visibleName(term.FromClause, q.Ctename)
	if parent == "" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported,
			"with a SEARCH or CYCLE clause, the recursive reference to WITH query \"%s\" must be at the top level of its right-hand SELECT",
			q.Ctename)
	}
	column := func(name string) *pg.Node {
		return pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(parent), pg.MakeStrNode(name)}, -1)
	}
	written := term
	term = &pg.SelectStmt{} // it shares its parts, so that what is noted of them holds for what was written
	written.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		term.ProtoReflect().Set(field, value)
		return true
	})
	term.TargetList = slices.Clip(term.TargetList)
	for _, name := range q.addedNames() {
		term.TargetList = append(term.TargetList, pg.MakeResTargetNodeWithNameAndVal("?column?", column(name), -1))
	}
	if cycle := q.CycleClause; cycle != nil {
		notEqual := []*pg.Node{pg.MakeStrNode("<>")}
		open := pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, notEqual, column(cycle.CycleMarkColumn), cycle.CycleMarkValue, -1)
		if term.WhereClause != nil {
			open = pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, []*pg.Node{open, term.WhereClause}, -1)
		}
		term.WhereClause = open
	}
	return term, nil
}

// visibleName returns the name or alias under which items of FROM hold a WITH query, or "".
func visibleName(items []*pg.Node, name string) string {
	for _, item := range items {
		if table := item.GetRangeVar(); table != nil && table.Schemaname == "" && table.Relname == name {
			if table.Alias != nil {
				return table.Alias.Aliasname
			}
			return name
		}
		if join := item.GetJoinExpr(); join != nil && join.Alias == nil {
			if found := visibleName([]*pg.Node{join.Larg, join.Rarg}, name); found != "" {
				return found
			}
		}
	}
	return ""
}

// traversal computes the added columns for one term.
type traversal struct {
	*Binder
	// own has the row's columns, with the query's names and types and without modifiers.
	own []scope.Output
	// parent has the parent's added columns. It is nil in the first term.
	parent []scope.Output
}

// addSearchAndCycle gives a term the added columns. The query's own columns are declared.
func (b *WithBinder) addSearchAndCycle(
	q *withQuery, term scope.Selection, declared []scope.Output, recursive bool,
) (scope.Selection, error) {
	names, width := q.addedNames(), len(declared)
	if names == nil || recursive && len(term.Outputs) != width+len(names) {
		return term, nil // UNION refuses the wrong width
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) || slices.ContainsFunc(declared, func(o scope.Output) bool { return o.Name == name }) {
			return term, sqlerr.New(sqlerr.SyntaxError, "column name \"%s\" is already used in WITH query \"%s\"", name, q.Ctename)
		}
	}
	t := &traversal{Binder: b.Binder}
	p := b.NewProjection(term.Node)
	outputs := slices.Clone(term.Outputs)
	for i, o := range outputs {
		if i >= width {
			t.parent = append(t.parent, scope.Output{Name: o.Name, Expr: p.Column(o.Expr)})
			continue
		}
		e, err := b.coerce.Convert(o.Expr, declared[i].Expr.Type, types.NoModifier, functions.Implicit)
		if err != nil {
			return term, err
		}
		if e == nil {
			const message = "recursive query \"%s\" column %d has type %s in non-recursive term but type %s in recursive term"
			return term, sqlerr.New(sqlerr.DatatypeMismatch, message,
				q.Ctename, i+1, declared[i].Expr.Type, o.Expr.Type)
		}
		outputs[i].Expr = p.Column(e)
		t.own = append(t.own, scope.Output{Name: declared[i].Name, Expr: plan.NewExpr(plan.Relabel, e.Type, outputs[i].Expr)})
	}
	added, err := t.added(q)
	outputs = outputs[:width]
	for i, e := range added {
		outputs = append(outputs, scope.Output{Name: names[i], Expr: e})
	}
	return scope.Selection{Node: p.Finish(), Outputs: outputs}, err
}

func (t *traversal) added(q *withQuery) (added []*plan.Expr, err error) {
	if search := q.SearchClause; search != nil {
		order, err := t.order(search)
		if err != nil {
			return nil, err
		}
		added = append(added, order)
	}
	if cycle := q.CycleClause; cycle != nil {
		mark, path, err := t.cycle(cycle)
		if err != nil {
			return nil, err
		}
		added = append(added, mark, path)
	}
	return added, nil
}

// key returns a record of first and then the listed columns.
func (t *traversal) key(clause string, list []*pg.Node, first ...scope.Output) (*plan.Expr, error) {
	names := syntax.Words(list)
	for i, name := range names {
		position := slices.IndexFunc(t.own, func(o scope.Output) bool { return o.Name == name })
		if position < 0 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s column \"%s\" not in WITH query column list", clause, name)
		}
		if slices.Contains(names[:i], name) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "%s column \"%s\" specified more than once", clause, name)
		}
		first = append(first, t.own[position])
	}
	return expr.RecordOf(first)
}

// inheritedPath returns the parent's path at a position, or none in the first term.
func (t *traversal) inheritedPath(position int, key *plan.Expr) *plan.Expr {
	if t.parent == nil {
		return plan.NewConst(key.Type.Array, types.Null)
	}
	return t.parent[position].Expr
}

func (t *traversal) order(search *pg.CTESearchClause) (_ *plan.Expr, err error) {
	if !search.SearchBreadthFirst {
		key, err := t.key("search", search.SearchColList)
		if err != nil {
			return nil, err
		}
		return t.overloads.Operator("||", t.inheritedPath(0, key), key)
	}
	depth := plan.NewConst(types.Int8, types.NewInt(0))
	if t.parent != nil {
		depth, err = t.overloads.Operator("+", build.FieldAt(t.parent[0].Expr, 0), plan.NewConst(types.Int8, types.NewInt(1)))
		if err != nil {
			return nil, err
		}
	}
	return t.key("search", search.SearchColList, scope.Output{Name: "*DEPTH*", Expr: depth})
}

func (t *traversal) cycle(cycle *pg.CTECycleClause) (mark, path *plan.Expr, err error) {
	key, err := t.key("cycle", cycle.CycleColList)
	if err != nil {
		return nil, nil, err
	}
	marks, err := syntax.Each([]*pg.Node{cycle.CycleMarkValue, cycle.CycleMarkDefault}, func(node *pg.Node) (*plan.Expr, error) {
		return t.exprs.Bind(&scope.Scope{Clause: "CYCLE"}, node)
	})
	if err == nil {
		_, err = t.coerce.Unify("CYCLE", marks)
	}
	if err != nil {
		return nil, nil, err
	}
	before := t.inheritedPath(len(t.parent)-1, key)
	find, err := t.Functions.Resolve("array_position", []*types.Type{before.Type, key.Type})
	if err != nil {
		return nil, nil, err
	}
	position, err := t.overloads.Apply(find, []*plan.Expr{before, key})
	if err != nil {
		return nil, nil, err
	}
	path, err = t.overloads.Operator("||", before, key)
	return plan.NewExpr(plan.Case, marks[0].Type, build.IsNotNull(position), marks[0], marks[1]), path, err
}
