package types_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/types"
)

// checkEachType runs a seeded property for each type, with its values.
func checkEachType(t *testing.T, property func(*rapid.T, *types.Type, *rapid.Generator[types.Value])) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	for typ, values := range valueGenerators() {
		t.Run(typ.Name, rapid.MakeCheck(func(t *rapid.T) { property(t, typ, values) }))
	}
}

func valueGenerators() map[*types.Type]*rapid.Generator[types.Value] {
	integers := func(bound int64) *rapid.Generator[types.Value] {
		return rapid.Map(rapid.Int64Range(-bound-1, bound), types.NewInt)
	}
	specialFloats := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1)})
	reals := rapid.Map(rapid.Float32(), func(f float32) float64 { return float64(f) })
	numerals := rapid.StringMatching(`NaN|-?inf|-?[01]\.[01]{0,2}|-?[0-9]{1,30}\.[0-9]{0,30}(e-?[0-9]{1,2})?`)
	return map[*types.Type]*rapid.Generator[types.Value]{
		types.Bool:   rapid.Map(rapid.Bool(), types.NewBool),
		types.Int2:   integers(math.MaxInt16),
		types.Int4:   integers(math.MaxInt32),
		types.Int8:   integers(math.MaxInt64),
		types.Float4: rapid.Map(rapid.OneOf(reals, specialFloats), types.NewFloat),
		types.Float8: rapid.Map(rapid.OneOf(rapid.Float64(), specialFloats), types.NewFloat),
		types.Text:   rapid.Map(rapid.StringMatching(`[ab]{0,3}|[^\x00]*`), types.NewString),
		types.Numeric: rapid.Custom(func(t *rapid.T) types.Value {
			v, err := types.Numeric.Parse(nil, numerals.Draw(t, "numeral"))
			if err != nil {
				t.Fatal(err)
			}
			return v
		}),
	}
}

func TestEveryFormRoundTrips(t *testing.T) {
	env := types.NewEnv(time.UTC)
	checkEachType(t, func(t *rapid.T, typ *types.Type, values *rapid.Generator[types.Value]) {
		v := values.Draw(t, "value")
		text := typ.Text(&env, v)
		mustBeSame := func(form string, got types.Value, err error) {
			if err != nil || typ.Order.Compare(got, v) != 0 || typ.Text(&env, got) != text {
				t.Fatalf("%s came back from its %s form as %s", text, form, textOrCode(&env, typ, got, err))
			}
		}
		parsed, err := typ.Parse(&env, text)
		mustBeSame("text", parsed, err)
		decoded, err := typ.DecodeBinary(typ.AppendBinary(nil, v))
		mustBeSame("binary", decoded, err)

		stored := types.AppendStoredRow(nil, []types.Value{v, types.Null})
		row := types.DecodeStoredRow(nil, stored)
		mustBeSame("stored", row[0], nil)
		if len(row) != 2 || !row[1].IsNull() || len(types.SkipStored(stored)) != 1 {
			t.Fatalf("%s has the wrong stored length", text)
		}
		document := typ.AppendJSON(&env, nil, v)
		if !json.Valid(document) || typ == types.Text && len(document) != jsondoc.QuotedSize(text) {
			t.Fatalf("%s has the JSON form %s", text, document)
		}
	})
}

func TestKeysSortAsValuesDo(t *testing.T) {
	checkEachType(t, func(t *rapid.T, typ *types.Type, values *rapid.Generator[types.Value]) {
		checkKeyOrder(t, typ.Order, append(rapid.SliceOfN(values, 8, 8).Draw(t, "values"), types.Null))
	})
	t.Run("interval", rapid.MakeCheck(func(t *rapid.T) {
		intervals := rapid.Map(rapid.Make[types.Duration](), types.NewInterval)
		checkKeyOrder(t, types.Interval.Order, rapid.SliceOfN(intervals, 8, 8).Draw(t, "values"))
	}))
}

func checkKeyOrder(t rapid.TB, by types.Order, values []types.Value) {
	for i, a := range values {
		for j, b := range values {
			aKey, bKey := by.AppendKey(nil, a), by.AppendKey(nil, b)
			order := by.Compare(a, b)
			if bytes.Compare(aKey, bKey) != order || order != 0 && bytes.HasPrefix(aKey, bKey) {
				t.Fatalf("values %d and %d compare as %d, with keys %x and %x", i, j, order, aKey, bKey)
			}
			types.InvertKey(aKey)
			types.InvertKey(bKey)
			if bytes.Compare(aKey, bKey) != -order {
				t.Fatalf("inverted keys %x and %x keep their order", aKey, bKey)
			}
		}
	}
}
