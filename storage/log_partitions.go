package storage

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Recorder records the changes to one table. The log knows a partition's rows as its root's: by that table's name, columns and key.
type Recorder struct {
	tx          *Tx
	table, root *schema.Table
	// decoder reads a row into the root's columns. It is nil if the root's definition can read it as it is stored.
	decoder *RowDecoder
}

// Recorder returns one for a table of a catalog.
func (tx *Tx) Recorder(catalog *schema.Catalog, table *schema.Table) Recorder {
	r := Recorder{tx: tx, table: table, root: table}
	if !table.IsPartition() {
		return r
	}
	r.root = catalog.Root(table)
	storedAlike := func(a, b schema.Column) bool {
		return a.ID == b.ID && a.Name == b.Name && bytes.Equal(a.Missing, b.Missing)
	}
	if !slices.EqualFunc(table.Columns, r.root.Columns, storedAlike) {
		r.decoder = NewRowDecoder(table, table.OrdinalsIn(r.root))
	}
	return r
}

// Record is Tx.Record.
func (r Recorder) Record(op Op, before, after []byte) error {
	if r.decoder == nil {
		return r.tx.Record(r.root, op, before, after)
	}
	return r.tx.recordUnwritten(rowChange{r.tx.originOf(r.root), r.tx.Author, op, r.converted(before), r.converted(after)})
}

// converted returns a copy of a stored row, or nil for nil, in the root's form.
func (r Recorder) converted(stored []byte) []byte {
	if stored == nil || r.decoder == nil {
		return bytes.Clone(stored)
	}
	row := make([]types.Value, len(r.root.Columns))
	r.decoder.Decode(row, stored)
	return EncodeRow(r.root, 0, row)
}

// RecordAll records an Insert or a Delete of each of the table's rows, which the transaction must have to itself.
func (r Recorder) RecordAll(op Op) error {
	view := r.tx.LatestView()
	defer view.Close()
	from := r.tx.originOf(r.root)
	return view.Scan(RowSpan(r.table), false, func(_, row []byte) error {
		if op == Delete {
			return r.tx.recordUnwritten(rowChange{from, r.tx.Author, op, r.converted(row), nil})
		}
		return r.tx.recordUnwritten(rowChange{from, r.tx.Author, op, nil, r.converted(row)})
	})
}
