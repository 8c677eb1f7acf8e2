package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/eddydb/eddy/executor/postings"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// A writer first declares its row as an intent, which makes it wait for uncommitted rows that conflict with it. It then searches
// the index as of the latest commit, whatever its isolation level. Of two rows that conflict, the later so always meets the earlier.

// newcomer is a row that an exclusion constraint must admit.
type newcomer struct {
	*indexing.Exclusion
	writer   *Writer
	position int
	// key is nil for a row that has not been written.
	key    []byte
	values []types.Value
	rivals terms.Query
}

// rival is a row that conflicts with a newcomer. It has a nil Key if there is none.
type rival struct {
	Row
	indexValues []types.Value
}

// newcomer returns nil for a row that can conflict with none.
func (w *Writer) newcomer(position int, row Row) (*newcomer, error) {
	values, err := w.indexValues(position, row.Values)
	if values == nil || slices.ContainsFunc(values, types.Value.IsNull) {
		return nil, err
	}
	if w.exclusions == nil {
		w.exclusions = make([]*indexing.Exclusion, len(w.indexes))
	}
	if w.exclusions[position] == nil {
		w.exclusions[position], err = indexing.NewExclusion(w.indexes[position])
		if err != nil {
			return nil, err
		}
	}
	n := &newcomer{Exclusion: w.exclusions[position], writer: w, position: position, key: row.Key, values: slices.Clone(values)}
	n.rivals = n.Rivals(n.values)
	if len(n.rivals.Spans) == 0 {
		return nil, nil
	}
	return n, nil
}

// checkExclusion is called once a row's entries are in the index of an exclusion constraint.
func (w *Writer) checkExclusion(ctx context.Context, position int, old, row Row) error {
	n, err := w.newcomer(position, row)
	if n == nil {
		return err
	}
	if bytes.Equal(old.Key, row.Key) {
		if unchanged, err := n.hasValuesOf(old.Values); unchanged || err != nil {
			return err
		}
	}
	if n.Deferrable && !w.building {
		return n.checkLater(ctx)
	}
	other, err := n.claim(ctx)
	if other.Key != nil {
		return w.exclusionError(position, n.values, other.indexValues)
	}
	return err
}

func (n *newcomer) hasValuesOf(row []types.Value) (bool, error) {
	values, err := n.writer.indexValues(n.position, row)
	return values != nil && n.Table.KeyOrders(n.Index.Index).Equal(values, n.values), err
}

func (n *newcomer) intent() storage.Intent {
	conflicts := func(other []types.Value) bool { return n.Conflict(n.values, other) }
	return storage.Intent{Keys: n.Keys(n.values), Values: n.values, Rivals: n.rivals.Spans, Conflicts: conflicts}
}

// claim keeps other transactions from adding a conflicting row, unless it returns one that is there already.
func (n *newcomer) claim(ctx context.Context) (rival, error) {
	tx := n.writer.tx
	if n.writer.exclusive {
		return n.search(ctx)
	}
	for {
		mark := tx.LockMark()
		if err := tx.Declare(ctx, n.intent()); err != nil {
			return rival{}, err
		}
		other, err := n.search(ctx)
		if other.Key == nil {
			return other, err
		}
		tx.UnlockTo(mark) // whoever is changing that row may need the room
		stays, err := n.writer.stays(ctx, other.Row)
		if err != nil {
			return rival{}, err
		}
		if stays {
			return other, nil
		}
	}
}

// stays waits for any transaction that is changing a row, and reports whether it is then as it was.
func (w *Writer) stays(ctx context.Context, row Row) (bool, error) {
	defer w.tx.UnlockTo(w.tx.LockMark())
	if err := w.tx.LockRow(ctx, row.Key, lock.ForShare); err != nil {
		return false, err
	}
	current, err := w.tx.Current(row.Key)
	return bytes.Equal(current, row.Stored), err
}

var errRivalFound = errors.New("a row conflicts")

// search returns a conflicting row that is committed, or is the transaction's own.
func (n *newcomer) search(ctx context.Context) (found rival, err error) {
	w := n.writer
	view := w.tx.LatestView()
	defer view.Close()
	reader := postings.Reader{View: view, Step: ctx.Err}
	err = reader.Scan(n.rivals, func(entry []byte) error {
		key := rowKeyOf(w.table, entry)
		if bytes.Equal(key, n.key) {
			return nil
		}
		stored, err := view.Get(key)
		if stored == nil {
			return err
		}
		values, err := w.indexValues(n.position, w.decode(string(stored)))
		if values == nil || slices.ContainsFunc(values, types.Value.IsNull) || !n.Conflict(n.values, values) {
			return err
		}
		found = rival{Row{Key: key, Stored: stored}, slices.Clone(values)}
		return errRivalFound
	})
	if errors.Is(err, errRivalFound) {
		return found, nil
	}
	return rival{}, cmp.Or(context.Cause(ctx), err)
}

// checkLater declares the row without waiting. If anything conflicts with it now, it leaves a check for Finish.
func (n *newcomer) checkLater(ctx context.Context) error {
	w := n.writer
	awaitRivals, err := w.tx.DeclareDeferred(ctx, n.intent())
	if err != nil {
		return err
	}
	if awaitRivals == nil {
		if other, err := n.search(ctx); other.Key == nil {
			return err
		}
	}
	if w.later == nil {
		w.later = w.keep()
	}
	later := w.later
	n.key = bytes.Clone(n.key)
	run := func(ctx context.Context) error {
		n.writer = later(ctx)
		return n.recheck(ctx, awaitRivals)
	}
	size := recheckOverhead + len(n.rivals.Spans)*spanOverhead + types.NewRecord(n.values).Footprint()
	return w.queueRecheck(n.Index.Index, size, run)
}

// spanOverhead estimates the memory of a span that a recheck keeps.
const spanOverhead = 128

// keep returns a way to read and compare rows after the statement has ended.
func (w *Writer) keep() func(context.Context) *Writer {
	var rules func(context.Context) Rules
	if w.rules != nil {
		rules = w.rules.Keep()
	}
	return func(ctx context.Context) *Writer {
		kept := &Writer{tx: w.tx, table: w.table, indexes: w.indexes, env: w.env}
		if rules != nil {
			kept.rules = rules(ctx)
		}
		return kept
	}
}

// recheck fails if the row is still there, and so is a conflicting one. awaitRivals may be nil.
func (n *newcomer) recheck(ctx context.Context, awaitRivals func(context.Context) error) error {
	w := n.writer
	stored, err := w.tx.Current(n.key)
	if stored == nil {
		return err
	}
	if unchanged, err := n.hasValuesOf(w.decode(string(stored))); !unchanged { // what changed it has had a check of its own
		return err
	}
	if awaitRivals != nil {
		if err := awaitRivals(ctx); err != nil {
			return err
		}
	}
	for {
		other, err := n.search(ctx)
		if other.Key == nil {
			return err
		}
		stays, err := w.stays(ctx, other.Row)
		if err != nil {
			return err
		}
		if stays {
			return w.exclusionError(n.position, n.values, other.indexValues)
		}
	}
}

// excluder returns the key of a row that keeps a new one out of an exclusion constraint's index. If it returns nil, none can until
// the transaction ends.
func (w *Writer) excluder(ctx context.Context, position int, values []types.Value) ([]byte, error) {
	n, err := w.newcomer(position, Row{Values: values})
	if n == nil {
		return nil, err
	}
	other, err := n.claim(ctx)
	return other.Key, err
}
