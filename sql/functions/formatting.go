package functions

import (
	"fmt"
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/numberformat"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// MaxTemplateSize bounds the template of a formatting function.
const MaxTemplateSize = 16 << 10

// formatter writes or reads a value by a template.
type formatter func(ctx *Context, v types.Value, template string) (types.Value, error)

// addTemplated adds a function whose second argument is a template.
func addTemplated(r *Registry, name string, subject, result *types.Type, apply formatter) {
	r.Add(Function{
		Name: name, Args: takes(subject, types.Text), Result: result, Volatility: Stable,
		Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
			if len(args[1].Str()) > MaxTemplateSize {
				return types.Null, sqlerr.New(sqlerr.ProgramLimitExceeded, "template is longer than %d bytes", MaxTemplateSize)
			}
			return apply(ctx, args[0], args[1].Str())
		},
	})
}

func addFormattingFunctions(r *Registry) {
	for _, f := range timestampFlavors {
		addTemplated(r, "to_char", f.Type, types.Text, func(ctx *Context, v types.Value, template string) (types.Value, error) {
			if !asTimestamp(v).Finite() || template == "" {
				return types.Null, nil
			}
			text, err := asTimestamp(v).Format(template, f.shownZone(ctx))
			return types.NewString(text), err
		})
	}
	addTemplated(r, "to_char", types.Interval, types.Text, func(_ *Context, v types.Value, template string) (types.Value, error) {
		if template == "" {
			return types.Null, nil
		}
		text, err := asInterval(v).Format(template)
		return types.NewString(text), err
	})
	for _, t := range takes(types.Int4, types.Int8, types.Numeric, types.Float4, types.Float8) {
		addTemplated(r, "to_char", t, types.Text, func(_ *Context, v types.Value, template string) (types.Value, error) {
			text, err := formatNumber(t, v, template)
			return types.NewString(text), err
		})
	}
	addTemplated(r, "to_timestamp", types.Text, types.TimestampTZ, func(ctx *Context, v types.Value, template string) (types.Value, error) {
		return timeResult(datetime.ScanInstant(v.Str(), template, ctx.Zone))
	})
	addTemplated(r, "to_date", types.Text, types.Date, func(_ *Context, v types.Value, template string) (types.Value, error) {
		return timeResult(datetime.ScanDate(v.Str(), template))
	})
	addTemplated(r, "to_number", types.Text, types.Numeric, scanNumber)
}

func formatNumber(from *types.Type, v types.Value, template string) (string, error) {
	t, err := numberformat.Parse(template)
	switch {
	case err != nil:
		return "", err
	case from == types.Float4:
		return formatFloat(t, v.Float(), 32)
	case from == types.Float8:
		return formatFloat(t, v.Float(), 64)
	case from == types.Int4 && t.Scientific:
		return formatFloat(t, float64(v.Int()), 64)
	case from != types.Numeric:
		v = types.NewCompactNumeric(v.Int(), 0)
	}
	return formatDecimal(t, new(apd.Decimal).Set(v.Numeric()))
}

// formatDecimal modifies d.
func formatDecimal(t *numberformat.Template, d *apd.Decimal) (string, error) {
	switch {
	case d.Form != apd.Finite && t.Scientific:
		return t.FormatScientific(""), nil
	case d.Form == apd.NaN && t.Roman:
		return "", sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to integer")
	case d.Form == apd.Infinite && t.Roman:
		return "", sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to integer")
	case d.Form != apd.Finite:
		return t.Format(d.String(), t.Places)
	case t.Scientific:
		var exponent int32
		if !d.IsZero() {
			exponent = int32(d.NumDigits()) + d.Exponent - 1
		}
		d.Exponent -= exponent
		significand := decimal.Round(d, t.Places, decimal.HalfAwayFromZero).Text('f')
		return t.FormatScientific(fmt.Sprintf("%se%+03d", significand, exponent)), nil
	}
	d.Coeff.Mul(&d.Coeff, new(apd.BigInt).Exp(apd.NewBigInt(10), apd.NewBigInt(int64(t.Shift)), nil))
	return t.Format(decimal.Round(d, t.Places, decimal.HalfAwayFromZero).Text('f'), t.Places)
}

// formatFloat shows no decimals beyond the significant digits of a float of so many bits.
func formatFloat(t *numberformat.Template, f float64, bits int) (string, error) {
	switch {
	case t.Scientific && (math.IsNaN(f) || math.IsInf(f, 0)):
		return t.FormatScientific(""), nil
	case t.Scientific:
		return t.FormatScientific(strconv.FormatFloat(f, 'e', t.Places, 64)), nil
	}
	significant := 15
	f *= math.Pow10(t.Shift)
	if bits == 32 {
		significant = 6
		f = float64(float32(f))
	}
	whole := len(fixedPoint(math.Abs(f), 0))
	places := min(t.Places, max(0, significant-whole))
	return t.Format(fixedPoint(f, places), places)
}

func fixedPoint(f float64, places int) string {
	switch {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(f, 'f', places, 64)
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
