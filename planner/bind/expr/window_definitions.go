package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxWindows bounds the different windows of one SELECT.
const MaxWindows = 1000

// The bits of a WindowDef's FrameOptions. Each bit for the end of a frame is the
// one after that for its start.
const (
	frameWritten = 1 << iota
	_
	frameRows
	frameGroups
	_
	frameUnboundedPreceding
	_
	frameUnboundedFollowing
	_
	_
	_
	frameOffsetPreceding
	_
	_
	_
	frameExcludeCurrentRow
	frameExcludeGroup
	frameExcludeTies
)

const windowDefinitions = "window definitions"

// BindNamed binds a WINDOW clause into the block of a scope.
func (b *WindowBinder) BindNamed(s *scope.Scope, clause []*pg.Node) error {
	s.Block.NamedWindows = map[string]scope.NamedWindow{}
	for _, node := range clause {
		def := node.GetWindowDef()
		if _, taken := s.Block.NamedWindows[def.Name]; taken {
			return sqlerr.New(sqlerr.WindowingError, "window \"%s\" is already defined", def.Name).At(int(def.Location))
		}
		window, err := b.defineWindow(s, def)
		if err != nil {
			return syntax.Placed(err, def.Location)
		}
		s.Block.NamedWindows[def.Name] = scope.NamedWindow{Window: window, Framed: def.FrameOptions&frameWritten != 0}
	}
	return nil
}

// windowOf returns the window of an OVER clause.
func (b *WindowBinder) windowOf(s *scope.Scope, over *pg.WindowDef) (*plan.Window, error) {
	if over.Name != "" {
		named, err := s.Block.WindowNamed(over.Name)
		return named.Window, syntax.Placed(err, over.Location)
	}
	window, err := b.defineWindow(s, over)
	return window, syntax.Placed(err, over.Location)
}

// defineWindow gives equal definitions one window.
func (b *WindowBinder) defineWindow(s *scope.Scope, def *pg.WindowDef) (*plan.Window, error) {
	spec, err := b.windowKeys(s, def)
	if err == nil && def.Refname != "" {
		err = inheritWindow(s.Block, &spec, def)
	}
	if err == nil {
		spec.Frame, err = b.frame(s, def, spec.Order)
	}
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.Block.Windows, func(w *plan.Window) bool { return b.sameWindow(&w.WindowSpec, &spec) }); i >= 0 {
		return s.Block.Windows[i], nil
	}
	if len(s.Block.Windows) == MaxWindows {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a query can have at most %d windows", MaxWindows)
	}
	window := &plan.Window{WindowSpec: spec}
	s.Block.Windows = append(s.Block.Windows, window)
	return window, nil
}

func (b *WindowBinder) windowKeys(s *scope.Scope, def *pg.WindowDef) (spec plan.WindowSpec, err error) {
	spec.Order, err = b.SortKeys(def.OrderClause, func(node *pg.Node) (*plan.Expr, error) { return b.Bind(s, node) })
	if err != nil {
		return spec, err
	}
	spec.Partition, err = syntax.Each(def.PartitionClause, func(node *pg.Node) (*plan.Expr, error) {
		e, err := b.Bind(s, node)
		if err == nil {
			e, err = b.coerce.DefaultToText(e)
		}
		if err == nil {
			e, err = b.CollatedKey(e)
		}
		if err != nil {
			return nil, err
		}
		return e, RequireOrdered(e, EqualityOperator)
	})
	if err != nil {
		return spec, err
	}
	if set := s.Block.SetIn(spec.Keys()...); set != nil {
		return spec, sqlerr.Unsupported("a set-returning function in a window definition").At(set.Offset)
	}
	return spec, s.Block.RefuseWindows(windowDefinitions, spec.Keys()...)
}

