package write

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *Binder) onConflict(clause *pg.OnConflictClause, dest destination) (_ *plan.OnConflict, err error) {
	conflict := &plan.OnConflict{Existing: dest.scan.Columns, Updated: b.NewColumn(types.Bool, types.NoModifier).Column}
	updates := clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && clause.Infer == nil {
		return nil, sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(int(clause.Location))
	}
	if err := b.chooseArbiters(conflict, clause.Infer, dest.scan, dest.scope); err != nil {
		return nil, err
	}
	if clause.Infer != nil {
		dest.access.noteRead()
	}
	if clause.Infer.GetConname() != "" {
		dest.access.need(schema.Select, keyOrdinals(dest.scan.Table, conflict.Arbiters[0])...)
	}
	if !updates {
		return conflict, nil
	}
	if slices.ContainsFunc(conflict.Arbiters, func(position int) bool { return dest.scan.Table.Indexes[position].Excludes() }) {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "ON CONFLICT DO UPDATE not supported with exclusion constraints")
	}
	if err := b.addRulesOf(dest.scan.Tables(), true); err != nil {
		return nil, err
	}
	excluded := b.NewRow(dest.scan.Table)
	both := *dest.scope
	proposed := dest.view.excluded(dest.scan.Table, excluded, dest.access)
	if dest.view == nil {
		proposed = dest.known.AsBound(proposed)
		proposed.Name = "excluded"
		proposed.Schema = ""
	}
	b.notes.Excluded(proposed, dest.known.Object)
	both.Namespace, err = dest.scope.Join(proposed.Namespace())
	if err != nil {
		return nil, err
	}
	conflict.Excluded = build.ColumnsOf(excluded)
	conflict.Set, err = b.assignments(dest, &both, clause.TargetList)
	if err != nil {
		return nil, err
	}
	where, err := b.exprs.Condition(both.In("WHERE"), clause.WhereClause, "WHERE")
	conflict.Where = where.Conjuncts()
	return conflict, err
}

// keyOrdinals returns the positions of the columns in an index's key.
func keyOrdinals(table *schema.Table, position int) (ordinals []int) {
	for ordinal, column := range table.Columns {
		if table.Indexes[position].Covers(column.ID) {
			ordinals = append(ordinals, ordinal)
		}
	}
	return ordinals
}

// chooseArbiters finds the unique indexes that a conflict target names: all of them if there is none.
func (b *Binder) chooseArbiters(conflict *plan.OnConflict, clause *pg.InferClause, scan *plan.Scan, s *scope.Scope) (err error) {
	switch {
	case clause == nil && scan.Table.IsPartitioned():
		return nil
	case clause == nil:
		conflict.Arbiters, err = plan.AllArbiters(scan.Table)
		return err
	case clause.Conname != "":
		conflict.Arbiters, err = b.namedArbiter(scan.Table, clause.Conname)
		return err
	}
	target, err := b.conflictTarget(clause, scan, s)
	if err != nil {
		return err
	}
	var literals []*plan.Expr
	hasParams := false
	plan.Walk(slices.Concat(target.Keys, target.Where), func(e *plan.Expr) {
		hasParams = hasParams || e.Op == plan.Param
		if e.Op == plan.Literal {
			literals = append(literals, e)
		}
	})
	if hasParams {
		conflict.Target = target
		return nil
	}
	// Even a literal that proves nothing matters: another value might add an arbiter.
	for _, literal := range literals {
		b.Pin(literal)
	}
	conflict.Arbiters, err = b.Prover().Arbiters(target)
	return err
}

// namedArbiter returns the index of a constraint.
func (b *Binder) namedArbiter(table *schema.Table, name string) ([]int, error) {
	position := table.IndexNamed(name)
	switch {
	case !table.HasConstraint(name):
		return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for table \"%s\" does not exist", name, table.Name.Name)
	case position < 0 || !table.Indexes[position].Constraint || !b.Catalog.IsValid(table, &table.Indexes[position]):
		return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	case table.Indexes[position].Deferrable:
		return nil, plan.ErrDeferrableArbiter()
	}
	return []int{position}, nil
}

func (b *Binder) conflictTarget(clause *pg.InferClause, scan *plan.Scan, s *scope.Scope) (*plan.ConflictTarget, error) {
	keys, err := syntax.Each(clause.IndexElems, func(node *pg.Node) (*plan.Expr, error) {
		key, err := b.conflictKey(s, node.GetIndexElem(), clause.Location)
		if err != nil || node.GetIndexElem().Collation == nil {
			return key, err
		}
		collation, err := b.names.Collation(node.GetIndexElem().Collation, key.Type, clause.Location)
		return collate.With(key, plan.Collation{Name: collation, Explicit: true}), err
	})
	if err != nil {
		return nil, err
	}
	where, err := b.exprs.Condition(s.In(scope.IndexPredicateClause), clause.WhereClause, "WHERE")
	if err != nil {
		return nil, err
	}
	target := &plan.ConflictTarget{Keys: keys, Where: where.Conjuncts()}
	for i, index := range scan.Table.Indexes {
		if index.DeclaredUnique() && b.Catalog.IsValid(scan.Table, &index) {
			candidate := plan.UniqueIndex{IndexRule: indexRule(scan, i), Position: i, Deferrable: index.Deferrable}
			target.Candidates = append(target.Candidates, candidate)
		}
	}
	return target, nil
}

// indexRule returns the keys and the condition of an index, over a scan's row.
func indexRule(scan *plan.Scan, position int) plan.IndexRule {
	index := &scan.Table.Indexes[position]
	var rule plan.IndexRule
	if index.Computed() {
		rule.Where = scan.Indexes[position].Where
	}
	for i, column := range index.Columns {
		var key *plan.Expr
		if column.Expression != nil {
			key = scan.Indexes[position].Keys[i]
		} else {
			key = build.ScanColumn(scan, scan.Table.Ordinal(column.ID))
		}
		rule.Keys = append(rule.Keys, collate.With(key, plan.Collation{Name: scan.Table.KeyCollation(column)}))
	}
	return rule
}

func (b *Binder) conflictKey(s *scope.Scope, element *pg.IndexElem, location int32) (*plan.Expr, error) {
	if element.Ordering != pg.SortByDir_SORTBY_DEFAULT || element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(int(location))
	}
	if element.Expr != nil {
		return b.exprs.Bind(s.In(scope.IndexClause), element.Expr)
	}
	i, err := scope.FindColumn(s.Columns, element.Name)
	if i < 0 || err != nil {
		return nil, scope.UndefinedColumn(element.Name).At(int(location))
	}
	return s.Columns[i].At(-1)
}

// withXmax returns the scope of an INSERT's RETURNING list. Its xmax is how applications
// tell a row that an upsert updated from one that it inserted.
func (b *Binder) withXmax(dest destination, conflict *plan.OnConflict) *scope.Scope {
	if dest.view != nil {
		return dest.scope
	}
	updated := plan.NewConst(types.Bool, types.NewBool(false))
	if conflict != nil {
		updated.Op = plan.ColumnRef
		updated.Column = conflict.Updated
	}
	target, xmax := *dest.scope.Relations[0], build.Call(functions.UpsertXmax, updated)
	target.Columns = append(slices.Clip(target.Columns), scope.Output{Name: "xmax", Expr: xmax})
	target.TableOID = func() *plan.Expr { return b.TableOID(dest.scan) }
	target.Unlisted = []*plan.Expr{xmax}
	b.notes.Same(&target, dest.scope.Relations[0])
	return &scope.Scope{Namespace: target.Namespace()}
}
