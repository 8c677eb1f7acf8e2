package storage

import (
	"errors"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// Author is who makes a change.
type Author struct{ Role, Actor []byte }

var anonymous = &Author{}

// Record notes a change to a table, in order, for the log. Whether it is captured is
// decided at the commit. It keeps the stored rows, which are nil where there is none.
func (tx *Tx) Record(table *schema.Table, op Op, before, after []byte) error {
	change := rowChange{tx.originOf(table), tx.Author, op, before, after}
	tx.rowChanges.add(change)
	tx.spillable += change.size()
	return tx.reserveOrSpill()
}

func (tx *Tx) originOf(table *schema.Table) origin {
	if !tx.HasDefinitions() {
		return origin{table: table}
	}
	return origin{table: table, catalog: tx.Catalog()}
}

// RecordConversion is Record for a row that DDL has changed from one definition of its table to the next.
func (tx *Tx) RecordConversion(former, table *schema.Table, before, after []byte) error {
	from := tx.originOf(table)
	from.former = former
	return tx.recordUnwritten(rowChange{from, tx.Author, Update, before, after})
}

// recordUnwritten adds a change whose rows take memory of their own, since no write holds them.
func (tx *Tx) recordUnwritten(change rowChange) error {
	tx.rowChanges.add(change)
	tx.spillable += change.size() + len(change.old) + len(change.new)
	return tx.reserveOrSpill()
}

// RecordRows records an insert of each row of a table that the transaction has redefined.
func (tx *Tx) RecordRows(table *schema.Table) error {
	catalog := tx.LatestCatalog()
	for _, leaf := range catalog.Leaves(table) {
		if err := tx.Recorder(catalog, leaf).RecordAll(Insert); err != nil {
			return err
		}
	}
	return nil
}

// HasRows reports whether a table that the transaction has locked has any, in itself or in its partitions.
func (tx *Tx) HasRows(table *schema.Table) (bool, error) {
	view := tx.LatestView()
	defer view.Close()
	for _, leaf := range view.Catalog.Leaves(table) {
		err := view.Scan(RowSpan(leaf), false, func(_, _ []byte) error { return errFoundRow })
		if errors.Is(err, errFoundRow) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

var errFoundRow = errors.New("found a row")

// NoteConverted counts a table as changed by the commit, although DDL may have written none of its rows.
func (tx *Tx) NoteConverted(table schema.ID) { tx.converted = append(tx.converted, table) }

// SkipRecording says that a table's rows have changed without being recorded, as nothing captures them.
// If something does by the commit, the table is logged whole. The transaction must have it to itself.
func (tx *Tx) SkipRecording(table schema.ID) {
	if !slices.Contains(tx.unrecorded, table) {
		tx.unrecorded = append(tx.unrecorded, table)
	}
}

// recordSkipped logs the tables of SkipRecording that have come to be captured since.
func (tx *Tx) recordSkipped() error {
	var unrecorded []schema.ID
	for _, id := range tx.unrecorded {
		table, exists := tx.LatestCatalog().Object(id).(*schema.Table)
		if !exists || table.IsPartition() || !tx.Captures(table) {
			unrecorded = append(unrecorded, id)
			continue
		}
		if err := tx.Record(table, Truncate, nil, nil); err != nil {
			return err
		}
		if err := tx.RecordRows(table); err != nil {
			return err
		}
	}
	tx.unrecorded = unrecorded
	return nil
}

// Captures reports whether the changes to a table would be logged if the transaction committed now.
func (tx *Tx) Captures(table *schema.Table) bool {
	return len(capturesOf(withPostponed(tx.LatestCatalog(), tx.postponed), table)) > 0
}

// PostponeCapture has a capture that the transaction defines take effect after its commit, not with it.
// Until then the previous definition counts, which is nil for a new one.
func (tx *Tx) PostponeCapture(id schema.ID, previous schema.Object) {
	tx.postponed = append(tx.postponed, schema.Change{ID: id, Object: previous})
}

func withPostponed(catalog *schema.Catalog, postponed []schema.Change) *schema.Catalog {
	if len(postponed) == 0 {
		return catalog
	}
	return catalog.With(postponed...)
}

func capturesOf(catalog *schema.Catalog, table *schema.Table) (ids []schema.ID) {
	for _, capture := range catalog.Captures(table.Database) {
		if capture.Covers(table.Header) {
			ids = append(ids, capture.ID)
		}
	}
	return ids
}
