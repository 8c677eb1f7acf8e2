package planner

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// convert returns e as type t with a modifier, or nil if coercion allows no cast.
func (b *binder) convert(e *plan.Expr, t *types.Type, modifier types.Modifier, coercion functions.Coercion) (*plan.Expr, error) {
	isNew := e.Type != t
	if e.Type == types.Unknown {
		var err error
		e, err = b.settle(e, t, modifier)
		if err != nil {
			return nil, err
		}
	}
	offset := e.Offset
	if e.Type != t {
		cast := functions.FindCast(e.Type, t, coercion)
		if cast == nil {
			return nil, nil
		}
		if isRowID(e.Type) || isRowID(t) {
			return nil, types.ErrTIDAsValue
		}
		if cast.Volatility > functions.Stable {
			b.plan.Unrepeatable = cmp.Or(b.plan.Unrepeatable, "a cast from "+e.Type.SQLName+" to "+t.SQLName)
		}
		e = plan.NewExpr(plan.Relabel, t, e)
		if cast.Convert != nil {
			e.Op, e.Function = plan.Call, &functions.Function{Name: t.Name, Result: t, Volatility: cast.Volatility, Scalar: cast.Convert}
		}
		e.Offset = offset
	}
	if modifier != types.NoModifier && modifier != e.Modifier {
		e = plan.NewExpr(plan.Constrain, t, e)
		e.Modifier, e.Explicit, e.Offset = modifier, coercion == functions.Explicit, offset
	}
	if isNew {
		return b.inDomain(e, 0) // for the fields of a composite type
	}
	return e, nil
}

// cast converts e, and fails if there is no cast.
func (b *binder) cast(e *plan.Expr, t *types.Type, modifier types.Modifier, coercion functions.Coercion) (*plan.Expr, error) {
	converted, err := b.convert(e, t, modifier, coercion)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", e.Type, t)
	}
	return converted, err
}

// implicitly applies a cast that type resolution has chosen.
func (b *binder) implicitly(e *plan.Expr, t *types.Type) (*plan.Expr, error) {
	return b.cast(e, t, types.NoModifier, functions.Implicit)
}

// typed returns e as text if nothing has given it a type.
func (b *binder) typed(e *plan.Expr) (*plan.Expr, error) {
	if e.Type != types.Unknown {
		return e, nil
	}
	return b.settle(e, types.Text, types.NoModifier)
}

// required converts the argument of a construct that takes one type only.
func (b *binder) required(e *plan.Expr, t *types.Type, construct string) (*plan.Expr, error) {
	converted, err := b.convert(e, t, types.NoModifier, functions.Assignment)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type).At(startOf(e))
	}
	return converted, err
}

// assigned converts e for storing in a column. What names e in the error.
func (b *binder) assigned(e *plan.Expr, column *schema.Column, what string) (*plan.Expr, error) {
	converted, err := b.fitted(e, column, what)
	if err != nil {
		return nil, err
	}
	return b.inDomain(converted, column.Domain)
}

// fitted is assigned without the constraints of domains.
func (b *binder) fitted(e *plan.Expr, column *schema.Column, what string) (*plan.Expr, error) {
	converted, err := b.convert(e, column.Type.Type, column.Modifier, functions.Assignment)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.DatatypeMismatch, "column \"%s\" is of type %s but %s is of type %s", column.Name, column.Type.Type, what, e.Type).
			WithHint("You will need to rewrite or cast the expression.").At(startOf(e))
	}
	return converted, err
}

// unify converts exprs, in place, to their common type, and returns a prototype
// with that type, and the modifier and the domain that they share.
func (b *binder) unify(construct string, exprs []*plan.Expr) (*plan.Expr, error) {
	t, err := functions.CommonType(construct, typesOf(exprs))
	if err != nil {
		return nil, placed(err, startOf(firstMisfit(exprs)))
	}
	common := plan.NewExpr(plan.Const, t)
	common.Domain = commonDomain(exprs)
	for i, e := range exprs {
		exprs[i], err = b.convert(e, t, types.NoModifier, functions.Implicit)
		if err != nil {
			return nil, err
		}
		if exprs[i] == nil {
			return nil, sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type, t).At(startOf(e))
		}
		if i == 0 {
			common.Modifier = exprs[i].Modifier
		} else if exprs[i].Modifier != common.Modifier {
			common.Modifier = types.NoModifier
		}
	}
	return common, nil
}

// firstMisfit returns the first expression of another category than those before it.
func firstMisfit(exprs []*plan.Expr) *plan.Expr {
	var category types.Category
	for _, e := range exprs {
		if e.Type != types.Unknown {
			if category = cmp.Or(category, e.Type.Category); category != e.Type.Category {
				return e
			}
		}
	}
	return exprs[0]
}

