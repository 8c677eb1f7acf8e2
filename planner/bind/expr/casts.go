package expr

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// isUntypedNull recognises NULL::unknown, which pg_dump writes for a NULL that nothing gives a type.
func isUntypedNull(cast *pg.TypeCast) bool {
	name, builtin := syntax.BuiltinName(cast.TypeName.Names)
	isBare := cast.TypeName.ArrayBounds == nil && cast.TypeName.Typmods == nil
	return cast.Arg.GetAConst().GetIsnull() && builtin && name == types.Unknown.Name && isBare
}

func (b *Binder) typeCast(s *scope.Scope, cast *pg.TypeCast) (*plan.Expr, error) {
	if isUntypedNull(cast) && b.names.FindType(cast.TypeName.Names) == nil {
		b.notes.Type(cast.TypeName, types.Unknown, types.NoModifier)
		return b.Bind(s, cast.Arg)
	}
	t, modifier, err := b.names.ResolveType(cast.TypeName)
	if err != nil {
		return nil, err
	}
	e, err := b.BindToward(s, cast.Arg, t, functions.Explicit)
	if err != nil {
		return nil, err
	}
	if e, err = b.coerce.Cast(e, t, modifier, functions.Explicit); err == nil && e.Modifier != modifier {
		e = plan.NewExpr(plan.Relabel, t, e) // to drop the modifier
	}
	if err != nil {
		return nil, err
	}
	if e.Domain != 0 {
		e = plan.NewExpr(plan.Relabel, t, e)
		e.Modifier = modifier
	}
	return b.domains.Check(e, b.names.DomainNamed(cast.TypeName))
}

func (b *Binder) collate(s *scope.Scope, clause *pg.CollateClause) (*plan.Expr, error) {
	e, err := b.Bind(s, clause.Arg)
	if err != nil {
		return nil, err
	}
	name, err := b.names.Collation(clause.Collname, e.Type, clause.Location)
	if err != nil {
		return nil, err
	}
	b.notes.Collation(clause, name)
	return collate.With(e, plan.Collation{Name: name, Explicit: true}), nil
}
