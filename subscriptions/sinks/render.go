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
	templates     map[*storage.Layout]*template
	index         int64 // of the previous event, or 0
	before, after []types.Value
}

// template is the text that all events with one layout share.
type template struct {
	*storage.Layout
	openings [storage.Truncate + 1]string // by Op
	names    []string                     // quoted, with a colon
	all      []int
	// rowID is the column of a primary key that is one integer, or -1.
	rowID int
}

func newRenderer(c *config, node string) *renderer {
	return &renderer{config: c, node: node, env: types.NewEnv(time.UTC), templates: map[*storage.Layout]*template{}}
}

func (r *renderer) templateOf(layout *storage.Layout) *template {
	if known := r.templates[layout]; known != nil {
		return known
	}
	s := &template{Layout: layout, rowID: -1}
	for op := range s.openings {
		name := strings.ToUpper(storage.Op(op).String())
		table := types.AppendJSONString(nil, layout.Label())
		s.openings[op] = `{"op":"` + name + `","table":` + string(table)
	}
	for i, column := range layout.Columns {
		s.names = append(s.names, string(types.AppendJSONString(nil, column.Name))+":")
		s.all = append(s.all, i)
	}
	if len(layout.Key) == 1 {
		switch layout.Columns[layout.Key[0]].Type.Type {
		case types.Int2, types.Int4, types.Int8:
			s.rowID = layout.Key[0]
		}
	}
	r.templates[layout] = s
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
		dst = append(dst, '{')
		dst = appendName(dst, `"service_id":`, r.serviceID)
		dst = appendName(dst, `"node_id":`, r.node)
		dst = append(dst, `"payload":[`...)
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
	s := r.templateOf(e.Table)
	old := r.templateOf(e.OldTable)
	dst = append(dst, s.openings[e.Op]...)
	hasBefore := e.Op == storage.Update || e.Op == storage.Delete
	hasAfter := e.Op == storage.Update || e.Op == storage.Insert
	var keyed []types.Value
	keyTemplate := s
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
		keyTemplate = old
		if old.rowID >= 0 {
			dst = strconv.AppendInt(append(dst, `,"old_row_id":`...), keyed[old.rowID].Int(), 10)
		}
	}
	if keyed != nil && s.Key != nil && s.rowID < 0 {
		dst = r.appendObject(append(dst, `,"key":`...), keyTemplate, keyed, keyTemplate.Key)
	}
	if hasBefore && !r.rowIDsOnly {
		dst = r.appendObject(append(dst, `,"before":`...), old, r.before, old.all)
	}
	if hasAfter && !r.rowIDsOnly {
		dst = r.appendObject(append(dst, `,"after":`...), s, r.after, s.all)
	}
	return dst
}

func (r *renderer) appendObject(dst []byte, s *template, row []types.Value, columns []int) []byte {
	dst = append(dst, '{')
	for n, i := range columns {
		if n > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, s.names[i]...)
		t := s.Columns[i].Type.Type
		if t == types.Bytea && !row[i].IsNull() {
			dst = appendBase64(dst, row[i].Str())
			continue
		}
		start := len(dst)
		dst = t.AppendJSONValue(&r.env, dst, row[i], false)
		if t == types.JSON {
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
