package hstore

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The types of arguments and results that may be NULL, or hold it.
var (
	anyText  = typed.Raw(types.Text)
	anyTexts = typed.Raw(types.Text.Array)
	anyStore = typed.Raw(Type.Type)
)

// Add adds the type, with its functions, operators and casts.
func Add(r *functions.Registry) {
	r.AddType(Type.Type)
	addSearches(r)
	for symbol, comparison := range map[string]functions.Comparison{
		"#<#": functions.Less, "#<=#": functions.LessOrEqual, "#>#": functions.Greater, "#>=#": functions.GreaterOrEqual,
	} {
		r.Add(functions.Function{Name: symbol, Args: typed.Takes(Type.Type, Type.Type), Result: types.Bool, Comparison: comparison})
	}
	addEdits(r)
	addConversions(r)
	addRecordFunctions(r)
}

func (s Store) value(key string) types.Value {
	value, _ := s.find(key)
	return value
}

func (s Store) has(key string) bool {
	_, found := s.find(key)
	return found
}

func (s Store) hasPair(pair Pair) bool {
	value, found := s.find(pair.Key)
	return found && types.NaturalOrder.Compare(value, pair.Value) == 0
}

func addSearches(r *functions.Registry) {
	read := typed.Binary("[]", Type, typed.Text, anyText, Store.value)
	r.AddSubscripts(Type.Type, functions.Subscripts{
		Read: read, Assign: typed.OnNull(typed.Ternary("[]=", anyStore, anyText, anyText, Type, assign)),
	})
	contains := typed.Binary("@>", Type, Type, typed.Bool, func(s, part Store) bool { return len(slices.DeleteFunc(part, s.hasPair)) == 0 })
	r.AddAs(contains, "hs_contains")
	r.AddAs(typed.Swapped("<@", contains), "hs_contained")
	r.AddAs(typed.Binary("->", Type, typed.Text, anyText, Store.value), "fetchval")
	r.AddAs(typed.Binary("->", Type, anyTexts, anyTexts, valuesOf), "slice_array")
	r.AddAs(typed.Binary("?", Type, typed.Text, typed.Bool, Store.has), "exist", "isexists")
	r.AddAs(typed.Binary("?|", Type, typed.Texts, typed.Bool, func(s Store, keys []string) bool {
		return slices.ContainsFunc(keys, s.has)
	}), "exists_any")
	r.AddAs(typed.Binary("?&", Type, typed.Texts, typed.Bool, func(s Store, keys []string) bool {
		return len(slices.DeleteFunc(keys, s.has)) == 0
	}), "exists_all")
	r.AddAs(typed.Binary("defined", Type, typed.Text, typed.Bool, func(s Store, key string) bool { return !s.value(key).IsNull() }),
		"isdefined")
}

func assign(old, key, value types.Value) Store {
	s := Store{newPair(key, value)}
	if old.IsNull() {
		return s
	}
	return append(s, get(old)...)
}

func valuesOf(s Store, keys types.Value) types.Value {
	values := typed.Map(keys.List().Items, func(key types.Value) types.Value {
		if key.IsNull() {
			return key
		}
		return s.value(key.Str())
	})
	return typed.Must(types.NewShapedArray(values, keys.List().Dims))
}

// byKeys returns the function that drops the pairs whose keys are listed or, with keep, all others.
func byKeys(keep bool) func(Store, []string) Store {
	return func(s Store, keys []string) Store {
		slices.Sort(keys)
		return slices.DeleteFunc(s, func(pair Pair) bool {
			_, listed := slices.BinarySearch(keys, pair.Key)
			return listed != keep
		})
	}
}

func addEdits(r *functions.Registry) {
	r.AddAs(typed.Binary("||", Type, Type, Type, func(a, b Store) Store { return append(b, a...) }), "hs_concat")
	r.AddAs(typed.Binary("-", Type, typed.Text, Type, func(s Store, key string) Store { return byKeys(false)(s, []string{key}) }), "delete")
	r.AddAs(typed.Binary("-", Type, typed.Texts, Type, byKeys(false)), "delete")
	r.AddAs(typed.Binary("-", Type, Type, Type, func(s, other Store) Store { return slices.DeleteFunc(s, other.hasPair) }), "delete")
	r.Add(typed.Binary("slice", Type, typed.Texts, Type, byKeys(true)))
}

