package functions

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	for key, find := range map[*types.Type]jsonFinder{types.Text: findJSONField, types.Int4: findJSONElement} {
		register(
			pure("->", takes(types.JSON, key), types.JSON, extractJSON(find, func(part json.RawMessage) (types.Value, error) {
				return types.NewString(string(part)), nil
			})),
			pure("->>", takes(types.JSON, key), types.Text, extractJSON(find, jsonAsText)),
		)
	}
	register(
		pure("json_typeof", takes(types.JSON), types.Text, rewriting(jsonKind)),
		pure("json_array_length", takes(types.JSON), types.Int4, jsonArrayLength),
	)
}

// jsonFinder returns a part of a document as it was written, or nil.
type jsonFinder func(document string, key types.Value) (json.RawMessage, error)

func extractJSON(find jsonFinder, convert func(json.RawMessage) (types.Value, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		part, err := find(args[0].Str(), args[1])
		if part == nil {
			return types.Null, err
		}
		return convert(part)
	}
}

func jsonKind(document string) string {
	switch strings.TrimLeft(document, " \t\r\n")[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

// decodeJSON reads a valid document, which fails only if functions have nested
// it more deeply than input may be.
func decodeJSON[T any](document string) (decoded T, err error) {
	if json.Unmarshal([]byte(document), &decoded) != nil {
		return decoded, types.ErrJSONTooDeep
	}
	return decoded, nil
}

// findJSONField finds the last of several fields with the same name.
func findJSONField(document string, name types.Value) (json.RawMessage, error) {
	if jsonKind(document) != "object" {
		return nil, nil
	}
	fields, err := decodeJSON[map[string]json.RawMessage](document)
	return fields[name.Str()], err
}

func findJSONElement(document string, index types.Value) (json.RawMessage, error) {
	if jsonKind(document) != "array" {
		return nil, nil
	}
	elements, err := decodeJSON[[]json.RawMessage](document)
	i := int(index.Int())
	if i < 0 {
		i += len(elements)
	}
	if i < 0 || i >= len(elements) {
		return nil, err
	}
	return elements[i], nil
}

func jsonAsText(part json.RawMessage) (types.Value, error) {
	written := string(part)
	switch {
	case written == "null":
		return types.Null, nil
	case written[0] != '"':
		return types.NewString(written), nil
	}
	s, err := decodeJSON[string](written)
	switch {
	case strings.Contains(s, "\x00"):
		return types.Null, sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`)
	case hadLoneSurrogate(written, s):
		return types.Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").
			WithDetail("Unicode surrogates must come in pairs.")
	}
	return types.NewString(s), err
}

// hadLoneSurrogate looks for a replacement character that decoding put in.
func hadLoneSurrogate(written, decoded string) bool {
	const replacement = string(unicode.ReplacementChar)
	count := strings.Count(decoded, replacement)
	if count == 0 {
		return false
	}
	escapes := lowerASCII(strings.ReplaceAll(written, `\\`, ""))
	return count > strings.Count(written, replacement)+strings.Count(escapes, `\ufffd`)
}

func jsonArrayLength(_ *Context, args []types.Value) (types.Value, error) {
	switch jsonKind(args[0].Str()) {
	case "array":
		elements, err := decodeJSON[[]json.RawMessage](args[0].Str())
		return types.NewInt(int64(len(elements))), err
	case "object":
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a non-array")
	}
	return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a scalar")
}
