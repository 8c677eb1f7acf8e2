package table

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// candidateOverhead estimates what keeping a key in a list takes beyond its bytes.
const candidateOverhead = 40

// childSearch finds the rows of one table that have some keys. The table is a foreign key's Child, or a partition of it.
type childSearch struct {
	foreignKey
	table *schema.Table
	keys  *Keys
	// decoder gives a row the columns of the Child.
	decoder *storage.RowDecoder
	hashed  []byte
	// candidates has the keys of the rows that were found, and reserved the memory that the transaction counts for them.
	candidates [][]byte
	reserved   int
}

// children visits the latest version of each row that has one of keys, locked in mode. It finds them all first, since
// a visit may move a row to another partition. Each Row has its Table as catalog defines it.
func (fk foreignKey) children(
	ctx context.Context, catalog *schema.Catalog, keys *Keys, mode lock.Mode, visit func(Row, KeyChange) error,
) error {
	if err := fk.tx.LockTable(ctx, fk.Child.ID, lock.RowShare); err != nil {
		return err
	}
	var searches []*childSearch
	defer func() {
		for _, s := range searches {
			fk.tx.Unreserve(s.reserved)
		}
	}()
	for _, table := range catalog.Leaves(fk.Child) {
		s := &childSearch{foreignKey: fk, table: table, keys: keys, decoder: storage.NewRowDecoder(table, table.OrdinalsIn(fk.Child))}
		searches = append(searches, s)
		if err := s.lockCandidates(ctx, mode); err != nil {
			return err
		}
	}
	for _, s := range searches {
		if err := s.visitCandidates(visit); err != nil {
			return err
		}
	}
	return nil
}

// match decodes a row, and returns the position of its key among those that are wanted.
func (s *childSearch) match(key, stored []byte) (Row, int, bool) {
	row := Row{Table: s.table, Key: key, Stored: stored, Values: make([]types.Value, len(s.Child.Columns))}
	s.decoder.Decode(row.Values, stored)
	values, err := s.toParent.apply(pick(s.Child, s.Columns, row.Values))
	if err != nil { // no parent can have a key that does not fit its type
		return row, 0, false
	}
	s.hashed = s.orders.AppendKey(s.hashed[:0], values)
	i, ok := s.keys.index[string(s.hashed)]
	return row, i, ok
}

func (s *childSearch) lockCandidates(ctx context.Context, mode lock.Mode) error {
	if err := s.tx.LockTable(ctx, s.table.ID, lock.RowShare); err != nil {
		return err
	}
	for {
		view := s.tx.LatestView()
		s.candidates = nil
		err := s.search(ctx, view, s.addCandidate)
		view.Close()
		for i := 0; err == nil && i < len(s.candidates); i++ {
			err = s.tx.LockRow(ctx, s.candidates[i], mode)
		}
		if err != nil || s.tx.Store().Activity(s.table.ID).Rekeyed <= view.Seq() { // or else a primary key may have changed meanwhile
			return err
		}
	}
}

func (s *childSearch) addCandidate(key, stored []byte) error {
	if stored != nil {
		if _, _, ok := s.match(key, stored); !ok {
			return nil
		}
	}
	s.candidates = append(s.candidates, bytes.Clone(key))
	s.reserved += len(key) + candidateOverhead
	return s.tx.Reserve(len(key) + candidateOverhead)
}

func (s *childSearch) visitCandidates(visit func(Row, KeyChange) error) error {
	for _, key := range s.candidates {
		stored, err := s.tx.Current(key)
		if stored != nil {
			if row, i, ok := s.match(key, stored); ok {
				err = visit(row, s.keys.list[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// search finds rows that may have one of the keys: through an index, without their stored
// form, or else in one pass over the table for all of them.
func (s *childSearch) search(ctx context.Context, view *storage.View, found func(key, stored []byte) error) error {
	rows := storage.AppendPrefix(nil, s.table.Database, s.table.Primary().ID)
	columns := s.table.ColumnsLike(s.Child, s.Columns)
	sameKeys := s.toParent == nil && slices.Equal(s.orders, s.childOrders)
	i := slices.IndexFunc(s.table.Indexes, func(index schema.Index) bool {
		return sameKeys && index.Leads(columns) && s.table.KeepsEquality(&index) && indexing.MethodOf(&index).Ordered
	})
	spans := []storage.Span{storage.PrefixSpan(rows)}
	if i >= 0 {
		spans = spans[:0]
		for _, change := range s.keys.list {
			spans = append(spans, storage.PrefixSpan(s.prefixIn(s.table, &s.table.Indexes[i], columns, change.Key)))
		}
	}
	for _, span := range spans {
		err := view.Scan(span, false, func(key, value []byte) error {
			if i > 0 {
				key = append(rows[:storage.PrefixLength], value...)
				value = nil
			}
			return cmp.Or(found(key, value), context.Cause(ctx))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
