package expr

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// PathBinder binds fields and subscripts.
type PathBinder struct{ *Binder }

// A path leads into a value by fields and subscripts, to read a part or to replace it.

// Step is one move along a path.
type Step struct {
	// Read takes the whole and operands. write takes a new part after them.
	Read, write *functions.Function
	operands    []*plan.Expr
	Modifier    types.Modifier  // of the part
	collation   types.Collation // of a field, if it is not its type's
}

func (st Step) from(whole *plan.Expr) *plan.Expr {
	e := build.Call(st.Read, append([]*plan.Expr{whole}, st.operands...)...)
	e.Modifier = st.Modifier
	e.Collation.Name = st.collation
	return e
}

// Steps binds a path into a type.
func (b *PathBinder) Steps(s *scope.Scope, t *types.Type, modifier types.Modifier, path []*pg.Node) (steps []Step, _ error) {
	for len(path) > 0 {
		next, length, err := b.firstStep(s, t, modifier, path)
		if err != nil {
			return nil, err
		}
		steps = append(steps, next)
		path = path[length:]
		t = next.Read.Result
		modifier = next.Modifier
	}
	return steps, nil
}

// firstStep binds the start of a path, and returns its length. Subscripts in a row are one step.
func (b *PathBinder) firstStep(s *scope.Scope, t *types.Type, modifier types.Modifier, path []*pg.Node) (st Step, length int, err error) {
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

func (b *PathBinder) fieldStep(t *types.Type, node *pg.Node) (Step, error) {
	name := node.GetString_().GetSval()
	position, ambiguous := lookup.PositionOf(b.names.KnownFields(t), name)
	switch {
	case node.GetAStar() != nil:
		return Step{}, sqlerr.New(sqlerr.FeatureNotSupported, "row expansion via \"*\" is not supported here")
	case !t.IsRecord():
		return Step{}, sqlerr.New(sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t)
	case position < 0 && t.IsAnonymous():
		return Step{}, sqlerr.New(sqlerr.UndefinedColumn, "could not identify column \"%s\" in record data type", name)
	case position < 0:
		return Step{}, sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" not found in data type %s", name, t)
	case ambiguous:
		return Step{}, sqlerr.New(sqlerr.AmbiguousColumn, "column reference \"%s\" is ambiguous", name)
	}
	return Step{
		Read:      functions.FieldSelection(t, position),
		write:     functions.FieldAssignment(t, position),
		Modifier:  t.Fields[position].Modifier,
		collation: t.Fields[position].Collation,
	}, nil
}

func isSlice(node *pg.Node) bool { return node.GetAIndices().IsSlice }

func (b *PathBinder) subscriptStep(s *scope.Scope, t *types.Type, modifier types.Modifier, nodes []*pg.Node) (Step, error) {
	if t == types.JSONB {
		return b.jsonbStep(s, nodes)
	}
	if t == types.Name && len(nodes) == 1 && !isSlice(nodes[0]) {
		position, err := b.subscript(s, nodes[0].GetAIndices().Uidx, types.Null)
		operands := []*plan.Expr{position}
		return Step{Read: functions.NameByte, write: functions.NameByteAssignment, operands: operands, Modifier: types.NoModifier}, err
	}
	if subscripts := functions.SubscriptsOf(t); subscripts != nil {
		return b.ownStep(s, subscripts, nodes)
	}
	if t.Element == nil {
		return Step{}, sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t)
	}
	if len(nodes) > types.MaxArrayDimensions {
		return Step{}, types.TooManyDimensions(len(nodes))
	}
	slice := slices.ContainsFunc(nodes, isSlice)
	st := Step{Read: functions.Subscript(t, slice), write: functions.SubscriptAssignment(t, slice), Modifier: modifier}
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

