package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// utility binds the statements about cursors, prepared statements and table locks. It
// returns nil for any other.
func (b *binder) utility(node *pg.Node) (plan.Statement, error) {
	switch n := node.Node.(type) {
	case *pg.Node_DeclareCursorStmt:
		return b.declare(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return b.fetchCursor(n.FetchStmt), nil
	case *pg.Node_ClosePortalStmt:
		if b.plan.Tag = "CLOSE CURSOR"; n.ClosePortalStmt.Portalname == "" {
			b.plan.Tag += " ALL"
		}
		return &plan.CloseCursor{Name: n.ClosePortalStmt.Portalname}, nil
	case *pg.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt)
	case *pg.Node_LockStmt:
		return b.lockTables(n.LockStmt)
	}
	return nil, nil
}

// tableLocks gives for each of PostgreSQL's eight modes the weakest of Eddy's four
// that shuts out the same writers and itself.
var tableLocks = [...]lock.Mode{
	1: lock.AccessShare, lock.AccessShare, lock.RowExclusive,
	lock.ShareRowExclusive, lock.ShareRowExclusive, lock.ShareRowExclusive, lock.ShareRowExclusive, lock.Exclusive,
}

func (b *binder) lockTables(stmt *pg.LockStmt) (plan.Statement, error) {
	for _, node := range stmt.Relations {
		ref, err := b.reference(node.GetRangeVar())
		if ref.offset = -1; err == nil {
			err = b.lockRelation(ref, tableLocks[stmt.Mode], privilegesToLock(stmt.Mode))
		}
		if err != nil {
			return nil, err
		}
	}
	b.plan.Tag = "LOCK TABLE"
	return &plan.LockTables{NoWait: stmt.Nowait}, nil
}

// privilegesToLock returns those of which one is needed for one of PostgreSQL's modes.
func privilegesToLock(mode int32) schema.Privileges {
	const accessShare, rowExclusive, changes = 1, 3, schema.Update | schema.Delete | schema.Truncate
	switch mode {
	case accessShare:
		return schema.Select
	case rowExclusive:
		return schema.Insert | changes
	}
	return changes
}

// lockRelation locks a table, or a view with all that it reads.
func (b *binder) lockRelation(ref reference, mode lock.Mode, anyOf schema.Privileges) error {
	object, _ := b.find(ref)
	if object != nil {
		b.needBeneath(object, anyOf)
	}
	if _, isView := object.(*schema.View); !isView || object.Head().Database == schema.Shared {
		_, err := b.userTable(ref, mode)
		return err
	}
	for _, relation := range b.Catalog.Beneath([]schema.Object{object}) {
		if relation != nil && relation.Head().Database != schema.Shared {
			b.lock(relation, mode)
		}
	}
	return nil
}
