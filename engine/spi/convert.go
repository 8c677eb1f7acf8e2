package spi

import (
	"slices"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxConversions bounds the source types that one Target remembers.
const maxConversions = 8

// Target is a type to which values are converted, with the plans of the conversions so far.
type Target struct {
	schema.ValueType
	// Fields has the types of a record's. It is filled in when it is first needed, unless it has been set.
	Fields []*Target

	conversions []*conversion
}

type conversion struct {
	from      *types.Type
	program   *executor.Program
	evaluator *executor.Evaluator
	checked   environment
	needsHost bool
	argument  [1]types.Value
}

// NewTarget returns the Target of a type without a modifier or a domain.
func NewTarget(t *types.Type) *Target { return &Target{ValueType: schema.PlainType(t)} }

// IsPlain reports whether the target takes every value of its Type as it is.
func (t *Target) IsPlain() bool { return t.Modifier == types.NoModifier && t.Domain == 0 }

// FieldsOf returns the Fields of a record's Target.
func (c *Call) FieldsOf(t *Target) []*Target {
	if t.Fields == nil {
		for _, field := range c.Context.Catalog.FieldTypes(t.Type) {
			t.Fields = append(t.Fields, &Target{ValueType: field})
		}
	}
	return t.Fields
}

// Open returns a record with the fields that it really has, if its type leaves those open. Any other value stays as it is.
func (c *Call) Open(d Datum) Datum {
	if d.Type != types.AnyRecord {
		return d
	}
	if d.IsNull() {
		return Datum{Type: types.RecordOf(nil)}
	}
	t, record := types.OpenRecord(d.Value)
	if !t.IsAnonymous() {
		return Datum{record, c.Context.Catalog.Current(t)}
	}
	fields := slices.Clone(t.Fields)
	for i, field := range fields {
		fields[i].Type.Type = c.Context.Catalog.Current(field.Type.Type)
	}
	return Datum{record, types.RecordOf(fields)}
}

// Convert returns a value as PL/pgSQL assigns it: by an assignment's cast, or through its text if there is none.
// The fields of a record are paired by position.
func (c *Call) Convert(d Datum, to *Target) (types.Value, error) {
	if d.Type == to.Type && to.IsPlain() {
		return d.Value, nil
	}
	return c.convert(d, to)
}

func (c *Call) convert(d Datum, to *Target) (types.Value, error) {
	d = c.Open(d)
	switch {
	case d.IsNull() && to.Domain == 0:
		return types.Null, nil
	case d.IsNull():
		return c.cast(Datum{Type: to.Type}, to)
	case to.Type == types.AnyRecord && d.Type.IsRecord():
		return types.OpaqueRecord(&c.Host().Context().Env, d.Type, d.Value), nil
	case d.Type.IsRecord() && to.Type.IsRecord() && d.Type != to.Type:
		return c.ConvertRow(d.List().Items, d.Type, to)
	}
	return c.cast(d, to)
}

// ConvertRow returns a record of a row, whose type is another record's. What the row lacks is NULL, and what is left over is dropped.
func (c *Call) ConvertRow(row []types.Value, from *types.Type, to *Target) (_ types.Value, err error) {
	items := make([]types.Value, len(to.Type.Fields))
	for i, field := range c.FieldsOf(to) {
		item := Datum{Type: field.Type}
		if i < len(row) {
			item = Datum{row[i], from.Fields[i].Type.Type}
		}
		items[i], err = c.Convert(item, field)
		if err != nil {
			return types.Null, err
		}
	}
	return c.Convert(Datum{types.NewRecord(items), to.Type}, to)
}

func (c *Call) cast(d Datum, to *Target) (types.Value, error) {
	conversion, err := c.conversion(d.Type, to)
	if err != nil {
		return types.Null, err
	}
	if conversion.needsHost {
		c.Host()
	}
	outer := conversion.argument // a domain's check may call the function that is converting
	conversion.argument[0] = d.Value
	v, err := conversion.evaluator.Evaluate(c.Context, conversion.argument[:])
	conversion.argument = outer
	return v, err
}

func (c *Call) conversion(from *types.Type, to *Target) (*conversion, error) {
	i := slices.IndexFunc(to.conversions, func(known *conversion) bool { return known.from == from })
	if i >= 0 && to.conversions[i].checked.is(c.Context) {
		return to.conversions[i], nil
	}
	request := c.Host().Request(parser.Embedded("SELECT"))
	if i >= 0 && !request.Suits(to.conversions[i].program.Plan) {
		to.conversions = slices.Delete(to.conversions, i, i+1)
		i = -1
	}
	if i < 0 {
		program, err := c.plans.Compile(request, func(request planner.Request) (*plan.Plan, error) {
			return planner.Conversion(request, from, to.ValueType)
		})
		if err != nil {
			return nil, sqlerr.From(err).Unplaced()
		}
		e := program.Statement.(*plan.Query).Output[0]
		made := &conversion{from: from, program: program, evaluator: program.NewEvaluator(e)}
		made.needsHost = plan.UsageOf(e).Volatility != functions.Immutable
		i = min(len(to.conversions), maxConversions-1)
		to.conversions = append(to.conversions[:i], made)
	}
	if err := to.conversions[i].program.Authorize(c.Context.Rights); err != nil {
		return nil, err
	}
	to.conversions[i].checked = environmentOf(c.Context)
	return to.conversions[i], nil
}

// Assignable reports whether Convert has a cast between two types, and need not go through text.
func (c *Call) Assignable(from, to *types.Type) bool {
	return types.Same(from, to) || planner.Assignable(c.Host().Request(parser.Embedded("SELECT")), from, to)
}

// CheckFields refuses, with a message, a record type whose fields do not have the types of another's.
func CheckFields(actual, expected *types.Type, message string) error {
	if actual == expected {
		return nil
	}
	mismatch := func(format string, args ...any) error {
		return sqlerr.New(sqlerr.DatatypeMismatch, "%s", message).WithDetail(format, args...)
	}
	for i := range min(len(actual.Fields), len(expected.Fields)) {
		have, want := actual.Fields[i].Type.Type, expected.Fields[i].Type.Type
		if have.OID != want.OID {
			return mismatch("Returned type %s does not match expected type %s in column %d.", have, want, i+1)
		}
	}
	if len(actual.Fields) != len(expected.Fields) {
		return mismatch("Number of returned columns (%d) does not match expected column count (%d).", len(actual.Fields),
			len(expected.Fields))
	}
	return nil
}

// Signature has the types that one call gives a routine.
type Signature struct {
	Routine    *schema.Routine
	Parameters []schema.ValueType
	Result     schema.ValueType
	// Collation is that of the arguments, if they have one. Variables have it unless they declare another.
	Collation types.Collation
}

// ResultTarget returns the Target of the routine's result.
func (s *Signature) ResultTarget() *Target {
	result := &Target{ValueType: s.Result}
	if s.Routine.ReturnsOutputs() {
		for i, parameter := range s.Routine.Parameters {
			if parameter.Mode.IsOutput() {
				result.Fields = append(result.Fields, &Target{ValueType: s.Parameters[i]})
			}
		}
	}
	return result
}
