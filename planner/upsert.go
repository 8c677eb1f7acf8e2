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
	if conflict.Arbiters, err = b.arbiters(clause.Infer, scan, s); err != nil {
		return nil, err
	} else if slices.ContainsFunc(conflict.Arbiters, func(i int) bool { return scan.Table.Indexes[i].Deferrable }) {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters")
	} else if !updates {
		return conflict, nil
	}
	if _, err := b.writes(scan.Table, true); err != nil {
		return nil, err
	}
	excluded := b.rowOf(scan.Table)
	both := *s
	if both.namespace, err = s.join(s.through.excluded(scan.Table, excluded).namespace); err != nil {
		return nil, err
	}
	conflict.Excluded = columnsOf(excluded)
	if conflict.Set, err = b.assignments(scan, &both, clause.TargetList); err != nil {
		return nil, err
	}
	where, err := b.condition(both.in("WHERE"), clause.WhereClause, "WHERE")
	conflict.Where = where.Conjuncts()
	return conflict, err
}

// arbiters returns the positions of the unique indexes that a conflict target names:
// all of them if there is none.
func (b *binder) arbiters(target *pg.InferClause, scan *plan.Scan, s *scope) (arbiters []int, err error) {
	table := scan.Table
	if name := target.GetConname(); name != "" {
		if i := table.IndexNamed(name); i >= 0 && table.Indexes[i].Constraint {
			return []int{i}, nil
		} else if table.HasConstraint(name) {
			return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
		}
		return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for table \"%s\" does not exist", name, table.Name.Name)
	}
	keys, err := each(target.GetIndexElems(), func(node *pg.Node) (*plan.Expr, error) { return b.conflictKey(s, node.GetIndexElem(), target.Location) })
	if err != nil {
		return nil, err
	}
	where, err := b.condition(s.in(indexPredicateClause), target.GetWhereClause(), "WHERE")
	if err != nil {
		return nil, err
	}
	for i, index := range table.Indexes {
		if (index.Unique || index.Deferrable) && (target == nil || b.infers(scan, i, keys, where.Conjuncts())) {
			arbiters = append(arbiters, i)
		}
	}
	if target != nil && arbiters == nil {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return arbiters, nil
}

func (b *binder) conflictKey(s *scope, element *pg.IndexElem, location int32) (*plan.Expr, error) {
	if element.Ordering != pg.SortByDir_SORTBY_DEFAULT || element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(int(location))
	} else if element.Expr != nil {
		return b.expr(s.in(indexClause), element.Expr)
	}
	i, err := findColumn(s.columns, element.Name)
	if i < 0 || err != nil {
		return nil, undefinedColumn(element.Name).At(int(location))
	}
	return s.columns[i].expr, nil
}

// infers reports whether an index has just these keys, and holds every row that where admits.
func (b *binder) infers(scan *plan.Scan, position int, keys, where []*plan.Expr) bool {
	columns := scan.Table.Indexes[position].Columns
	matches := make([]bool, len(columns))
	for _, key := range keys {
		found := false
		for i := range columns {
			if scan.IsKey(position, i, key) {
				matches[i], found = true, true
			}
		}
		if !found {
			return false
		}
	}
	return !slices.Contains(matches, false) && scan.Holds(position, where)
}
