package copyformat_test

import (
	"bytes"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/eddydb/eddy/sql/copyformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func formats() (all []*copyformat.Format) {
	for _, columnTypes := range [][]*types.Type{{types.Text}, {types.Text, types.Int4.Array}} {
		var columns []copyformat.Column
		for _, t := range columnTypes {
			columns = append(columns, copyformat.Column{Name: t.Name, Type: t, Modifier: types.NoModifier})
		}
		unusual := copyformat.New(copyformat.CSV, columns)
		unusual.Delimiter = ';'
		unusual.Quote = '\''
		unusual.Escape = '\\'
		unusual.Null = "NULL"
		unusual.Header = true
		all = append(all, unusual)
		for _, kind := range []copyformat.Kind{copyformat.Text, copyformat.CSV, copyformat.Binary} {
			all = append(all, copyformat.New(kind, columns))
		}
	}
	return all
}

// read returns the rows before any error, and the error's code.
func read(format *copyformat.Format, data []byte, byteByByte bool) (rows [][]types.Value, code sqlerr.Code) {
	in := iotest.DataErrReader(bytes.NewReader(data))
	if byteByByte {
		in = iotest.OneByteReader(in)
	}
	if err := copyformat.NewReader(format, new(types.NewEnv(time.UTC)), "t", in).Each(func(row []types.Value) error {
		rows = append(rows, slices.Clone(row[:len(format.Columns)]))
		return nil
	}); err != nil {
		code = sqlerr.From(err).Code
	}
	return rows, code
}

func write(t testing.TB, format *copyformat.Format, rows [][]types.Value) []byte {
	w := copyformat.Writer{Format: format, Env: new(types.NewEnv(time.UTC))}
	start, err := w.Start()
	data := slices.Clone(start)
	for i := 0; err == nil && i < len(rows); i++ {
		var line []byte
		line, err = w.Row(rows[i])
		data = append(data, line...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return append(data, w.End()...)
}

func sameRows(a, b [][]types.Value) bool {
	return slices.EqualFunc(a, b, func(x, y []types.Value) bool { return slices.CompareFunc(x, y, types.NaturalOrder.Compare) == 0 })
}

// FuzzCopy wants any data to give the same rows and error however it is cut into
// messages, and those rows to survive being written in every format.
func FuzzCopy(f *testing.F) {
	all := formats()
	for _, format := range all {
		var rows [][]types.Value
		for _, text := range []string{"plain", "", `\.`, `\N`, "NULL", "a,b;\"'\\\t\r\né"} {
			row := []types.Value{types.NewString(text), types.NewArray([]types.Value{types.NewInt(1), types.Null})}
			rows = append(rows, row[:len(format.Columns)])
		}
		f.Add(write(f, format, append(rows, make([]types.Value, len(format.Columns)))))
	}
	for _, seed := range []string{"\uFEFFa\r\nb\r\n\\.\r\n", "a\rb", "\\x41\\101\\\n\\", "\"open", "\uFEFF\uFEFFa\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for i, format := range all {
			rows, code := read(format, data, false)
			slowRows, slowCode := read(format, data, true)
			if code == sqlerr.InternalError || code != slowCode || !sameRows(rows, slowRows) {
				t.Fatalf("format %d: %d rows and %q at once, %d and %q byte by byte", i, len(rows), code, len(slowRows), slowCode)
			}
			for j, other := range all {
				if len(rows) == 0 || len(other.Columns) != len(format.Columns) {
					continue
				}
				written := write(t, other, rows)
				if again, code := read(other, written, false); code != "" || !sameRows(rows, again) {
					t.Fatalf("rows read in format %d do not come back from %q in format %d: error %q", i, written, j, code)
				}
			}
		}
	})
}
