package trigram

import (
	"context"
	"strconv"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

type measure func(cancel context.Context, a, b string) float32

// Add adds the functions and operators.
func Add(r *functions.Registry) {
	byExtent := func(wholeWords bool) measure {
		return func(cancel context.Context, phrase, text string) float32 {
			return bestExtent(cancel, phrase, text, wholeWords)
		}
	}
	addMeasure(r, "similarity", similarity, "%", "<->", func(s types.Search) float64 { return s.Similarity })
	near, distance := addMeasure(r, "word_similarity", byExtent(false), "<%", "<<->", func(s types.Search) float64 {
		return s.WordSimilarity
	})
	r.Add(typed.Swapped("%>", near), typed.Swapped("<->>", distance))
	strictThreshold := func(s types.Search) float64 { return s.StrictWordSimilarity }
	near, distance = addMeasure(r, "strict_word_similarity", byExtent(true), "<<%", "<<<->", strictThreshold)
	r.Add(typed.Swapped("%>>", near), typed.Swapped("<->>>", distance))
	r.Add(
		typed.Unary("show_trgm", typed.Text, typed.Texts, func(text string) []string { return typed.Map(Of(text), Trigram.String) }),
		typed.With(functions.Stable, typed.Function("show_limit", nil, typed.Float4, func(ctx *functions.Context, _ []types.Value) float64 {
			return ctx.Search.Similarity
		})),
		typed.With(functions.Volatile, typed.Function("set_limit", typed.Takes(types.Float4), typed.Float4, setLimit)),
	)
}

// addMeasure adds a measure's function, and the operators for whether it reaches a threshold and for the distance.
func addMeasure(
	r *functions.Registry, name string, of measure, nearSymbol, distanceSymbol string, threshold func(types.Search) float64,
) (near, distance functions.Function) {
	texts := typed.Takes(types.Text, types.Text)
	value := func(ctx *functions.Context, args []types.Value) float64 {
		return float64(of(ctx.Cancel, args[0].Str(), args[1].Str()))
	}
	near = typed.With(functions.Stable, typed.Function(nearSymbol, texts, typed.Bool,
		func(ctx *functions.Context, args []types.Value) bool {
			return value(ctx, args) >= threshold(ctx.Search)
		}))
	distance = typed.Function(distanceSymbol, texts, typed.Float4, func(ctx *functions.Context, args []types.Value) float64 {
		return 1 - value(ctx, args)
	})
	r.Add(typed.Function(name, texts, typed.Float4, value), near, distance)
	return near, distance
}

func setLimit(ctx *functions.Context, args []types.Value) float64 {
	typed.Must(ctx.Session.SetSetting("pg_trgm.similarity_threshold", strconv.FormatFloat(args[0].Float(), 'g', -1, 32), false))
	return args[0].Float()
}
