package types_test

import (
	"testing"

	"github.com/eddydb/eddy/sql/types"
)

func TestListsUseTheirItemsCollation(t *testing.T) {
	known := types.Collations
	t.Cleanup(func() { types.Collations = known })
	shorterFirst := types.OrderBy(func(v types.Value) types.Value {
		return types.NewRecord([]types.Value{types.NewInt(int64(len(v.Str()))), v})
	})
	types.Collations = append(types.Collations, types.CollationDefinition{Name: "length", Order: shorterFirst})

	field := types.NewField("f", types.Text)
	field.Collation = "length"
	short, long := types.NewString("b"), types.NewString("aa")
	array := func(items ...types.Value) types.Value { return types.NewArray(items) }
	record := func(item types.Value) types.Value { return types.NewRecord([]types.Value{item}) }
	for order, ascending := range map[types.Order][]types.Value{
		types.Text.OrderIn("C"):                    {long, short, types.Null},
		types.Text.OrderIn("length"):               {short, long, types.Null},
		types.Text.Array.OrderIn("length"):         {array(), array(short), array(short, short), array(long), array(types.Null)},
		types.RecordOf([]types.Field{field}).Order: {record(short), record(long), record(types.Null)},
	} {
		checkKeyOrder(t, order, ascending)
		for i := 1; i < len(ascending); i++ {
			if order.Compare(ascending[i-1], ascending[i]) >= 0 {
				t.Errorf("value %d of %d does not sort after the one before", i, len(ascending))
			}
		}
	}
}
