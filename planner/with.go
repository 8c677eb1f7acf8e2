package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxCopies bounds how often one statement binds a WITH query again, to inline it
// once more. Past that it is shared, as a chain of copies grows exponentially.
const maxCopies = 64

// MaxWithQueries bounds those of one statement, as a chain of them is run by recursion.
const MaxWithQueries = 10_000

// withState is what a binder knows of WITH clauses.
type withState struct {
	// visible holds the WITH queries in scope, innermost last.
	visible []*withQuery
	// outermost is the one clause that may hold writes.
	outermost *pg.WithClause
	// defining is the innermost WITH query that is being bound.
	defining        *withQuery
	copies, queries int
}

// withClause is one WITH clause while its statement is bound.
type withClause struct {
	*pg.WithClause
	outer *scope
	// within is the WITH query whose definition holds the clause, or nil.
	within *withQuery
	// mentions counts the statement's table names, whatever each turns out to mean.
	mentions map[string]int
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
	unused *selection
	// inlinable is set if computing it at each reference would give the same rows.
	inlinable bool
	shared    *plan.CommonTable
	columns   []output
	// recursion is set while it is being bound.
	recursion *recursion
}

func withClauseOf(node *pg.Node) *pg.WithClause {
	if stmt, ok := content(node).Interface().(interface{ GetWithClause() *pg.WithClause }); ok {
		return stmt.GetWithClause()
	}
	return nil
}