// ownStep binds the subscript of a type that has functions for it.
func (b *PathBinder) ownStep(s *scope.Scope, subscripts *functions.Subscripts, nodes []*pg.Node) (Step, error) {
	container, wanted := subscripts.Read.Args[0], subscripts.Read.Args[1]
	if len(nodes) > 1 || isSlice(nodes[0]) {
		return Step{}, sqlerr.New(sqlerr.FeatureNotSupported, "%s allows only one subscript, and no slice", container)
	}
	e, err := b.Bind(s, nodes[0].GetAIndices().Uidx)
	if err != nil {
		return Step{}, err
	}
	key, err := b.coerce.Convert(e, wanted, types.NoModifier, functions.Assignment)
	if key == nil && err == nil {
		err = sqlerr.New(sqlerr.DatatypeMismatch, "%s subscript must have type %s", container, wanted).At(build.StartOf(e))
	}
	return Step{Read: &subscripts.Read, write: &subscripts.Assign, operands: []*plan.Expr{key}, Modifier: types.NoModifier}, err
}

func (b *PathBinder) subscript(s *scope.Scope, node *pg.Node, omitted types.Value) (*plan.Expr, error) {
	if node == nil {
		return plan.NewConst(types.Int8, omitted), nil
	}
	e, err := b.Bind(s, node)
	if err != nil {
		return nil, err
	}
	converted, err := b.coerce.Convert(e, types.Int4, types.NoModifier, functions.Assignment)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.DatatypeMismatch, "array subscript must have type integer").At(build.StartOf(e))
	}
	return converted, err
}

func (b *PathBinder) jsonbStep(s *scope.Scope, nodes []*pg.Node) (Step, error) {
	keys, err := syntax.Each(nodes, func(node *pg.Node) (*plan.Expr, error) {
		indices := node.GetAIndices()
		if indices.IsSlice {
			refusal := sqlerr.New(sqlerr.DatatypeMismatch, "jsonb subscript does not support slices")
			if bound := cmp.Or(indices.Uidx, indices.Lidx); bound != nil {
				return nil, refusal.At(syntax.LocationOf(bound))
			}
			return nil, refusal
		}
		e, err := b.Bind(s, indices.Uidx)
		if err != nil {
			return nil, err
		}
		for _, t := range []*types.Type{types.Text, types.Int4} {
			if key, err := b.coerce.Convert(e, t, types.NoModifier, functions.Implicit); key != nil || err != nil {
				return key, err
			}
		}
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "subscript type %s is not supported", e.Type).
			WithHint("jsonb subscript must be coercible to either integer or text.").At(build.StartOf(e))
	})
	if err != nil {
		return Step{}, err
	}
	return Step{
		Read:     functions.JSONBSubscript(build.TypesOf(keys)),
		write:    functions.JSONBAssignment(build.TypesOf(keys)),
		operands: keys,
		Modifier: types.NoModifier,
	}, nil
}

// indirection binds the part of an expression that a path leads to.
func (b *PathBinder) indirection(s *scope.Scope, node *pg.Node, path []*pg.Node) (*plan.Expr, error) {
	e, err := b.Bind(s, node)
	if err != nil {
		return nil, err
	}
	for rest := path; len(rest) > 0; {
		st, length, err := b.firstStep(s, e.Type, e.Modifier, rest)
		if name := rest[0].GetString_(); name != nil && (sqlerr.Is(err, sqlerr.UndefinedColumn) || sqlerr.Is(err, sqlerr.WrongObjectType)) {
			e, err = b.Calls.fieldAsCall(s, e, rest[0], syntax.Placed(err, build.StartOf(e)))
		} else if err != nil {
			err = syntax.Placed(err, build.StartOf(e))
		} else {
			part := st.from(e)
			part.Domain = b.domains.OfPart(e, part, name.GetSval())
			e = part
		}
		if err != nil {
			return nil, err
		}
		rest = rest[length:]
	}
	return e, nil
}

// Replace returns whole with value at the end of steps.
func (b *PathBinder) Replace(whole *plan.Expr, steps []Step, value *plan.Expr) (*plan.Expr, error) {
	if len(steps) == 0 {
		return value, nil
	}
	return b.EvaluateOnce(whole, func(whole *plan.Expr) (*plan.Expr, error) {
		inner, err := b.Replace(steps[0].from(whole), steps[1:], value)
		return build.Call(steps[0].write, slices.Concat([]*plan.Expr{whole}, steps[0].operands, []*plan.Expr{inner})...), err
	})
}
