package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// recursion is the state of a WITH query that may meet its own name.
type recursion struct {
	// node is set if the query has the form of a recursive one, and columns once its
	// first term is bound.
	node    *plan.Recursive
	columns []output
	// reference is where it has met its name, or nil.
	reference *pg.RangeVar
}

func misplacedRecursion(name *pg.RangeVar, place string) error {
	return sqlerr.New(sqlerr.InvalidRecursion, "recursive reference to query \"%s\" must not appear %s", name.Relname, place).At(int(name.Location))
}

func (b *binder) selfReference(q *withQuery, r *relation, name *pg.RangeVar) (source, error) {
	state := q.recursion
	for other := b.with.defining; other != nil && other != q; other = other.clause.within {
		if other.clause == q.clause {
			return source{}, sqlerr.New(sqlerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented").At(int(q.Location))
		}
	}
	switch {
	case q.Ctequery.GetSelectStmt() == nil:
		return source{}, sqlerr.New(sqlerr.InvalidRecursion, "recursive query \"%s\" must not contain data-modifying statements", q.Ctename).At(int(q.Location))
	case state.node == nil:
		return source{}, sqlerr.New(sqlerr.InvalidRecursion,
			"recursive query \"%s\" does not have the form non-recursive-term UNION [ALL] recursive-term", q.Ctename).At(int(q.Location))
	case state.columns == nil:
		return source{}, misplacedRecursion(name, "within its non-recursive term")
	case state.reference != nil && state.reference != name:
		return source{}, misplacedRecursion(name, "more than once")
	}
	state.reference, r.isWorkTable, r.columns = name, true, b.columnsLike(state.columns)
	r.unlisted = exprsOf(r.columns[len(r.columns)-len(q.addedNames()):])
	return b.aliased(&plan.WorkTable{Round: state.node.Round, Columns: columnsOf(exprsOf(r.columns))}, r, name.Alias)
}

// recursiveQuery binds a UNION in which the name of its own WITH query appears.
func (b *binder) recursiveQuery(q *withQuery, stmt *pg.SelectStmt) (selection, error) {
	state := q.recursion
	state.node = &plan.Recursive{Distinct: !stmt.All, Round: b.newColumn(types.Int8, types.NoModifier, origin{}).Column}
	selected, err := b.selectWith(q.clause.outer, stmt, func(outer *scope, stmt *pg.SelectStmt) (selection, error) {
		return b.recursiveTerms(outer, q, stmt)
	})
	switch {
	case err != nil:
	case state.reference == nil: // the name meant something else
		b.with.copies++
		if b.with.copies > 2*maxCopies {
			return selection{}, sqlerr.New(sqlerr.StatementTooComplex, "WITH queries of one name are nested too deeply")
		}
		return b.typedSelect(q.clause.outer, stmt)
	case stmt.SortClause != nil:
		err = notInRecursion("ORDER BY", stmt.SortClause[0].GetSortBy().Node)
	case stmt.LimitOffset != nil:
		err = notInRecursion("OFFSET", stmt.LimitOffset)
	case stmt.LimitCount != nil:
		err = notInRecursion("LIMIT", stmt.LimitCount)
	case stmt.LockingClause != nil:
		err = notInRecursion("FOR UPDATE/SHARE", stmt.LockingClause[0])
	}
	return selected, err
}

func notInRecursion(clause string, node *pg.Node) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s in a recursive query is not implemented", clause).At(locationOf(node))
}

func (b *binder) recursiveTerms(outer *scope, q *withQuery, stmt *pg.SelectStmt) (selection, error) {
	state, node := q.recursion, q.recursion.node
	seed, err := b.typedSelect(outer, stmt.Larg)
	if err == nil {
		state.columns, err = q.named(seed.outputs)
	}
	declared := state.columns
	if err == nil {
		seed, err = b.traversed(q, seed, declared, false)
	}
	if err != nil {
		return selection{}, err
	}
	state.columns = append(declared, seed.outputs[len(declared):]...)
	term, err := q.passingParent(stmt.Rarg)
	if err != nil {
		return selection{}, err
	}
	step, err := b.selectStatement(outer, term)
	b.noteOutputs(stmt.Rarg, step.outputs)
	if err != nil || state.reference == nil {
		return selection{}, err
	}
	step, err = b.traversed(q, step, declared, true)
	if err != nil {
		return selection{}, err
	}
	if place := forbiddenPlace(&plan.Project{Input: step.node, Exprs: exprsOf(step.outputs)}, node.Round); place != "" {
		return selection{}, misplacedRecursion(state.reference, "within "+place)
	}
	union, err := b.combine(stmt, seed, step)
	if err != nil {
		return selection{}, err
	}
	for i, column := range state.columns {
		if want, got := column.expr, union.outputs[i].expr; want.Type != got.Type || want.Modifier != got.Modifier && want.Modifier != types.NoModifier {
			return selection{}, sqlerr.New(sqlerr.DatatypeMismatch, "recursive query \"%s\" column %d has type %s in non-recursive term but type %s overall",
				q.Ctename, i+1, want.Type, got.Type).
				WithHint("Cast the output of the non-recursive term to the correct type.").At(startOf(want))
		}
	}
	if distinct, ok := union.node.(*plan.Distinct); ok {
		union.node = distinct.Input
	}
	op := union.node.(*plan.SetOperation)
	node.Seed = op.Left
	node.SeedColumns = op.LeftColumns
	node.Step = op.Right
	node.StepColumns = op.RightColumns
	node.Columns = op.Columns
	return selection{node: node, outputs: union.outputs}, nil
}

// forbiddenPlace names a construct in node that holds the work table and would need
// all of its rows at once, or returns "".
func forbiddenPlace(node plan.Node, round plan.Column) string {
	holds := func(input plan.Node) bool { return plan.UsageOfNode(input).Free().Has(round) }
	parts := node.Parts()
	if plan.UsageOf(parts.Exprs...).Free().Has(round) {
		return "a subquery"
	}
	switch n := node.(type) {
	case *plan.Join:
		if n.Kind != plan.InnerJoin && holds(n.Right) || n.Kind == plan.FullJoin && holds(n.Left) {
			return "an outer join"
		}
	case *plan.SetOperation:
		_, distinct := n.Left.(*plan.Distinct)
		if n.Kind == plan.IntersectAll && !distinct && holds(n) {
			return "INTERSECT"
		}
		if n.Kind == plan.ExceptAll && (holds(n.Right) || !distinct && holds(n.Left)) {
			return "EXCEPT"
		}
	}
	for _, input := range parts.Inputs {
		if place := forbiddenPlace(*input, round); place != "" {
			return place
		}
	}
	return ""
}

// checkRecursiveTerm refuses an aggregate over a work table.
func (q *selectClauses) checkRecursiveTerm() error {
	if len(q.block.aggregates) == 0 || !slices.ContainsFunc(q.scope.relations, func(r *relation) bool { return r.isWorkTable }) {
		return nil
	}
	err := sqlerr.New(sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	if call := q.block.aggregateIn(exprsOf(q.outputs)...); call != nil {
		return err.At(call.Offset)
	}
	return err
}
