package types

import (
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The type pretends to write its JSON, which keeps this quick.
func TestTextOfAListIsLimited(t *testing.T) {
	const size = MaxListSize/2 + 1
	huge := &Type{
		AppendText: func(_ *Env, dst []byte, _ Value) []byte { return append(dst, strings.Repeat(`"`, size)...) },
		AppendJSON: func(_ *Env, dst []byte, _ Value) []byte { return dst[:len(dst)+size] },
	}
	fields, pair := []Field{{Type: Ref{huge}}, {Type: Ref{huge}}}, NewArray([]Value{NewInt(1), NewInt(2)})
	buffer := make([]byte, 0, 2*MaxListSize)
	for name, write := range map[string]func(){
		"array":  func() { arrayOf(huge).AppendJSON(nil, buffer, pair) },
		"record": func() { appendRecordText(nil, nil, fields, pair.List()) },
		"record JSON": func() {
			appendRecordJSON(buffer, fields, pair.List(), func(dst []byte, t *Type, v Value) []byte { return t.AppendJSON(nil, dst, v) })
		},
	} {
		expectTooLarge(t, name, write)
	}
}

func expectTooLarge(t *testing.T, name string, write func()) {
	t.Helper()
	err := func() (err error) {
		defer sqlerr.Catch(&err)
		write()
		return nil
	}()
	if !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
		t.Errorf("%s: got %v, want 54000", name, err)
	}
}

func TestRowsAndKeysAreLimited(t *testing.T) {
	full := make([]byte, MaxRowSize, MaxRowSize+100) // whose pages are never touched
	for name, v := range map[string]Value{
		"text": NewString("a"), "char": NewPadded("a"), "jsonb": NewJSONB("1"), "array": NewArray([]Value{NewInt(1)}),
	} {
		expectTooLarge(t, "key of "+name, func() { NaturalOrder.AppendKey(full, v) })
		expectTooLarge(t, "stored "+name, func() { AppendStored(full, v) })
	}
}

func TestMappedListIsLimited(t *testing.T) {
	long := NewString(strings.Repeat("x", 1<<20))
	items := make([]Value, MaxListSize>>20)
	for i := range items {
		items[i] = NewInt(1)
	}
	if _, err := NewArray(items).List().Map(func(Value) (Value, error) { return long, nil }); !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
		t.Errorf("got %v, want 54000", err)
	}
}
