package table

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// hierarchy passes an Operation's rows on to the tables that hold them: its root's partitions or, by INHERITS, the root and its
// descendants. Rows come and go with the root's columns. Statement triggers fire on the root, and row triggers where the row is.
type hierarchy struct {
	statement *Statement
	write     Write
	root      *schema.Table
	// firing has the root's statement triggers and transition tables. It may be nil.
	firing  *firing
	members map[*schema.Table]*member
}

// member is a table of a hierarchy that a row has reached.
type member struct {
	Operation
	table *schema.Table
	// ordinals has the position here of each of the root's columns. It is nil if the two have the same columns.
	ordinals []int
	// departures and arrivals are nil until an update moves a row out of the table, or into it.
	departures, arrivals *Operation
	// arbiters is nil until the first upsert.
	arbiters []int
}

func (h *hierarchy) member(table *schema.Table) *member {
	if m := h.members[table]; m != nil {
		return m
	}
	m := &member{table: table, Operation: h.begin(table, h.write.Event, false)}
	if !slices.EqualFunc(h.root.Columns, table.Columns, func(a, b schema.Column) bool { return a.Name == b.Name }) {
		m.ordinals = h.root.OrdinalsIn(table)
	}
	if h.write.Check != nil {
		m.check = func(own []types.Value) error { return h.write.Check(m.asRoot(own)) }
	}
	h.members[table] = m
	return m
}

// begin returns an operation on one table's rows, which needs no End.
func (h *hierarchy) begin(table *schema.Table, event schema.Events, moves bool) Operation {
	s := h.statement
	write := Write{Relation: table, Event: event, Columns: table.ColumnsLike(h.root, h.write.Columns), Role: h.write.Role}
	op := Operation{statement: s, writer: s.Writer(table), firing: s.newFiring(write), movesRows: moves}
	if f := op.firing; f != nil {
		f.writer = op.writer
		f.keepsOld = false
		f.keepsNew = false
		f.movesRows = moves
		if table == h.root && h.firing != nil { // its row triggers may read the transition tables
			f.change = h.firing.change
		}
	}
	return op
}

// inward returns a row of the root as the member has it. Columns that only the member has are those of base, which may be nil.
func (m *member) inward(row, base []types.Value) []types.Value {
	if m.ordinals == nil || row == nil {
		return row
	}
	own := make([]types.Value, len(m.table.Columns))
	copy(own, base)
	for i, ordinal := range m.ordinals {
		own[ordinal] = row[i]
	}
	return own
}

// outward copies the member's form of a row back to the root's.
func (m *member) outward(own, row []types.Value) {
	for i := 0; row != nil && i < len(m.ordinals); i++ {
		row[i] = own[m.ordinals[i]]
	}
}

// asRoot returns the member's form of a row with the root's columns.
func (m *member) asRoot(own []types.Value) []types.Value {
	if m.ordinals == nil {
		return own
	}
	row := make([]types.Value, len(m.ordinals))
	m.outward(own, row)
	return row
}

// route returns the member to which a new row belongs.
func (h *hierarchy) route(row []types.Value) (*member, error) {
	m := h.member(h.root)
	if m.table.IsPartitioned() {
		if err := m.writer.checkPartition(row); err != nil {
			return nil, err
		}
	}
	for m.table.IsPartitioned() {
		partition, key, err := m.writer.rules.Route(m.inward(row, nil))
		if err != nil {
			return nil, err
		}
		if partition == nil {
			return nil, m.writer.noPartitionError(key, h.root)
		}
		m = h.member(partition)
	}
	return m, nil
}

// update is Operation.Update.
func (h *hierarchy) update(old Row, row []types.Value) (key []byte, written bool, err error) {
	if old.Key == nil {
		key, written, err = h.insert(row)
	} else {
		key, written, err = h.change(old, row)
	}
	if !written || err != nil {
		return nil, false, err
	}
	return key, true, h.keep(old.Values, row)
}

// keep adds a change to the root's transition tables.
func (h *hierarchy) keep(old, row []types.Value) error {
	if f := h.firing; f == nil || !f.keepsOld && !f.keepsNew {
		return nil
	}
	encode := func(values []types.Value) []byte {
		if values == nil {
			return nil
		}
		return storage.EncodeRow(h.root, 0, values)
	}
	return h.firing.keepRow(encode(old), encode(row))
}

func (h *hierarchy) insert(row []types.Value) (key []byte, written bool, err error) {
	m, err := h.route(row)
	if err != nil {
		return nil, false, err
	}
	return h.insertInto(m, m.Operation, row)
}

func (h *hierarchy) insertInto(m *member, op Operation, row []types.Value) (key []byte, written bool, err error) {
	own := m.inward(row, nil)
	if proceeds, err := m.prepareRouted(op, own); !proceeds {
		return nil, false, err
	}
	key, err = op.apply(Row{}, own, 0)
	m.outward(own, row)
	return key, err == nil, err
}

