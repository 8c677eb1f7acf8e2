package live

import (
	"strconv"
	"time"

	"github.com/eddydb/eddy/sql/types"
)

// Format says how rows are written as JSON.
type Format struct {
	// Objects keys each row's values by column name.
	Objects bool `json:"objects,omitempty"`
	// Text writes each value but NULL as a string, with the text that a SELECT gives.
	Text bool `json:"text,omitempty"`
	// QuoteNumbers writes bigint and numeric values as strings.
	QuoteNumbers bool `json:"quote_numbers,omitempty"`
}

// JSON writes the rows as two arrays, with times in zone, which must be the query's.
func (d *Diff) JSON(zone *time.Location) (added, removed string) {
	if d.shared == nil {
		return d.render(d.Added, zone), d.render(d.Removed, zone)
	}
	d.shared.rendering.Lock()
	defer d.shared.rendering.Unlock()
	texts, found := d.shared.rendered[d.Format]
	if !found {
		texts = [2]string{d.render(d.Added, zone), d.render(d.Removed, zone)}
		if d.shared.rendered == nil {
			d.shared.rendered = map[Format][2]string{}
		}
		d.shared.rendered[d.Format] = texts
	}
	return texts[0], texts[1]
}

func (s *Spec) render(rows []Row, zone *time.Location) string {
	env := s.Query.Env(zone)
	values := make([]types.Value, 0, len(s.Query.Columns))
	text := append(make([]byte, 0, 2+sizeOf(rows)), '[')
	for i, row := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		values = row.Values(values[:0])
		text = s.Format.AppendRow(&env, text, s.Query.Columns, values)
		types.LimitRow(len(text))
	}
	return string(append(text, ']'))
}

// AppendRow appends one row, with its values as to_json writes them unless Text is set.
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
		if f.Text && !values[i].IsNull() {
			dst = types.AppendJSONString(dst, column.Type.Text(env, values[i]))
		} else {
			dst = column.Type.AppendJSONValue(env, dst, values[i], f.QuoteNumbers)
		}
	}
	return append(dst, brackets[1])
}

// PositionsJSON writes the indexes of the rows as two arrays.
func (d *Diff) PositionsJSON() (added, removed string) {
	return renderIndexes(len(d.Added), d.AddedAt), renderIndexes(len(d.Removed), func(i int) int { return d.RemovedAt[i] })
}

func renderIndexes(count int, index func(int) int) string {
	text := []byte{'['}
	for i := range count {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(index(i)), 10)
	}
	return string(append(text, ']'))
}

// TextSize estimates the memory that it takes to render the diff and send it.
func (d *Diff) TextSize() int {
	size := sizeOf(d.Added) + sizeOf(d.Removed)
	if d.Format.Objects {
		for _, column := range d.Query.Columns {
			size += (len(d.Added) + len(d.Removed)) * (len(column.Name) + len(`"":`))
		}
	}
	return 2 * size // the message holds a copy of the text
}
