package xact

import (
	"testing"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func FuzzSnapshot(f *testing.F) {
	for _, seed := range []string{"10:20:10,14,14,", "1:1:", "3:2:", "1:18446744073709551615:7"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := func() (_ snapshot, err error) {
			defer sqlerr.Catch(&err)
			return parseSnapshot(text), nil
		}
		s, err := read()
		if err != nil {
			return
		}
		written := s.String()
		if parseSnapshot(written).String() != written || decodeSnapshot(typed.NewReader(encodeSnapshot(nil, s))).String() != written {
			t.Errorf("%q does not read back as %s", text, written)
		}
	})
}