// prepareRouted fires the BEFORE ROW triggers for a new row that has been routed to the member. They must leave it there.
func (m *member) prepareRouted(op Operation, own []types.Value) (proceeds bool, err error) {
	proceeds, err = op.prepare(nil, own)
	if !proceeds || !op.HasBeforeRow() || !m.table.IsPartition() || !op.firing.hasCopiedBeforeRow() {
		return proceeds, err
	}
	if fits, err := m.writer.rules.FitsPartition(own); fits || err != nil {
		return fits, err
	}
	return false, sqlerr.New(sqlerr.FeatureNotSupported,
		"moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported").
		WithDetail("Before its triggers fired, the row was to be in partition \"%s.%s\".", m.table.Schema, m.table.Name.Name)
}

// change updates or deletes a row where it is, unless it must move to another partition.
func (h *hierarchy) change(old Row, row []types.Value) (key []byte, written bool, err error) {
	m := h.member(cmp.Or(old.Table, h.root))
	if m.ordinals != nil {
		old.Values = m.writer.decode(string(old.Stored))
	}
	own := m.inward(row, old.Values)
	writes := h.statement.Tx.WriteCount()
	if proceeds, err := m.prepare(old.Values, own); !proceeds {
		return nil, false, err
	}
	if row != nil && m.table.IsPartition() {
		fits, err := m.writer.rules.FitsPartition(own)
		if err != nil {
			return nil, false, err
		}
		if !fits {
			m.outward(own, row)
			return h.move(m, old, row, writes)
		}
	}
	key, err = m.apply(old, own, writes)
	m.outward(own, row)
	return key, err == nil, err
}

// move deletes a row from its partition and inserts it in another, with the row triggers of both. To the foreign keys
// that refer to a table above both, that is an update.
func (h *hierarchy) move(from *member, old Row, row []types.Value, writes uint64) (key []byte, written bool, err error) {
	if h.write.IsUpsert {
		return nil, false, sqlerr.New(sqlerr.FeatureNotSupported, "invalid ON UPDATE specification").
			WithDetail("The result tuple would appear in a different partition than the original tuple.")
	}
	if from.departures == nil {
		from.departures = new(h.begin(from.table, schema.OnDelete, true))
	}
	if proceeds, err := from.departures.prepare(old.Values, nil); !proceeds {
		return nil, false, err
	}
	if _, err := from.departures.apply(old, nil, writes); err != nil {
		return nil, false, err
	}
	h.statement.Tx.NoteRekeyed(from.table.ID)
	to, err := h.route(row)
	if err != nil {
		return nil, false, err
	}
	if to.arrivals == nil {
		to.arrivals = new(h.begin(to.table, schema.OnInsert, false))
		to.arrivals.check = to.check
	}
	key, written, err = h.insertInto(to, *to.arrivals, row)
	switch {
	case err != nil:
		return nil, false, err
	case !written:
		return nil, false, from.writer.noteKeys(old.Values, nil)
	}
	if err := h.statement.Tx.NoteMove(old.Key, key); err != nil {
		return nil, false, err
	}
	return key, true, from.writer.noteMoved(old.Values, from.inward(row, nil), h.statement.Catalog.PartitionPath(to.table))
}

// upsert is Operation.Upsert.
func (h *hierarchy) upsert(row []types.Value, arbiters []int, toUpdate bool) (found Row, inserted bool, err error) {
	m, err := h.route(row)
	if err != nil {
		return Row{}, false, err
	}
	own := m.inward(row, nil)
	if proceeds, err := m.prepareRouted(m.Operation, own); !proceeds {
		return Row{}, false, err
	}
	if m.arbiters == nil {
		m.arbiters, err = h.arbitersIn(m.table, arbiters)
		if err != nil {
			return Row{}, false, err
		}
	}
	found, inserted, err = m.applyUpsert(own, m.arbiters, toUpdate)
	m.outward(own, row)
	switch {
	case err != nil:
		return Row{}, false, err
	case inserted:
		return found, true, h.keep(nil, row)
	case toUpdate:
		found.Table = m.table
		if m.ordinals != nil {
			own = found.Values
			found.Values = make([]types.Value, len(row))
			m.outward(own, found.Values)
		}
	}
	return found, false, nil
}

// arbitersIn returns the positions of a partition's indexes that are attached to some of the root's. None stands for all.
func (h *hierarchy) arbitersIn(partition *schema.Table, arbiters []int) ([]int, error) {
	if arbiters == nil {
		return plan.AllArbiters(partition)
	}
	path := h.statement.Catalog.PartitionPath(partition)
	path = path[:slices.Index(path, h.root)]
	positions := slices.Clone(arbiters)
	for i := range positions {
		parent := h.root
		for _, table := range slices.Backward(path) {
			positions[i] = table.AttachedTo(parent.Indexes[positions[i]].OID())
			parent = table
		}
	}
	return positions, nil
}
