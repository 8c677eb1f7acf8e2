package literals

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/modules/bitstring"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
)

// A string, a NULL or a $n has the type Unknown until its context gives it one.
// A literal that gets a type is lifted into a slot, so that the plan serves
// other statements of its shape; every other literal pins the plan to its value.

// Constant binds a literal. A string and a NULL get the type Unknown.
func (b *Binder) Constant(c *pg.A_Const) (*plan.Expr, error) {
	switch value := c.Val.(type) {
	case nil:
		return plan.NewConst(types.Unknown, types.Null), nil
	case *pg.A_Const_Boolval:
		return plan.NewConst(types.Bool, types.NewBool(value.Boolval.Boolval)), nil
	case *pg.A_Const_Sval:
		return plan.NewConst(types.Unknown, types.NewString(value.Sval.Sval)), nil
	case *pg.A_Const_Ival:
		return b.Typed(strconv.Itoa(int(value.Ival.Ival)), int(c.Location), types.Int4, types.NoModifier)
	case *pg.A_Const_Fval:
		text, t := syntax.NumberType(value.Fval.Fval)
		return b.Typed(text, int(c.Location), t, types.NoModifier)
	}
	return b.Typed(c.GetBsval().GetBsval(), int(c.Location), bitstring.Bit.Type, types.NoModifier)
}

// Typed gives the text written at offset a type.
func (b *Binder) Typed(text string, offset int, t *types.Type, modifier types.Modifier) (*plan.Expr, error) {
	namesObjects := lookup.MayNameObjects(t) || t.NeedsCatalog != nil && t.NeedsCatalog(text)
	if namesObjects && b.ReadName != nil {
		return b.ReadName(text, t, offset), nil
	}
	if former := b.formerEnum(t); former != nil {
		return b.formerLiteral(text, former, t)
	}
	slot := plan.LiteralSlot{Source: -1, Text: text, Type: t, Modifier: modifier}
	value, err := slot.Read(b.Env, nil)
	if err != nil {
		return nil, syntax.Placed(err, offset)
	}
	e := plan.NewConst(t, value)
	e.Offset = offset
	if b.OnLiteral != nil {
		b.OnLiteral(text, e)
	}
	if namesObjects && !b.names.InStoredText {
		b.names.Mentions.NoteObjectConstant(text, e)
	}
	if t.ReadsBySettings() && !b.names.InStoredText && offset >= 0 {
		b.names.Mentions.NoteTimeConstant(e)
	}
	if namesObjects && (b.Live || b.names.Mentions.NewTableID != 0) { // the name could not be looked up when the plan runs
		b.Plan.NamesTypes = true
		return e, nil
	}
	slot.Source, slot.Negated = b.sourceOf(text, offset)
	if slot.Source >= 0 {
		b.Lifted[slot.Source] = true
	} else if !t.ReadsBySettings() || b.names.FreezeTimes {
		return e, nil
	}
	e.Op, e.Index = plan.Literal, len(b.Plan.Literals)
	b.Plan.Literals = append(b.Plan.Literals, slot)
	return e, nil
}

// sourceOf finds the statement's literal that the grammar turned into text at
// offset, or returns -1. The grammar folds a minus sign into the number.
func (b *Binder) sourceOf(text string, offset int) (source int, negated bool) {
	literals := b.Statement.Literals
	i, exact := slices.BinarySearchFunc(literals, offset, func(l parser.Literal, offset int) int { return cmp.Compare(l.Offset, offset) })
	switch {
	case b.names.InStoredText || b.Inlined != nil || offset < 0 || i == len(literals):
		return -1, false
	case exact && literals[i].Text == text:
		return i, false
	case literals[i].Minus == offset && literals[i].Kind != parser.LiteralString && "-"+literals[i].Text == text:
		return i, true
	}
	return -1, false
}

// ResolveUnknown gives an expression of type Unknown the type t. A parameter that has
// been given another type since it was bound keeps that.
func (b *Binder) ResolveUnknown(e *plan.Expr, t *types.Type, modifier types.Modifier) (*plan.Expr, error) {
	settled := *e
	switch {
	case e.Op == plan.Param:
		b.Plan.Params[e.Index] = cmp.Or(b.Plan.Params[e.Index], t)
		settled.Type = b.Plan.Params[e.Index]
		return b.CurrentParam(&settled), nil
	case e.Value.IsNull():
		settled.Type = t
	default:
		literal, err := b.Typed(e.Value.Str(), e.Offset, t, modifier)
		if err != nil {
			return nil, err
		}
		literal.Collation = e.Collation
		return literal, nil
	}
	return &settled, nil
}
