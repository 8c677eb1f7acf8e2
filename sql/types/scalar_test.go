package types_test

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// textOrCode returns the text of a value, or the SQLSTATE of an error.
func textOrCode(env *types.Env, t *types.Type, v types.Value, err error) string {
	if err != nil {
		return "error " + string(sqlerr.From(err).Code)
	}
	return t.Text(env, v)
}

func TestScalarTextForms(t *testing.T) {
	const syntax, outOfRange = "error 22P02", "error 22003"
	env := types.NewEnv(time.UTC)
	for typ, cases := range map[*types.Type]map[string]string{
		types.Bool: {" TRUE ": "t", "y": "t", "on": "t", "of": "f", "0": "f", "o": syntax, "": syntax, "truer": syntax},
		types.Int2: {"-32768": "-32768", "32768": outOfRange, "-0x8000": "-32768"},
		types.Int4: {
			" +12\n": "12", "1_000": "1000", "0b101": "5", "0o_17": "15", "010": "10",
			"1__0": syntax, "_1": syntax, "1.0": syntax, "": syntax, "- 1": syntax, "0x": syntax,
		},
		types.Int8: {"-9223372036854775808": "-9223372036854775808", "9223372036854775808": outOfRange},
		types.Float4: {
			"0.1": "0.1", "123456": "123456", "1234567": "1.234567e+06", "0.0001": "0.0001",
			"1e39": outOfRange, "1e-46": outOfRange,
		},
		types.Float8: {
			"1e14": "100000000000000", "1e15": "1e+15", "0.00001": "1e-05", "-0": "-0", "1e23": "9.999999999999999e+22",
			"5e-324": "5e-324", " -INF ": "-Infinity", "nan": "NaN", "0x10": "16", "0e-999": "0",
			"1e309": outOfRange, "1e-400": outOfRange, "1_0": syntax, "1e": syntax,
		},
		types.Numeric: {
			"1.50": "1.50", "-0.00": "0.00", ".5": "0.5", "5.": "5", "1.5e3": "1500", "15e-4": "0.0015", "+inf": "Infinity",
			"0x1F": "31", "1_0.0_1": "10.01", "0e9999999": "0", "-0.000012345678901234567890123": "-0.000012345678901234567890123",
			"1e131072": outOfRange, "1e-16384": outOfRange, "1e99999999999": outOfRange,
			".": syntax, "-nan": syntax, "1._0": syntax, "1e": syntax,
		},
		types.JSON: {` {"a" : 1e5} `: ` {"a" : 1e5} `, `"\u0000"`: `"\u0000"`, "": syntax, "[1,]": syntax, "01": syntax, "\"\n\"": syntax},
		types.Void: {"x": ""},
	} {
		for input, want := range cases {
			v, err := typ.Parse(&env, input)
			if got := textOrCode(&env, typ, v, err); got != want {
				t.Errorf("%s %q: got %s, want %s", typ, input, got, want)
			}
		}
	}
}

func TestFewerFloatDigits(t *testing.T) {
	for extra, want := range map[int]string{3: "1234.5678901234567", 0: "1234.56789012346", -11: "1235", -15: "1e+03"} {
		if got := types.Float8.Text(&types.Env{ExtraFloatDigits: extra}, types.NewFloat(1234.5678901234567)); got != want {
			t.Errorf("%d extra digits: got %s, want %s", extra, got, want)
		}
	}
}

func TestScalarBinaryForms(t *testing.T) {
	env := types.NewEnv(time.UTC)
	for _, c := range []struct {
		typ       *types.Type
		hex, text string
		inputOnly bool
	}{
		{types.Int2, "fffe", "-2", false},
		{types.Float4, "3fc00000", "1.5", false},
		{types.Numeric, "0003000140000003000109291a7c", "-12345.678", false},
		{types.Numeric, "0001fffe0000000503e8", "0.00001", false},
		{types.Numeric, "00010002000000000001", "100000000", false},
		{types.Numeric, "0000000000000002", "0.00", false},
		{types.Numeric, "00000000c0000000", "NaN", false},
		{types.Numeric, "000200000000000100011a85", "1.6", true},
		{types.Numeric, "00010000000000002710", "error 22P03", true},
		{types.Numeric, "0001000000000000", "error 08P01", true},
		{types.Int4, "0001", "error 08P01", true},
		{types.Int4, "0000000001", "error 22P03", true},
		{types.Text, "6100", "error 22021", true},
		{types.JSON, "7b", "error 22P02", true},
	} {
		data, _ := hex.DecodeString(c.hex)
		v, err := c.typ.DecodeBinary(data)
		if got := textOrCode(&env, c.typ, v, err); got != c.text {
			t.Errorf("%s %s: got %s, want %s", c.typ, c.hex, got, c.text)
		} else if !c.inputOnly && string(c.typ.AppendBinary(nil, v)) != string(data) {
			t.Errorf("%s %s: got %x", c.typ, c.text, c.typ.AppendBinary(nil, v))
		}
	}
}

