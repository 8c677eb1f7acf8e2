package textsearch

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(VectorType.Type)
	r.AddType(QueryType.Type)
	addNames(r)
	addVectorFunctions(r)
	addQueryFunctions(r)
	addRanking(r)
	addDocumentFunctions(r)
	addInspection(r)
	addTriggers(r)
}

type values = []types.Value

// addConfigured adds a function whose first argument is a configuration, and another that takes the default one.
func addConfigured[R any](
	r *functions.Registry, name string, args []*types.Type, result typed.Type[R], f func(context.Context, *Configuration, values) R,
) {
	given := func(ctx *functions.Context, args values) R {
		return f(ctx.Cancel, configurationOf(ctx, args[0]), args[1:])
	}
	byDefault := func(ctx *functions.Context, args values) R {
		return f(ctx.Cancel, defaultConfiguration(ctx), args)
	}
	r.Add(
		configured(functions.Immutable, typed.Function(name, slices.Concat(typed.Takes(ConfigurationType.Type), args), result, given)),
		configured(functions.Stable, typed.Function(name, args, result, byDefault)),
	)
}

func configured(volatility functions.Volatility, f functions.Function) functions.Function {
	f.ReadsSearchConfiguration = true
	return typed.With(volatility, f)
}

func weightOf(letter types.Value) int {
	weight := weightNamed((types.Char.Text(nil, letter) + " ")[0])
	if weight < 0 {
		typed.Fail(sqlerr.InvalidParameterValue, "unrecognized weight: \"%s\"", types.Char.Text(nil, letter))
	}
	return weight
}

func (v Vector) weighted(letter types.Value, applies func(lexeme string) bool) Vector {
	weight := weightOf(letter)
	return v.edited(func(e Entry) ([]position, bool) {
		if !applies(e.Lexeme) {
			return e.positions(), true
		}
		return typed.Map(e.positions(), func(p position) position { return positionOf(p.number(), weight) }), true
	})
}

func among(words ...string) func(string) bool {
	sorted := slices.Sorted(slices.Values(words))
	return func(word string) bool {
		_, found := slices.BinarySearch(sorted, word)
		return found
	}
}

func (v Vector) without(words []string) Vector {
	unwanted := among(words...)
	return v.edited(func(e Entry) ([]position, bool) { return e.positions(), !unwanted(e.Lexeme) })
}

func (v Vector) filtered(array types.Value) Vector {
	letters := array.List().Items
	wanted := &Query{}
	for _, letter := range letters {
		if letter.IsNull() {
			typed.Fail(sqlerr.NullValueNotAllowed, "weight array may not contain nulls")
		}
		wanted.weights |= 1 << weightOf(letter)
	}
	return v.edited(func(e Entry) ([]position, bool) {
		kept := slices.DeleteFunc(e.positions(), func(p position) bool { return len(letters) == 0 || !wanted.admits(p) })
		return kept, len(kept) > 0
	})
}

func vectorOfArray(array types.Value) Vector {
	all := lexemes{}
	for _, item := range array.List().Items {
		if item.IsNull() {
			typed.Fail(sqlerr.NullValueNotAllowed, "lexeme array may not contain nulls")
		}
		if item.Str() == "" {
			typed.Fail(sqlerr.ZeroLengthString, "lexeme array may not contain empty strings")
		}
		all[checkLexeme(item.Str())] = nil
	}
	return all.vector()
}

func unnestVector(_ *functions.Context, args values) (rows []values) {
	for e := range VectorType.Get(args[0]).Entries {
		row := values{types.NewString(e.Lexeme), types.Null, types.Null}
		if positions := e.positions(); len(positions) > 0 {
			row[1] = types.NewArray(typed.Map(positions, func(p position) types.Value { return types.NewInt(int64(p.number())) }))
			row[2] = typed.Texts.Put(typed.Map(positions, func(p position) string { return string("DCBA"[p.weight()]) }))
		}
		rows = append(rows, row)
	}
	return rows
}

func addVectorFunctions(r *functions.Registry) {
	vector, letter := VectorType, typed.Raw(types.Char)
	columns := []schema.Column{
		schema.NewColumn("lexeme", types.Text), schema.NewColumn("positions", types.Int2.Array),
		schema.NewColumn("weights", types.Text.Array),
	}
	r.AddAs(typed.Binary("||", vector, vector, vector, concatenate), "tsvector_concat")
	r.Add(
		typed.Unary("length", vector, typed.Int4, func(v Vector) int64 { return int64(v.length()) }),
		typed.Unary("strip", vector, vector,
			func(v Vector) Vector { return v.edited(func(Entry) ([]position, bool) { return nil, true }) }),
		typed.Binary("setweight", vector, letter, vector, func(v Vector, weight types.Value) Vector {
			return v.weighted(weight, func(string) bool { return true })
		}),
		typed.Ternary("setweight", vector, letter, typed.Texts, vector, func(v Vector, weight types.Value, words []string) Vector {
			return v.weighted(weight, among(words...))
		}),
		typed.Binary("ts_delete", vector, typed.Text, vector, func(v Vector, word string) Vector { return v.without([]string{word}) }),
		typed.Binary("ts_delete", vector, typed.Texts, vector, Vector.without),
		typed.Binary("ts_filter", vector, typed.Raw(types.Char.Array), vector, Vector.filtered),
		typed.Unary("tsvector_to_array", vector, typed.Texts, func(v Vector) []string { return slices.Sorted(maps.Keys(v.lexemes())) }),
		typed.Unary("array_to_tsvector", typed.Raw(types.Text.Array), vector, vectorOfArray),
		typed.Table("unnest", typed.Takes(vector.Type), columns, unnestVector),
	)
}

