package live

import (
	"time"

	"github.com/eddydb/eddy/sql/types"
)

// Kind says how a reader applies a Diff.
type Kind string

// The kinds of Diff.
const (
	// KindSnapshot replaces what the reader holds with Added.
	KindSnapshot Kind = "snapshot"
	// KindReset stands for a snapshot that the reader did not want.
	KindReset Kind = "reset"
	// KindDiff takes out Removed and then puts in Added.
	KindDiff Kind = "diff"
	// KindError says that a member of a group has started to fail.
	KindError Kind = "error"
)

// Diff takes a subscription's reader to the commit Seq. Its rows are shared.
type Diff struct {
	*Spec
	Seq            int64
	Kind           Kind
	Added, Removed []Row
	Err            error
}

// Format says how rows are written as JSON.
type Format struct {
	// Objects keys each row's values by column name.
	Objects bool `json:"objects,omitempty"`
	// QuoteNumbers writes bigint and numeric values as strings.
	QuoteNumbers bool `json:"quote_numbers,omitempty"`
}

// Values appends a row's values to dst.
func (r Row) Values(dst []types.Value) []types.Value { return types.DecodeStoredRow(dst, []byte(r)) }

// JSON writes rows of the subscription as an array, with times in zone.
func (s *Spec) JSON(rows []Row, zone *time.Location) string {
	env := types.NewEnv(zone)
	var values []types.Value
	text := append(make([]byte, 0, 2+sizeOf(rows)), '[')
	for i, row := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		values = row.Values(values[:0])
		text = s.Format.AppendRow(&env, text, s.Query.Columns, values)
	}
	return string(append(text, ']'))
}

// AppendRow appends one row, with its values as to_json writes them.
func (f Format) AppendRow(env *types.Env, dst []byte, columns []Column, values []types.Value) []byte {
	brackets := "[]"
	if f.Objects {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, column := range columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		if f.Objects {
			dst = append(types.AppendJSONString(dst, column.Name), ':')
		}
		dst = column.Type.AppendJSONValue(env, dst, values[i], f.QuoteNumbers)
	}
	return append(dst, brackets[1])
}
