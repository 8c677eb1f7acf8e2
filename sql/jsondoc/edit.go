package jsondoc

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Action is what an Edit does at the end of its path.
type Action uint8

// The actions. Each but Assign leaves the document alone if an earlier step finds nothing.
const (
	Delete       Action = iota
	Replace             // only what exists
	Set                 // replace or add
	InsertBefore        // add, and refuse a key that exists
	InsertAfter
	Assign // Set, making what the path lacks and filling arrays with nulls
)

// Edit is one change to a canonical document.
type Edit struct {
	Action Action
	Path   []string
	// NullStep says that a NULL follows Path. It is an error only if it is reached.
	NullStep bool
	// Value is canonical.
	Value string
}

// Apply returns the changed document, which it checks against the limits.
func (e Edit) Apply(document string) (string, error) {
	v := Of(document).readyFor(len(e.Path))
	for level := range e.Path {
		if v.Kind().Scalar() {
			if e.Action == Assign {
				return "", errExistingKey().WithDetail("The path assumes key is a composite object, but it is a scalar value.")
			}
			return document, nil
		}
		p, err := e.locate(v, level)
		switch {
		case err != nil:
			return "", err
		case level == len(e.Path)-1 && !e.NullStep || !p.part.Exists() && e.Action == Assign:
			return e.change(document, p, e.Path[level+1:])
		case !p.part.Exists():
			return document, nil
		}
		v = p.part
	}
	if e.NullStep {
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", len(e.Path)+1)
	}
	return document, nil
}

func errExistingKey() *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "cannot replace existing key")
}

// place is where a step leads within a container.
type place struct {
	part Value
	// start is the offset of the part or of its key. For a missing part, it is
	// that of whatever would follow it.
	start int
	label string // the key and colon, in an object
	gap   int    // the elements missing before it, in an array
}

func (e Edit) locate(container Value, level int) (place, error) {
	step := e.Path[level]
	p := place{start: container.offset + len(container.Text) - 1}
	if container.Kind() == Object {
		p.label = string(AppendQuoted(nil, step)) + ": "
		for key, part := range container.Members() {
			if order := compareNames(key.Unquoted(), step); order >= 0 {
				p.start = key.offset
				if order == 0 {
					p.part = part
				}
				break
			}
		}
		return p, nil
	}
	index, ok := parseIndex(step)
	if !ok {
		return p, sqlerr.New(sqlerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step)
	}
	switch p.part = container.Element(index); {
	case p.part.Exists():
		p.start = p.part.offset
	case index < 0 && e.Action == Assign:
		return p, sqlerr.New(sqlerr.InvalidParameterValue, "path element at position %d is out of range: %d", level+1, index)
	case index < 0:
		p.start = container.offset + 1
	case e.Action == Assign:
		p.gap = index - container.Len()
	}
	return p, nil
}

// change acts at a place. The steps that are left lead on from a missing part.
func (e Edit) change(document string, p place, left []string) (string, error) {
	before, after := document[:p.start], document[p.start:]
	exists, inserts := p.part.Exists(), e.Action == InsertBefore || e.Action == InsertAfter
	switch {
	case !exists && e.Action <= Replace:
		return document, nil
	case exists && inserts && p.label != "":
		return "", errExistingKey().WithHint("Try using the function jsonb_set to replace key value.")
	case exists && e.Action != InsertBefore:
		end := p.part.offset + len(p.part.Text)
		after = document[end:]
		if e.Action == InsertAfter {
			before = document[:end]
		}
	}
	parts := []string{strings.TrimSuffix(before, ", ")}
	if e.Action != Delete {
		added, err := e.nested(p.gap, left)
		if err != nil {
			return "", err
		}
		parts = append(parts, p.label+added)
	}
	changed := joinParts(append(parts, strings.TrimPrefix(after, ", ")))
	return changed, CheckLimits(changed)
}

// nested puts the value inside a new container for each step, after gap nulls.
func (e Edit) nested(gap int, steps []string) (string, error) {
	const filler = "null, "
	var opening, closing []byte
	for level := 0; ; level++ {
		if len(opening)+gap*len(filler) > MaxSize {
			return "", errTooLarge
		}
		opening = append(opening, strings.Repeat(filler, gap)...)
		if level == len(steps) {
			slices.Reverse(closing)
			return string(opening) + e.Value + string(closing), nil
		}
		if index, ok := parseIndex(steps[level]); ok {
			opening = append(opening, '[')
			closing = append(closing, ']')
			gap = max(index, 0)
		} else {
			opening = appendName(append(opening, '{'), steps[level])
			closing = append(closing, '}')
			gap = 0
		}
	}
}

// joinParts joins pieces of a document that were cut between the parts of a container.
func joinParts(pieces []string) string {
	joined := []string{pieces[0]}
	for i, piece := range pieces[1:] {
		if last := pieces[i][len(pieces[i])-1]; last != '[' && last != '{' && !closes(piece[0]) {
			joined = append(joined, ", ")
		}
		joined = append(joined, piece)
	}
	return strings.Join(joined, "")
}
