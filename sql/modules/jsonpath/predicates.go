package jsonpath

import (
	"errors"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// truth is ordered so that AND is the minimum.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

var comparisons = map[string]functions.Comparison{
	"==": functions.Equal, "!=": functions.NotEqual, "<": functions.Less, "<=": functions.LessOrEqual,
	">": functions.Greater, ">=": functions.GreaterOrEqual,
}

func (e *evaluation) test(n *node) truth {
	switch n.kind {
	case logical:
		left := e.test(n.args[0])
		switch {
		case n.text == "&&" && left != no:
			return min(left, e.test(n.args[1]))
		case n.text == "||" && left != yes:
			return max(left, e.test(n.args[1]))
		}
		return left
	case not:
		return yes - e.test(n.args[0])
	case isUnknown:
		return truthOf(e.test(n.args[0]) == unknown)
	case exists:
		found, err := e.exists(n.args[0])
		if err != nil {
			return unknown
		}
		return truthOf(found)
	}
	return e.testPairs(n)
}

// exists stops at the first result, unless a later error would count.
func (e *evaluation) exists(n *node) (found bool, _ error) {
	err := e.chain(n, e.current, func(item) error {
		found = true
		if e.strict {
			return nil
		}
		return errEnough
	})
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return found, err
}

// testPairs holds if any pair of the operands' results does. In strict mode none may be unknown.
func (e *evaluation) testPairs(n *node) truth {
	lefts, err := e.collect(n.args[0], true)
	rights := make([]item, 1)
	if err == nil && len(n.args) > 1 {
		rights, err = e.collect(n.args[1], n.kind == comparison)
	}
	if err != nil {
		return unknown
	}
	result := no
	for _, left := range lefts {
		sqlerr.AbortIfDone(e.Cancel)
		for _, right := range rights {
			t := e.testPair(n, left, right)
			if t == unknown && e.strict || t == yes && !e.strict {
				return t
			}
			result = max(result, t)
		}
	}
	return result
}

func (e *evaluation) testPair(n *node, left, right item) truth {
	switch {
	case n.kind == comparison:
		return e.compare(comparisons[n.text], left, right)
	case !left.is(jsondoc.String):
		return unknown
	case n.kind == likeRegex:
		return truthOf(typed.Must(n.pattern.Matches(e.Cancel, left.Unquoted())))
	case !right.is(jsondoc.String):
		return unknown
	}
	return truthOf(strings.HasPrefix(left.Unquoted(), right.Unquoted()))
}

func (e *evaluation) compare(comparison functions.Comparison, a, b item) truth {
	switch {
	case a.is(jsondoc.Null) != b.is(jsondoc.Null):
		return truthOf(comparison == functions.NotEqual)
	case a.momentType != nil && b.momentType != nil:
		return e.compareMoments(comparison, a, b)
	case a.momentType != nil || !b.is(a.Kind()) || !a.Kind().Scalar():
		return unknown
	case a.is(jsondoc.String):
		return truthOf(comparison.Holds(strings.Compare(a.Unquoted(), b.Unquoted())))
	}
	return truthOf(comparison.Holds(jsondoc.Compare(a.Text, b.Text)))
}

// The types that can be compared with each other, each of which can be cast to the later ones. The last has a zone.
var momentFamilies = [][]*types.Type{{types.Date, types.Timestamp, types.TimestampTZ}, {types.Time, types.TimeTZ}}

func (e *evaluation) compareMoments(comparison functions.Comparison, a, b item) truth {
	for _, family := range momentFamilies {
		i, j := slices.Index(family, a.momentType), slices.Index(family, b.momentType)
		if i < 0 || j < 0 {
			continue
		}
		common := family[max(i, j)]
		if i != j && max(i, j) == len(family)-1 && !e.usesZone {
			const message = "cannot convert value from %s to %s without time zone usage"
			sqlerr.Abort(sqlerr.New(sqlerr.FeatureNotSupported, message, family[min(i, j)].Name, common.Name).
				WithHint("Use *_tz() function for time zone support."))
		}
		return truthOf(comparison.Holds(common.Order.Compare(e.momentAs(a, common), e.momentAs(b, common))))
	}
	return unknown
}

func (e *evaluation) momentAs(i item, t *types.Type) types.Value {
	if i.momentType == t {
		return i.moment
	}
	return typed.Must(functions.Builtin().FindCast(i.momentType, t, functions.Explicit).Convert(e.Context, []types.Value{i.moment}))
}
