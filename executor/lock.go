package executor

import (
	"bytes"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// locker is a compiled Lock.
type locker struct {
	*plan.Lock
	recheck evaluators
	// byRowID is set if the conditions read the target's ctid.
	byRowID bool
	// guards is set if a routine may write the row while the statement runs.
	guards  bool
	decoder *storage.RowDecoder
	// row is every slot of the target's.
	row layout
}

func (c *compiler) locker(n *plan.Lock) *locker {
	target := n.Target
	return &locker{
		Lock: n, recheck: c.exprs(n.Recheck), decoder: decoderOf(target, plan.Columns{}.With(target.Columns...)),
		guards:  c.RoutineCalls > 0,
		byRowID: reads(n.Recheck...).Has(target.Key),
		row:     rowSlots(target),
	}
}

func (c *compiler) lock(n *plan.Lock, needed plan.Columns) operator {
	l := c.locker(n)
	target := n.Target
	input := c.operator(n.Input, needed.Union(reads(n.Recheck...)).With(target.Key, target.Stored, target.TableOID))
	return func(f *frame, emit func() error) error {
		var found []types.Value
		return input(f, func() error {
			if n.Input != plan.Node(target) { // a join may go on to use the row as it found it
				found = l.row.save(f, found[:0])
				defer l.row.restore(f, found)
			}
			if ok, err := l.lock(f); !ok {
				return err
			}
			return emit()
		})
	}
}

// lock locks the target's row and puts its latest version in the frame, or reports
// that it no longer qualifies. As in PostgreSQL, READ COMMITTED tests a newer
// version against the conditions again, and higher levels fail.
func (l *locker) lock(f *frame) (bool, error) {
	key := []byte(f.slots[l.Target.Key].Str())
	holder := tableOf(f, l.Target)
	if written, err := f.wasWritten(key); written || err != nil {
		return false, err
	}
	if err := f.tx.LockOwner().CheckRoom(); err != nil {
		return false, err
	}
	if f.onlyLocks() || l.guards {
		switch written, err := f.tx.WroteSince(f.view, key); {
		case written && !f.onlyLocks():
			return false, table.ErrModified(l.Mode == lock.ForUpdate)
		case written || err != nil: // as in PostgreSQL, a cursor passes over what later statements have changed
			return false, err
		}
	}
	switch {
	case f.tx.OwnsTable(holder.ID):
	case l.Wait == plan.WaitForLock:
		if err := f.tx.LockRow(f.Context.Cancel, key, l.Mode); err != nil {
			return false, err
		}
	case f.tx.TryLockRow(key, l.Mode):
	case l.Wait == plan.NoWait:
		return false, sqlerr.New(sqlerr.LockNotAvailable, "could not obtain lock on row in relation \"%s\"", holder.Name.Name)
	default:
		return false, nil
	}
	if !f.tx.Store().MayHaveChanged(key, f.view.Seq()) {
		return true, nil
	}
	current, err := f.tx.Current(key)
	switch {
	case err != nil || bytes.Equal(current, []byte(f.slots[l.Target.Stored].Str())):
		return err == nil, err
	case f.tx.Isolation != storage.ReadCommitted:
		return false, storage.ErrConcurrentUpdate
	case f.tx.Store().Activity(holder.ID).Rekeyed > f.view.Seq(): // the row may live on under another key
		return false, errStaleView
	case current == nil:
		return false, nil
	}
	l.decode(f, holder, current)
	f.slots[l.Target.Stored] = types.NewString(string(current))
	writes := f.tx.WriteCount()
	qualifies, err := l.recheck.hold(f)
	if qualifies && f.tx.WriteCount() != writes {
		err = table.CheckUnmodified(f.tx, table.Row{Key: key, Stored: current}, l.Mode == lock.ForUpdate)
		qualifies = err == nil
	}
	if qualifies && l.byRowID {
		// The ctid stood for the old version, and whatever chose it has not seen this one.
		return false, errStaleView
	}
	return qualifies, err
}

// decode puts a row of the target, or of a table below it, in the frame.
func (l *locker) decode(f *frame, holder *schema.Table, stored []byte) {
	if holder == l.Target.Table {
		l.decoder.Decode(f.slots, stored)
		return
	}
	slots := holder.OrdinalsIn(l.Target.Table)
	for i, ordinal := range slots {
		if ordinal >= 0 {
			slots[i] = int(l.Target.Columns[ordinal])
		}
	}
	storage.NewRowDecoder(holder, slots).Decode(f.slots, stored)
}
