package functions_test

import (
	"testing"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

func TestExtendAddsAfterWhatIsBuiltIn(t *testing.T) {
	text := []*types.Type{types.Text}
	extended := functions.Builtin().Extend(func(r *functions.Registry) {
		r.Add(functions.Function{Name: "length", Args: text, Result: types.Bool})
		r.Add(functions.Function{Name: "length", Args: []*types.Type{types.Bool}, Result: types.Int2})
		r.AddCasts(functions.Cast{From: types.UUID, To: types.Text})
	})
	for arg, want := range map[*types.Type]*types.Type{types.Varchar: types.Int4, types.UUID: types.Int4, types.Bool: types.Int2} {
		f, err := extended.Resolve("length", []*types.Type{arg})
		if err != nil || f.Result != want {
			t.Errorf("length(%s): got %v and %v, want a result of type %s", arg, f, err, want)
		}
	}
	if _, err := functions.Builtin().Resolve("length", []*types.Type{types.UUID}); err == nil {
		t.Error("the built-in registry has gained a cast")
	}
}
