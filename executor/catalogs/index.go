package catalogs

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Index is a system table's rows in the order of keys, which have the form of stored ones.
// Nobody changes one that IndexOf has returned.
type Index struct {
	table      *schema.Table
	definition *schema.Index
	// orders is for the columns of definition, and primaryOrders for those of the primary key.
	orders, primaryOrders types.Orders
	entries               *btree.BTreeG[entry]
	// copying guards Copy, which writes to a part of the tree that readers never use.
	copying sync.Mutex
}

type entry struct {
	key []byte
	// tie orders the entries that have one key: by the primary key, then by the row's object, then as they were added.
	tie []byte
	row []types.Value
}

func (e entry) less(other entry) bool {
	if order := bytes.Compare(e.key, other.key); order != 0 {
		return order < 0
	}
	return bytes.Compare(e.tie, other.tie) < 0
}

func newIndex(table *schema.Table, definition *schema.Index) *Index {
	entries := btree.NewBTreeGOptions(entry.less, btree.Options{Degree: 16, NoLocks: true})
	return &Index{
		table: table, definition: definition, entries: entries,
		orders: table.KeyOrders(definition), primaryOrders: table.KeyOrders(table.Primary()),
	}
}

// clone takes constant time. The two share their nodes until one is changed.
func (x *Index) clone() *Index {
	x.copying.Lock()
	defer x.copying.Unlock()
	return &Index{table: x.table, definition: x.definition, orders: x.orders, primaryOrders: x.primaryOrders, entries: x.entries.Copy()}
}

func (x *Index) entryOf(owner schema.ID, position int, row []types.Value) entry {
	const usualSize = 48
	buffer := storage.AppendPrefix(make([]byte, 0, usualSize), x.table.Database, x.definition.ID)
	buffer = appendKey(buffer, x.definition, x.orders, row)
	keySize := len(buffer)
	if x.definition != x.table.Primary() {
		buffer = appendKey(buffer, x.table.Primary(), x.primaryOrders, row)
	}
	buffer = binary.BigEndian.AppendUint32(buffer, uint32(owner))
	buffer = binary.BigEndian.AppendUint32(buffer, uint32(position))
	return entry{key: buffer[:keySize], tie: buffer[keySize:], row: row}
}

func appendKey(dst []byte, index *schema.Index, orders types.Orders, row []types.Value) []byte {
	for i, column := range index.Columns {
		dst = storage.AppendKeyColumn(dst, column, orders[i], row[column.ID-1])
	}
	return dst
}

// insert adds all of an object's rows.
func (x *Index) insert(owner schema.ID, rows [][]types.Value) {
	for i, row := range rows {
		x.entries.Set(x.entryOf(owner, i, row))
	}
}

// remove undoes insert.
func (x *Index) remove(owner schema.ID, rows [][]types.Value) {
	for i, row := range rows {
		x.entries.Delete(x.entryOf(owner, i, row))
	}
}

// Scan visits the rows whose keys are in a span. They must not be modified.
func (x *Index) Scan(span storage.Span, reverse bool, visit func(row []types.Value) error) (err error) {
	step := func(e entry) bool {
		if !span.Contains(e.key) {
			return false
		}
		err = visit(e.row)
		return err == nil
	}
	// An entry without a tie comes before all that have its key.
	if reverse {
		x.entries.Descend(entry{key: span.End}, step)
	} else {
		x.entries.Ascend(entry{key: span.Start}, step)
	}
	return err
}

// IndexOf returns an index of a table of Builtin, as the statement's catalog and database fill it.
func IndexOf(ctx *functions.Context, table *schema.Table, index *schema.Index) (*Index, error) {
	withPasswords := table.ID == pgAuthid && ctx.Rights != nil && ctx.Rights.Superuser
	shared, err := cacheOf(cacheKey{ctx.Database, table, withPasswords}).index(ctx.Catalog, index)
	if err != nil {
		return nil, err
	}
	return withPublications(ctx, shared)
}

// find returns the row of a system table that has a primary key, or nil.
func find(ctx *functions.Context, tableID schema.ID, key ...types.Value) (found []types.Value, _ error) {
	table := ctx.Catalog.Object(tableID).(*schema.Table)
	index, err := cacheOf(cacheKey{database: ctx.Database, table: table}).index(ctx.Catalog, table.Primary())
	if err == nil && tableID == pgDescription && schema.ID(key[1].Int()) == pgPublication { // others need not pay for the list
		index, err = withPublications(ctx, index)
	}
	if err != nil {
		return nil, err
	}
	prefix := storage.AppendPrefix(nil, table.Database, table.Primary().ID)
	for i, v := range key {
		prefix = storage.AppendKeyColumn(prefix, table.Primary().Columns[i], index.orders[i], v)
	}
	err = index.Scan(storage.PrefixSpan(prefix), false, func(row []types.Value) error {
		found = row
		return nil
	})
	return found, err
}
