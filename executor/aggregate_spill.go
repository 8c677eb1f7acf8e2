package executor

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/types"
)

// groupOverflow takes the rows of a grouper that is full, whose tables then grow no more.
//
// A row that needs more memory is deferred: its arguments are evaluated and sorted by its group. At the end the groups are
// finished one at a time, first those that are in memory and then the new ones, which are sorted back by first appearance.
// Each group gets its rows in their order, so that even a sum of floats is the same as in memory.
type groupOverflow struct {
	*grouper
	// A deferred row is its position, a section for each call, and the key of a group that is not in memory.
	// A section has whether the row counts, the keys of the call's ORDER BY, and its arguments.
	rows     *spill.Sorter
	sections []int
	width    int
	// sorts is set if any call holds its rows, and grows if any has a state that grows with them.
	sorts, grows bool

	position int64
	row      []types.Value
	sortKey  []byte
}

// A deferred row's key is the number of its set, one of these, and then the group's number or its key.
const (
	residentGroup byte = iota
	newGroup
)

func newGroupOverflow(f *frame, g *grouper) *groupOverflow {
	o := &groupOverflow{grouper: g, rows: spill.NewSorter(f.space()), width: 1}
	for i := range g.calls {
		call := &g.calls[i]
		o.sections = append(o.sections, o.width)
		o.width += 1 + len(call.keys) + len(call.Args)
		o.sorts = o.sorts || call.sorts()
		o.grows = o.grows || call.growth == growsAlways
	}
	o.row = make([]types.Value, o.width)
	return o
}

func (g *grouper) addWhenFull(f *frame) error {
	if g.overflow == nil {
		g.overflow = newGroupOverflow(f, g)
	}
	if err := g.overflow.capture(f); err != nil {
		return err
	}
	for set := range g.tables {
		if err := g.overflow.addToSet(f, set); err != nil {
			return err
		}
	}
	return nil
}

// capture evaluates what the calls need of the current row.
func (o *groupOverflow) capture(f *frame) error {
	clear(o.row)
	o.position++
	o.row[0] = types.NewInt(o.position)
	for i, start := range o.sections {
		call := &o.calls[i]
		args, err := call.input(f)
		if err != nil {
			return err
		}
		if args == nil {
			continue
		}
		o.row[start] = types.NewBool(true)
		copy(o.row[start+1+len(call.keys):], args)
		if err := call.keys.into(f, o.row[start+1:]); err != nil {
			return err
		}
	}
	return nil
}

// section returns the keys and the arguments of a call in a deferred row, and whether the row counts for it.
func (o *groupOverflow) section(row []types.Value, i int) ([]types.Value, bool) {
	start := o.sections[i]
	call := &o.calls[i]
	return row[start+1:][:len(call.keys)+len(call.Args)], row[start].Bool()
}

func (o *groupOverflow) addToSet(f *frame, set int) error {
	if err := f.step(); err != nil {
		return err
	}
	table := &o.tables[set]
	resident := o.find(f, table)
	if resident == nil {
		o.sortKey = append(appendSetKey(o.sortKey[:0], set, newGroup), o.key...)
		o.row = table.by.save(f, o.row[:o.width])
		return o.rows.Add(o.sortKey, o.row)
	}
	if o.sorts || o.grows && len(table.by) > 0 { // a lone group's state would be just as large later
		return o.rows.Add(o.residentKey(set, resident), o.row[:o.width])
	}
	for i := range o.calls {
		args, counts := o.section(o.row, i)
		if !counts {
			continue
		}
		if err := o.feed(f, &o.calls[i], &resident.states[i], args); err != nil {
			return err
		}
	}
	return nil
}

func appendSetKey(dst []byte, set int, kind byte) []byte {
	return append(binary.BigEndian.AppendUint16(dst, uint16(set)), kind)
}

func (o *groupOverflow) residentKey(set int, resident *group) []byte {
	o.sortKey = appendPosition(appendSetKey(o.sortKey[:0], set, residentGroup), int64(resident.number))
	return o.sortKey
}

