package jsondoc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/decimal"
)

// Canonical returns v as jsonb prints it: keys sorted and each kept once,
// numbers without exponents, and one space after each comma and colon.
func (v Value) Canonical() (string, error) {
	if err := v.CheckEscapes(); err != nil {
		return "", err
	}
	w := canonicalWriter{text: make([]byte, 0, len(v.Text)+len(v.Text)/4)}
	w.value(v.Outlined())
	if w.err != nil {
		return "", w.err
	}
	return string(w.text), nil
}

type member struct {
	name  string
	value Value
}

func (v Value) appendMembers(dst []member) []member {
	for key, part := range v.Members() {
		dst = append(dst, member{key.Unquoted(), part})
	}
	return dst
}

// compareNames is the order of an object's keys: the shorter comes first.
func compareNames(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}

// canonicalWriter writes no more values after an error.
type canonicalWriter struct {
	text    []byte
	members []member // a stack: those of each object that is being written
	err     error
}

func (w *canonicalWriter) value(v Value) {
	if w.err != nil {
		return
	}
	switch v.Kind() {
	case String:
		w.text = appendRequoted(w.text, v)
	case Number:
		w.text, w.err = appendPlainNumber(w.text, v.Text)
	case Array:
		w.text = append(w.text, '[')
		for element := range v.Elements() {
			w.text = appendComma(w.text)
			w.value(element)
		}
		w.text = append(w.text, ']')
	case Object:
		w.object(v)
	default:
		w.text = append(w.text, v.Text...)
	}
	if len(w.text) > MaxSize {
		w.err = errTooLarge
	}
}

func (w *canonicalWriter) object(v Value) {
	base := len(w.members)
	w.members = v.appendMembers(w.members)
	members := w.members[base:]
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(compareNames(a.name, b.name), cmp.Compare(b.value.offset, a.value.offset)) // the last wins
	})
	w.text = append(w.text, '{')
	for i, m := range members {
		if i == 0 || m.name != members[i-1].name {
			w.text = appendName(w.text, m.name)
			w.value(m.value)
		}
	}
	w.text = append(w.text, '}')
	w.members = w.members[:base]
}

// appendComma starts a part of the container that is open at the end of dst.
func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ", "...)
}

func appendName(dst []byte, name string) []byte {
	return append(AppendQuoted(appendComma(dst), name), ": "...)
}

// appendPlainNumber writes a number as numeric prints it.
func appendPlainNumber(dst []byte, number string) ([]byte, error) {
	unsigned, negative := strings.CutPrefix(number, "-")
	var exponent int64
	if at := strings.IndexAny(unsigned, "eE"); at >= 0 {
		exponent, _ = strconv.ParseInt(unsigned[at+1:], 10, 32) // saturates, and then overflows
		unsigned = unsigned[:at]
	}
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits, scale := strings.TrimLeft(whole+fraction, "0"), len(fraction)-int(exponent)
	if digits == "" {
		negative, scale = false, max(scale, 0)
	}
	before := len(digits) - scale
	if scale > decimal.MaxScale || before > decimal.MaxIntegerDigits {
		return dst, decimal.ErrOverflow
	}
	if negative {
		dst = append(dst, '-')
	}
	switch {
	case scale <= 0:
		return append(append(dst, cmp.Or(digits, "0")...), strings.Repeat("0", -scale)...), nil
	case before <= 0:
		return append(append(append(dst, "0."...), strings.Repeat("0", -before)...), digits...), nil
	}
	return append(append(append(dst, digits[:before]...), '.'), digits[before:]...), nil
}
