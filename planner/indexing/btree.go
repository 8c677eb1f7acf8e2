package indexing

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// BTree keeps rows in the order of their key columns. It searches by equality on
// leading columns, and by a range of the next. Primary keys and unique constraints use it.
var BTree = &Method{
	Name:           "btree",
	OID:            403,
	Handler:        "bthandler",
	Abilities:      Abilities{Ordered: true, Unique: true, MultiColumn: true, Include: true, Exclusion: true, Parameters: reloptions.Index},
	Implementation: btree{},
}

type btree struct{}

// Classes collects those that the built-in types name, in order of name.
func (btree) Classes() []OperatorClass {
	byName := map[string]OperatorClass{}
	for _, t := range types.Builtin() {
		// Several types may share a class. It is listed under the one that it is named after, or else the first.
		_, listed := byName[t.OperatorClass]
		namedAfter := t.OperatorClass == strings.TrimPrefix(t.Name, "any")+"_ops"
		if t.OperatorClass == "" || listed && !namedAfter {
			continue
		}
		byName[t.OperatorClass] = OperatorClass{Name: t.OperatorClass, Type: t, Default: true, Extension: t.Extension}
		for _, other := range t.OtherClasses {
			byName[other] = OperatorClass{Name: other, Type: t, Extension: t.Extension}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b OperatorClass) int { return cmp.Compare(a.Name, b.Name) })
}

func (btree) DefaultClass(t *types.Type) string { return t.OperatorClass }

// CheckColumn stores only a pattern class. Every other sorts as its type does.
func (btree) CheckColumn(class string, t *types.Type) (string, error) {
	if class != "" {
		if err := checkBTreeClass(class, t); err != nil {
			return "", err
		}
	}
	if !t.Ordered {
		return "", sqlerr.New(sqlerr.UndefinedObject, "data type %s has no default operator class for access method \"btree\"", t)
	}
	if strings.HasSuffix(class, "_pattern_ops") {
		return class, nil
	}
	return "", nil
}

func textClasses() []string {
	return append([]string{types.Text.OperatorClass}, types.Text.OtherClasses...)
}

func checkBTreeClass(class string, t *types.Type) error {
	switch {
	case class == t.OperatorClass || slices.Contains(t.OtherClasses, class):
		return nil
	case !slices.ContainsFunc(btree{}.Classes(), func(known OperatorClass) bool { return known.Name == class }):
		return sqlerr.Unsupported("operator class %s", class)
	case strings.HasPrefix(class, "bpchar") && (t == types.Text || t == types.Varchar):
		// PostgreSQL would make an index that ignores trailing spaces.
		return sqlerr.Unsupported("operator class %s for type %s", class, t)
	case t.Extension != "" && t.Category == types.CategoryString && slices.Contains(textClasses(), class):
		// PostgreSQL would make an index of a citext in which case counts.
		return sqlerr.Unsupported("operator class %s for type %s", class, t).WithHint("Index the column cast to text.")
	}
	return sqlerr.New(sqlerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, class, t)
}

func (btree) AppendKeys(keys [][]byte, index Index, values []types.Value) ([][]byte, error) {
	key := index.NewKey()
	for column, v := range values {
		key = index.AppendColumn(key, column, v)
	}
	return append(keys, key), nil
}

// OrderedAccess chooses the conditions to search a B-tree by. Without any, it is read whole.
func OrderedAccess(conditions Conditions) plan.Access {
	access := plan.Access{Index: conditions.Index()}
	hasList := false // a second list would multiply the spans
	for column := range access.Index.Columns {
		var c constraint
		for limit := range conditions.Comparisons(column) {
			c.add(limit.Comparison, limit.Values)
		}
		if !c.fixed || hasList && c.values.Several() {
			access.Lower = c.lower
			access.Upper = c.upper
			break
		}
		access.Fixed = append(access.Fixed, c.values)
		hasList = hasList || c.values.Several()
	}
	return access
}

// constraint is what conditions say about one key column.
type constraint struct {
	// fixed is set if the column must have one of values.
	fixed        bool
	values       plan.KeyValues
	lower, upper plan.Bound
}

// add keeps the equality with the fewest values, and the last bound at each end.
func (c *constraint) add(comparison functions.Comparison, values plan.KeyValues) {
	switch comparison {
	case functions.Equal:
		if !c.fixed || len(values) < len(c.values) || c.values.Several() && !values.Several() {
			c.fixed = true
			c.values = values
		}
	case functions.Greater, functions.GreaterOrEqual:
		c.lower = plan.Bound{Value: values[0], Inclusive: comparison == functions.GreaterOrEqual}
	case functions.Less, functions.LessOrEqual:
		c.upper = plan.Bound{Value: values[0], Inclusive: comparison == functions.LessOrEqual}
	}
}

// Spans returns one span of a B-tree for each combination of the fixed values, in order.
func (i Index) Spans(search Search) []storage.Span {
	prefixes := [][]byte{i.NewKey()}
	for column, values := range search.Fixed {
		longer := make([][]byte, 0, len(prefixes)*len(values))
		for _, prefix := range prefixes {
			for _, v := range values {
				longer = append(longer, i.AppendColumn(slices.Clip(prefix), column, v))
			}
		}
		prefixes = longer
	}
	slices.SortFunc(prefixes, bytes.Compare)
	prefixes = slices.CompactFunc(prefixes, bytes.Equal)
	spans := make([]storage.Span, len(prefixes))
	for n, prefix := range prefixes {
		spans[n] = i.Range(prefix, search)
	}
	return spans
}

// Range returns the keys of an Ordered index that start with prefix, which holds the fixed
// columns, and whose next column is within the search's bounds. It does not read search.Fixed.
func (i Index) Range(prefix []byte, search Search) storage.Span {
	span := storage.PrefixSpan(prefix)
	if !search.Access.Ranged() {
		return span
	}
	prefix = slices.Clip(prefix)
	column := len(search.Access.Fixed)
	narrow := func(v types.Value, inclusive, isLower bool) {
		key := i.AppendColumn(prefix, column, v)
		isStart := isLower != i.Columns[column].Descending
		if isStart != inclusive {
			key = storage.PrefixEnd(key)
		}
		if isStart {
			span.Start = key
		} else {
			span.End = key
		}
	}
	narrow(types.Null, false, i.Columns[column].NullsLow) // NULL is in no range
	if !search.Lower.IsNull() {
		narrow(search.Lower, search.Access.Lower.Inclusive, true)
	}
	if !search.Upper.IsNull() {
		narrow(search.Upper, search.Access.Upper.Inclusive, false)
	}
	return span
}
