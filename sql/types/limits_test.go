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
		"array":  func() { huge.AddArray(0).AppendJSON(nil, buffer, pair) },
		"record": func() { appendRecordText(nil, nil, fields, pair.List()) },
		"record JSON": func() {
			appendRecordJSON(buffer, fields, pair.List(), func(dst []byte, t *Type, v Value) []byte { return t.AppendJSON(nil, dst, v) })
		},
	} {
		err := func() (err error) {
			defer sqlerr.Catch(&err)
			write()
			return nil
		}()
		if !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
			t.Errorf("%s: got %v, want 54000", name, err)
		}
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
