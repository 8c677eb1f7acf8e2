package planner

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// A string, a NULL or a $n has the type Unknown until its context gives it one.
// A literal that gets a type is lifted into a slot, so that the plan serves
// other statements of its shape; every other literal pins the plan to its value.

func (b *binder) constant(c *pg.A_Const) (*plan.Expr, error) {
	switch value := c.Val.(type) {
	case nil:
		return plan.NewConst(types.Unknown, types.Null), nil
	case *pg.A_Const_Boolval:
		return plan.NewConst(types.Bool, types.NewBool(value.Boolval.Boolval)), nil
	case *pg.A_Const_Sval:
		return plan.NewConst(types.Unknown, types.NewString(value.Sval.Sval)), nil
	case *pg.A_Const_Ival:
		return b.literal(strconv.Itoa(int(value.Ival.Ival)), int(c.Location), types.Int4, types.NoModifier)
	case *pg.A_Const_Fval:
		text, t := numberType(value.Fval.Fval)
		return b.literal(text, int(c.Location), t, types.NoModifier)
	}
	return nil, sqlerr.Unsupported("a bit string")
}

// numberType returns a number in decimal, with the narrowest type that holds it.
func numberType(text string) (string, *types.Type) {
	text, base := strings.ReplaceAll(text, "_", ""), 10
	if strings.ContainsAny(text, "xXoObB") {
		base = 0
	}
	n, err := strconv.ParseInt(text, base, 64)
	switch {
	case err != nil:
		return text, types.Numeric
	case n < math.MinInt32 || n > math.MaxInt32:
		return strconv.FormatInt(n, 10), types.Int8
	}
	return strconv.FormatInt(n, 10), types.Int4
}

// literal gives the text written at offset a type.
func (b *binder) literal(text string, offset int, t *types.Type, modifier types.Modifier) (*plan.Expr, error) {
	namesObjects := mayNameObjects(t)
	if namesObjects && b.readName != nil {
		return b.readName(text, t, offset), nil
	}
	if former := b.formerEnum(t); former != nil {
		return b.formerLiteral(text, former, t)
	}
	slot := plan.LiteralSlot{Source: -1, Text: text, Type: t, Modifier: modifier}
	value, err := slot.Read(b.Env, nil)
	if err != nil {
		return nil, placed(err, offset)
	}
	e := plan.NewConst(t, value)
	e.Offset = offset
	if b.onLiteral != nil {
		b.onLiteral(text, e)
	}
	if namesObjects && !b.stored {
		b.noteObjectConstant(text, e)
	}
	if namesObjects && (b.live || b.newTableID != 0) { // the name could not be looked up when the plan runs
		b.plan.NamesTypes = true
		return e, nil
	}
	slot.Source, slot.Negated = b.sourceOf(text, offset)
	if slot.Source >= 0 {
		b.lifted[slot.Source] = true
	} else if t.Innermost().Category != types.CategoryDateTime || b.frozen {
		return e, nil
	}
	e.Op, e.Index = plan.Literal, len(b.plan.Literals)
	b.plan.Literals = append(b.plan.Literals, slot)
	return e, nil
}

// sourceOf finds the statement's literal that the grammar turned into text at
// offset, or returns -1. The grammar folds a minus sign into the number.
func (b *binder) sourceOf(text string, offset int) (source int, negated bool) {
	literals := b.Statement.Literals
	i, exact := slices.BinarySearchFunc(literals, offset, func(l parser.Literal, offset int) int { return cmp.Compare(l.Offset, offset) })
	switch {
	case b.stored || b.inlined != nil || offset < 0 || i == len(literals):
		return -1, false
	case exact && literals[i].Text == text:
		return i, false
	case literals[i].Minus == offset && literals[i].Kind != parser.LiteralString && "-"+literals[i].Text == text:
		return i, true
	}
	return -1, false
}

func (b *binder) pinnedLiterals() []int {
	var pinned []int
	for i, lifted := range b.lifted {
		if !lifted || b.pinned[i] {
			pinned = append(pinned, i)
		}
	}
	return pinned
}

func (b *binder) param(number int) (*plan.Expr, error) {
	if b.inlined != nil && !b.stored && number >= 1 && number <= len(b.inlined.Args) {
		argument := *b.inlined.Args[number-1]
		return &argument, nil
	}
	if b.stored || number < 1 || number > len(b.plan.Params) {
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", number)
	}
	e := plan.NewExpr(plan.Param, cmp.Or(b.plan.Params[number-1], types.Unknown))
	e.Index, b.plan.UsedParams[number-1] = number-1, true
	return b.inParamDomain(b.currentParam(e), b.ParamDomains, e.Index)
}

// settle gives an expression of type Unknown the type t. A parameter that has
// been given another type since it was bound keeps that.
func (b *binder) settle(e *plan.Expr, t *types.Type, modifier types.Modifier) (*plan.Expr, error) {
	settled := *e
	switch {
	case e.Op == plan.Param:
		b.plan.Params[e.Index] = cmp.Or(b.plan.Params[e.Index], t)
		settled.Type = b.plan.Params[e.Index]
		return b.currentParam(&settled), nil
	case e.Value.IsNull():
		settled.Type = t
	default:
		literal, err := b.literal(e.Value.Str(), e.Offset, t, modifier)
		if err != nil {
			return nil, err
		}
		literal.Collation = e.Collation
		return literal, nil
	}
	return &settled, nil
}
