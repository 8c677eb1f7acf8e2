package literals

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// formerEnum notes that a subscription has a value of t, an enum or an array of one. If a
// label has been renamed since the subscription was made, it returns t as it was then.
func (b *Binder) formerEnum(t *types.Type) *types.Type {
	if !b.Live || b.names.InStoredText || !t.IsEnum() {
		return nil
	}
	enum, exists := b.Catalog.Object(schema.ID(t.Innermost().OID)).(*schema.Enum)
	if !exists {
		return nil
	}
	if b.names.NewMeanings.Labels == nil {
		b.names.NewMeanings.Labels = map[schema.ID][]types.Label{}
	}
	b.names.NewMeanings.Labels[enum.ID] = enum.Labels

	if _, compared := b.formerEnums[enum.ID]; !compared {
		b.formerEnums[enum.ID] = enumWithLabels(enum, b.Meanings.Labels[enum.ID])
	}
	former := b.formerEnums[enum.ID]
	if former != nil && t.Element != nil {
		return former.Array
	}
	return former
}

// enumWithLabels returns a version of an enum's type, or nil if the enum still has all of its labels.
func enumWithLabels(enum *schema.Enum, labels []types.Label) *types.Type {
	renamed := slices.ContainsFunc(labels, func(label types.Label) bool {
		former := types.NewLabel(label.Text, label.Rank)
		return currentLabel(enum.Type, former).Str() != label.Text
	})
	if !renamed {
		return nil
	}
	return types.NewEnum(enum.Type.OID, enum.Type.Array.OID, enum.Type.Name, enum.Type.SQLName, labels)
}

// currentLabel returns the label of an enum that has the rank of v.
func currentLabel(enum *types.Type, v types.Value) types.Value {
	if i, found := slices.BinarySearchFunc(enum.Labels, v, enum.Order.Compare); found {
		return enum.Labels[i]
	}
	return v
}

// withCurrentLabels returns a value of an earlier version of t as one of t.
func withCurrentLabels(t *types.Type, v types.Value) (types.Value, error) {
	if v.Kind() != types.KindList {
		return currentLabel(t.Innermost(), v), nil
	}
	return v.List().Map(func(item types.Value) (types.Value, error) { return withCurrentLabels(t, item) })
}

// formerLiteral reads a literal of t that was written with the labels of former.
func (b *Binder) formerLiteral(text string, former, t *types.Type) (*plan.Expr, error) {
	v, err := former.Parse(b.Env, text)
	if err == nil {
		v, err = withCurrentLabels(t, v)
	}
	return plan.NewConst(t, v), err
}

// CurrentParam returns a parameter with the labels that its type has now.
func (b *Binder) CurrentParam(param *plan.Expr) *plan.Expr {
	if b.formerEnum(param.Type) == nil {
		return param
	}
	relabel := func(_ *functions.Context, args []types.Value) (types.Value, error) {
		return withCurrentLabels(param.Type, args[0])
	}
	return build.Call(&functions.Function{Name: "relabel", Result: param.Type, Scalar: relabel}, param)
}
