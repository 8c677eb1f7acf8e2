package textsearch

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addDocumentFunctions(r *functions.Registry) {
	addConfigured(r, "to_tsvector", typed.Takes(types.Text), VectorType,
		func(cancel context.Context, c *Configuration, args values) Vector {
			return c.toVector(cancel, args[0].Str())
		})
	for _, t := range typed.Takes(types.JSON, types.JSONB) {
		addConfigured(r, "to_tsvector", typed.Takes(t), VectorType, func(cancel context.Context, c *Configuration, args values) Vector {
			return c.toVector(cancel, textsIn(args[0].Str(), []string{"string"})...)
		})
		addConfigured(r, t.Name+"_to_tsvector", typed.Takes(t, types.JSONB), VectorType,
			func(cancel context.Context, c *Configuration, args values) Vector {
				return c.toVector(cancel, textsIn(args[0].Str(), kindsIn(jsondoc.Of(args[1].Str())))...)
			})
	}
	for _, t := range []typed.Type[string]{typed.Text, typed.JSON, typed.JSONB} {
		write := func(cancel context.Context, c *Configuration, args values) string {
			options := parseHeadlineOptions(append(args[2:len(args):len(args)], types.NewString(""))[0].Str())
			mark := func(text string) string { return c.headline(cancel, text, QueryType.Get(args[1]), options) }
			if t.Type == types.Text {
				return mark(args[0].Str())
			}
			return string(appendMarked(nil, jsondoc.Of(args[0].Str()).Outlined(), mark))
		}
		addConfigured(r, "ts_headline", typed.Takes(t.Type, QueryType.Type), t, write)
		addConfigured(r, "ts_headline", typed.Takes(t.Type, QueryType.Type, types.Text), t, write)
	}
}

var jsonKinds = map[jsondoc.Kind]string{jsondoc.String: "string", jsondoc.Number: "numeric", jsondoc.Boolean: "boolean"}

// kindsIn reads the filter of json_to_tsvector.
func kindsIn(filter jsondoc.Value) (kinds []string) {
	all := []string{"string", "numeric", "boolean", "key"}
	flags := []jsondoc.Value{filter}
	if filter.Kind() == jsondoc.Array {
		flags = slices.Collect(filter.Elements())
	}
	for _, flag := range flags {
		if flag.Kind() != jsondoc.String {
			typed.Fail(sqlerr.InvalidParameterValue, "flag array element is not a string")
		}
		switch kind := strings.ToLower(flag.Unquoted()); {
		case kind == "all":
			kinds = append(kinds, all...)
		case slices.Contains(all, kind):
			kinds = append(kinds, kind)
		default:
			typed.Fail(sqlerr.InvalidParameterValue, "wrong flag in flag array: \"%s\"", flag.Unquoted())
		}
	}
	return kinds
}

// textsIn returns the keys and the scalars of a document that are of some kinds.
func textsIn(document string, kinds []string) (texts []string) {
	var walk func(v jsondoc.Value)
	walk = func(v jsondoc.Value) {
		switch kind := v.Kind(); {
		case kind == jsondoc.Array:
			for element := range v.Elements() {
				walk(element)
			}
		case kind == jsondoc.Object:
			for key, member := range v.Members() {
				if slices.Contains(kinds, "key") {
					texts = append(texts, key.Unquoted())
				}
				walk(member)
			}
		case !slices.Contains(kinds, jsonKinds[kind]):
		case kind == jsondoc.String:
			texts = append(texts, v.Unquoted())
		default:
			texts = append(texts, v.Text)
		}
	}
	walk(jsondoc.Of(document).Outlined())
	return texts
}

// appendMarked writes a document with each string changed.
func appendMarked(dst []byte, v jsondoc.Value, mark func(string) string) []byte {
	closed := func(bracket byte) []byte { return append(bytes.TrimSuffix(dst, []byte(",")), bracket) }
	switch v.Kind() {
	case jsondoc.String:
		return jsondoc.AppendQuoted(dst, mark(v.Unquoted()))
	case jsondoc.Array:
		dst = append(dst, '[')
		for element := range v.Elements() {
			dst = append(appendMarked(dst, element, mark), ',')
		}
		return closed(']')
	case jsondoc.Object:
		dst = append(dst, '{')
		for key, member := range v.Members() {
			dst = append(appendMarked(append(append(dst, key.Text...), ':'), member, mark), ',')
		}
		return closed('}')
	}
	return append(dst, v.Text...)
}
