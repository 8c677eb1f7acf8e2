package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// WithBinder binds WITH clauses, and the references to their queries.
type WithBinder struct {
	*Binder
	// BindWrite binds an INSERT, an UPDATE or a DELETE. The caller of New must set it.
	BindWrite func(*pg.Node) (plan.Statement, error)
	// Outermost is the one clause that may hold writes.
	Outermost *pg.WithClause
	// visible holds the WITH queries in scope, innermost last.
	visible []*withQuery
	// defining is the innermost WITH query that is being bound.
	defining *withQuery
	// copies and queries are counted against maxCopies and MaxWithQueries.
	copies, queries int
}

// maxCopies bounds how often one statement binds a WITH query again, to inline it
// once more. Past that it is shared, as a chain of copies grows exponentially.
const maxCopies = 64

// MaxWithQueries bounds those of one statement, as a chain of them is run by recursion.
const MaxWithQueries = 10_000

// withClause is one WITH clause while its statement is bound.
type withClause struct {
	*pg.WithClause
	outer *scope.Scope
	// within is the WITH query whose definition holds the clause, or nil.
	within *withQuery
	// mentions counts the statement's table names, whatever each turns out to mean.
	mentions map[string]int
	// StoredDepth is that of the text which has the clause. Stored text within that does not see its queries.
	storedDepth int
	// rerun is set if a shared query reads a column of an enclosing one.
	rerun *plan.With
}

// withQuery is one query of a WITH clause.
type withQuery struct {
	*pg.CommonTableExpr
	clause *withClause
	sees   []*withQuery
	bound  bool
	// unused is its bound form, until a reference takes that.
	unused *scope.Selection
	// inlinable is set if computing it at each reference would give the same rows.
	inlinable bool
	shared    *plan.CommonTable
	columns   []scope.Output
	// recursion is set while it is being bound.
	recursion *recursion
}

// BindStatement calls body on a statement, in the scope of its WITH clause if it is a write. A SELECT enters its own.
func (b *WithBinder) BindStatement(node *pg.Node, body func(*pg.Node) (plan.Statement, error)) (plan.Statement, error) {
	clause := syntax.WithClauseOf(node)
	if b.Outermost == nil {
		b.Outermost = clause
	}
	if clause == nil || node.GetSelectStmt() != nil {
		return body(node)
	}
	if node.GetMergeStmt() != nil && clause.Recursive {
		return nil, sqlerr.New(sqlerr.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement")
	}
	defer b.restoreVisible(b.visible)
	if _, err := b.enterWith(nil, clause, parser.TableNames(node)); err != nil {
		return nil, err
	}
	return body(node)
}

// selectWith binds what body binds, in the scope of a SELECT's WITH clause.
func (b *WithBinder) selectWith(
	outer *scope.Scope, stmt *pg.SelectStmt, body func(*scope.Scope, *pg.SelectStmt) (scope.Selection, error),
) (scope.Selection, error) {
	if stmt.WithClause == nil {
		return body(outer, stmt)
	}
	defer b.restoreVisible(b.visible)
	clause, err := b.enterWith(outer, stmt.WithClause, parser.TableNames(stmt))
	if err != nil {
		return scope.Selection{}, err
	}
	selected, err := body(outer, stmt)
	if clause.rerun != nil {
		clause.rerun.Input, selected.Node = selected.Node, clause.rerun
	}
	return selected, err
}

func (b *WithBinder) restoreVisible(visible []*withQuery) { b.visible = visible }

// enterWith binds a clause's queries and makes them visible.
func (b *WithBinder) enterWith(outer *scope.Scope, node *pg.WithClause, mentions map[string]int) (*withClause, error) {
	b.queries += len(node.Ctes)
	if b.queries > MaxWithQueries {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a statement can have at most %d WITH queries", MaxWithQueries)
	}
	clause := &withClause{WithClause: node, outer: outer, within: b.defining, mentions: mentions, storedDepth: b.names.StoredDepth}
	visible, first := slices.Clip(b.visible), len(b.visible)
	for _, item := range node.Ctes {
		q := &withQuery{CommonTableExpr: item.GetCommonTableExpr(), clause: clause, sees: visible}
		if slices.ContainsFunc(visible[first:], func(other *withQuery) bool { return other.Ctename == q.Ctename }) {
			return nil, sqlerr.New(sqlerr.DuplicateAlias, "WITH query name \"%s\" specified more than once", q.Ctename).At(int(q.Location))
		}
		visible = append(visible, q)
	}
	for i := first; node.Recursive && i < len(visible); i++ {
		visible[i].sees = visible
	}
	for _, q := range visible[first:] {
		if err := b.define(q); err != nil {
			return nil, err
		}
	}
	b.visible = visible
	return clause, nil
}

// define binds q, unless a reference from an earlier query of its clause has done so.
func (b *WithBinder) define(q *withQuery) error {
	if q.bound {
		return nil
	}
	selected, err := b.withBody(q)
	if err != nil {
		return err
	}
	q.columns, err = q.named(selected.Outputs)
	if err != nil {
		return err
	}
	q.bound = true
	if q.shared == nil {
		usage := plan.UsageOfNode(&plan.Project{Input: selected.Node, Exprs: scope.ExprsOf(selected.Outputs)})
		q.unused, q.inlinable = &selected, !usage.Volatile() && !usage.Locks
	}
	return nil
}

// named gives outputs the names in q's column list.
func (q *withQuery) named(outputs []scope.Output) ([]scope.Output, error) {
	if len(q.Aliascolnames) > len(outputs) {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "WITH query \"%s\" has %d columns available but %d columns specified",
			q.Ctename, len(outputs), len(q.Aliascolnames)).At(int(q.Location))
	}
	outputs = slices.Clone(outputs)
	for i, name := range syntax.Words(q.Aliascolnames) {
		outputs[i].Name = name
	}
	return outputs, nil
}