func (s Store) keys() []string { return typed.Map(s, func(pair Pair) string { return pair.Key }) }

func (s Store) values() []types.Value {
	return typed.Map(s, func(pair Pair) types.Value { return pair.Value })
}

func addConversions(r *functions.Registry) {
	store := typed.Takes(Type.Type)
	list := typed.ArrayOf(anyText)
	r.AddAs(typed.OnNull(typed.Binary("hstore", anyText, anyText, anyStore, single)), "tconvert")
	r.AddAs(typed.Unary("%%", Type, list, Store.flat), "hstore_to_array")
	r.AddAs(typed.Unary("%#", Type, anyTexts, func(s Store) types.Value {
		return typed.Must(types.NewShapedArray(s.flat(), dimensions(len(s), 2)))
	}), "hstore_to_matrix")
	r.AddCasts(typed.Cast(anyTexts, Type, functions.Explicit, fromArray))
	r.Add(
		typed.Unary("hstore", anyTexts, Type, fromArray),
		typed.OnNull(typed.Binary("hstore", anyTexts, anyTexts, anyStore, fromArrays)),
		typed.Unary("akeys", Type, typed.Texts, Store.keys),
		typed.Unary("avals", Type, list, Store.values),
		typed.Set("skeys", store, typed.Text, func(_ *functions.Context, args []types.Value) []string { return get(args[0]).keys() }),
		typed.Set("svals", store, anyText, func(_ *functions.Context, args []types.Value) []types.Value { return get(args[0]).values() }),
		typed.Table("each", store, []schema.Column{schema.NewColumn("key", types.Text), schema.NewColumn("value", types.Text)},
			func(_ *functions.Context, args []types.Value) [][]types.Value {
				return slices.Collect(slices.Chunk(args[0].List().Items, 2))
			}),
	)
	for _, document := range []typed.Type[string]{typed.JSON, typed.JSONB} {
		strict := func(s Store) string { return string(s.appendJSON(nil, types.AppendJSONString)) }
		r.AddCasts(typed.Cast(Type, document, functions.Explicit, strict))
		r.Add(
			typed.Unary("hstore_to_"+document.Name, Type, document, strict),
			typed.Unary("hstore_to_"+document.Name+"_loose", Type, document, func(s Store) string {
				return string(s.appendJSON(nil, appendLoosely))
			}),
		)
	}
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func appendLoosely(dst []byte, text string) []byte {
	switch {
	case text == "t" || text == "f":
		return strconv.AppendBool(dst, text == "t")
	case jsonNumber.MatchString(text):
		return append(dst, text...)
	}
	return types.AppendJSONString(dst, text)
}

func single(key, value types.Value) types.Value {
	if key.IsNull() {
		return types.Null
	}
	return put(Store{newPair(key, value)})
}

func fromArray(array types.Value) (s Store) {
	switch list := array.List(); {
	case len(list.Dims) > 2:
		typed.Fail(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
	case len(list.Dims) == 2 && list.Dims[1].Length != 2:
		typed.Fail(sqlerr.ArraySubscriptError, "array must have two columns")
	case len(list.Items)%2 != 0:
		typed.Fail(sqlerr.ArraySubscriptError, "array must have even number of elements")
	}
	for pair := range slices.Chunk(array.List().Items, 2) {
		s = append(s, newPair(pair[0], pair[1]))
	}
	return s
}

func fromArrays(keys, values types.Value) types.Value {
	if keys.IsNull() {
		return types.Null
	}
	names := keys.List()
	given := types.List{Items: make([]types.Value, len(names.Items)), Dims: names.Dims}
	if !values.IsNull() {
		given = values.List()
	}
	if len(names.Dims) > 1 || len(given.Dims) > 1 {
		typed.Fail(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
	}
	if !slices.Equal(names.Dims, given.Dims) {
		typed.Fail(sqlerr.ArraySubscriptError, "arrays must have same bounds")
	}
	s := make(Store, len(names.Items))
	for i, key := range names.Items {
		s[i] = newPair(key, given.Items[i])
	}
	return put(s)
}
