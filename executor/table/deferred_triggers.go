package table

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// postponedBatch is a run of events for which one constraint trigger is to fire later.
type postponedBatch struct {
	tx      *storage.Tx
	context *functions.Context
	table   schema.ID
	trigger schema.ID
	event   schema.Events
	// rows has the old and the new row of each event, in their stored form.
	rows [][2]string
	// size is the memory that the transaction counts for the rows. started is set once no more can be added.
	size    int
	started bool
}

// These estimate what a batch keeps beyond its rows: of the statement that has made it, and for each event.
const batchOverhead, postponedOverhead = 2 << 10, 48

// postpone leaves an event to the commit, or to SET CONSTRAINTS.
func (s *Statement) postpone(trigger *schema.Trigger, e event) error {
	b := s.postponed
	if b == nil || b.started || b.trigger != trigger.ID || b.event != e.firing.Event {
		b = &postponedBatch{tx: s.Tx, context: s.Context, table: e.firing.Relation.Head().ID, trigger: trigger.ID, event: e.firing.Event}
		check := storage.DeferredCheck{Constraint: trigger.Name, Table: b.table, Initially: trigger.InitiallyDeferred, Run: b.run}
		if s.postponed == nil {
			check.Size = batchOverhead
		}
		s.postponed = b
		if err := s.Tx.Check(s.Context.Cancel, check); err != nil {
			return err
		}
	}
	size := postponedOverhead + len(e.old) + len(e.row)
	b.rows = append(b.rows, [2]string{e.old, e.row})
	b.size += size
	return s.Tx.Reserve(size)
}

// run fires the trigger as it is now defined, if it still exists.
func (b *postponedBatch) run(cancel context.Context) error {
	b.started = true
	defer b.tx.Unreserve(b.size)
	ctx := *b.context
	ctx.Cancel = cancel
	ctx.Catalog = b.tx.Catalog()
	ctx.Rights = ctx.Rights.In(b.tx.LatestCatalog())
	table, _ := ctx.Catalog.Object(b.table).(*schema.Table)
	if table == nil {
		return nil
	}
	position := slices.IndexFunc(table.Triggers, func(t schema.Trigger) bool { return t.ID == b.trigger })
	if position < 0 {
		return nil
	}
	trigger, err := plan.NewTrigger(ctx.Catalog, &table.Triggers[position])
	triggers := &plan.Triggers{Relation: table, RowType: ctx.Catalog.RowType(table)}
	w := &Writer{table: table}
	for i := 0; err == nil && i < len(b.rows); i++ {
		_, err = fire(&ctx, &trigger, newCall(triggers, &trigger, b.event, w.decode(b.rows[i][0]), w.decode(b.rows[i][1])))
	}
	return err
}
