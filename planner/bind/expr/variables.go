package expr

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// seesVariables reports whether the text that is being bound stands in a routine's body.
func (b *Binder) seesVariables() bool {
	return b.Body != nil && b.Body.Find != nil && (b.names.InStoredText || b.literals.Inlined == nil)
}

// Variable binds the name of a routine's variable, or of one of its fields. It returns nil if there is none.
func (b *Binder) Variable(name ...string) (*plan.Expr, error) {
	if !b.seesVariables() {
		return nil, nil
	}
	v, err := b.Body.Find(name)
	if v == nil {
		return nil, err
	}
	e := plan.NewExpr(plan.Param, v.Type)
	if v.Type.IsEnum() { // which may have gained labels since the body began to run
		e.Type = b.Catalog.Current(v.Type)
	}
	e.Index = v.Slot
	e.Modifier = v.Modifier
	e.Domain = v.Domain
	e.Collation.Name = collate.ForStorage(v.Collation, v.Type)
	if v.Argument != nil {
		e = asInput(v.Argument, e)
	}
	if v.Field >= 0 {
		e = build.FieldAt(e, v.Field)
		e.Domain = b.domains.OfField(v.Type, v.Type.Fields[v.Field].Name)
	}
	return e, nil
}

// columnOrVariable binds a name with bindColumn, or else with bindVariable if it is a variable's.
func columnOrVariable[T any](
	b *Binder, ref *pg.ColumnRef, bindColumn func() (T, error), bindVariable func(*plan.Expr) (T, error),
) (none T, _ error) {
	if !b.seesVariables() {
		return bindColumn()
	}
	name := syntax.Words(ref.Fields)
	variable, fault := b.Variable(name...)
	if variable == nil && fault == nil {
		return bindColumn()
	}
	if b.Body.Conflict != build.UseVariable {
		column, err := bindColumn()
		switch {
		case err == nil && b.Body.Conflict == build.UseColumn:
			return column, nil
		case err == nil && fault == nil:
			return none, errAmbiguousVariable(name).At(int(ref.Location))
		case sqlerr.Is(err, sqlerr.AmbiguousColumn), sqlerr.Is(err, sqlerr.AmbiguousAlias):
			return none, err
		}
	}
	if fault != nil {
		return none, fault
	}
	return bindVariable(variable)
}

func errAmbiguousVariable(name []string) *sqlerr.Error {
	written := strings.Join(name, ".")
	if strings.HasSuffix(written, ".") {
		written += "*"
	}
	return sqlerr.New(sqlerr.AmbiguousColumn, "column reference \"%s\" is ambiguous", written).
		WithDetail("It could refer to either a PL/pgSQL variable or a table column.")
}

// name binds a name that stands for one value.
func (b *Binder) name(s *scope.Scope, ref *pg.ColumnRef) (*plan.Expr, error) {
	bindColumn := func() (*plan.Expr, error) { return b.columnOrRow(s, ref) }
	return columnOrVariable(b, ref, bindColumn, func(variable *plan.Expr) (*plan.Expr, error) { return variable, nil })
}

// expand binds name.* in a list.
func (b *Binder) expand(s *scope.Scope, ref *pg.ColumnRef) ([]scope.Output, error) {
	return columnOrVariable(b, ref, func() ([]scope.Output, error) { return s.Expand(ref) }, b.FieldsOf)
}

// numbered binds $n.
func (b *Binder) numbered(number int) (*plan.Expr, error) {
	if e, err := b.Variable("$" + strconv.Itoa(number)); e != nil || err != nil {
		return e, err
	}
	e, err := b.param(number)
	if err != nil {
		return nil, err
	}
	return b.domains.Check(e, 0)
}

// PartOfVariable splits the target of an assignment into its variable and the path that follows.
func (b *Binder) PartOfVariable(target *pg.Node, names int) (whole *plan.Expr, path []*pg.Node, err error) {
	if indirection := target.GetAIndirection(); indirection != nil {
		target = indirection.Arg
		path = indirection.Indirection
	}
	if ref := target.GetColumnRef(); ref != nil {
		whole, err = b.Variable(syntax.Words(ref.Fields[:names])...)
		path = slices.Concat(ref.Fields[names:], path)
	} else if number := target.GetParamRef(); number != nil {
		whole, err = b.numbered(int(number.Number))
	}
	if whole == nil && err == nil {
		err = sqlerr.New(sqlerr.SyntaxError, "the target of an assignment must be a variable or a part of one")
	}
	return whole, path, err
}
