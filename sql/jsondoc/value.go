package jsondoc

import (
	"iter"
	"strings"
)

// Kind is the type of a JSON value.
type Kind byte

// The kinds, in the order in which jsonb sorts them.
const (
	Null Kind = iota + 1
	String
	Number
	Boolean
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"", "null", "string", "number", "boolean", "array", "object"}[k]
}

// Scalar reports whether the kind holds no other values.
func (k Kind) Scalar() bool { return k < Array }

// Value is a document or a part of one. The zero Value stands for a missing part.
type Value struct {
	// Text has no white space around it, and shares the document's memory.
	Text    string
	offset  int     // in the document
	outline outline // of the document, or empty
}

// Of returns a whole document, which must be valid.
func Of(document string) Value { return Value{Text: strings.Trim(document, " \t\r\n")} }

// Offset tells the parts of one document apart.
func (v Value) Offset() int { return v.offset }

// Exists reports whether v is not the zero Value.
func (v Value) Exists() bool { return v.Text != "" }

// Kind returns the type of a value that exists.
func (v Value) Kind() Kind { return kindOf(v.Text[0]) }

func kindOf(first byte) Kind {
	switch first {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

func (v Value) slice(start, end int) Value {
	return Value{Text: v.Text[start:end], offset: v.offset + start, outline: v.outline}
}

// partAt returns the value that starts at an index of v's text, by reading it through.
func (v Value) partAt(start int) Value {
	if kindOf(v.Text[start]).Scalar() {
		return v.slice(start, tokenEnd(v.Text, start))
	}
	return v.slice(start, containerEnd(v.Text, start))
}

// Elements yields the elements of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		d, listed := v.directory()
		for i, start := 0, nextToken(v.Text, 1); start < len(v.Text)-1; i++ {
			var part Value
			if listed {
				part = v.valueOf(d, i, start)
			} else {
				part = v.partAt(start)
			}
			if !yield(part) {
				return
			}
			start = nextToken(v.Text, start+len(part.Text))
		}
	}
}

// Members yields the keys and values of an object, as they are written.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		d, listed := v.directory()
		for i, start := 0, nextToken(v.Text, 1); start < len(v.Text)-1; i++ {
			key := v.slice(start, stringEnd(v.Text, start))
			start = nextToken(v.Text, start+len(key.Text))
			var part Value
			if listed {
				part = v.valueOf(d, i, start)
			} else {
				part = v.partAt(start)
			}
			if !yield(key, part) {
				return
			}
			start = nextToken(v.Text, start+len(part.Text))
		}
	}
}

// Empty reports whether v is an array or an object with nothing in it.
func (v Value) Empty() bool { return !v.Kind().Scalar() && nextToken(v.Text, 1) == len(v.Text)-1 }

// Len counts the elements of an array.
func (v Value) Len() (count int) {
	if d, listed := v.directory(); listed {
		return d.count
	}
	for range v.Elements() {
		count++
	}
	return count
}

// tokens yields the brackets, keys and scalars of a document.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); {
			end := tokenEnd(text, i)
			if !yield(text[i:end]) {
				return
			}
			i = nextToken(text, end)
		}
	}
}

func separates(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func closes(c byte) bool { return c == ']' || c == '}' }

func nextToken(text string, i int) int {
	for i < len(text) && separates(text[i]) {
		i++
	}
	return i
}

func tokenEnd(text string, i int) int {
	switch text[i] {
	case '"':
		return stringEnd(text, i)
	case '[', ']', '{', '}':
		return i + 1
	}
	for i < len(text) && !separates(text[i]) && !closes(text[i]) {
		i++
	}
	return i
}

// stringEnd returns the index after the string at i, or the end of a text that
// does not close it.
func stringEnd(text string, i int) int {
	for {
		found := strings.IndexByte(text[i+1:], '"')
		if found < 0 {
			return len(text)
		}
		i += found + 1
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

func containerEnd(text string, i int) int {
	for depth := 0; ; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
}
