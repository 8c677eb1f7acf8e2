package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *binder) onConflict(clause *pg.OnConflictClause, scan *plan.Scan, s *scope) (_ *plan.OnConflict, err error) {
	conflict := &plan.OnConflict{Existing: scan.Columns, Updated: b.newColumn(types.Bool, types.NoModifier, origin{}).Column}
	updates := clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && clause.Infer == nil {
		return nil, sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(int(clause.Location))
	}
	target := s.relations[0]
	if updates {
		b.needAlong(target.route, schema.Update)
	}
	if clause.Infer != nil {
		target.read()
	}
	if err := b.chooseArbiters(conflict, clause.Infer, scan, s); err != nil {
		return nil, err
	}
	if !updates {
		return conflict, nil
	}
	if _, err := b.writes(scan.Table, true); err != nil {
		return nil, err
	}
	excluded := b.rowOf(scan.Table)
	both := *s
	both.namespace, err = s.join(s.through.excluded(scan.Table, excluded).namespace)
	if err != nil {
		return nil, err
	}
	conflict.Excluded = columnsOf(excluded)
	conflict.Set, err = b.assignments(scan, &both, clause.TargetList)
	if err != nil {
		return nil, err
	}
	where, err := b.condition(both.in("WHERE"), clause.WhereClause, "WHERE")
	conflict.Where = where.Conjuncts()
	return conflict, err
}

// chooseArbiters finds the unique indexes that a conflict target names: all of them if there is none.
func (b *binder) chooseArbiters(conflict *plan.OnConflict, clause *pg.InferClause, scan *plan.Scan, s *scope) (err error) {
	if clause == nil || clause.Conname != "" {
		conflict.Arbiters, err = namedArbiters(scan.Table, clause.GetConname())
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
		b.pin(literal)
	}
	conflict.Arbiters, err = b.prover().Arbiters(target)
	return err
}

// namedArbiters returns the index of a constraint or, without a name, every unique index.
func namedArbiters(table *schema.Table, name string) ([]int, error) {
	var arbiters []int
	for i, index := range table.Indexes {
		switch {
		case name != "" && (index.Name != name || !index.Constraint):
		case index.Deferrable:
			return nil, plan.ErrDeferrableArbiter()
		case index.DeclaredUnique():
			arbiters = append(arbiters, i)
		}
	}
	switch {
	case name == "" || arbiters != nil:
		return arbiters, nil
	case table.HasConstraint(name):
		return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for table \"%s\" does not exist", name, table.Name.Name)
}

func (b *binder) conflictTarget(clause *pg.InferClause, scan *plan.Scan, s *scope) (*plan.ConflictTarget, error) {
	keys, err := each(clause.IndexElems, func(node *pg.Node) (*plan.Expr, error) {
		return b.conflictKey(s, node.GetIndexElem(), clause.Location)
	})
	if err != nil {
		return nil, err
	}
	where, err := b.condition(s.in(indexPredicateClause), clause.WhereClause, "WHERE")
	if err != nil {
		return nil, err
	}
	target := &plan.ConflictTarget{Keys: keys, Where: where.Conjuncts()}
	for i, index := range scan.Table.Indexes {
		if index.DeclaredUnique() {
			target.Candidates = append(target.Candidates, plan.UniqueIndex{IndexRule: indexRule(scan, i), Position: i, Deferrable: index.Deferrable})
		}
	}
	return target, nil
}

// indexRule returns the keys and the condition of an index, over a scan's row.
func indexRule(scan *plan.Scan, position int) plan.IndexRule {
	index := &scan.Table.Indexes[position]
	if index.Computed() {
		return scan.Indexes[position]
	}
	var rule plan.IndexRule
	for _, column := range index.Columns {
		rule.Keys = append(rule.Keys, scanned(scan, scan.Table.Ordinal(column.ID)))
	}
	return rule
}

func (b *binder) conflictKey(s *scope, element *pg.IndexElem, location int32) (*plan.Expr, error) {
	if element.Ordering != pg.SortByDir_SORTBY_DEFAULT || element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(int(location))
	}
	if element.Expr != nil {
		return b.expr(s.in(indexClause), element.Expr)
	}
	i, err := findColumn(s.columns, element.Name)
	if i < 0 || err != nil {
		return nil, undefinedColumn(element.Name).At(int(location))
	}
	return s.columns[i].expr, nil
}
