package web

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions/live"
)

// buffers are held only while something is being sent, so an idle client has none.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

// encoder writes JSON without line breaks, which would end a Server-Sent Event's data.
type encoder struct {
	// out keeps its first error.
	out  *bufio.Writer
	zone *time.Location
}

// encode sends what write writes, with times in zone.
func encode(to io.Writer, zone *time.Location, write func(encoder)) error {
	out := buffers.Get().(*bufio.Writer)
	defer buffers.Put(out)
	defer out.Reset(nil)
	out.Reset(to)
	write(encoder{out, zone})
	return out.Flush()
}

func (e encoder) text(s string) { _, _ = e.out.WriteString(s) }

func (e encoder) number(n int64) {
	_, _ = e.out.Write(strconv.AppendInt(e.out.AvailableBuffer(), n, 10))
}

// rendered writes JSON that holds users' values. One of type json keeps its white space.
func (e encoder) rendered(s string) {
	e.text(strings.ReplaceAll(strings.ReplaceAll(s, "\n", " "), "\r", " "))
}

func (e encoder) value(v any) {
	encoded, _ := json.Marshal(v) // it has nothing that JSON cannot hold
	_, _ = e.out.Write(encoded)
}

// diff writes an object with the columns of a group's fetch.
func (e encoder) diff(d *live.Diff) {
	added, removed := d.JSON(e.zone)
	e.text(`{"subscription_id":`)
	e.number(d.ID)
	e.text(`,"seq":`)
	e.number(d.Seq)
	e.text(`,"kind":"`)
	e.text(string(d.Kind))
	e.text(`","added_rows":`)
	e.rendered(added)
	e.text(`,"removed_rows":`)
	e.rendered(removed)
	if d.Query.Positions {
		addedAt, removedAt := d.PositionsJSON()
		e.text(`,"added_positions":`)
		e.text(addedAt)
		e.text(`,"removed_positions":`)
		e.text(removedAt)
	}
	if d.Err != nil {
		e.text(`,"error":`)
		e.value(failureOf(d.Err))
	}
	e.text("}")
}

var changeColumns = func() (columns []live.Column) {
	for _, c := range schema.Changes.Columns {
		columns = append(columns, live.Column{Name: c.Name, Type: c.Type})
	}
	return columns
}()

// change writes a row of eddy.changes as an object.
func (e encoder) change(row []types.Value) {
	env := types.NewEnv(e.zone)
	e.rendered(string(live.Format{Objects: true}.AppendRow(&env, nil, changeColumns, row)))
}

// list writes an array of n items.
func (e encoder) list(n int, item func(i int)) {
	e.text("[")
	for i := range n {
		if i > 0 {
			e.text(",")
		}
		item(i)
	}
	e.text("]")
}
