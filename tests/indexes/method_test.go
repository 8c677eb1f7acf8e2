package indexes

import (
	"testing"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) {
	indexing.Methods = append(indexing.Methods,
		&indexing.Method{Name: "digits", OID: 4001, Handler: "digits_handler", Implementation: lastDigits{}},
		// This one is wrong, which lets a test see whether rows are rechecked.
		&indexing.Method{Name: "overconfident", OID: 4002, Handler: "overconfident_handler", Implementation: lastDigits{exact: true}},
	)
	harness.Main(m)
}

// lastDigits indexes an integer array by the last digit of each item, and serves &&.
type lastDigits struct{ exact bool }

func (lastDigits) Classes() []indexing.OperatorClass {
	return []indexing.OperatorClass{{Name: "digit_ops", Type: types.ByName("_int4"), Default: true}}
}

func (lastDigits) DefaultClass(*types.Type) string { return "digit_ops" }

func (lastDigits) CheckColumn(class string, t *types.Type) (string, error) {
	if t.Element != types.Int4 || class != "" && class != "digit_ops" {
		return "", sqlerr.New(sqlerr.UndefinedObject, "no such operator class for data type %s", t)
	}
	return "", nil
}

func (lastDigits) AppendKeys(keys [][]byte, index indexing.Index, values []types.Value) ([][]byte, error) {
	if values[0].IsNull() {
		return keys, nil
	}
	for _, item := range values[0].List().Items {
		if !item.IsNull() {
			keys = append(keys, append(index.NewKey(), byte(item.Int()%10)))
		}
	}
	return keys, nil
}

func (d lastDigits) Access(conditions indexing.Conditions) (plan.Access, bool) {
	for _, test := range conditions.Tests(0) {
		if test.Condition.Function.Name == "&&" {
			test.Exact = d.exact
			return plan.Access{Index: conditions.Index(), Tests: []plan.KeyTest{test}}, true
		}
	}
	return plan.Access{}, false
}

func (d lastDigits) Spans(index indexing.Index, search indexing.Search) (spans []storage.Span, err error) {
	keys, err := d.AppendKeys(nil, index, search.Operands)
	for _, key := range keys {
		spans = append(spans, storage.PrefixSpan(key))
	}
	return spans, err
}
