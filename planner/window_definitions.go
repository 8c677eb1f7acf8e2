package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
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

// namedWindow is an entry of a WINDOW clause.
type namedWindow struct {
	*plan.Window
	framed bool
}

func (q *selectClauses) bindNamedWindows() error {
	q.block.namedWindows = map[string]namedWindow{}
	for _, node := range q.stmt.WindowClause {
		def := node.GetWindowDef()
		if _, taken := q.block.namedWindows[def.Name]; taken {
			return sqlerr.New(sqlerr.WindowingError, "window \"%s\" is already defined", def.Name).At(int(def.Location))
		}
		window, err := q.defineWindow(q.scope, def)
		if err != nil {
			return placed(err, def.Location)
		}
		q.block.namedWindows[def.Name] = namedWindow{window, def.FrameOptions&frameWritten != 0}
	}
	return nil
}

// windowOf returns the window of an OVER clause.
func (b *binder) windowOf(s *scope, over *pg.WindowDef) (*plan.Window, error) {
	if over.Name != "" {
		named, err := s.block.windowNamed(over.Name)
		return named.Window, placed(err, over.Location)
	}
	window, err := b.defineWindow(s, over)
	return window, placed(err, over.Location)
}

func (k *block) windowNamed(name string) (namedWindow, error) {
	named, ok := k.namedWindows[name]
	if !ok {
		return named, sqlerr.New(sqlerr.UndefinedObject, "window \"%s\" does not exist", name)
	}
	return named, nil
}

// defineWindow gives equal definitions one window.
func (b *binder) defineWindow(s *scope, def *pg.WindowDef) (*plan.Window, error) {
	spec, err := b.windowKeys(s, def)
	if err == nil && def.Refname != "" {
		err = s.block.inheritWindow(&spec, def)
	}
	if err == nil {
		spec.Frame, err = b.frame(s, def, spec.Order)
	}
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.block.windows, func(w *plan.Window) bool { return b.sameWindow(&w.WindowSpec, &spec) }); i >= 0 {
		return s.block.windows[i], nil
	}
	if len(s.block.windows) == MaxWindows {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a query can have at most %d windows", MaxWindows)
	}
	window := &plan.Window{WindowSpec: spec}
	s.block.windows = append(s.block.windows, window)
	return window, nil
}

func (b *binder) windowKeys(s *scope, def *pg.WindowDef) (spec plan.WindowSpec, err error) {
	spec.Order, err = b.sortKeys(def.OrderClause, func(node *pg.Node) (*plan.Expr, error) { return b.expr(s, node) })
	if err != nil {
		return spec, err
	}
	makeSortable(spec.Order)
	spec.Partition, err = each(def.PartitionClause, func(node *pg.Node) (*plan.Expr, error) {
		e, err := b.expr(s, node)
		if err == nil {
			e, err = b.typed(e)
		}
		if err != nil {
			return nil, err
		}
		return e, ordered(e, equalityOperator)
	})
	if err != nil {
		return spec, err
	}
	if set := s.block.setIn(spec.Keys()...); set != nil {
		return spec, sqlerr.Unsupported("a set-returning function in a window definition").At(set.Offset)
	}
	return spec, s.block.refuseWindows(windowDefinitions, spec.Keys()...)
}

// inheritWindow completes spec from the window that its definition starts with.
func (k *block) inheritWindow(spec *plan.WindowSpec, def *pg.WindowDef) error {
	base, err := k.windowNamed(def.Refname)
	switch {
	case err != nil:
		return err
	case len(spec.Partition) > 0:
		return sqlerr.New(sqlerr.WindowingError, "cannot override PARTITION BY clause of window \"%s\"", def.Refname)
	case len(spec.Order) > 0 && len(base.Order) > 0:
		return sqlerr.New(sqlerr.WindowingError, "cannot override ORDER BY clause of window \"%s\"", def.Refname)
	case base.framed:
		err := sqlerr.New(sqlerr.WindowingError, "cannot copy window \"%s\" because it has a frame clause", def.Refname)
		if def.Name == "" && len(spec.Order) == 0 && def.FrameOptions&frameWritten == 0 {
			return err.WithHint("Omit the parentheses in this OVER clause.")
		}
		return err
	}
	spec.Partition, spec.Order = slices.Clone(base.Partition), append(spec.Order, base.Order...)
	return nil
}

func (b *binder) sameWindow(x, y *plan.WindowSpec) bool {
	sameEdge := func(p, q plan.FrameEdge) bool {
		return p.Unbounded == q.Unbounded && p.Preceding == q.Preceding &&
			(p.Offset == q.Offset || p.Offset != nil && q.Offset != nil && b.same(p.Offset, q.Offset))
	}
	return x.Frame.Unit == y.Frame.Unit && x.Frame.Exclude == y.Frame.Exclude &&
		slices.EqualFunc(x.Partition, y.Partition, b.same) && slices.EqualFunc(x.Order, y.Order, b.sameKey) &&
		sameEdge(x.Frame.Start, y.Frame.Start) && sameEdge(x.Frame.End, y.Frame.End)
}

var (
	frameUnits      = map[int32]plan.FrameUnit{frameRows: plan.Rows, frameGroups: plan.Groups}
	frameUnitNames  = [...]string{plan.Range: "RANGE", plan.Rows: "ROWS", plan.Groups: "GROUPS"}
	frameExclusions = map[int32]plan.FrameExclusion{
		frameExcludeCurrentRow: plan.ExcludeCurrentRow, frameExcludeGroup: plan.ExcludeGroup, frameExcludeTies: plan.ExcludeTies,
	}
)

func (b *binder) frame(s *scope, def *pg.WindowDef, order []plan.SortKey) (frame plan.Frame, err error) {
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

func (b *binder) frameEdge(s *scope, unit plan.FrameUnit, options int32, offset *pg.Node, order []plan.SortKey) (plan.FrameEdge, error) {
	edge := plan.FrameEdge{Unbounded: options&(frameUnboundedPreceding|frameUnboundedFollowing) != 0, Preceding: options&frameOffsetPreceding != 0}
	if offset == nil {
		return edge, nil
	}
	name, wanted := frameUnitNames[unit], types.Int8
	e, err := b.expr(s.in("window "+name), offset)
	if err != nil {
		return edge, err
	}
	if unit == plan.Range {
		wanted, edge.Order, err = functions.ResolveRange(order[0].Expr.Type, e.Type)
		if err != nil {
			return edge, placed(err, startOf(e))
		}
	}
	edge.Offset, err = b.required(e, wanted, name)
	if err == nil && plan.UsageOf(e).Free().Intersects(s.own()) {
		err = sqlerr.New(sqlerr.InvalidColumnReference, "argument of %s must not contain variables", name).At(startOf(e))
	}
	return edge, err
}
