package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

var lockStrengths = map[pg.LockClauseStrength]struct {
	mode lock.Mode
	name string
}{
	pg.LockClauseStrength_LCS_FORKEYSHARE:    {lock.ForKeyShare, "FOR KEY SHARE"},
	pg.LockClauseStrength_LCS_FORSHARE:       {lock.ForShare, "FOR SHARE"},
	pg.LockClauseStrength_LCS_FORNOKEYUPDATE: {lock.ForNoKeyUpdate, "FOR NO KEY UPDATE"},
	pg.LockClauseStrength_LCS_FORUPDATE:      {lock.ForUpdate, "FOR UPDATE"},
}

var lockWaits = map[pg.LockWaitPolicy]plan.Wait{
	pg.LockWaitPolicy_LockWaitSkip:  plan.SkipLocked,
	pg.LockWaitPolicy_LockWaitError: plan.NoWait,
}

// lockRows applies FOR UPDATE and its like: after ORDER BY, and before LIMIT.
func (q *selectClauses) lockRows() (err error) {
	if q.stmt.LockingClause == nil {
		return nil
	}
	var locks []*plan.Lock
	for _, node := range q.stmt.LockingClause {
		clause := node.GetLockingClause()
		strength := lockStrengths[clause.Strength]
		scans, err := q.lockedScans(clause, strength.name)
		if err != nil {
			return err
		}
		q.Unrepeatable = strength.name
		q.Effects.Locking = strength.name
		q.Plan.Writes = true
		for _, scan := range scans {
			if scan.Table.Materialized != nil {
				return sqlerr.New(sqlerr.WrongObjectType, "cannot lock rows in materialized view \"%s\"", scan.Table.Name.Name)
			}
			for _, table := range scan.Tables() {
				q.Lock(table, lock.RowShare)
			}
			i := slices.IndexFunc(locks, func(l *plan.Lock) bool { return l.Target == scan })
			if i < 0 {
				i = len(locks)
				locks = append(locks, &plan.Lock{Target: scan})
			}
			locks[i].Mode = max(locks[i].Mode, strength.mode)
			locks[i].Wait = max(locks[i].Wait, lockWaits[clause.WaitPolicy])
		}
	}
	q.Node, err = q.underLocks(q.Node, locks)
	return err
}

// lockedScans returns the tables that a locking clause applies to.
func (q *selectClauses) lockedScans(clause *pg.LockingClause, name string) (scans []*plan.Scan, err error) {
	reach := scope.LockReach{Inner: q.scope.Relations, Obstacle: q.lockObstacle()}
	if clause.LockedRels != nil && reach.Obstacle == "" {
		reach.Inner, err = syntax.Each(clause.LockedRels, func(node *pg.Node) (*scope.Relation, error) {
			named := node.GetRangeVar()
			if named.Schemaname != "" {
				return nil, sqlerr.New(sqlerr.SyntaxError, "%s must specify unqualified relation names", name).At(int(named.Location))
			}
			r := q.scope.Relation("", named.Relname)
			if r != nil && r.Unlockable != "" {
				return nil, sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to %s", name, r.Unlockable).At(int(named.Location))
			}
			if r != nil {
				return r, nil
			}
			return nil, sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" in %s clause not found in FROM clause", named.Relname, name).
				At(int(named.Location))
		})
	}
	if err == nil {
		err = reach.EachScan(name, func(scan *plan.Scan) { scans = append(scans, scan) })
	}
	if err == nil {
		err = q.restrictLocks(reach)
	}
	if slices.ContainsFunc(scans, func(scan *plan.Scan) bool { return padded(q.Node, scan, false) }) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", name)
	}
	return scans, err
}

func (q *selectClauses) lockObstacle() string {
	switch {
	case q.stmt.Op != pg.SetOperation_SETOP_NONE:
		return "UNION/INTERSECT/EXCEPT"
	case q.stmt.DistinctClause != nil:
		return "DISTINCT clause"
	case q.stmt.GroupClause != nil:
		return "GROUP BY clause"
	case q.having != nil:
		return "HAVING clause"
	case len(q.block.Aggregates) > 0:
		return "aggregate functions"
	case len(q.block.WindowColumns()) > 0:
		return "window functions"
	case q.ranSets:
		return "set-returning functions in the target list"
	}
	return ""
}

// padded reports whether an outer join in node can put NULLs in place of scan's row.
func padded(node plan.Node, scan *plan.Scan, nullable bool) bool {
	if join, ok := node.(*plan.Join); ok {
		leftNullable := nullable || join.Kind == plan.FullJoin
		rightNullable := nullable || join.Kind != plan.InnerJoin
		return padded(join.Left, scan, leftNullable) || padded(join.Right, scan, rightNullable)
	}
	return nullable && node == plan.Node(scan) ||
		slices.ContainsFunc(node.Parts().Inputs, func(input *plan.Node) bool { return padded(*input, scan, nullable) })
}

// restrictLocks notes what FOR UPDATE needs of all that it reaches, and hides the rows that UPDATE would not see.
func (b *Binder) restrictLocks(reach scope.LockReach) error {
	b.NeedOnColumns(reach.Path, schema.Update)
	policies, err := b.PoliciesAt(reach.Path)
	if err == nil {
		err = policies.Guard(reach.Table, schema.Update)
	}
	for i := 0; err == nil && i < len(reach.Inner); i++ {
		err = b.restrictLocks(reach.Inner[i].LockReach)
	}
	return err
}
