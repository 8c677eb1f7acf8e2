package functions

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addTextFormatFunctions(r *Registry) {
	for _, args := range [][]*types.Type{{types.Text}, {types.Text, types.Any}} {
		r.Add(Function{
			Name: "format", Args: args, Variadic: len(args) > 1, Result: types.Text,
			Volatility: Stable, CalledOnNull: true, Specialize: specializeFormat,
		})
	}
}

func specializeFormat(f *Function) error {
	argTypes := slices.Clone(f.Args)
	f.Scalar = func(ctx *Context, args []types.Value) (types.Value, error) { return formatText(ctx, argTypes, args) }
	return nil
}

// textFormatter reads the specifiers of format(): %[position$][-][width | *[position$]]type.
type textFormatter struct {
	env      *types.Env
	argTypes []*types.Type
	args     []types.Value
	rest     string
	// used is the argument last taken, where 0 is the format itself.
	used int
}

const formatHint = `For a single "%" use "%%".`

func formatText(ctx *Context, argTypes []*types.Type, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	f := textFormatter{env: &ctx.Env, argTypes: argTypes, args: args, rest: args[0].Str()}
	var out strings.Builder
	for out.Len() <= types.MaxValueSize {
		plain, rest, found := strings.Cut(f.rest, "%")
		out.WriteString(plain)
		if !found {
			break
		}
		f.rest = rest
		field, err := f.field()
		if err != nil {
			return types.Null, err
		}
		out.WriteString(field)
	}
	return sized(out.String())
}

func (f *textFormatter) skip(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

func (f *textFormatter) number() (n int, found bool, _ error) {
	rest := strings.TrimLeft(f.rest, "0123456789")
	digits := f.rest[:len(f.rest)-len(rest)]
	f.rest = rest
	if digits == "" {
		return 0, false, nil
	}
	parsed, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0, false, errFormatNumber
	}
	return int(parsed), true, nil
}

var errFormatNumber = sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range")

// position reads n$, or returns 0.
func (f *textFormatter) position() (int, error) {
	before := f.rest
	n, found, err := f.number()
	switch {
	case !found || !f.skip("$"):
		f.rest = before
		return 0, err
	case n == 0:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	}
	return n, nil
}

// argument returns the text of the argument at a position or, for 0, of the next.
func (f *textFormatter) argument(position int) (text string, isNull bool, _ error) {
	f.used++
	if position > 0 {
		f.used = position
	}
	switch {
	case f.used >= len(f.args):
		return "", false, sqlerr.New(sqlerr.InvalidParameterValue, "too few arguments for format()")
	case f.args[f.used].IsNull():
		return "", true, nil
	}
	return f.argTypes[f.used].Text(f.env, f.args[f.used]), false, nil
}

// width is negative for a field that is aligned to the left.
func (f *textFormatter) width() (width int, err error) {
	left := false
	for f.skip("-") {
		left = true
	}
	if f.skip("*") {
		width, err = f.widthArgument()
	} else {
		width, _, err = f.number()
	}
	if left {
		width = min(width, -width)
	}
	return width, err
}

func (f *textFormatter) widthArgument() (int, error) {
	position, err := f.position()
	if err != nil {
		return 0, err
	}
	if _, found, _ := f.number(); found {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `width argument position must be ended by "$"`)
	}
	text, isNull, err := f.argument(position)
	if isNull || err != nil {
		return 0, err
	}
	width, err := types.Int4.Parse(f.env, text)
	if width.Int() == math.MinInt32 {
		return 0, errFormatNumber
	}
	return int(width.Int()), err
}

// field renders the specifier after a percent sign.
func (f *textFormatter) field() (string, error) {
	if f.skip("%") {
		return "%", nil
	}
	position, err := f.position()
	if err != nil {
		return "", err
	}
	width, err := f.width()
	if err != nil {
		return "", err
	}
	text, err := f.converted(position)
	missing := max(max(width, -width)-utf8.RuneCountInString(text), 0)
	switch {
	case err != nil:
		return "", err
	case missing > types.MaxValueSize:
		return "", errValueTooLarge
	case width < 0:
		return text + strings.Repeat(" ", missing), nil
	}
	return strings.Repeat(" ", missing) + text, nil
}

func (f *textFormatter) converted(position int) (string, error) {
	conversion, size := utf8.DecodeRuneInString(f.rest)
	switch f.rest = f.rest[size:]; {
	case size == 0:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "unterminated format() type specifier").WithHint("%s", formatHint)
	case !strings.ContainsRune("sIL", conversion):
		return "", sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized format() type specifier "%c"`, conversion).
			WithHint("%s", formatHint)
	}
	text, isNull, err := f.argument(position)
	switch {
	case err != nil || conversion == 's':
		return text, err
	case conversion == 'L' && isNull:
		return "NULL", nil
	case conversion == 'L':
		return parser.QuoteLiteral(text), nil
	case isNull:
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	}
	return parser.QuoteIdentifier(text), nil
}
