package types

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestListsSurviveTextAndBinary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", " ", `"`, `\`, ",", "{", "}", "(", ")", "NULL", "é", "\n"}
	text := func() Value {
		if random.IntN(5) == 0 {
			return Null
		}
		var s strings.Builder
		for range random.IntN(4) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		return NewString(s.String())
	}
	array := func(item func() Value) Value {
		dims := make([]Dimension, random.IntN(3))
		for i := range dims {
			dims[i] = Dimension{Length: random.Int32N(3), Lower: random.Int32N(3) - 1}
		}
		count, _ := CountItems(dims)
		items := make([]Value, count)
		for i := range items {
			items[i] = item()
		}
		v, _ := NewShapedArray(items, dims)
		return v
	}
	pairs := NamedRecord(1, 2, "pair", "pair", []Field{NewField("a", Text), NewField("b", Text.Array)}).Array
	for range 500 {
		want := array(func() Value { return NewRecord([]Value{text(), array(text)}) })
		written := pairs.Text(nil, want)
		if got, err := pairs.Parse(nil, written); err != nil || pairs.Order.Compare(got, want) != 0 {
			t.Fatalf("%s does not survive its text form: %v", written, err)
		}
		if got, err := pairs.DecodeBinary(pairs.AppendBinary(nil, want)); err != nil || pairs.Order.Compare(got, want) != 0 {
			t.Fatalf("%s does not survive its binary form: %v", written, err)
		}
	}
}
