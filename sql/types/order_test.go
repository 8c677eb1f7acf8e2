package types_test

import (
	"testing"

	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/types"
)

func TestListsUseTheirItemsCollation(t *testing.T) {
	numeric := types.NewCollation("numeric", collation.Rules{Order: "und/kn"})
	field := types.NewField("f", types.Text)
	field.Collation = numeric
	short, long := types.NewString("9"), types.NewString("10")
	array := func(items ...types.Value) types.Value { return types.NewArray(items) }
	record := func(item types.Value) types.Value { return types.NewRecord([]types.Value{item}) }
	for order, ascending := range map[types.Order][]types.Value{
		types.Text.OrderIn("C"):                    {long, short, types.Null},
		types.Text.OrderIn(numeric):                {short, long, types.Null},
		types.Text.Array.OrderIn(numeric):          {array(), array(short), array(short, short), array(long), array(types.Null)},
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
