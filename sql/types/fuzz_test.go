package types_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// sampleTexts has a few inputs of each type. Every type is tried on all of them.
var sampleTexts = []string{
	"", "t", "0", "-32768", "0x7f_ff", "9223372036854775807", "-0", "1.50", "1.5", "-1e-20",
	"123456789012345678901234567890.5", "NaN", "-infinity",
	"a", "a ", "é\t\"", `\x00ff`, `\000\\`, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "(1,2)",
	"2024-02-29", "4713-01-01 BC", "24:00", "03:04:05.678+09:30", "2024-01-02T03:04:05.678Z", "1 mon -30 days 00:00:00.5", "P1Y",
	"null", `{"b": [1.0, {}], "a": "\u00e9", "a": 1e2}`, `[[], true, "x"]`,
	"{}", "{1,NULL}", `{{"a b",c},{"\"",""}}`, "[-1:0]={t,f}", "{2024-01-02}", `{"{}"}`, "1 2", "{01:02}", "00:01 A17", "20",
	"10.1.2.3/8", "::ffff:1.2.3.4/120", "10.1", "08:00:2b:01:02:03", "x1f", "101", "-$1,234.50", "16/B374D848", "(1.5,-0)",
	"[1,5]", "(,)", "empty", `["2024-01-02 03:04",)`, "{[1,2),[2,3], (7,9)}", "a:1B,3 'b c':2", "a:* & !(b <2> c:AB) | d",
	`strict $.a[*] ? (@.b > 1 && @ like_regex "^x" flag "i").size()`, "$.**{1 to last}[0, last - 1]", `a=>1, "b c"=>NULL`,
	"a.b_c.D", "*.!a|b@*{1,2}.*{,3}", "a% & !(b | c*)", "[1,-2.5e3]",
}

var installModules = sync.OnceFunc(func() { functions.Install(modules.Add) })

func readableTypes() []*types.Type {
	installModules()
	return slices.DeleteFunc(types.Builtin(), func(t *types.Type) bool {
		return t.Parse == nil || t.Innermost().Category == types.CategoryPseudo
	})
}

func FuzzTextInput(f *testing.F) {
	for i, text := range sampleTexts {
		f.Add(text, sampleTexts[(i+1)%len(sampleTexts)])
	}
	env, all := types.NewEnv(time.UTC), readableTypes()
	f.Fuzz(func(t *testing.T, a, b string) {
		if types.CheckText(a) != nil || types.CheckText(b) != nil { // which comes before every Parse
			return
		}
		for _, typ := range all {
			checkInputs(t, &env, typ, func(text string) (types.Value, error) { return typ.Parse(&env, text) }, a, b)
		}
	})
}

func FuzzBinaryInput(f *testing.F) {
	env, all := types.NewEnv(time.UTC), readableTypes()
	seen, previous := map[string]bool{}, []byte(nil)
	for _, typ := range all {
		for _, text := range sampleTexts {
			if v, err := typ.Parse(&env, text); err == nil && typ.AppendBinary != nil && typ.Innermost().Category != types.CategoryString {
				if data := typ.AppendBinary(nil, v); !seen[string(data)] {
					f.Add(data, previous)
					seen[string(data)] = true
					previous = data
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, a, b []byte) {
		for _, typ := range all {
			if typ.DecodeBinary != nil {
				checkInputs(t, &env, typ, typ.DecodeBinary, a, b)
			}
		}
	})
}

func TestBinaryOffsetsEndAt16Hours(t *testing.T) {
	for west, refused := range map[int32]bool{57599: false, -57599: false, 57600: true, -57600: true} {
		_, err := types.TimeTZ.DecodeBinary(binary.BigEndian.AppendUint32(make([]byte, 8), uint32(west)))
		if sqlerr.Is(err, sqlerr.InvalidTimeZoneDisplacement) != refused {
			t.Errorf("%d seconds west: got %v", west, err)
		}
	}
}

// checkInputs wants each input to be refused with a proper error, or to give a value that
// survives every form and whose key sorts as it does.
func checkInputs[T any](t *testing.T, env *types.Env, typ *types.Type, read func(T) (types.Value, error), inputs ...T) {
	values := []types.Value{types.Null}
	for _, input := range inputs {
		if v, err := read(input); err == nil {
			checkForms(t, env, typ, v)
			values = append(values, v)
		} else if sqlerr.From(err).Code == sqlerr.InternalError {
			t.Fatalf("%s: %v", typ, err)
		}
	}
	if typ.Ordered {
		checkKeyOrder(t, typ.Order, values)
	}
}

func checkForms(t *testing.T, env *types.Env, typ *types.Type, v types.Value) {
	text := typ.Text(env, v)
	if err := types.CheckText(text); err != nil {
		t.Fatalf("%s %q: %v", typ, text, err)
	}
	mustBeSame := func(form string, got types.Value, err error) {
		if sqlerr.Is(err, sqlerr.InvalidTimeZoneDisplacement) && typ.Innermost() == types.TimeTZ {
			return // PostgreSQL too writes offsets that it does not read, as for '00:01 A17'
		}
		if err != nil || typ.Order.Compare(got, v) != 0 || typ.Text(env, got) != text {
			t.Fatalf("%s %q came back from its %s form as %q", typ, text, form, textOrCode(env, typ, got, err))
		}
	}
	if !strings.HasPrefix(typ.Innermost().Name, "reg") { // whose names only a catalog can read
		parsed, err := typ.Parse(env, text)
		mustBeSame("text", parsed, err)
	}
	if typ.DecodeBinary != nil {
		decoded, err := typ.DecodeBinary(typ.AppendBinary(nil, v))
		mustBeSame("binary", decoded, err)
	}
	stored := append(types.AppendStored(nil, v), "rest"...)
	loaded, rest := types.DecodeStored(stored)
	mustBeSame("stored", loaded, nil)
	if string(rest) != "rest" || !bytes.Equal(types.SkipStored(stored), rest) {
		t.Fatalf("%s %q has the wrong stored length", typ, text)
	}
	if document := typ.AppendJSON(env, nil, v); !json.Valid(document) {
		t.Fatalf("%s %q has the JSON form %s", typ, text, document)
	}
}
