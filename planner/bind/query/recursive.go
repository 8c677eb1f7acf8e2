package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// recursion is the state of a WITH query that may meet its own name.
type recursion struct {
	// node is set if the query has the form of a recursive one, and columns once its
	// first term is bound.
	node    *plan.Recursive
	columns []scope.Output
	// reference is where it has met its name, or nil.
	reference *pg.RangeVar
}

func misplacedRecursion(name *pg.RangeVar, place string) error {
	return sqlerr.New(sqlerr.InvalidRecursion, "recursive reference to query \"%s\" must not appear %s", name.Relname, place).
		At(int(name.Location))
}

func (b *WithBinder) selfReference(q *withQuery, r *scope.Relation, name *pg.RangeVar) (Source, error) {
	state := q.recursion
	for other := b.defining; other != nil && other != q; other = other.clause.within {
		if other.clause == q.clause {
			return Source{}, sqlerr.New(sqlerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented").
				At(int(q.Location))
		}
	}
	switch {
	case q.Ctequery.GetSelectStmt() == nil:
		const message = "recursive query \"%s\" must not contain data-modifying statements"
		return Source{}, sqlerr.New(sqlerr.InvalidRecursion, message, q.Ctename).At(int(q.Location))
	case state.node == nil:
		return Source{}, sqlerr.New(sqlerr.InvalidRecursion,
			"recursive query \"%s\" does not have the form non-recursive-term UNION [ALL] recursive-term", q.Ctename).At(int(q.Location))
	case state.columns == nil:
		return Source{}, misplacedRecursion(name, "within its non-recursive term")
	case state.reference != nil && state.reference != name:
		return Source{}, misplacedRecursion(name, "more than once")
	}
	state.reference = name
	r.IsWorkTable = true
	r.Columns = b.columnsLike(state.columns)
	r.Unlisted = scope.ExprsOf(r.Columns[len(r.Columns)-len(q.addedNames()):])
	return b.From.Alias(&plan.WorkTable{Round: state.node.Round, Columns: build.ColumnsOf(scope.ExprsOf(r.Columns))}, r, name.Alias)
}

// recursiveQuery binds a UNION in which the name of its own WITH query appears.
func (b *WithBinder) recursiveQuery(q *withQuery, stmt *pg.SelectStmt) (scope.Selection, error) {
	state := q.recursion
	state.node = &plan.Recursive{Distinct: !stmt.All, Round: b.NewColumn(types.Int8, types.NoModifier).Column}
	selected, err := b.selectWith(q.clause.outer, stmt, func(outer *scope.Scope, stmt *pg.SelectStmt) (scope.Selection, error) {
		return b.recursiveTerms(outer, q, stmt)
	})
	switch {
	case err != nil:
	case state.reference == nil: // the name meant something else
		b.copies++
		if b.copies > 2*maxCopies {
			return scope.Selection{}, sqlerr.New(sqlerr.StatementTooComplex, "WITH queries of one name are nested too deeply")
		}
		return b.TypedSelect(q.clause.outer, stmt)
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
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s in a recursive query is not implemented", clause).At(syntax.LocationOf(node))
}

func (b *WithBinder) recursiveTerms(outer *scope.Scope, q *withQuery, stmt *pg.SelectStmt) (scope.Selection, error) {
	state, node := q.recursion, q.recursion.node
	seed, err := b.TypedSelect(outer, stmt.Larg)
	if err == nil {
		state.columns, err = q.named(seed.Outputs)
	}
	declared := state.columns
	if err == nil {
		seed, err = b.addSearchAndCycle(q, seed, declared, false)
	}
	if err != nil {
		return scope.Selection{}, err
	}
	state.columns = append(declared, seed.Outputs[len(declared):]...)
	term, err := q.withParentColumns(stmt.Rarg)
	if err != nil {
		return scope.Selection{}, err
	}
	step, err := b.SelectStatement(outer, term)
	b.notes.Select(stmt.Rarg, step.Outputs)
	if err != nil || state.reference == nil {
		return scope.Selection{}, err
	}
	step, err = b.addSearchAndCycle(q, step, declared, true)
	if err != nil {
		return scope.Selection{}, err
	}
	if place := forbiddenPlace(&plan.Project{Input: step.Node, Exprs: scope.ExprsOf(step.Outputs)}, node.Round); place != "" {
		return scope.Selection{}, misplacedRecursion(state.reference, "within "+place)
	}
	union, err := b.combine(stmt, seed, step)
	if err != nil {
		return scope.Selection{}, err
	}
	for i, column := range state.columns {
		want, got := column.Expr, union.Outputs[i].Expr
		if want.Type != got.Type || want.Modifier != got.Modifier && want.Modifier != types.NoModifier {
			const message = "recursive query \"%s\" column %d has type %s in non-recursive term but type %s overall"
			return scope.Selection{}, sqlerr.New(sqlerr.DatatypeMismatch, message,
				q.Ctename, i+1, want.Type, got.Type).
				WithHint("Cast the output of the non-recursive term to the correct type.").At(build.StartOf(want))
		}
		if !b.SameCollation(want, got) {
			return scope.Selection{}, b.errRecursiveCollation(q, i, want, got)
		}
	}
	if distinct, ok := union.Node.(*plan.Distinct); ok {
		union.Node = distinct.Input
	}
	op := union.Node.(*plan.SetOperation)
	node.Seed = op.Left
	node.SeedColumns = op.LeftColumns
	node.Step = op.Right
	node.StepColumns = op.RightColumns
	node.Columns = op.Columns
	return scope.Selection{Node: node, Outputs: union.Outputs}, nil
}

func (b *WithBinder) errRecursiveCollation(q *withQuery, column int, seed, overall *plan.Expr) error {
	nameOf := func(e *plan.Expr) string {
		collation := plan.CollationOf(e).Name
		if collation.IsConflict() {
			return "(null)"
		}
		return b.Catalog.NameOfCollation(collation).Name
	}
	const message = `recursive query "%s" column %d has collation "%s" in non-recursive term but collation "%s" overall`
	return sqlerr.New(sqlerr.CollationMismatch, message, q.Ctename, column+1, nameOf(seed), nameOf(overall)).
		WithHint("Use the COLLATE clause to set the collation of the non-recursive term.").At(build.StartOf(seed))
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
	if len(q.block.Aggregates) == 0 || !slices.ContainsFunc(q.scope.Relations, func(r *scope.Relation) bool { return r.IsWorkTable }) {
		return nil
	}
	err := sqlerr.New(sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	if call := q.block.AggregateIn(scope.ExprsOf(q.Outputs)...); call != nil {
		return err.At(call.Offset)
	}
	return err
}
