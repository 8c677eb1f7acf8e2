package table

import (
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// change is all of a statement's rows of one kind in one relation, whichever operations write them. Its statement
// triggers fire once. It is closed when a trigger has read its transition tables, and later rows start another.
type change struct {
	relation schema.ID
	event    schema.Events
	closed   bool
	// oldRows and newRows have the stored form of each row.
	oldRows, newRows spill.Rows
	// lastEnd is the position in the queue at which its AFTER STATEMENT triggers are to fire.
	lastEnd int
}

// changeOf returns the change to which an operation's rows belong, and whether it is new.
func (s *Statement) changeOf(f *firing) (_ *change, isNew bool) {
	relation := f.Relation.Head().ID
	for _, c := range s.changes {
		if c.relation == relation && c.event == f.Event && !c.closed {
			return c, false
		}
	}
	c := &change{relation: relation, event: f.Event, oldRows: spill.NewRows(s.Space), newRows: spill.NewRows(s.Space)}
	s.changes = append(s.changes, c)
	return c, true
}

// eventQueue has the rows and the ends of operations for which AFTER triggers are to fire, in order.
type eventQueue struct {
	// firings has those to which the events refer.
	firings []*firing
	events  spill.Rows
}

func (q *eventQueue) isEmpty() bool { return q.firings == nil }

// event is an entry of the queue.
type event struct {
	firing *firing
	// selected has a byte for each of the firing's triggers at that level, which is 1 if its condition has held.
	selected string
	// old and row are in their stored form. Both are empty at the end of an operation.
	old, row string
}

func (s *Statement) enqueue(e event) error {
	q := &s.queue
	if q.isEmpty() {
		q.events = spill.NewRows(s.Space)
	}
	if e.firing.number == 0 {
		q.firings = append(q.firings, e.firing)
		e.firing.number = len(q.firings)
	}
	number := types.NewInt(int64(e.firing.number))
	return q.events.Append([]types.Value{number, types.NewString(e.selected), types.NewString(e.old), types.NewString(e.row)})
}

func (q *eventQueue) at(position int) event {
	values := q.events.At(position)
	return event{q.firings[values[0].Int()-1], values[1].Str(), values[2].Str(), values[3].Str()}
}

// selectAmong evaluates the conditions of some triggers. It returns "" if none holds.
func (f *firing) selectAmong(positions []int, old, row []types.Value) (string, error) {
	selected := make([]byte, len(positions))
	for i, position := range positions {
		holds, err := f.triggers.Holds(position, old, row)
		if err != nil {
			return "", err
		}
		if holds {
			selected[i] = 1
		}
	}
	if !slices.Contains(selected, 1) {
		return "", nil
	}
	return string(selected), nil
}

// queueRow keeps a row that has been written for the transition tables and the AFTER ROW triggers. If it reports true,
// the row's foreign keys are seen to when those fire.
func (f *firing) queueRow(old, row Row) (bool, error) {
	if err := f.keepRow(old.Stored, row.Stored); err != nil {
		return false, err
	}
	selected, err := f.selectAmong(f.afterRow, old.Values, row.Values)
	if selected == "" {
		return false, err
	}
	return true, f.statement.enqueue(event{f, selected, string(old.Stored), string(row.Stored)})
}

// keepRow adds a change, in its stored form, to the transition tables.
func (f *firing) keepRow(old, row []byte) error {
	if f.keepsOld {
		if err := f.change.oldRows.Append([]types.Value{types.NewString(string(old))}); err != nil {
			return err
		}
	}
	if f.keepsNew {
		return f.change.newRows.Append([]types.Value{types.NewString(string(row))})
	}
	return nil
}

// end queues the AFTER STATEMENT triggers, in place of those that an earlier operation of the change has queued.
func (f *firing) end() error {
	selected, err := f.selectAmong(f.afterStatement, nil, nil)
	if selected == "" {
		return err
	}
	f.change.lastEnd = f.statement.queue.events.Len()
	return f.statement.enqueue(event{firing: f, selected: selected})
}

// fireQueue fires the AFTER triggers, also those that the actions of foreign keys queue meanwhile.
func (s *Statement) fireQueue() error {
	for position := 0; position < s.queue.events.Len(); position++ {
		var err error
		switch e := s.queue.at(position); {
		case e.old != "" || e.row != "":
			err = s.fireRow(e)
		case e.firing.change.lastEnd == position:
			err = s.fireAfter(e, e.firing.afterStatement, 0, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// foreignKeyTriggers is how the names start of the triggers by which PostgreSQL enforces foreign keys. It places their work among
// the others.
const foreignKeyTriggers = "RI_ConstraintTrigger_"

func (s *Statement) fireRow(e event) error {
	f := e.firing
	old, row := f.writer.decode(e.old), f.writer.decode(e.row)
	earlier := 0
	for earlier < len(f.afterRow) && f.triggers.Plan().List[f.afterRow[earlier]].Name < foreignKeyTriggers {
		earlier++
	}
	if err := s.fireAfter(e, f.afterRow[:earlier], 0, old, row); err != nil {
		return err
	}
	if !f.movesRows && (f.writer.outgoing != nil || f.writer.incoming != nil) {
		if err := f.writer.noteKeys(old, row); err != nil {
			return err
		}
		if err := s.settleKeys(s.Context.Cancel, false); err != nil {
			return err
		}
	}
	return s.fireAfter(e, f.afterRow, earlier, old, row)
}

// fireAfter fires those of positions[first:] that an event has selected, or defers them.
func (s *Statement) fireAfter(e event, positions []int, first int, old, row []types.Value) error {
	triggers := e.firing.triggers.Plan()
	for i := first; i < len(positions); i++ {
		var err error
		switch trigger := &triggers.List[positions[i]]; {
		case e.selected[i] == 0:
		case trigger.Deferrable && s.Tx.Defers(storage.DeferredCheck{Constraint: trigger.Name, Initially: trigger.InitiallyDeferred}):
			err = s.postpone(trigger.Trigger, e)
		default:
			call := newCall(triggers, trigger, e.firing.Event, old, row)
			call.Transitions = e.firing.transitions(trigger.Trigger)
			_, err = fire(s.Context, trigger, call)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// transitions returns the tables that a trigger names.
func (f *firing) transitions(trigger *schema.Trigger) (tables []functions.TransitionTable) {
	add := func(name string, rows *spill.Rows) {
		if name == "" {
			return
		}
		each := func(emit func([]types.Value) error) (err error) {
			for i := 0; err == nil && i < rows.Len(); i++ {
				err = emit(f.writer.decode(rows.At(i)[0].Str()))
			}
			return err
		}
		f.change.closed = true
		tables = append(tables, functions.TransitionTable{Name: name, RowType: f.triggers.Plan().RowType, Each: each})
	}
	if f.change == nil { // as for a partition's row triggers, which can have none
		return nil
	}
	add(trigger.OldTable, &f.change.oldRows)
	add(trigger.NewTable, &f.change.newRows)
	return tables
}

// decode returns the values of a stored row, or nil for "".
func (w *Writer) decode(stored string) []types.Value {
	if stored == "" {
		return nil
	}
	if w.decoder == nil {
		w.decoder = storage.NewWholeRowDecoder(w.table)
	}
	values := make([]types.Value, len(w.table.Columns))
	w.decoder.Decode(values, []byte(stored))
	return values
}
