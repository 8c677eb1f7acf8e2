package table

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// A partitioned table's foreign key has a copy in each partition, which checks the rows that are written there. When a key
// goes from the parent, the original acts on the rows of all of them.

// parentEntry returns the table and the unique index in which the parent of a key would be, and its entry there.
// The table is nil if the key belongs to no partition.
func (fk foreignKey) parentEntry(catalog *schema.Catalog, key []types.Value) (*schema.Table, *schema.Index, []byte) {
	table, columns := fk.Parent, fk.ParentColumns
	for table.IsPartitioned() {
		var partitionKey []types.Value
		for _, column := range table.Partitioning.Columns { // which a unique key must include
			partitionKey = append(partitionKey, key[slices.Index(columns, column.ID)])
		}
		partitions := catalog.PartitionMap(table)
		position := partitions.Find(partitionKey)
		if position < 0 {
			return nil, nil, nil
		}
		columns = partitions.Partitions[position].ColumnsLike(table, columns)
		table = partitions.Partitions[position]
	}
	index := table.UniqueIndex(columns)
	return table, index, fk.prefixIn(table, index, columns, key)
}

// noteMoved is noteKeys for the keys that refer to a row which has left the writer's partition for the first table of path.
func (w *Writer) noteMoved(old, row []types.Value, path []*schema.Table) error {
	for i := range w.incoming {
		in := &w.incoming[i]
		now := row
		switch {
		case slices.Contains(path, in.Parent):
		case in.Parent == w.table:
			now = nil
		default:
			const message = "cannot move tuple across partitions when a non-root ancestor of the source partition " +
				"is directly referenced in a foreign key"
			return sqlerr.New(sqlerr.FeatureNotSupported, message).
				WithDetail("A foreign key points to ancestor \"%s\".", in.Parent.Name.Name)
		}
		if err := w.noteRemoved(in, old, now); err != nil {
			return err
		}
	}
	return nil
}
