package changelog

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// ErrStop ends a Read early, and without error, when its visitor returns it.
var ErrStop = errors.New("enough events")

// MaxFormerTables bounds the dropped or renamed tables whose last trimmed event a log
// remembers although no reader could have missed it.
const MaxFormerTables = 256

// Trim removes from each log the events that it need no longer keep. The leader does so for all nodes.
func (l *Logs) Trim() (err error) {
	l.trimming.Lock()
	defer l.trimming.Unlock()
	for _, database := range l.store.Catalog().Databases() {
		if l.store.Leading() {
			err = errors.Join(err, l.store.Update(func(tx *storage.Tx) error { return trim(tx, database.Head().ID) }))
		}
	}
	return err
}

func trim(tx *storage.Tx, database schema.ID) error {
	view := tx.View()
	defer view.Close()
	head, err := view.LogHead(database)
	if err != nil {
		return err
	}
	tail, err := view.LogTail(database)
	if err != nil {
		return err
	}
	t := trimmer{
		Retention: schema.DefaultRetention,
		view:      view,
		database:  database,
		head:      head,
		tail:      tail,
		tables:    map[*storage.Layout]*tableState{},
	}
	if enabled := view.Catalog.Enabled(database); enabled != nil {
		t.Retention = *enabled.Retention
	}
	if err := view.ScanLog(database, tail.Trimmed, t.consider); err != nil && !errors.Is(err, ErrStop) {
		return err
	}
	if t.tail.Trimmed == tail.Trimmed {
		return nil
	}
	if err := t.forgetFormerTables(); err != nil {
		return err
	}
	return tx.TrimLog(database, tail.Trimmed, t.tail)
}

// trimmer moves a log's tail over the events that can go.
type trimmer struct {
	schema.Retention
	view     *storage.View
	database schema.ID
	head     storage.LogHead
	tail     storage.LogTail
	tables   map[*storage.Layout]*tableState
}

type tableState struct {
	// acknowledged is the position of the table's slowest reader.
	acknowledged int64
	// mark is its place in the tail's Tables, or -1.
	mark int
}

func (t *trimmer) consider(e *storage.Event, _ []byte) error {
	table, err := t.stateOf(e.Table)
	if err != nil {
		return err
	}
	recent := e.Seq > t.head.Cleared && t.tail.Between(e.Seq, t.head.Latest) < t.Capacity
	if (recent || e.Seq > table.acknowledged) && t.head.Bytes-e.Offset <= t.MaxBytes {
		return ErrStop
	}
	if table.mark < 0 {
		table.mark = slices.IndexFunc(t.tail.Tables, func(mark storage.TrimmedTable) bool { return mark.Header == e.Table.Header })
	}
	if table.mark < 0 {
		table.mark = len(t.tail.Tables)
		t.tail.Tables = append(t.tail.Tables, storage.TrimmedTable{Header: e.Table.Header})
	}
	t.tail.Trimmed = e.Seq
	t.tail.Tables[table.mark].Trimmed = e.Seq
	t.tail.Tables[table.mark].CommitSeq = e.CommitSeq
	return nil
}

func (t *trimmer) stateOf(layout *storage.Layout) (*tableState, error) {
	if known := t.tables[layout]; known != nil {
		return known, nil
	}
	acknowledged, err := t.slowest(layout.Header)
	t.tables[layout] = &tableState{acknowledged: acknowledged, mark: -1}
	return t.tables[layout], err
}

// slowest returns the lowest position among a table's readers.
func (t *trimmer) slowest(table schema.Header) (int64, error) {
	slowest := int64(math.MaxInt64)
	for _, capture := range t.view.Catalog.Captures(t.database) {
		if capture.Retention != nil || !capture.Covers(table) {
			continue
		}
		position, err := t.view.Position(capture)
		if err != nil {
			return 0, err
		}
		slowest = min(slowest, position)
	}
	return slowest, nil
}

// forgetFormerTables keeps the tail, which every read decodes, from growing with each
// table that has ever existed.
func (t *trimmer) forgetFormerTables() error {
	if len(t.tail.Tables) <= MaxFormerTables {
		return nil
	}
	slices.SortFunc(t.tail.Tables, func(a, b storage.TrimmedTable) int { return cmp.Compare(b.Trimmed, a.Trimmed) })
	kept := t.tail.Tables[:0]
	former := 0
	for _, mark := range t.tail.Tables {
		needed, err := t.needs(mark)
		if err != nil {
			return err
		}
		if !needed {
			former++
		}
		if needed || former <= MaxFormerTables {
			kept = append(kept, mark)
		} else {
			t.tail.Forgotten = max(t.tail.Forgotten, mark.Trimmed)
		}
	}
	t.tail.Tables = kept
	return nil
}

// needs reports whether a mark's table still exists, or a reader has yet to be told of its loss.
func (t *trimmer) needs(mark storage.TrimmedTable) (bool, error) {
	if table := t.view.Catalog.Object(mark.ID); table != nil && table.Head() == mark.Header {
		return true, nil
	}
	position, err := t.slowest(mark.Header)
	return position < mark.Trimmed, err
}
