package functions

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/numberformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// MaxTemplateSize bounds the template of a formatting function.
const MaxTemplateSize = 16 << 10

// templated registers a function whose second argument is a template.
func templated(name string, subject, result *types.Type, apply func(ctx *Context, v types.Value, template string) (types.Value, error)) {
	register(Function{Name: name, Args: takes(subject, types.Text), Result: result, Volatility: Stable, Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
		if len(args[1].Str()) > MaxTemplateSize {
			return types.Null, sqlerr.New(sqlerr.ProgramLimitExceeded, "template is longer than %d bytes", MaxTemplateSize)
		}
		return apply(ctx, args[0], args[1].Str())
	}})
}

func init() {
	for _, f := range timestampFlavors {
		templated("to_char", f.Type, types.Text, func(ctx *Context, v types.Value, template string) (types.Value, error) {
			if !asTimestamp(v).Finite() || template == "" {
				return types.Null, nil
			}
			text, err := asTimestamp(v).Format(template, f.shownZone(ctx))
			return types.NewString(text), err
		})
	}
	templated("to_char", types.Interval, types.Text, func(_ *Context, v types.Value, template string) (types.Value, error) {
		if template == "" {
			return types.Null, nil
		}
		text, err := asInterval(v).Format(template)
		return types.NewString(text), err
	})
	for _, t := range takes(types.Int4, types.Int8, types.Numeric, types.Float4, types.Float8) {
		templated("to_char", t, types.Text, func(_ *Context, v types.Value, template string) (types.Value, error) {
			return formatNumber(t, v, template)
		})
	}
	templated("to_timestamp", types.Text, types.TimestampTZ, func(ctx *Context, v types.Value, template string) (types.Value, error) {
		return timeResult(datetime.ScanInstant(v.Str(), template, ctx.Zone))
	})
	templated("to_date", types.Text, types.Date, func(_ *Context, v types.Value, template string) (types.Value, error) {
		return timeResult(datetime.ScanDate(v.Str(), template))
	})
	templated("to_number", types.Text, types.Numeric, scanNumber)
}

func formatNumber(from *types.Type, v types.Value, template string) (types.Value, error) {
	t, err := numberformat.Parse(template)
	switch {
	case err != nil:
		return types.Null, err
	case v.Kind() == types.KindFloat:
		return types.NewString(formatFloat(t, v.Float(), map[*types.Type]int{types.Float4: 6, types.Float8: 15}[from])), nil
	case v.Kind() == types.KindInt:
		v = types.NewCompactNumeric(v.Int(), 0)
	}
	d := new(apd.Decimal).Set(v.Numeric())
	switch {
	case d.Form != apd.Finite && t.Scientific:
		return types.NewString(t.FormatScientific("")), nil
	case d.Form != apd.Finite:
		return types.NewString(t.Format(d.String())), nil
	case t.Scientific:
		var exponent int32
		if !d.IsZero() {
			exponent = int32(d.NumDigits()) + d.Exponent - 1
		}
		d.Exponent -= exponent
		return types.NewString(t.FormatScientific(fmt.Sprintf("%se%+03d", decimal.Round(d, t.Places, decimal.HalfAwayFromZero).Text('f'), exponent))), nil
	}
	d.Coeff.Mul(&d.Coeff, new(apd.BigInt).Exp(apd.NewBigInt(10), apd.NewBigInt(int64(t.Shift)), nil))
	return types.NewString(t.Format(decimal.Round(d, t.Places, decimal.HalfAwayFromZero).Text('f'))), nil
}

// formatFloat shows no decimals beyond the type's significant digits.
func formatFloat(t *numberformat.Template, f float64, significant int) string {
	finite := !math.IsNaN(f) && !math.IsInf(f, 0)
	switch {
	case t.Scientific && finite:
		return t.FormatScientific(strconv.FormatFloat(f, 'e', t.Places, 64))
	case t.Scientific:
		return t.FormatScientific("")
	case !finite:
		return t.Format(strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f)))
	}
	f *= math.Pow10(t.Shift)
	whole := len(strconv.FormatFloat(math.Abs(f), 'f', 0, 64))
	return t.Format(strconv.FormatFloat(f, 'f', min(t.Places, max(0, significant-whole)), 64))
}

func scanNumber(ctx *Context, v types.Value, template string) (types.Value, error) {
	t, err := numberformat.Parse(template)
	if err != nil || template == "" {
		return types.Null, err
	}
	text, err := t.Scan(v.Str())
	if err != nil {
		return types.Null, err
	}
	number, err := types.Numeric.Parse(&ctx.Env, text)
	if err != nil || t.Shift == 0 {
		return number, err
	}
	scale, err := decimal.Power(apd.New(10, 0), apd.New(-int64(t.Shift), 0))
	if err == nil {
		scale, err = decimal.Multiply(number.Numeric(), scale)
	}
	if err != nil {
		return types.Null, err
	}
	return types.NewNumeric(scale), nil
}
