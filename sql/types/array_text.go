package types

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const listBlanks = " \t\n\r\v\f"

// AppendBounds writes the dimensions as [1:2][0:3].
func (l List) AppendBounds(dst []byte) []byte {
	for _, d := range l.Dims {
		dst = fmt.Appendf(dst, "[%d:%d]", d.Lower, d.Upper())
	}
	return dst
}

func appendArrayText(env *Env, dst []byte, element *Type, l List) []byte {
	if slices.ContainsFunc(l.Dims, func(d Dimension) bool { return d.Lower != 1 }) {
		dst = append(l.AppendBounds(dst), '=')
	}
	var text []byte
	return l.AppendNested(dst, '{', '}', func(dst []byte, item Value) []byte {
		if item.IsNull() {
			return append(dst, "NULL"...)
		}
		text = element.AppendText(env, text[:0], item)
		if len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+listBlanks) && !bytes.EqualFold(text, []byte("null")) {
			return append(dst, text...)
		}
		dst = append(dst, '"')
		for _, c := range text {
			if c == '"' || c == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, c)
		}
		return append(dst, '"')
	})
}

func parseArray(env *Env, element *Type, text string) (Value, error) {
	r := arrayReader{text: text, rest: text}
	dims, err := r.array()
	if err != nil {
		return Null, err
	}
	for i, item := range r.items {
		if item.IsNull() {
			continue
		}
		r.items[i], err = element.Parse(env, item.Str())
		if err != nil {
			return Null, err
		}
	}
	return NewShapedArray(r.items, dims)
}

// arrayReader splits an array's text into the texts of its items.
type arrayReader struct {
	text, rest string
	items      []Value
}

func (r *arrayReader) malformed(detail string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, r.text).WithDetail("%s", detail)
}

func (r *arrayReader) unexpected() error {
	switch {
	case r.rest == "":
		return r.malformed("Unexpected end of input.")
	case strings.IndexByte(`{},\`, r.rest[0]) >= 0:
		return r.malformed(`Unexpected "` + r.rest[:1] + `" character.`)
	}
	return r.malformed("Unexpected array element.")
}

// take skips blanks, and then a token if it is next.
func (r *arrayReader) take(token string) (found bool) {
	r.rest, found = strings.CutPrefix(strings.TrimLeft(r.rest, listBlanks), token)
	return found
}

func (r *arrayReader) array() ([]Dimension, error) {
	declared, err := r.bounds()
	switch {
	case err != nil:
		return nil, err
	case declared != nil && !r.take("="):
		return nil, r.malformed(`Missing "=" after array dimensions.`)
	case !r.take("{"):
		return nil, r.malformed(`Array value must start with "{" or dimension information.`)
	}
	dims, err := r.braces(1)
	switch {
	case err != nil:
		return nil, err
	case trimBlanks(r.rest) != "":
		return nil, r.malformed("Junk after closing right brace.")
	case declared == nil:
		return dims, nil
	case !slices.EqualFunc(declared, dims, func(a, b Dimension) bool { return a.Length == b.Length }):
		return nil, r.malformed("Specified array dimensions do not match array contents.")
	}
	return declared, nil
}

func (r *arrayReader) bounds() (dims []Dimension, _ error) {
	for r.take("[") {
		if len(dims) == MaxArrayDimensions {
			return nil, TooManyDimensions(len(dims) + 1)
		}
		inside, rest, closed := strings.Cut(r.rest, "]")
		first, last, both := strings.Cut(inside, ":")
		if !both {
			first, last = "1", first
		}
		lower, lowerErr := strconv.ParseInt(first, 10, 32)
		upper, upperErr := strconv.ParseInt(last, 10, 32)
		switch {
		case !closed:
			return nil, r.malformed(`Missing "]" after array dimensions.`)
		case lowerErr != nil || upperErr != nil:
			return nil, r.malformed(`"[" must introduce explicitly-specified array dimensions.`)
		case upper < lower:
			return nil, sqlerr.New(sqlerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		case upper-lower >= MaxArrayItems:
			return nil, ErrArrayTooLarge
		}
		r.rest, dims = rest, append(dims, Dimension{Length: int32(upper - lower + 1), Lower: int32(lower)})
	}
	return dims, nil
}

// braces reads up to the match of an opening brace, and returns the shape of what it read.
func (r *arrayReader) braces(depth int) ([]Dimension, error) {
	if depth > MaxArrayDimensions {
		return nil, TooManyDimensions(depth)
	}
	if depth == 1 && r.take("}") {
		return nil, nil
	}
	var first []Dimension
	for length := int32(1); ; length++ {
		var inner []Dimension
		var err error
		if r.take("{") {
			inner, err = r.braces(depth + 1)
		} else {
			err = r.item()
		}
		if length == 1 {
			first = inner
		}
		switch {
		case err != nil:
			return nil, err
		case length > MaxArrayItems || len(r.items) > MaxArrayItems:
			return nil, ErrArrayTooLarge
		case !slices.Equal(first, inner):
			return nil, r.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
		case r.take("}"):
			return append([]Dimension{{Length: length, Lower: 1}}, first...), nil
		case !r.take(","):
			return nil, r.unexpected()
		}
	}
}

func (r *arrayReader) item() error {
	ends, quoted := `{},"\`, r.take(`"`)
	if quoted {
		ends = `"\`
	}
	var escaped strings.Builder // all up to the last escaped character
	end := strings.IndexAny(r.rest, ends)
	for ; end >= 0 && end+1 < len(r.rest) && r.rest[end] == '\\'; end = strings.IndexAny(r.rest, ends) {
		escaped.WriteString(r.rest[:end])
		escaped.WriteByte(r.rest[end+1])
		r.rest = r.rest[end+2:]
	}
	if end < 0 || r.rest[end] == '\\' {
		return r.malformed("Unexpected end of input.")
	}
	tail := r.rest[:end]
	r.rest = r.rest[end:]
	if quoted {
		r.rest = r.rest[1:]
	} else {
		tail = strings.TrimRight(tail, listBlanks)
	}
	switch bare := !quoted && escaped.Len() == 0; {
	case bare && tail == "":
		return r.unexpected()
	case bare && strings.EqualFold(tail, "null"):
		r.items = append(r.items, Null)
	default:
		r.items = append(r.items, NewString(escaped.String()+tail))
	}
	return nil
}
