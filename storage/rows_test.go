package storage

import (
	"bytes"
	"slices"
	"testing"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func TestRowsOutliveTheirColumns(t *testing.T) {
	one, text, fallback, untouched := types.NewInt(1), types.NewString("text"), types.NewInt(7), types.NewString("untouched")
	before := newTable(tableA, "t")
	before.AddColumn(schema.NewColumn("a", types.Int4))
	before.AddColumn(schema.NewColumn("b", types.Text))
	before.AddColumn(schema.NewColumn("c", types.Text))
	oldRow := EncodeRow(before, 300, []types.Value{one, types.NewString("dropped"), text})

	after := before.Clone()
	after.Columns = slices.Delete(after.Columns, 1, 2)
	after.AddColumn(schema.NewColumn("b", types.Text))
	withDefault := schema.NewColumn("d", types.Int4)
	withDefault.Missing = types.AppendStored(nil, fallback)
	after.AddColumn(withDefault)
	newRow := EncodeRow(after, 301, []types.Value{one, types.Null, text, types.Null})

	for _, c := range []struct {
		name    string
		decoder *RowDecoder
		row     []byte
		want    []types.Value
	}{
		{"old row", NewWholeRowDecoder(after), oldRow, []types.Value{one, text, types.Null, fallback}},
		{"new row keeps its null", NewWholeRowDecoder(after), newRow, []types.Value{one, types.Null, text, types.Null}},
		{"some columns", NewRowDecoder(after, []int{-1, 2, -1, 0}), oldRow, []types.Value{fallback, untouched, text}},
		{"only an added column", NewRowDecoder(after, []int{-1, -1, 0, -1}), oldRow, []types.Value{types.Null}},
	} {
		got := slices.Repeat([]types.Value{untouched}, len(c.want))
		c.decoder.Decode(got, c.row)
		if !bytes.Equal(types.AppendStoredRow(nil, got), types.AppendStoredRow(nil, c.want)) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
