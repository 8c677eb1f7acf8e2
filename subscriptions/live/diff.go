package live

import (
	"strconv"
	"sync"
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
	// RemovedAt is, for a query with Positions, the index of each removed row before the diff.
	RemovedAt []int
	Err       error

	// addedAt is nil for a snapshot, or the rest of one, whose rows follow each other from firstAt.
	addedAt []int
	firstAt int
	shared  *sharing // may be nil
	source  *source  // nil unless it has to be consumed
	sent    int      // rows
}

// AddedAt returns, for a query with Positions, the index of Added[i] after the diff.
func (d *Diff) AddedAt(i int) int {
	if d.addedAt == nil {
		return d.firstAt + i
	}
	return d.addedAt[i]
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

// sharing is what the entries have in common that one change has put in several queues.
type sharing struct {
	// queues counts them, so that its memory is recorded once.
	queues int

	rendering sync.Mutex
	rendered  map[Format][2]string
}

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
