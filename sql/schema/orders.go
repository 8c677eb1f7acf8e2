package schema

import "github.com/eddydb/eddy/sql/types"

// KeyOrder returns the order in which one of the table's indexes holds a key column, before DESC and NULLS FIRST apply.
func (t *Table) KeyOrder(key IndexColumn) types.Order {
	if key.Expression != nil {
		return key.Type.KeyOrderIn("")
	}
	column := &t.Columns[t.Ordinal(key.ID)]
	return column.Type.KeyOrderIn(column.Collation)
}

// KeyOrders returns the KeyOrder of each column of one of the table's indexes.
func (t *Table) KeyOrders(index *Index) types.Orders {
	orders := make(types.Orders, len(index.Columns))
	for i, key := range index.Columns {
		orders[i] = t.KeyOrder(key)
	}
	return orders
}