func (b *WithBinder) withBody(q *withQuery) (scope.Selection, error) {
	visible, defining := b.visible, b.defining
	b.visible = q.sees
	b.defining = q
	q.recursion = &recursion{}
	defer func() {
		b.visible = visible
		b.defining = defining
		q.recursion = nil
	}()
	stmt := q.Ctequery.GetSelectStmt()
	switch {
	case q.clause.Recursive && stmt.GetOp() == pg.SetOperation_SETOP_UNION && parser.TableNames(stmt)[q.Ctename] > 0:
		return b.recursiveQuery(q, stmt)
	case q.addedNames() != nil:
		return scope.Selection{}, sqlerr.New(sqlerr.SyntaxError, "WITH query is not recursive").At(int(q.Location))
	case stmt == nil:
		return b.withWrite(q)
	}
	return b.TypedSelect(q.clause.outer, stmt)
}

// withWrite binds an INSERT, UPDATE or DELETE in WITH. Its outputs have only names and types.
func (b *WithBinder) withWrite(q *withQuery) (selected scope.Selection, err error) {
	if q.Ctequery.GetMergeStmt() != nil {
		return selected, sqlerr.New(sqlerr.FeatureNotSupported, "MERGE not supported in WITH query").At(int(q.Location))
	}
	if q.clause.WithClause != b.Outermost {
		const message = "WITH clause containing a data-modifying statement must be at the top level"
		return selected, sqlerr.New(sqlerr.FeatureNotSupported, message).At(int(q.Location))
	}
	statement, err := b.BindWrite(q.Ctequery)
	for _, column := range b.Plan.Result {
		ref := b.NewColumn(column.Type, column.Modifier)
		ref.Collation.Name = column.Collation
		ref.Domain = column.Domain
		selected.Outputs = append(selected.Outputs, scope.Output{Name: column.Name, Expr: ref})
	}
	q.shared = &plan.CommonTable{Name: q.Ctename, Statement: statement}
	b.Effects.SideEffects = append(b.Effects.SideEffects, q.shared)
	b.Plan.Result = nil
	b.Unrepeatable = "a data-modifying statement in WITH"
	return selected, err
}

