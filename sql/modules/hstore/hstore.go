package hstore

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Pair is a key with its value, which may be NULL.
type Pair struct {
	Key   string
	Value types.Value
}

// Store has pairs in order of their keys' lengths, and then of their bytes. Type.Put sorts them, and keeps the first for each key.
type Store []Pair

// Type is held as a list in which keys and values take turns.
var Type = typed.Type[Store]{Get: get, Put: put}.Define(types.Type{
	OID: 4924, ArrayOID: 4925, Name: "hstore", Ordered: true, OperatorClass: "btree_hstore_ops",
	AppendJSON: func(_ *types.Env, dst []byte, v types.Value) []byte {
		return get(v).appendJSON(dst, types.AppendJSONString)
	},
}, typed.Forms[Store]{Parse: parse, Format: format, Decode: decode, Encode: encode})

func compareKeys(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

func get(v types.Value) (s Store) {
	for pair := range slices.Chunk(v.List().Items, 2) {
		s = append(s, Pair{pair[0].Str(), pair[1]})
	}
	return s
}

func put(s Store) types.Value {
	slices.SortStableFunc(s, func(a, b Pair) int { return compareKeys(a.Key, b.Key) })
	s = slices.CompactFunc(s, func(a, b Pair) bool { return a.Key == b.Key })
	return typed.Must(types.NewShapedArray(s.flat(), dimensions(2*len(s))))
}

// dimensions returns those of an array with some lengths, of which only the first may be 0.
func dimensions(lengths ...int) []types.Dimension {
	if lengths[0] == 0 {
		return nil
	}
	return typed.Map(lengths, func(length int) types.Dimension { return types.Dimension{Length: int32(length), Lower: 1} })
}

func (s Store) flat() (items []types.Value) {
	for _, pair := range s {
		items = append(items, types.NewString(pair.Key), pair.Value)
	}
	return items
}

func (s Store) find(key string) (value types.Value, found bool) {
	i, found := slices.BinarySearchFunc(s, key, func(pair Pair, key string) int { return compareKeys(pair.Key, key) })
	if !found {
		return types.Null, false
	}
	return s[i].Value, true
}

func (s Store) appendJSON(dst []byte, appendValue func([]byte, string) []byte) []byte {
	dst = append(dst, '{')
	for i, pair := range s {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(types.AppendJSONString(dst, pair.Key), ": "...)
		if pair.Value.IsNull() {
			dst = append(dst, "null"...)
		} else {
			dst = appendValue(dst, pair.Value.Str())
		}
	}
	return append(dst, '}')
}

var escaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

func format(_ *types.Env, s Store) string {
	quote := func(text string) string { return `"` + escaper.Replace(text) + `"` }
	return strings.Join(typed.Map(s, func(pair Pair) string {
		if pair.Value.IsNull() {
			return quote(pair.Key) + "=>NULL"
		}
		return quote(pair.Key) + "=>" + quote(pair.Value.Str())
	}), ", ")
}

type scanner struct {
	text string
	at   int
}

func parse(_ *types.Env, text string) (s Store) {
	in := scanner{text: text}
	for in.more() {
		key, _ := in.word('=')
		in.expect("=>")
		word, quoted := in.word(',')
		value := types.NewString(word)
		if !quoted && strings.EqualFold(word, "null") {
			value = types.Null
		}
		s = append(s, Pair{key, value})
		if in.more() {
			in.expect(",")
		}
	}
	return s
}

// more skips blanks, and reports whether anything follows them.
func (in *scanner) more() bool {
	for in.at < len(in.text) && typed.IsBlank(in.text[in.at]) {
		in.at++
	}
	return in.at < len(in.text)
}

func (in *scanner) expect(token string) {
	if !in.more() || !strings.HasPrefix(in.text[in.at:], token) {
		in.fail()
	}
	in.at += len(token)
}

func (in *scanner) fail() {
	if in.at >= len(in.text) {
		typed.Fail(sqlerr.SyntaxError, "syntax error in hstore: unexpected end of string")
	}
	near, _ := utf8.DecodeRuneInString(in.text[in.at:])
	typed.Fail(sqlerr.SyntaxError, "syntax error in hstore, near \"%c\" at position %d", near, in.at)
}

// word reads a key or a value. Without quotes, it ends at a blank or at the delimiter.
func (in *scanner) word(delimiter byte) (_ string, quoted bool) {
	if !in.more() || delimiter == '=' && in.text[in.at] == delimiter {
		in.fail()
	}
	if in.text[in.at] == '"' {
		quoted = true
		in.at++
	}
	var word []byte
	for ; in.at < len(in.text); in.at++ {
		c := in.text[in.at]
		switch {
		case quoted && c == '"':
			in.at++
			return string(word), true
		case !quoted && word != nil && (c == delimiter || typed.IsBlank(c)):
			return string(word), false
		case c == '\\':
			in.at++
			if in.at == len(in.text) {
				in.fail()
			}
		}
		word = append(word, in.text[in.at])
	}
	if quoted {
		in.fail()
	}
	return string(word), false
}

func decode(r *typed.Reader) Store {
	text := func() types.Value {
		if length := r.Int32(); length >= 0 {
			return types.NewString(r.Text(length))
		}
		return types.Null
	}
	var s Store
	for range r.Count() {
		s = append(s, newPair(text(), text()))
	}
	return s
}

func newPair(key, value types.Value) Pair {
	if key.IsNull() {
		typed.Fail(sqlerr.NullValueNotAllowed, "null value not allowed for hstore key")
	}
	return Pair{key.Str(), value}
}

func encode(dst []byte, s Store) []byte {
	dst = typed.AppendInt32(dst, len(s))
	for _, item := range s.flat() {
		if item.IsNull() {
			dst = typed.AppendInt32(dst, -1)
		} else {
			dst = append(typed.AppendInt32(dst, len(item.Str())), item.Str()...)
		}
	}
	return dst
}
