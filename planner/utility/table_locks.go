package utility

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// lockTables binds LOCK.
func (p *planner) lockTables(stmt *pg.LockStmt) (plan.Statement, error) {
	mode := lock.AccessShare << (stmt.Mode - 1) // the grammar numbers the modes from 1
	for _, node := range stmt.Relations {
		ref, err := p.Names.Reference(node.GetRangeVar())
		if err != nil {
			return nil, err
		}
		ref.Offset = -1
		if err := p.lockRelation(ref, node.GetRangeVar().Inh, mode); err != nil {
			return nil, err
		}
	}
	p.Plan.Tag = "LOCK TABLE"
	return &plan.LockTables{NoWait: stmt.Nowait}, nil
}

// privilegesToLock returns those of which a LOCK needs one.
func privilegesToLock(mode lock.Mode) schema.Privileges {
	const changes = schema.Update | schema.Delete | schema.Truncate
	switch mode {
	case lock.AccessShare:
		return schema.Select
	case lock.RowExclusive:
		return schema.Insert | changes
	}
	return changes
}

// lockRelation locks a table, or a view with all that it reads.
func (p *planner) lockRelation(ref lookup.Reference, withChildren bool, mode lock.Mode) error {
	object, _ := p.Names.Find(ref)
	if object != nil {
		p.Names.NeedBeneath(object, privilegesToLock(mode))
	}
	if _, isView := object.(*schema.View); !isView || object.Head().Database == schema.Shared {
		table, err := p.Names.OrdinaryTable(ref, mode)
		if err != nil || !withChildren {
			return err
		}
		for _, child := range p.Catalog.Descendants(table) {
			p.Lock(child, mode)
		}
		return nil
	}
	for _, relation := range p.Catalog.WithDescendants(p.Catalog.WithBaseRelations([]schema.Object{object})) {
		if relation != nil && relation.Head().Database != schema.Shared && !schema.IsMaterialized(relation) {
			p.Lock(relation, mode)
		}
	}
	return nil
}
