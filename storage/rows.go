package storage

import (
	"encoding/binary"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// EncodeRow returns a row's stored form: a stamp, then each column's ID and
// value. The stamp is the latest commit that the writer has seen, so no two
// committed versions of a row are stored alike, even if their values are equal.
func EncodeRow(table *schema.Table, stamp int64, row []types.Value) []byte {
	var scratch [256]byte
	data := binary.AppendUvarint(scratch[:0], uint64(stamp))
	for i := range table.Columns {
		data = types.AppendStored(binary.AppendUvarint(data, uint64(table.Columns[i].ID)), row[i])
	}
	return append([]byte(nil), data...)
}

// RowDecoder reads some of a table's columns from stored rows, including rows
// written before a column was added or dropped.
type RowDecoder struct{ columns []decodedColumn }

type decodedColumn struct {
	id      uint64
	slot    int
	missing types.Value
}

// NewRowDecoder returns a decoder that puts the column at ordinal i in
// slots[i], and skips it if that is negative.
func NewRowDecoder(table *schema.Table, slots []int) *RowDecoder {
	d := &RowDecoder{}
	for i, column := range table.Columns {
		if slots[i] < 0 {
			continue
		}
		decoded := decodedColumn{id: uint64(column.ID), slot: slots[i]}
		if column.Missing != nil {
			decoded.missing, _ = types.DecodeStored(column.Missing)
		}
		d.columns = append(d.columns, decoded)
	}
	return d
}

// NewWholeRowDecoder returns a decoder that puts each column at its ordinal.
func NewWholeRowDecoder(table *schema.Table) *RowDecoder {
	slots := make([]int, len(table.Columns))
	for i := range slots {
		slots[i] = i
	}
	return NewRowDecoder(table, slots)
}

// Decode fills the decoder's slots of dst.
func (d *RowDecoder) Decode(dst []types.Value, data []byte) {
	wanted := d.columns
	if len(wanted) == 0 {
		return
	}
	_, width := binary.Uvarint(data)
	data = data[width:]
	for len(wanted) > 0 && len(data) > 0 {
		id, width := binary.Uvarint(data)
		if id == wanted[0].id {
			dst[wanted[0].slot], data = types.DecodeStored(data[width:])
			wanted = wanted[1:]
		} else {
			data = types.SkipStored(data[width:])
		}
	}
	for _, column := range wanted { // newer than the row, as IDs only rise
		dst[column.slot] = column.missing
	}
}
