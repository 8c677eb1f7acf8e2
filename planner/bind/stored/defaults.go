package stored

import (
	"cmp"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// BindDefault returns the value that a column takes if it is given none: its own default, its domain's, or NULL.
func (b *Binder) BindDefault(column *schema.Column) (*plan.Expr, error) {
	text, uses := column.Default, column.DefaultUses
	if domain, ok := b.Catalog.Object(column.Domain).(*schema.Domain); ok && column.Generated == nil && text == "" {
		text, uses = cmp.Or(domain.Value.Default, "NULL"), domain.Value.DefaultUses
	}
	if text == "" {
		return plan.NewConst(column.Type.Type, types.Null), nil
	}
	if column.Identity != "" {
		if own, ok := b.Catalog.Object(column.DefaultUses[0]).(*schema.Sequence); ok && own.NextValue() == text {
			return b.coerce.Assign(build.Call(functions.NextIdentity, build.OIDText(own)), column, "default expression")
		}
	}
	return lookup.WithinStoredText(b.names, func() (*plan.Expr, error) {
		b.SeeOnly(uses)
		node, err := parser.ParseExpression(text)
		if err != nil {
			return nil, err
		}
		e, err := b.exprs.Bind(&scope.Scope{Clause: scope.DefaultClause}, node)
		if err != nil {
			return nil, err
		}
		return b.coerce.Assign(e, column, "default expression")
	})
}

// BindParameterDefault returns the value of an argument that is left out, or nil if it cannot be.
// It has the parameter's type, unless that is a placeholder.
func (b *Binder) BindParameterDefault(parameter schema.Parameter) (*plan.Expr, error) {
	if parameter.Default == nil {
		return nil, nil
	}
	e, err := b.BindExpression(parameter.Default, nil, nil)
	if err != nil {
		return nil, err
	}
	e.Offset = -1 // or a literal in the statement could be taken for it
	if parameter.Type.IsPlaceholder() {
		return e, nil
	}
	return b.coerce.Require(e, parameter.Type.Type, "DEFAULT")
}