// withQueryNamed returns the WITH query that a name in FROM means, or nil.
func (b *WithBinder) withQueryNamed(name *pg.RangeVar) *withQuery {
	for _, q := range slices.Backward(b.visible) {
		if name.Schemaname == "" && q.Ctename == name.Relname && q.clause.storedDepth == b.names.StoredDepth {
			return q
		}
	}
	return nil
}

// withReference binds a reference to q from a query that outer encloses.
func (b *WithBinder) withReference(outer *scope.Scope, q *withQuery, name *pg.RangeVar) (Source, error) {
	r := &scope.Relation{Name: q.Ctename, Unlockable: "a WITH query"}
	if q.recursion != nil {
		return b.selfReference(q, r, name)
	}
	if err := b.define(q); err != nil {
		return Source{}, err
	}
	if q.shared != nil && q.Ctequery.GetSelectStmt() == nil && q.columns == nil {
		return Source{}, sqlerr.New(sqlerr.FeatureNotSupported, "WITH query \"%s\" does not have a RETURNING clause", q.Ctename).
			At(int(name.Location))
	}
	if b.inlines(outer, q) {
		selected, err := b.take(q)
		if err != nil {
			return Source{}, err
		}
		return b.From.derived(selected, r, name.Alias)
	}
	if q.shared == nil {
		if err := b.share(q); err != nil {
			return Source{}, err
		}
	}
	q.shared.Read, r.Columns = true, b.columnsLike(q.columns)
	return b.From.Alias(&plan.CommonScan{Table: q.shared, Columns: build.ColumnsOf(scope.ExprsOf(r.Columns))}, r, name.Alias)
}

func (b *WithBinder) inlines(outer *scope.Scope, q *withQuery) bool {
	if !q.inlinable || q.shared != nil || q.Ctematerialized == pg.CTEMaterialize_CTEMaterializeAlways {
		return false
	}
	if q.unused != nil {
		if _, recursive := q.unused.Node.(*plan.Recursive); recursive { // only where it will run once
			return q.clause.mentions[q.Ctename] == 2 && outer == q.clause.outer && b.defining == q.clause.within
		}
	}
	isOnlyUse := q.unused != nil && q.clause.mentions[q.Ctename] == 1
	return isOnlyUse || q.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever && b.copies < maxCopies
}

// take returns a bound form of q that nothing else uses.
func (b *WithBinder) take(q *withQuery) (selected scope.Selection, err error) {
	if q.unused != nil {
		selected = *q.unused
		q.unused = nil
	} else {
		b.copies++
		selected, err = b.withBody(q)
		if err != nil {
			return selected, err
		}
	}
	selected.Outputs, err = q.named(selected.Outputs)
	return selected, err
}

func (b *WithBinder) share(q *withQuery) error {
	selected, err := b.take(q)
	if err != nil {
		return err
	}
	query := &plan.Query{Output: scope.ExprsOf(selected.Outputs)}
	usage := plan.UsageOfNode(&plan.Project{Input: selected.Node, Exprs: query.Output})
	outer := slices.Collect(usage.Free().All())
	q.shared = &plan.CommonTable{Name: q.Ctename, Statement: query, Rows: b.Optimizer.Rows(selected.Node), Outer: outer}
	query.Root = b.Optimize(selected.Node)
	if outer != nil {
		clause := q.clause
		if clause.rerun == nil {
			clause.rerun = &plan.With{Run: b.NewColumn(types.Int8, types.NoModifier).Column}
		}
		q.shared.Run, clause.rerun.Volatility = clause.rerun.Run, max(clause.rerun.Volatility, usage.Volatility)
	}
	return nil
}

// columnsLike returns new columns with the names and types of outputs.
func (b *WithBinder) columnsLike(outputs []scope.Output) []scope.Output {
	columns := make([]scope.Output, len(outputs))
	for i, o := range outputs {
		columns[i] = scope.Output{Name: o.Name, Expr: b.NewColumn(o.Expr.Type, o.Expr.Modifier)}
		columns[i].Expr.Collation = collate.OfColumn(o.Expr)
		columns[i].Expr.Domain = o.Expr.Domain
	}
	return columns
}
