package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/planner/plan"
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

// passingParent returns a recursive term that also yields the parent's added columns, and
// that does not go on from a row which closes a cycle.
func (q *withQuery) passingParent(term *pg.SelectStmt) (*pg.SelectStmt, error) {
	if q.addedNames() == nil {
		return term, nil
	}
	if term.Op != pg.SetOperation_SETOP_NONE {
		return nil, sqlerr.New(sqlerr.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	}
	parent := visibleName(term.FromClause, q.Ctename)
	if parent == "" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported,
			"with a SEARCH or CYCLE clause, the recursive reference to WITH query \"%s\" must be at the top level of its right-hand SELECT", q.Ctename)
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
		open := pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, []*pg.Node{pg.MakeStrNode("<>")}, column(cycle.CycleMarkColumn), cycle.CycleMarkValue, -1)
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
	*binder
	// own has the row's columns, with the query's names and types and without modifiers.
	own []output
	// parent has the parent's added columns. It is nil in the first term.
	parent []output
}

// traversed gives a term the added columns. The query's own columns are declared.
func (b *binder) traversed(q *withQuery, term selection, declared []output, recursive bool) (selection, error) {
	names, width := q.addedNames(), len(declared)
	if names == nil || recursive && len(term.outputs) != width+len(names) {
		return term, nil // UNION refuses the wrong width
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) || slices.ContainsFunc(declared, func(o output) bool { return o.name == name }) {
			return term, sqlerr.New(sqlerr.SyntaxError, "column name \"%s\" is already used in WITH query \"%s\"", name, q.Ctename)
		}
	}
	t, p, outputs := &traversal{binder: b}, b.projection(term.node), slices.Clone(term.outputs)
	for i, o := range outputs {
		if i >= width {
			t.parent = append(t.parent, output{o.name, p.column(o.expr)})
			continue
		}
		e, err := b.convert(o.expr, declared[i].expr.Type, types.NoModifier, functions.Implicit)
		if err != nil {
			return term, err
		}
		if e == nil {
			return term, sqlerr.New(sqlerr.DatatypeMismatch, "recursive query \"%s\" column %d has type %s in non-recursive term but type %s in recursive term",
				q.Ctename, i+1, declared[i].expr.Type, o.expr.Type)
		}
		outputs[i].expr = p.column(e)
		t.own = append(t.own, output{declared[i].name, plan.NewExpr(plan.Relabel, e.Type, outputs[i].expr)})
	}
	added, err := t.added(q)
	outputs = outputs[:width]
	for i, e := range added {
		outputs = append(outputs, output{names[i], e})
	}
	return selection{node: p.finish(), outputs: outputs}, err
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
func (t *traversal) key(clause string, list []*pg.Node, first ...output) (*plan.Expr, error) {
	names := words(list)
	for i, name := range names {
		position := slices.IndexFunc(t.own, func(o output) bool { return o.name == name })
		if position < 0 {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s column \"%s\" not in WITH query column list", clause, name)
		}
		if slices.Contains(names[:i], name) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "%s column \"%s\" specified more than once", clause, name)
		}
		first = append(first, t.own[position])
	}
	return recordOf(first)
}

// inheritedPath returns the parent's path at a position, or none in the first term.
func (t *traversal) inheritedPath(position int, key *plan.Expr) *plan.Expr {
	if t.parent == nil {
		return plan.NewConst(key.Type.Array, types.Null)
	}
	return t.parent[position].expr
}

func (t *traversal) order(search *pg.CTESearchClause) (_ *plan.Expr, err error) {
	if !search.SearchBreadthFirst {
		key, err := t.key("search", search.SearchColList)
		if err != nil {
			return nil, err
		}
		return t.operator("||", t.inheritedPath(0, key), key)
	}
	depth := plan.NewConst(types.Int8, types.NewInt(0))
	if t.parent != nil {
		depth, err = t.operator("+", fieldAt(t.parent[0].expr, 0), plan.NewConst(types.Int8, types.NewInt(1)))
		if err != nil {
			return nil, err
		}
	}
	return t.key("search", search.SearchColList, output{"*DEPTH*", depth})
}

func (t *traversal) cycle(cycle *pg.CTECycleClause) (mark, path *plan.Expr, err error) {
	key, err := t.key("cycle", cycle.CycleColList)
	if err != nil {
		return nil, nil, err
	}
	marks, err := each([]*pg.Node{cycle.CycleMarkValue, cycle.CycleMarkDefault}, func(node *pg.Node) (*plan.Expr, error) {
		return t.expr(&scope{clause: "CYCLE"}, node)
	})
	if err == nil {
		_, err = t.unify("CYCLE", marks)
	}
	if err != nil {
		return nil, nil, err
	}
	before := t.inheritedPath(len(t.parent)-1, key)
	find, err := functions.Resolve("array_position", []*types.Type{before.Type, key.Type})
	if err != nil {
		return nil, nil, err
	}
	position, err := t.apply(find, []*plan.Expr{before, key})
	if err != nil {
		return nil, nil, err
	}
	path, err = t.operator("||", before, key)
	return plan.NewExpr(plan.Case, marks[0].Type, isNotNull(position), marks[0], marks[1]), path, err
}
