package changes

import (
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// The columns of schema.Changes.
const (
	seq = iota
	commitSeq
	committedAt
	tableName
	op
	key
	oldRow
	newRow
	roleName
	actor
	lastInCommit
	width
)

// Renderer turns events into rows. It is not for concurrent use.
type Renderer struct {
	Env *types.Env
	// QuoteNumbers writes bigint and numeric values in rows as strings.
	QuoteNumbers bool

	row    [width]types.Value
	values []types.Value
	text   []byte
}

// Row returns all of an event's columns. The slice lasts until the next call.
func (r *Renderer) Row(e *storage.Event) []types.Value {
	for column := range r.row {
		r.row[column] = r.Column(e, column)
	}
	return r.row[:]
}

// Column returns one of an event's columns.
func (r *Renderer) Column(e *storage.Event, column int) types.Value {
	switch column {
	case seq:
		return types.NewInt(e.Seq)
	case commitSeq:
		return types.NewInt(e.CommitSeq)
	case committedAt:
		return types.NewTime(time.UnixMicro(e.Time))
	case tableName:
		return types.NewString(e.Table.Label())
	case op:
		return types.NewString(e.Op.String())
	case key:
		return r.key(e)
	case oldRow:
		return r.object(e.OldTable, e.Old, nil)
	case newRow:
		return r.object(e.Table, e.New, nil)
	case roleName:
		return types.NewString(string(e.Role))
	case actor:
		return types.NullIfEmpty(string(e.Actor))
	}
	return types.NewBool(e.Last)
}

func (r *Renderer) key(e *storage.Event) types.Value {
	if e.Table.Key == nil {
		return types.Null
	}
	if e.Op == storage.Insert {
		return r.object(e.Table, e.New, e.Table.Key)
	}
	return r.object(e.OldTable, e.Old, e.OldTable.Key)
}

// object renders a stored row as JSON: all of its columns, or only those at the given positions.
func (r *Renderer) object(table *storage.Layout, stored []byte, only []int) types.Value {
	if len(stored) == 0 {
		return types.Null
	}
	r.values = table.Decode(r.values, stored)
	r.text = append(r.text[:0], '{')
	member := func(i int) {
		if len(r.text) > 1 {
			r.text = append(r.text, ',')
		}
		r.text = append(types.AppendJSONString(r.text, table.Columns[i].Name), ':')
		r.text = table.Columns[i].Type.AppendJSONValue(r.Env, r.text, r.values[i], r.QuoteNumbers)
	}
	for _, i := range only {
		member(i)
	}
	for i := 0; only == nil && i < len(r.values); i++ {
		member(i)
	}
	return types.NewString(string(append(r.text, '}')))
}