// statementWith binds a statement that has a WITH clause.
func (b *binder) statementWith(node *pg.Node) (plan.Statement, error) {
	clause := withClauseOf(node)
	if b.with.outermost == nil {
		b.with.outermost = clause
	}
	if node.GetSelectStmt() != nil {
		return b.bareStatement(node)
	}
	if node.GetMergeStmt() != nil && clause.Recursive {
		return nil, sqlerr.New(sqlerr.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement")
	}
	defer b.restoreVisible(b.with.visible)
	if _, err := b.enterWith(nil, clause, parser.TableNames(node)); err != nil {
		return nil, err
	}
	return b.bareStatement(node)
}

// selectWith binds what body binds, in the scope of a SELECT's WITH clause.
func (b *binder) selectWith(outer *scope, stmt *pg.SelectStmt, body func(*scope, *pg.SelectStmt) (selection, error)) (selection, error) {
	if stmt.WithClause == nil {
		return body(outer, stmt)
	}
	defer b.restoreVisible(b.with.visible)
	clause, err := b.enterWith(outer, stmt.WithClause, parser.TableNames(stmt))
	if err != nil {
		return selection{}, err
	}
	selected, err := body(outer, stmt)
	if clause.rerun != nil {
		clause.rerun.Input, selected.node = selected.node, clause.rerun
	}
	return selected, err
}

func (b *binder) restoreVisible(visible []*withQuery) { b.with.visible = visible }

// enterWith binds a clause's queries and makes them visible.
func (b *binder) enterWith(outer *scope, node *pg.WithClause, mentions map[string]int) (*withClause, error) {
	b.with.queries += len(node.Ctes)
	if b.with.queries > MaxWithQueries {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a statement can have at most %d WITH queries", MaxWithQueries)
	}
	clause := &withClause{WithClause: node, outer: outer, within: b.with.defining, mentions: mentions}
	visible, first := slices.Clip(b.with.visible), len(b.with.visible)
	for _, item := range node.Ctes {
		q := &withQuery{CommonTableExpr: item.GetCommonTableExpr(), clause: clause, sees: visible}
		if err := handles(q.CommonTableExpr, "ctename", "aliascolnames", "ctematerialized", "ctequery", "search_clause", "cycle_clause"); err != nil {
			return nil, err
		}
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
	b.with.visible = visible
	return clause, nil
}

// define binds q, unless a reference from an earlier query of its clause has done so.
func (b *binder) define(q *withQuery) error {
	if q.bound {
		return nil
	}
	selected, err := b.withBody(q)
	if err != nil {
		return err
	}
	q.columns, err = q.named(selected.outputs)
	if err != nil {
		return err
	}
	q.bound = true
	if q.shared == nil {
		usage := plan.UsageOfNode(&plan.Project{Input: selected.node, Exprs: exprsOf(selected.outputs)})
		q.unused, q.inlinable = &selected, !usage.Volatile() && !usage.Locks
	}
	return nil
}

// named gives outputs the names in q's column list.
func (q *withQuery) named(outputs []output) ([]output, error) {
	if len(q.Aliascolnames) > len(outputs) {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "WITH query \"%s\" has %d columns available but %d columns specified",
			q.Ctename, len(outputs), len(q.Aliascolnames)).At(int(q.Location))
	}
	outputs = slices.Clone(outputs)
	for i, name := range words(q.Aliascolnames) {
		outputs[i].name = name
	}
	return outputs, nil
}

func (b *binder) withBody(q *withQuery) (selection, error) {
	visible, defining := b.with.visible, b.with.defining
	b.with.visible = q.sees
	b.with.defining = q
	q.recursion = &recursion{}
	defer func() { b.with.visible, b.with.defining, q.recursion = visible, defining, nil }()
	stmt := q.Ctequery.GetSelectStmt()
	switch {
	case q.clause.Recursive && stmt.GetOp() == pg.SetOperation_SETOP_UNION && parser.TableNames(stmt)[q.Ctename] > 0:
		return b.recursiveQuery(q, stmt)
	case q.addedNames() != nil:
		return selection{}, sqlerr.New(sqlerr.SyntaxError, "WITH query is not recursive").At(int(q.Location))
	case stmt == nil:
		return b.withWrite(q)
	}
	return b.typedSelect(q.clause.outer, stmt)
}

// withWrite binds an INSERT, UPDATE or DELETE in WITH. Its outputs have only names and types.
func (b *binder) withWrite(q *withQuery) (selected selection, err error) {
	if q.Ctequery.GetMergeStmt() != nil {
		return selected, sqlerr.New(sqlerr.FeatureNotSupported, "MERGE not supported in WITH query").At(int(q.Location))
	}
	if q.clause.WithClause != b.with.outermost {
		return selected, sqlerr.New(sqlerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(int(q.Location))
	}
	statement, err := b.statement(q.Ctequery)
	for _, column := range b.plan.Result {
		ref := b.newColumn(column.Type, column.Modifier, origin{})
		ref.Collation.Name = column.Collation
		ref.Domain = column.Domain
		selected.outputs = append(selected.outputs, output{column.Name, ref})
	}
	q.shared = &plan.CommonTable{Name: q.Ctename, Statement: statement}
	b.plan.SideEffects = append(b.plan.SideEffects, q.shared)
	b.plan.Result = nil
	b.plan.Unrepeatable = "a data-modifying statement in WITH"
	return selected, err
}

// withQueryNamed returns the WITH query that a name in FROM means, or nil.
func (b *binder) withQueryNamed(name *pg.RangeVar) *withQuery {
	for _, q := range slices.Backward(b.with.visible) {
		if name.Schemaname == "" && q.Ctename == name.Relname {
			return q
		}
	}
	return nil
}

// withReference binds a reference to q from a query that outer encloses.
func (b *binder) withReference(outer *scope, q *withQuery, name *pg.RangeVar) (source, error) {
	r := &relation{name: q.Ctename, unlockable: "a WITH query"}
	if q.recursion != nil {
		return b.selfReference(q, r, name)
	}
	if err := b.define(q); err != nil {
		return source{}, err
	}
	if q.shared != nil && q.Ctequery.GetSelectStmt() == nil && q.columns == nil {
		return source{}, sqlerr.New(sqlerr.FeatureNotSupported, "WITH query \"%s\" does not have a RETURNING clause", q.Ctename).At(int(name.Location))
	}
	if b.inlines(outer, q) {
		selected, err := b.take(q)
		if err != nil {
			return source{}, err
		}
		return b.derived(selected, r, name.Alias)
	}
	if q.shared == nil {
		if err := b.share(q); err != nil {
			return source{}, err
		}
	}
	q.shared.Read, r.columns = true, b.columnsLike(q.columns)
	return b.aliased(&plan.CommonScan{Table: q.shared, Columns: columnsOf(exprsOf(r.columns))}, r, name.Alias)
}

func (b *binder) inlines(outer *scope, q *withQuery) bool {
	if !q.inlinable || q.shared != nil || q.Ctematerialized == pg.CTEMaterialize_CTEMaterializeAlways {
		return false
	}
	if q.unused != nil {
		if _, recursive := q.unused.node.(*plan.Recursive); recursive { // only where it will run once
			return q.clause.mentions[q.Ctename] == 2 && outer == q.clause.outer && b.with.defining == q.clause.within
		}
	}
	return q.unused != nil && q.clause.mentions[q.Ctename] == 1 || q.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever && b.with.copies < maxCopies
}

// take returns a bound form of q that nothing else uses.
func (b *binder) take(q *withQuery) (selected selection, err error) {
	if q.unused != nil {
		selected = *q.unused
		q.unused = nil
	} else {
		b.with.copies++
		selected, err = b.withBody(q)
		if err != nil {
			return selected, err
		}
	}
	selected.outputs, err = q.named(selected.outputs)
	return selected, err
}

func (b *binder) share(q *withQuery) error {
	selected, err := b.take(q)
	if err != nil {
		return err
	}
	query := &plan.Query{Output: exprsOf(selected.outputs)}
	usage := plan.UsageOfNode(&plan.Project{Input: selected.node, Exprs: query.Output})
	q.shared = &plan.CommonTable{Name: q.Ctename, Statement: query, Rows: b.optimizer.Rows(selected.node), Outer: slices.Collect(usage.Free().All())}
	query.Root = b.optimize(selected.node)
	if clause := q.clause; q.shared.Outer != nil {
		if clause.rerun == nil {
			clause.rerun = &plan.With{Run: b.newColumn(types.Int8, types.NoModifier, origin{}).Column}
		}
		q.shared.Run, clause.rerun.Volatility = clause.rerun.Run, max(clause.rerun.Volatility, usage.Volatility)
	}
	return nil
}

// columnsLike returns new columns with the names and types of outputs.
func (b *binder) columnsLike(outputs []output) []output {
	columns := make([]output, len(outputs))
	for i, o := range outputs {
		columns[i] = output{o.name, b.newColumn(o.expr.Type, o.expr.Modifier, origin{})}
		columns[i].expr.Collation = columnCollation(o.expr)
		columns[i].expr.Domain = o.expr.Domain
	}
	return columns
}
