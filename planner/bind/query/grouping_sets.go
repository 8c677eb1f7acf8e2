package query

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

var errTooManyGroupingSets = sqlerr.New(sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", scope.MaxGroupingSets)

// groupingSets is a list of sets of keys. A plain GROUP BY has one.
type groupingSets [][]plan.Column

// clause expands GROUP BY into its sets.
func (g *groupBinder) clause() (groupingSets, error) {
	sets, err := g.product(g.q.stmt.GroupClause)
	if err != nil {
		return nil, err
	}
	for i, set := range sets {
		slices.Sort(set)
		sets[i] = slices.Compact(set)
	}
	if g.q.stmt.GroupDistinct {
		slices.SortFunc(sets, func(a, b []plan.Column) int { return slices.Compare(b, a) })
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	return sets, nil
}

// product returns each way to take one set from every item.
func (g *groupBinder) product(items []*pg.Node) (groupingSets, error) {
	sets := groupingSets{nil}
	for _, item := range items {
		choices, err := g.item(item)
		if err != nil {
			return nil, err
		}
		if len(sets)*len(choices) > scope.MaxGroupingSets {
			return nil, errTooManyGroupingSets.At(syntax.LocationOf(item))
		}
		var longer groupingSets
		for _, set := range sets {
			for _, choice := range choices {
				longer = append(longer, withKeys(set, choice))
			}
		}
		sets = longer
	}
	return sets, nil
}

func withKeys(set, keys []plan.Column) []plan.Column {
	set = slices.Clone(set)
	for _, key := range keys {
		if !slices.Contains(set, key) {
			set = append(set, key)
		}
	}
	return set
}

func (g *groupBinder) item(node *pg.Node) (groupingSets, error) {
	if row := node.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		return g.product(row.Args)
	}
	if set := node.GetGroupingSet(); set != nil {
		sets, err := g.construct(set)
		return sets, syntax.Placed(err, set.Location)
	}
	key, err := g.q.groupKey(node)
	if err != nil {
		return nil, err
	}
	ref := g.column(key)
	if !slices.Contains(g.all, ref.Column) {
		g.all = append(g.all, ref.Column)
		g.q.identity = append(g.q.identity, ref)
	}
	return groupingSets{{ref.Column}}, nil
}

// construct expands (), GROUPING SETS, ROLLUP or CUBE.
func (g *groupBinder) construct(node *pg.GroupingSet) (groupingSets, error) {
	if node.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(node.Content) > scope.MaxCubeElements {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "CUBE is limited to %d elements", scope.MaxCubeElements)
	}
	var sets groupingSets
	if node.Kind != pg.GroupingSetKind_GROUPING_SET_SETS {
		sets = groupingSets{nil}
	}
	for _, element := range node.Content {
		inner, err := g.item(element)
		if err != nil {
			return nil, err
		}
		switch node.Kind {
		case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = slices.Insert(sets, 0, withKeys(sets[0], inner[0]))
		case pg.GroupingSetKind_GROUPING_SET_CUBE:
			var doubled groupingSets
			for _, set := range sets {
				doubled = append(doubled, withKeys(set, inner[0]), set)
			}
			sets = doubled
		default:
			sets = append(sets, inner...)
		}
		if len(sets) > scope.MaxGroupingSets {
			return nil, errTooManyGroupingSets
		}
	}
	return sets, nil
}

// common returns the keys that are in every set.
func (sets groupingSets) common() []plan.Column {
	return slices.DeleteFunc(slices.Clone(sets[0]), func(key plan.Column) bool {
		return slices.ContainsFunc(sets, func(set []plan.Column) bool { return !slices.Contains(set, key) })
	})
}

func (g *groupBinder) mask(call scope.GroupingCall) (mask plan.GroupingMask, err error) {
	mask.Column = call.Column
	mask.Keys, err = syntax.Each(call.Args, func(arg *plan.Expr) (plan.Column, error) {
		if key := cmp.Or(g.constants.Find(arg), g.keys.Substitute(arg)); key.Op == plan.ColumnRef && slices.Contains(g.all, key.Column) {
			return key.Column, nil
		}
		return 0, sqlerr.New(sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").
			At(build.StartOf(arg))
	})
	return mask, err
}
