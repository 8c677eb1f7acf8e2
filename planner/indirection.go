package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// A path leads into a value by fields and subscripts, to read a part or to replace it.

// step is one move along a path.
type step struct {
	// read takes the whole and operands. write takes a new part after them.
	read, write *functions.Function
	operands    []*plan.Expr
	modifier    types.Modifier  // of the part
	collation   types.Collation // of a field, if it is not its type's
}

func (st step) from(whole *plan.Expr) *plan.Expr {
	e := callOf(st.read, append([]*plan.Expr{whole}, st.operands...)...)
	e.Modifier = st.modifier
	e.Collation.Name = st.collation
	return e
}

// steps binds a path into a type.
func (b *binder) steps(s *scope, t *types.Type, modifier types.Modifier, path []*pg.Node) (steps []step, _ error) {
	for len(path) > 0 {
		next, length, err := b.firstStep(s, t, modifier, path)
		if err != nil {
			return nil, err
		}
		steps = append(steps, next)
		path = path[length:]
		t = next.read.Result
		modifier = next.modifier
	}
	return steps, nil
}

// firstStep binds the start of a path, and returns its length. Subscripts in a row are one step.
func (b *binder) firstStep(s *scope, t *types.Type, modifier types.Modifier, path []*pg.Node) (st step, length int, err error) {
	if length = slices.IndexFunc(path, func(node *pg.Node) bool { return node.GetAIndices() == nil }); length == 0 {
		st, err = b.fieldStep(t, path[0])
		return st, 1, err
	}
	if length < 0 {
		length = len(path)
	}
	st, err = b.subscriptStep(s, t, modifier, path[:length])
	return st, length, err
}

func (b *binder) fieldStep(t *types.Type, node *pg.Node) (step, error) {
	name := node.GetString_().GetSval()
	position, ambiguous := positionOf(b.knownFields(t), name)
	switch {
	case node.GetAStar() != nil:
		return step{}, sqlerr.New(sqlerr.FeatureNotSupported, "row expansion via \"*\" is not supported here")
	case !t.IsRecord():
		return step{}, sqlerr.New(sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t)
	case position < 0 && t.IsAnonymous():
		return step{}, sqlerr.New(sqlerr.UndefinedColumn, "could not identify column \"%s\" in record data type", name)
	case position < 0:
		return step{}, sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" not found in data type %s", name, t)
	case ambiguous:
		return step{}, sqlerr.New(sqlerr.AmbiguousColumn, "column reference \"%s\" is ambiguous", name)
	}
	return step{
		read:      functions.FieldSelection(t, position),
		write:     functions.FieldAssignment(t, position),
		modifier:  t.Fields[position].Modifier,
		collation: t.Fields[position].Collation,
	}, nil
}

func isSlice(node *pg.Node) bool { return node.GetAIndices().IsSlice }

func (b *binder) subscriptStep(s *scope, t *types.Type, modifier types.Modifier, nodes []*pg.Node) (step, error) {
	if t == types.JSONB {
		return b.jsonbStep(s, nodes)
	}
	if t == types.Name && len(nodes) == 1 && !isSlice(nodes[0]) {
		position, err := b.subscript(s, nodes[0].GetAIndices().Uidx, types.Null)
		return step{read: functions.NameByte, write: functions.NameByteAssignment, operands: []*plan.Expr{position}, modifier: types.NoModifier}, err
	}
	if t.Element == nil {
		return step{}, sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t)
	}
	if len(nodes) > types.MaxArrayDimensions {
		return step{}, types.TooManyDimensions(len(nodes))
	}
	slice := slices.ContainsFunc(nodes, isSlice)
	st := step{read: functions.Subscript(t, slice), write: functions.SubscriptAssignment(t, slice), modifier: modifier}
	for _, node := range nodes {
		if slice {
			open := types.NewInt(1) // among slices, [n] means [1:n]
			if isSlice(node) {
				open = functions.OpenLower
			}
			lower, err := b.subscript(s, node.GetAIndices().Lidx, open)
			if err != nil {
				return st, err
			}
			st.operands = append(st.operands, lower)
		}
		upper, err := b.subscript(s, node.GetAIndices().Uidx, functions.OpenUpper)
		if err != nil {
			return st, err
		}
		st.operands = append(st.operands, upper)
	}
	return st, nil
}

func (b *binder) subscript(s *scope, node *pg.Node, omitted types.Value) (*plan.Expr, error) {
	if node == nil {
		return plan.NewConst(types.Int8, omitted), nil
	}
	e, err := b.expr(s, node)
	if err != nil {
		return nil, err
	}
	converted, err := b.convert(e, types.Int4, types.NoModifier, functions.Assignment)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.DatatypeMismatch, "array subscript must have type integer").At(startOf(e))
	}
	return converted, err
}