// inheritWindow completes spec from the window that its definition starts with.
func inheritWindow(k *scope.Block, spec *plan.WindowSpec, def *pg.WindowDef) error {
	base, err := k.WindowNamed(def.Refname)
	switch {
	case err != nil:
		return err
	case len(spec.Partition) > 0:
		return sqlerr.New(sqlerr.WindowingError, "cannot override PARTITION BY clause of window \"%s\"", def.Refname)
	case len(spec.Order) > 0 && len(base.Order) > 0:
		return sqlerr.New(sqlerr.WindowingError, "cannot override ORDER BY clause of window \"%s\"", def.Refname)
	case base.Framed:
		err := sqlerr.New(sqlerr.WindowingError, "cannot copy window \"%s\" because it has a frame clause", def.Refname)
		if def.Name == "" && len(spec.Order) == 0 && def.FrameOptions&frameWritten == 0 {
			return err.WithHint("Omit the parentheses in this OVER clause.")
		}
		return err
	}
	spec.Partition = slices.Clone(base.Partition)
	spec.Order = append(spec.Order, base.Order...)
	return nil
}

func (b *WindowBinder) sameWindow(x, y *plan.WindowSpec) bool {
	sameEdge := func(p, q plan.FrameEdge) bool {
		return p.Unbounded == q.Unbounded && p.Preceding == q.Preceding &&
			(p.Offset == q.Offset || p.Offset != nil && q.Offset != nil && b.SameExpr(p.Offset, q.Offset))
	}
	return x.Frame.Unit == y.Frame.Unit && x.Frame.Exclude == y.Frame.Exclude &&
		slices.EqualFunc(x.Partition, y.Partition, b.SameExpr) && slices.EqualFunc(x.Order, y.Order, b.SameSortKey) &&
		sameEdge(x.Frame.Start, y.Frame.Start) && sameEdge(x.Frame.End, y.Frame.End)
}

var (
	frameUnits      = map[int32]plan.FrameUnit{frameRows: plan.Rows, frameGroups: plan.Groups}
	frameUnitNames  = [...]string{plan.Range: "RANGE", plan.Rows: "ROWS", plan.Groups: "GROUPS"}
	frameExclusions = map[int32]plan.FrameExclusion{
		frameExcludeCurrentRow: plan.ExcludeCurrentRow, frameExcludeGroup: plan.ExcludeGroup, frameExcludeTies: plan.ExcludeTies,
	}
)

func (b *WindowBinder) frame(s *scope.Scope, def *pg.WindowDef, order []plan.SortKey) (frame plan.Frame, err error) {
	options := def.FrameOptions
	frame.Unit = frameUnits[options&(frameRows|frameGroups)]
	frame.Exclude = frameExclusions[options&(frameExcludeCurrentRow|frameExcludeGroup|frameExcludeTies)]
	if frame.Unit == plan.Range && (def.StartOffset != nil || def.EndOffset != nil) && len(order) != 1 {
		return frame, sqlerr.New(sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	if frame.Unit == plan.Groups && len(order) == 0 {
		return frame, sqlerr.New(sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	frame.Start, err = b.frameEdge(s, frame.Unit, options, def.StartOffset, order)
	if err == nil {
		frame.End, err = b.frameEdge(s, frame.Unit, options>>1, def.EndOffset, order)
	}
	return frame, err
}

func (b *WindowBinder) frameEdge(
	s *scope.Scope, unit plan.FrameUnit, options int32, offset *pg.Node, order []plan.SortKey,
) (plan.FrameEdge, error) {
	edge := plan.FrameEdge{
		Unbounded: options&(frameUnboundedPreceding|frameUnboundedFollowing) != 0,
		Preceding: options&frameOffsetPreceding != 0,
	}
	if offset == nil {
		return edge, nil
	}
	name, wanted := frameUnitNames[unit], types.Int8
	e, err := b.Bind(s.In("window "+name), offset)
	if err != nil {
		return edge, err
	}
	if unit == plan.Range {
		wanted, edge.Order, err = b.Functions.ResolveRange(order[0].Expr.Type, e.Type)
		if err != nil {
			return edge, syntax.Placed(err, build.StartOf(e))
		}
	}
	edge.Offset, err = b.coerce.Require(e, wanted, name)
	if err == nil && plan.UsageOf(e).Free().Intersects(s.OwnColumns()) {
		err = sqlerr.New(sqlerr.InvalidColumnReference, "argument of %s must not contain variables", name).At(build.StartOf(e))
	}
	return edge, err
}
