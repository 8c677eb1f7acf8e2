package subscriptions

import (
	"context"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/storage"
)

// RecordMeanings gives each subscription of format 1 the meanings that the names of types and
// the labels of enums in its text have now.
func RecordMeanings(ctx context.Context, tx *storage.Tx) error {
	var changed []*Definition
	view := tx.Store().LatestView()
	defer view.Close()
	err := definitions.Scan(view, definitions.Key(), func(row table.Row) error {
		d, err := decodeDefinition(row.Values)
		if err == nil && !d.RowLevel() && d.Query.RecordMeanings(tx.Catalog()) {
			changed = append(changed, d)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, d := range changed {
		old, err := definitions.Lock(ctx, tx, definitionKey(d.ID))
		if err != nil {
			return err
		}
		if old.Key == nil { // it has expired meanwhile
			continue
		}
		row, err := d.encode()
		if err != nil {
			return err
		}
		if err := definitions.Put(ctx, tx, old, row); err != nil {
			return err
		}
	}
	return nil
}
