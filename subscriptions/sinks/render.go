package sinks

import (
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// renderer writes one body, an event at a time and on one line.
type renderer struct {
	*config
	node          string
	env           types.Env
	shapes        map[*storage.Layout]*shape
	index         int64 // of the previous event, or 0
	before, after []types.Value
}

// shape is the text that all events with one layout share.
type shape struct {
	*storage.Layout
	openings [storage.Truncate + 1]string // by Op
	names    []string                     // quoted, with a colon
	all      []int
	// rowID is the column of a primary key that is one integer, or -1.
	rowID int
}

func newRenderer(c *config, node string) *renderer {
	return &renderer{config: c, node: node, env: types.NewEnv(time.UTC), shapes: map[*storage.Layout]*shape{}}
}

func (r *renderer) shapeOf(layout *storage.Layout) *shape {
	if known := r.shapes[layout]; known != nil {
		return known
	}
	s := &shape{Layout: layout, rowID: -1}
	for op := range s.openings {
		s.openings[op] = `{"op":"` + strings.ToUpper(storage.Op(op).String()) + `","table":` + string(types.AppendJSONString(nil, layout.Label()))
	}
	for i, column := range layout.Columns {
		s.names, s.all = append(s.names, string(types.AppendJSONString(nil, column.Name))+":"), append(s.all, i)
	}
	if len(layout.Key) == 1 {
		switch layout.Columns[layout.Key[0]].Type.Type {
		case types.Int2, types.Int4, types.Int8:
			s.rowID = layout.Key[0]
		}
	}
	r.shapes[layout] = s
	return s
}

// appendName appends a member of the body and a comma, unless the name is empty.
func appendName(dst []byte, key, name string) []byte {
	if name == "" {
		return dst
	}
	return append(types.AppendJSONString(append(dst, key...), name), ',')
}

// appendEvent appends an event, with what opens or closes its group and the body.
func (r *renderer) appendEvent(dst []byte, e *storage.Event, final bool) []byte {
	if r.index != 0 {
		dst = append(dst, ',')
	} else {
		dst = append(appendName(appendName(append(dst, '{'), `"service_id":`, r.serviceID), `"node_id":`, r.node), `"payload":[`...)
	}
	if e.CommitSeq != r.index {
		dst = strconv.AppendInt(append(dst, `{"index":`...), e.CommitSeq, 10)
		dst = strconv.AppendInt(append(dst, `,"commit_timestamp":`...), time.UnixMicro(e.Time).UnixMilli(), 10)
		dst = append(dst, `,"events":[`...)
		r.index = e.CommitSeq
	}
	dst = append(r.appendMembers(dst, e), '}')
	if e.Last {
		dst = append(dst, "]}"...)
	}
	if final {
		dst = append(dst, "]}"...)
	}
	return dst
}

func (r *renderer) appendMembers(dst []byte, e *storage.Event) []byte {
	s, old := r.shapeOf(e.Table), r.shapeOf(e.OldTable)
	dst = append(dst, s.openings[e.Op]...)
	hasBefore, hasAfter := e.Op == storage.Update || e.Op == storage.Delete, e.Op == storage.Update || e.Op == storage.Insert
	var keyed []types.Value
	keyShape := s
	if hasAfter {
		r.after = s.Decode(r.after, e.New)
		keyed = r.after
		if s.rowID >= 0 {
			dst = strconv.AppendInt(append(dst, `,"new_row_id":`...), keyed[s.rowID].Int(), 10)
		}
	}
	if hasBefore {
		r.before = old.Decode(r.before, e.Old)
		keyed = r.before
		keyShape = old
		if old.rowID >= 0 {
			dst = strconv.AppendInt(append(dst, `,"old_row_id":`...), keyed[old.rowID].Int(), 10)
		}
	}
	if keyed != nil && s.Key != nil && s.rowID < 0 {
		dst = r.appendObject(append(dst, `,"key":`...), keyShape, keyed, keyShape.Key)
	}
	if hasBefore && !r.rowIDsOnly {
		dst = r.appendObject(append(dst, `,"before":`...), old, r.before, old.all)
	}
	if hasAfter && !r.rowIDsOnly {
		dst = r.appendObject(append(dst, `,"after":`...), s, r.after, s.all)
	}
	return dst
}

func (r *renderer) appendObject(dst []byte, s *shape, row []types.Value, columns []int) []byte {
	dst = append(dst, '{')
	for n, i := range columns {
		if n > 0 {
			dst = append(dst, ',')
		}
		t, start := s.Columns[i].Type.Type, len(dst)
		if t == types.Bytea && !row[i].IsNull() {
			dst = appendBase64(append(dst, s.names[i]...), row[i].Str())
		} else if dst = t.AppendJSONValue(&r.env, append(dst, s.names[i]...), row[i], false); t == types.JSON {
			joinLines(dst[start:])
		}
	}
	return append(dst, '}')
}

func appendBase64(dst []byte, data string) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), []byte(data)), '"')
}

// joinLines puts JSON on one line. A raw line break in it can only be white space.
func joinLines(text []byte) {
	for i, c := range text {
		if c == '\n' || c == '\r' {
			text[i] = ' '
		}
	}
}
