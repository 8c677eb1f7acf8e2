package functions

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addByteaEncodeFunctions(r *Registry) {
	r.Add(
		pure("encode", takes(types.Bytea, types.Text), types.Text, binaryValue(encodeBytes)),
		pure("decode", takes(types.Text, types.Text), types.Bytea, binaryValue(decodeBytes)),
	)
}

func unrecognizedFormat(format types.Value) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized encoding: "%s"`, format.Str())
}

// sized refuses a string that has grown too large to be a value.
func sized(s string) (types.Value, error) {
	if len(s) > types.MaxValueSize {
		return types.Null, errValueTooLarge
	}
	return types.NewString(s), nil
}

func encodeBytes(data, format types.Value) (types.Value, error) {
	switch ctype.ASCII.Lower(format.Str()) {
	case "hex":
		return sized(hex.EncodeToString([]byte(data.Str())))
	case "escape":
		return sized(string(types.AppendEscaped(nil, data.Str(), func(c byte) bool { return c != 0 && c < utf8.RuneSelf })))
	case "base64":
		const bytesInLine = 57
		var text []byte
		rest := []byte(data.Str())
		for ; len(rest) >= bytesInLine; rest = rest[bytesInLine:] {
			text = append(base64.StdEncoding.AppendEncode(text, rest[:bytesInLine]), '\n')
		}
		return sized(string(base64.StdEncoding.AppendEncode(text, rest)))
	}
	return types.Null, unrecognizedFormat(format)
}

func decodeBytes(text, format types.Value) (types.Value, error) {
	switch ctype.ASCII.Lower(format.Str()) {
	case "hex":
		return types.DecodeHex(text.Str())
	case "escape":
		return types.DecodeEscaped(text.Str())
	case "base64":
		return decodeBase64(text.Str())
	}
	return types.Null, unrecognizedFormat(format)
}

var withoutWhiteSpace = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "")

func decodeBase64(text string) (types.Value, error) {
	text = withoutWhiteSpace.Replace(text)
	data, err := base64.StdEncoding.DecodeString(text)
	if err == nil {
		return types.NewString(string(data)), nil
	}
	for i, r := range text {
		switch {
		case r == '=' && i%4 < 2:
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case !ctype.ASCII.IsAlnum(r) && !strings.ContainsRune("+/=", r):
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, r)
		}
	}
	return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 end sequence").
		WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
}