func TestScalarModifiers(t *testing.T) {
	env := types.NewEnv(time.UTC)
	for _, c := range []struct {
		typ         *types.Type
		args        []int32
		explicit    bool
		input, want string
	}{
		{types.Numeric, []int32{4, 2}, false, "1.005", "1.01"},
		{types.Numeric, []int32{4, 2}, false, "-99.99", "-99.99"},
		{types.Numeric, []int32{4, 2}, false, "100.00", "error 22003"},
		{types.Numeric, []int32{4, 2}, true, "99.995", "error 22003"},
		{types.Numeric, []int32{2, -2}, false, "1250", "1300"},
		{types.Numeric, []int32{1, 3}, false, "0", "0.000"},
		{types.Numeric, []int32{1, 3}, false, "0.01", "error 22003"},
		{types.Numeric, []int32{3}, false, "NaN", "NaN"},
		{types.Numeric, []int32{3}, false, "inf", "error 22003"},
		{types.Numeric, []int32{1001}, false, "1", "error 22023"},
		{types.Varchar, []int32{2}, false, "éé  ", "éé"},
		{types.Varchar, []int32{2}, false, "abc", "error 22001"},
		{types.Varchar, []int32{2}, true, "abc", "ab"},
		{types.Varchar, []int32{0}, true, "", "error 22023"},
	} {
		v, _ := c.typ.Parse(&env, c.input)
		mod, err := c.typ.Modifiers.Pack(c.args)
		if err == nil {
			v, err = c.typ.Modifiers.Apply(v, mod, c.explicit)
		}
		if got := textOrCode(&env, c.typ, v, err); got != c.want {
			t.Errorf("%s%v %q: got %s, want %s", c.typ, c.args, c.input, got, c.want)
		}
	}
	if got := types.Numeric.Modifiers.Format(655366); got != "numeric(10,2)" {
		t.Errorf("typmod 655366 is %s", got)
	}
}

func TestCheckTextNamesTheBytes(t *testing.T) {
	for input, want := range map[string]string{"é\x00": "0x00", "a\xe9bcd": "0xe9 0x62 0x63", "\xff": "0xff", "\xc3": "0xc3"} {
		if err := types.CheckText(input); err == nil || err.Error() != `invalid byte sequence for encoding "UTF8": `+want {
			t.Errorf("%q: %v", input, err)
		}
	}
}

func TestJSONDepthLimit(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, text := range []string{nested(jsondoc.MaxJSONDepth), `"\"` + nested(jsondoc.MaxJSONDepth+1) + `"`} {
		if _, err := types.JSON.Parse(nil, text); err != nil {
			t.Errorf("%.5s: %v", text, err)
		}
	}
	if _, err := types.JSON.Parse(nil, nested(jsondoc.MaxJSONDepth+1)); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
		t.Errorf("one level too deep: %v", err)
	}
}

func TestMissingTypes(t *testing.T) {
	for name, want := range map[string]bool{"tsvector": true, "_tsvector": true, "int4": false, "integre": false} {
		if types.NotYetBuilt(name) != want {
			t.Errorf("NotYetBuilt(%q) is not %v", name, want)
		}
	}
	for oid, want := range map[uint32]string{3614: "tsvector", 1041: "inet[]", 23: "", 1: ""} {
		if got, ok := types.NameOfMissing(oid); got != want || ok != (want != "") {
			t.Errorf("OID %d: got %q", oid, got)
		}
	}
}
