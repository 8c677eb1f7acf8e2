package extension

import (
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) {
	functions.Install(addBacktext)
	harness.Main(m)
}

// backtext is text that ignores case and sorts from its last letter, so neither its order nor its equality is that of its bytes.
var backtext = types.Define(types.Type{
	OID: 4900, ArrayOID: 4901, Name: "backtext",
	Parse: types.Text.Parse, AppendText: types.Text.AppendText,
	DecodeBinary: types.Text.DecodeBinary, AppendBinary: types.Text.AppendBinary,
	Ordered: true, Order: types.OrderBy(backwards),
})

func backwards(v types.Value) types.Value {
	letters := []rune(strings.ToLower(v.Str()))
	slices.Reverse(letters)
	return types.NewString(string(letters))
}

func addBacktext(r *functions.Registry) {
	one := []*types.Type{backtext}
	two := []*types.Type{backtext, backtext}
	r.AddType(backtext)
	r.AddMinMax(backtext)
	r.AddCasts(functions.Cast{From: backtext, To: types.Text, Coercion: functions.Implicit})
	r.Add(
		functions.Function{Name: "sort_key", Args: one, Result: types.Text, Scalar: sortKey},
		functions.Function{Name: "~=", Args: two, Result: types.Bool, Scalar: rhymes},
	)
}

func sortKey(_ *functions.Context, args []types.Value) (types.Value, error) {
	return backwards(args[0]), nil
}

func rhymes(_ *functions.Context, args []types.Value) (types.Value, error) {
	a, b := backwards(args[0]).Str(), backwards(args[1]).Str()
	return types.NewBool(a != "" && b != "" && a[0] == b[0]), nil
}
