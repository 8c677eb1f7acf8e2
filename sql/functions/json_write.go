package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// jsonWriter builds a document as json spells it, and writes no more values
// after an error. A jsonb is made canonical at the end.
type jsonWriter struct {
	flavor   jsonFlavor
	document []byte
	err      error
}

var (
	errNullJSONKey      = sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")
	errDuplicateJSONKey = sqlerr.New(sqlerr.DuplicateJSONKey, "duplicate JSON object key value")
)

func (w *jsonWriter) punctuate(s string) { w.document = append(w.document, s...) }

// next starts a part of the one container that the writer is filling.
func (w *jsonWriter) next(separator string) {
	if len(w.document) > 0 {
		w.punctuate(separator)
	}
}

func (w *jsonWriter) value(ctx *Context, t *types.Type, v types.Value) {
	size := 0 // only a string is large enough to measure beforehand
	switch {
	case v.IsNull():
	case isJSON(t):
		size = len(v.Str())
	case v.Kind() == types.KindString:
		size = jsondoc.QuotedSize(v.Str())
	}
	switch {
	case w.err != nil:
	case len(w.document)+size > types.MaxValueSize:
		w.err = errValueTooLarge
	default:
		w.document = t.AppendJSONValue(&ctx.Env, w.document, v, false)
	}
}

// key writes a value's JSON form, in quotes if it has none.
func (w *jsonWriter) key(ctx *Context, t *types.Type, v types.Value) {
	start := len(w.document)
	switch {
	case v.IsNull():
		w.err = errNullJSONKey
	case isJSON(t) || v.Kind() == types.KindList:
		w.err = invalidParameter("key value must be scalar, not array, composite, or json")
	}
	w.value(ctx, t, v)
	if w.err == nil && w.document[start] != '"' {
		w.document = append(slices.Insert(w.document, start, '"'), '"')
	}
}

// enclosed returns what was written, between brackets. More can follow.
func (w *jsonWriter) enclosed(opening, closing string) (types.Value, error) {
	if w.err != nil {
		return types.Null, w.err
	}
	return w.flavor.finish(opening + string(w.document) + closing)
}

// JSONRules are the options of a function that makes an array or an object.
type JSONRules struct {
	// AbsentOnNull leaves out the values that are NULL.
	AbsentOnNull bool
	// UniqueKeys refuses a key that is given twice, even with a value that is left out.
	UniqueKeys bool
}

// jsonObjectWriter writes the members of an object.
type jsonObjectWriter struct {
	jsonWriter
	rules JSONRules
	seen  map[string]bool
}

func (w *jsonObjectWriter) member(ctx *Context, argTypes []*types.Type, pair []types.Value) error {
	before := len(w.document)
	w.next(", ")
	start := len(w.document)
	w.key(ctx, argTypes[0], pair[0])
	if w.err == nil && w.rules.UniqueKeys {
		key := string(w.document[start:])
		if w.seen[key] {
			return errDuplicateJSONKey
		}
		if w.seen == nil {
			w.seen = map[string]bool{}
		}
		w.seen[key] = true
	}
	if w.rules.AbsentOnNull && pair[1].IsNull() {
		w.document = w.document[:before]
		return w.err
	}
	w.punctuate(" : ")
	w.value(ctx, argTypes[1], pair[1])
	return w.err
}