func typesOf(exprs []*plan.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

// startOf returns the offset of an expression's leftmost token, or -1.
func startOf(e *plan.Expr) int {
	start := -1
	plan.Walk([]*plan.Expr{e}, func(e *plan.Expr) {
		if e.Offset >= 0 && (start < 0 || e.Offset < start) {
			start = e.Offset
		}
	})
	return start
}

// isUntypedNull recognises NULL::unknown, which pg_dump writes for a NULL that nothing gives a type.
func isUntypedNull(cast *pg.TypeCast) bool {
	name, builtin := builtinName(cast.TypeName.Names)
	return cast.Arg.GetAConst().GetIsnull() && builtin && name == types.Unknown.Name && cast.TypeName.ArrayBounds == nil && cast.TypeName.Typmods == nil
}

func (b *binder) typeCast(s *scope, cast *pg.TypeCast) (*plan.Expr, error) {
	if isUntypedNull(cast) && b.findType(cast.TypeName.Names) == nil {
		b.noteType(cast.TypeName, types.Unknown, types.NoModifier)
		return b.expr(s, cast.Arg)
	}
	t, modifier, err := b.resolveType(cast.TypeName)
	if err != nil {
		return nil, err
	}
	e, err := b.exprToward(s, cast.Arg, t, functions.Explicit)
	if err != nil {
		return nil, err
	}
	if e, err = b.cast(e, t, modifier, functions.Explicit); err == nil && e.Modifier != modifier {
		e = plan.NewExpr(plan.Relabel, t, e) // to drop the modifier
	}
	if err != nil {
		return nil, err
	}
	if e.Domain != 0 {
		e = plan.NewExpr(plan.Relabel, t, e)
		e.Modifier = modifier
	}
	return b.inDomain(e, b.domainNamed(cast.TypeName))
}

func (b *binder) resolveType(name *pg.TypeName) (*types.Type, types.Modifier, error) {
	t, modifier, err := b.resolveNamedType(name)
	if err != nil {
		return nil, 0, err
	}
	if name.ArrayBounds != nil && t.Array == nil {
		return nil, 0, sqlerr.New(sqlerr.UndefinedObject, "type \"%s[]\" does not exist", t.Name).At(int(name.Location))
	}
	if name.ArrayBounds != nil {
		t = t.Array
	}
	b.noteType(name, t, modifier)
	return t, modifier, nil
}

// resolveNamedType leaves out the brackets after the name.
func (b *binder) resolveNamedType(name *pg.TypeName) (*types.Type, types.Modifier, error) {
	if err := handles(name, "names", "typmods", "typemod", "array_bounds"); err != nil {
		return nil, 0, err
	}
	if object := b.findType(name.Names); object != nil {
		return b.userType(object, name)
	}
	base, builtin := builtinName(name.Names)
	t := types.ByName(base)
	switch {
	case builtin && t != nil && t.Innermost().Category != types.CategoryPseudo && t != types.Unknown:
		modifier, err := resolveModifier(t, name.Typmods)
		return t, modifier, placed(err, name.Location)
	case builtin && (t != nil || types.NotYetBuilt(base)):
		return nil, 0, sqlerr.Unsupported("type %s", base).At(int(name.Location))
	}
	if relation := b.findRelationType(name.Names); relation != nil {
		b.rowTypes = append(b.rowTypes, relation)
		return b.userType(relation, name)
	}
	return nil, 0, sqlerr.New(sqlerr.UndefinedObject, "type \"%s\" does not exist", strings.Join(words(name.Names), ".")).At(int(name.Location))
}

func resolveModifier(t *types.Type, nodes []*pg.Node) (types.Modifier, error) {
	if len(nodes) == 0 {
		return types.NoModifier, nil
	}
	if t.Modifiers == nil {
		return 0, sqlerr.New(sqlerr.SyntaxError, "type modifier is not allowed for type \"%s\"", t.Name)
	}
	args, err := each(nodes, func(node *pg.Node) (int32, error) {
		if integer := node.GetAConst().GetIval(); integer != nil {
			return integer.Ival, nil
		}
		return 0, sqlerr.New(sqlerr.SyntaxError, "type modifiers must be simple constants or identifiers")
	})
	if err != nil {
		return 0, err
	}
	return t.Modifiers.Pack(args)
}

// builtinName returns the last part of a name, and whether it may be in pg_catalog.
func builtinName(nodes []*pg.Node) (name string, builtin bool) {
	parts := words(nodes)
	return parts[len(parts)-1], len(parts) == 1 || len(parts) == 2 && parts[0] == schema.PGCatalog
}
