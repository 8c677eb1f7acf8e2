package functions

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/eddydb/eddy/sql/charset"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addTextConvertFunctions(r *Registry) {
	text := types.Text
	bytea := types.Bytea
	name := types.Name
	utf8Name := types.NewString("UTF8")
	stable := func(name string, args []*types.Type, result *types.Type, scalar Scalar) Function {
		return Function{Name: name, Args: args, Result: result, Volatility: Stable, Scalar: scalar}
	}
	r.Add(
		stable("convert", takes(bytea, name, name), bytea, func(_ *Context, args []types.Value) (types.Value, error) {
			return transcode(args[0], args[1], args[2])
		}),
		stable("convert_to", takes(text, name), bytea, binaryValue(func(s, to types.Value) (types.Value, error) {
			return transcode(s, utf8Name, to)
		})),
		stable("convert_from", takes(bytea, name), text, binaryValue(func(s, from types.Value) (types.Value, error) {
			return transcode(s, from, utf8Name)
		})),
		stable("length", takes(bytea, name), types.Int4, binaryValue(func(s, from types.Value) (types.Value, error) {
			decoded, err := transcode(s, from, utf8Name)
			if err != nil {
				return types.Null, err
			}
			return types.NewInt(characterCount(decoded.Str())), nil
		})),
		sessionFact("getdatabaseencoding", func(*Context) types.Value { return utf8Name }),
		Function{
			Name: "pg_client_encoding", Result: name, Volatility: SessionBound,
			Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
				return currentSetting(ctx, []types.Value{types.NewString("client_encoding")})
			},
		},
	)
}

// byteEncoding has one byte a character or, if table is nil, is UTF-8.
type byteEncoding struct {
	name  string
	table *charmap.Charmap
}

func byteEncodingNamed(name, role string) (byteEncoding, error) {
	found, known := charset.Named(name)
	table, singleByte := found.(*charmap.Charmap)
	switch {
	case !known:
		return byteEncoding{}, sqlerr.New(sqlerr.InvalidParameterValue, `invalid %s encoding name "%s"`, role, name)
	case found != nil && !singleByte:
		return byteEncoding{}, sqlerr.Unsupported("converting text in the encoding %s", name)
	}
	return byteEncoding{strings.ToUpper(name), table}, nil
}

// keepsControl reports whether r is a control that has its own code as its byte,
// which the tables of most ISO encodings leave out.
func (e byteEncoding) keepsControl(r rune) bool {
	return unicode.IsControl(r) && strings.HasPrefix(e.table.String(), "ISO")
}

func (e byteEncoding) decode(data string) (string, error) {
	if e.table == nil {
		return data, types.CheckText(data)
	}
	var text strings.Builder
	for _, c := range []byte(data) {
		r := e.table.DecodeByte(c)
		switch {
		case c == 0:
			return "", sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, e.name)
		case e.keepsControl(rune(c)):
			r = rune(c)
		case r == utf8.RuneError:
			return "", untranslatable(string([]byte{c}), e.name, "UTF8")
		}
		text.WriteRune(r)
	}
	return text.String(), nil
}

func (e byteEncoding) encode(text string) (types.Value, error) {
	if e.table == nil {
		return sized(text)
	}
	var data strings.Builder
	for _, r := range text {
		c, found := e.table.EncodeRune(r)
		if e.keepsControl(r) {
			c = byte(r)
		} else if !found {
			return types.Null, untranslatable(string(r), "UTF8", e.name)
		}
		data.WriteByte(c)
	}
	return types.NewString(data.String()), nil
}

func untranslatable(character, from, to string) error {
	return sqlerr.New(sqlerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from, to)
}

func transcode(data, from, to types.Value) (types.Value, error) {
	source, err := byteEncodingNamed(from.Str(), "source")
	if err != nil {
		return types.Null, err
	}
	destination, err := byteEncodingNamed(to.Str(), "destination")
	if err != nil {
		return types.Null, err
	}
	text, err := source.decode(data.Str())
	if err != nil {
		return types.Null, err
	}
	return destination.encode(text)
}