func addQueryFunctions(r *functions.Registry) {
	query := QueryType
	joining := func(name string, operator Operator, distance int) functions.Function {
		return typed.Binary(name, query, query, query, func(a, b *Query) *Query { return join(operator, a, b, distance) })
	}
	match := typed.Binary("@@", VectorType, query, typed.Bool, Vector.matches)
	contains := typed.Binary("@>", query, query, typed.Bool, func(a, b *Query) bool {
		lexemes := func(q *Query) []string {
			return typed.Map(q.appendOperands(nil), func(o *Query) string { return o.Lexeme })
		}
		has := among(lexemes(a)...)
		return !slices.ContainsFunc(lexemes(b), func(lexeme string) bool { return !has(lexeme) })
	})
	r.AddAs(match, "@@@", "ts_match_vq")
	r.AddAs(typed.Swapped("@@", match), "@@@", "ts_match_qv")
	r.AddAs(joining("<->", Phrase, 1), "tsquery_phrase")
	r.AddAs(joining("&&", And, 0), "tsquery_and")
	r.AddAs(joining("||", Or, 0), "tsquery_or")
	r.AddAs(typed.Unary("!!", query, query, negate), "tsquery_not")
	r.Add(
		contains, typed.Swapped("<@", contains),
		typed.Ternary("tsquery_phrase", query, query, typed.Int4, query, func(a, b *Query, distance int64) *Query {
			return join(Phrase, a, b, checkDistance(int(distance)))
		}),
		typed.Unary("numnode", query, typed.Int4, func(q *Query) int64 { return int64(q.nodes()) }),
		typed.Unary("querytree", query, typed.Text, func(q *Query) string {
			if q != nil && q.Positive() == nil {
				return "T"
			}
			return string(q.Positive().appendText(nil, 0))
		}),
		typed.Ternary("ts_rewrite", query, query, query, query, (*Query).rewritten),
		functions.Function{
			Name: "ts_rewrite", Args: typed.Takes(query.Type, types.Text), Result: query.Type,
			Specialize: func(*functions.Function) error { return sqlerr.Unsupported("ts_rewrite over a query") },
		},
	)
	for name, parse := range map[string]func(*Configuration, string) *Query{
		"to_tsquery": (*Configuration).toQuery, "plainto_tsquery": (*Configuration).plainQuery,
		"phraseto_tsquery": (*Configuration).phraseQuery, "websearch_to_tsquery": (*Configuration).webQuery,
	} {
		addConfigured(r, name, typed.Takes(types.Text), query, func(_ context.Context, c *Configuration, args values) *Query {
			return parse(c, args[0].Str())
		})
	}
	for _, t := range typed.Takes(types.Text, query.Type) {
		r.Add(configured(functions.Stable,
			typed.Function("@@", typed.Takes(types.Text, t), typed.Bool, func(ctx *functions.Context, args values) bool {
				c := defaultConfiguration(ctx)
				if t == types.Text {
					return c.toVector(ctx.Cancel, args[0].Str()).matches(c.plainQuery(args[1].Str()))
				}
				return c.toVector(ctx.Cancel, args[0].Str()).matches(query.Get(args[1]))
			})))
	}
}

func addRanking(r *functions.Registry) {
	all := typed.Takes(types.Float4.Array, VectorType.Type, QueryType.Type, types.Int4)
	for name, score := range map[string]func(context.Context, weights, Vector, *Query, int64) float64{"ts_rank": rank,
		"ts_rank_cd": rankByCovers} {
		for _, takes := range [][]*types.Type{all, all[:3], all[1:], all[1:3]} {
			r.Add(typed.Function(name, takes, typed.Float4, func(ctx *functions.Context, args values) float64 {
				w, method := defaultWeights, int64(0)
				if takes[0] == all[0] {
					w = weightsOf(args[0])
					args = args[1:]
				}
				if len(args) > 2 {
					method = args[2].Int()
				}
				return score(ctx.Cancel, w, VectorType.Get(args[0]), QueryType.Get(args[1]), method)
			}))
		}
	}
}

func addInspection(r *functions.Registry) {
	columns := func(last ...string) []schema.Column {
		text := typed.Map(last, func(name string) schema.Column { return schema.NewColumn(name, types.Text) })
		return slices.Insert(text, 0, schema.NewColumn("tokid", types.Int4))
	}
	checkParser := func(name types.Value) {
		if strings.TrimPrefix(name.Str(), "pg_catalog.") != "default" {
			typed.Fail(sqlerr.UndefinedObject, "text search parser \"%s\" does not exist", name.Str())
		}
	}
	r.Add(
		typed.With(functions.Stable, typed.Function("get_current_ts_config", nil, ConfigurationType,
			func(ctx *functions.Context, _ values) int64 {
				return int64(defaultConfiguration(ctx).ID)
			})),
		typed.Binary("ts_lexize", DictionaryType, typed.Text, typed.Raw(types.Text.Array), lexize),
		typed.Table("ts_parse", typed.Takes(types.Text, types.Text), columns("token"),
			func(_ *functions.Context, args values) (rows []values) {
				checkParser(args[0])
				for t := range tokens(args[1].Str()) {
					rows = append(rows, values{types.NewInt(int64(t.kind)), types.NewString(t.text)})
				}
				return rows
			}),
	)
	for _, parser := range typed.Takes(types.Text, types.OID) {
		r.Add(typed.Table("ts_token_type", typed.Takes(parser), columns("alias", "description"),
			func(_ *functions.Context, args values) (rows []values) {
				if parser == types.Text {
					checkParser(args[0])
				}
				for kind, names := range tokenNames[1:] {
					rows = append(rows, values{types.NewInt(int64(kind + 1)), types.NewString(names[0]), types.NewString(names[1])})
				}
				return rows
			}))
	}
}