func (b *binder) jsonbStep(s *scope, nodes []*pg.Node) (step, error) {
	keys, err := each(nodes, func(node *pg.Node) (*plan.Expr, error) {
		indices := node.GetAIndices()
		if indices.IsSlice {
			refusal := sqlerr.New(sqlerr.DatatypeMismatch, "jsonb subscript does not support slices")
			if bound := cmp.Or(indices.Uidx, indices.Lidx); bound != nil {
				return nil, refusal.At(locationOf(bound))
			}
			return nil, refusal
		}
		e, err := b.expr(s, indices.Uidx)
		if err != nil {
			return nil, err
		}
		for _, t := range []*types.Type{types.Text, types.Int4} {
			if key, err := b.convert(e, t, types.NoModifier, functions.Implicit); key != nil || err != nil {
				return key, err
			}
		}
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "subscript type %s is not supported", e.Type).
			WithHint("jsonb subscript must be coercible to either integer or text.").At(startOf(e))
	})
	if err != nil {
		return step{}, err
	}
	return step{read: functions.JSONBSubscript(typesOf(keys)), write: functions.JSONBAssignment(typesOf(keys)), operands: keys, modifier: types.NoModifier}, nil
}

// indirection binds the part of an expression that a path leads to.
func (b *binder) indirection(s *scope, node *pg.Node, path []*pg.Node) (*plan.Expr, error) {
	e, err := b.expr(s, node)
	if err != nil {
		return nil, err
	}
	for rest := path; len(rest) > 0; {
		st, length, err := b.firstStep(s, e.Type, e.Modifier, rest)
		if name := rest[0].GetString_(); name != nil && (sqlerr.Is(err, sqlerr.UndefinedColumn) || sqlerr.Is(err, sqlerr.WrongObjectType)) {
			e, err = b.fieldAsCall(s, e, name.Sval, placed(err, startOf(e)))
		} else if err != nil {
			err = placed(err, startOf(e))
		} else {
			part := st.from(e)
			part.Domain = b.partDomain(e, part, name.GetSval())
			e = part
		}
		if err != nil {
			return nil, err
		}
		rest = rest[length:]
	}
	return e, nil
}

// lastField returns the name of the last field on a path, if it has one.
func lastField(path []*pg.Node) string {
	for _, node := range slices.Backward(path) {
		if field := node.GetString_(); field != nil {
			return field.Sval
		}
	}
	return ""
}

// part is what INSERT or UPDATE assigns to: a column, or what a path leads to inside it.
type part struct {
	// column has the type of the part, and whole is the table's.
	column, whole *schema.Column
	steps         []step
}

func (b *binder) partOf(s *scope, column *schema.Column, target *pg.ResTarget) (part, error) {
	steps, err := b.steps(s, column.Type.Type, column.Modifier, target.GetIndirection())
	if len(steps) == 0 {
		return part{column: column, whole: column}, placed(err, target.GetLocation())
	}
	last := steps[len(steps)-1]
	inner := &schema.Column{Name: column.Name, Type: types.Ref{Type: last.read.Result}, Modifier: last.modifier}
	return part{inner, column, steps}, checkAssignable(column, s.clause != "UPDATE")
}

// partValue is value for a part, which has no default.
func (b *binder) partValue(s *scope, node *pg.Node, p part) (*plan.Expr, error) {
	if p.steps != nil && node.GetSetToDefault() != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot set an array element or a subfield to DEFAULT").At(locationOf(node))
	}
	return b.value(s, node, p.column)
}

// withPart returns a column's value once a part of it is assigned.
func (b *binder) withPart(old *plan.Expr, p part, value *plan.Expr) (*plan.Expr, error) {
	e, err := b.replaced(old, p.steps, value)
	if err != nil || p.steps == nil {
		return e, err
	}
	return b.fitted(e, p.whole, "expression") // domains are checked once all parts are in
}

// replaced returns whole with value at the end of steps.
func (b *binder) replaced(whole *plan.Expr, steps []step, value *plan.Expr) (*plan.Expr, error) {
	if len(steps) == 0 {
		return value, nil
	}
	return b.sharing(whole, func(whole *plan.Expr) (*plan.Expr, error) {
		inner, err := b.replaced(steps[0].from(whole), steps[1:], value)
		return callOf(steps[0].write, slices.Concat([]*plan.Expr{whole}, steps[0].operands, []*plan.Expr{inner})...), err
	})
}