func (o *groupOverflow) yield(f *frame, set int, emit func() error) error {
	if set == 0 {
		if err := o.rows.Sort(); err != nil {
			return err
		}
	}
	err := o.tables[set].drain(func(resident *group) error {
		if err := o.finishDeferred(f, set, resident, o.residentKey(set, resident)); err != nil {
			return err
		}
		return emit()
	})
	if err != nil {
		return err
	}
	if set == len(o.tables)-1 {
		o.memory.Release()
	}
	return o.yieldNewGroups(f, set, emit)
}

func (o *groupOverflow) yieldNewGroups(f *frame, set int, emit func() error) error {
	columns := slices.Clone(o.tables[set].by)
	for i := range o.calls {
		columns = append(columns, o.calls[i].Column)
	}
	results := spill.NewSorter(f.space())
	defer results.Close()
	prefix := appendSetKey(nil, set, newGroup)
	var key, result []types.Value
	var position []byte
	for o.rows.Valid() && bytes.HasPrefix(o.rows.Key(), prefix) {
		first := o.rows.Row()
		position = appendPosition(position[:0], first[0].Int())
		key = append(key[:0], first[o.width:]...)
		o.sortKey = append(o.sortKey[:0], o.rows.Key()...)
		if err := o.finishDeferred(f, set, o.newGroup(key), o.sortKey); err != nil {
			return err
		}
		result = columns.save(f, result[:0])
		if err := results.Add(position, result); err != nil {
			return err
		}
	}
	if !o.rows.Valid() {
		o.rows.Close()
	}
	return f.yieldSorted(columns, results, emit)
}

// finishDeferred is finish for a group whose deferred rows, if it has any, are next under sortKey.
func (o *groupOverflow) finishDeferred(f *frame, set int, next *group, sortKey []byte) error {
	if !o.rows.HasKey(sortKey) {
		return o.finish(f, set, next)
	}
	o.startFinishing(f, set, next)
	tails := make([]callTail, len(o.calls))
	defer func() {
		for i := range tails {
			tails[i].sorted.close()
		}
	}()
	for i := range tails {
		if err := tails[i].start(f, o.grouper, &o.calls[i], &next.states[i]); err != nil {
			return err
		}
	}
	for o.rows.HasKey(sortKey) {
		if err := o.feedTails(f, tails); err != nil {
			return err
		}
	}
	for i := range tails {
		result, err := tails[i].result(f)
		if err != nil {
			return err
		}
		f.slots[o.calls[i].Column] = result
	}
	return nil
}

// feedTails gives the current deferred row to each call, and moves on.
func (o *groupOverflow) feedTails(f *frame, tails []callTail) error {
	row := o.rows.Row()
	for i := range tails {
		section, counts := o.section(row, i)
		if !counts {
			continue
		}
		if err := tails[i].add(f, section); err != nil {
			return err
		}
	}
	return o.rows.Next()
}

// callTail takes one call of one group through its deferred rows.
type callTail struct {
	grouper *grouper
	call    *aggregateCall
	state   *aggregateState
	// sorted has all the rows of a call that sorts.
	sorted sorter
}

func (t *callTail) start(f *frame, g *grouper, call *aggregateCall, state *aggregateState) error {
	t.grouper = g
	t.call = call
	t.state = state
	t.sorted = sorter{frame: f, keys: call.order, first: math.MaxInt64, memory: f.Memory.Account()}
	return state.eachHeld(t.sorted.add)
}

func (t *callTail) add(f *frame, section []types.Value) error {
	if t.call.sorts() {
		return t.sorted.add(section)
	}
	return t.call.accumulateIn(&t.grouper.finishing, f, t.state.accumulator, section)
}

func (t *callTail) result(f *frame) (types.Value, error) {
	if !t.call.sorts() {
		return t.state.accumulator.Result(f.Context)
	}
	rows := t.sorted.each
	if t.call.Distinct {
		rows = t.eachDistinct
	}
	return t.call.sortedResult(&t.grouper.finishing, f, rows)
}

// eachDistinct yields the first of each run of equal rows. With DISTINCT, ORDER BY can name only the arguments, so equal ones are adjacent.
func (t *callTail) eachDistinct(emit func([]types.Value) error) error {
	var last []types.Value
	return t.sorted.each(func(row []types.Value) error {
		if last != nil && compareKeys(t.call.order, last, row) == 0 {
			return nil
		}
		last = append(last[:0], row...)
		return emit(row)
	})
}
