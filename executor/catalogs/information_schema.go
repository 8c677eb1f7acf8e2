package catalogs

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// standardDomains are the types of information_schema's columns.
var standardDomains = []*schema.Domain{
	standardDomain(13800, "sql_identifier", types.Name, types.NoModifier, ""),
	standardDomain(13801, "character_data", types.Varchar, types.NoModifier, ""),
	standardDomain(13802, "cardinal_number", types.Int4, types.NoModifier, "value >= 0"),
	standardDomain(13803, "yes_or_no", types.Varchar, lengthOffset+3, "value IN ('YES', 'NO')"),
	standardDomain(13804, "time_stamp", types.TimestampTZ, 2, ""),
}

func standardDomain(id schema.ID, name string, base *types.Type, modifier types.Modifier, check string) *schema.Domain {
	domain := &schema.Domain{
		Header: schema.Header{ID: id, Name: schema.Name{Schema: schema.InformationSchema, Name: name}},
		Value:  schema.Column{ID: 1, Name: "value", Type: types.Ref{Type: base}, Modifier: modifier},
	}
	if check != "" {
		expression := &schema.Expression{Text: check, Columns: []schema.NamedColumn{{ID: 1, Name: "value"}}, Zone: "UTC"}
		domain.Checks = []schema.Check{{Name: name + "_check", Expression: expression}}
	}
	return domain
}

// informationSchemaFunctions are behind its views, and clients call them too.
func informationSchemaFunctions() []functions.Function {
	return []functions.Function{
		typeMeasure("char_max_length", types.Int4, maxLength),
		typeMeasure("char_octet_length", types.Int4, octetLength),
		typeMeasure("numeric_precision", types.Int4, numericPrecision),
		typeMeasure("numeric_precision_radix", types.Int4, numericRadix),
		typeMeasure("numeric_scale", types.Int4, numericScale),
		typeMeasure("datetime_precision", types.Int4, datetimePrecision),
		typeMeasure("interval_type", types.Text, intervalFields),
		{Name: "information_schema._pg_expandarray", Args: []*types.Type{types.AnyArray}, Table: expandArray, Specialize: expandedColumns},
		baseTypeFact("truetypid", types.OID, "atttypid", "typbasetype"),
		baseTypeFact("truetypmod", types.Int4, "atttypmod", "typtypmod"),
		{Name: "nameconcatoid", Args: []*types.Type{types.Name, types.OID}, Result: types.Name, Scalar: specificName},
		describer("pg_relation_is_updatable", types.Int4, relationIsUpdatable, types.RegClass, types.Bool),
		describer("pg_column_is_updatable", types.Bool, columnIsUpdatable, types.RegClass, types.Int2, types.Bool),
	}
}

func specificName(_ *functions.Context, args []types.Value) (types.Value, error) {
	return text(nameWithOID(args[0].Str(), schema.ID(args[1].Int()))), nil
}

// nameWithOID shortens the name as much as the OID needs.
func nameWithOID(name string, oid schema.ID) string {
	suffix := "_" + types.OID.Text(nil, number(oid))
	return strings.ToValidUTF8(name[:min(len(name), types.MaxNameSize-len(suffix))], "") + suffix
}

func expandedColumns(f *functions.Function) error {
	f.Columns = []schema.Column{schema.NewColumn("x", f.Args[0].Element), schema.NewColumn("n", types.Int4)}
	return nil
}

func typeMeasure(name string, result *types.Type, measure func(*types.Type, types.Modifier) types.Value) functions.Function {
	return functions.Function{
		Name: "information_schema._pg_" + name, Args: []*types.Type{types.OID, types.Int4}, Result: result,
		Scalar: func(_ *functions.Context, args []types.Value) (types.Value, error) {
			return measure(types.ByOID(uint32(args[0].Int())), types.Modifier(args[1].Int())), nil
		},
	}
}

// baseTypeFact returns a function of a row of pg_attribute and its row of pg_type. It reads a field
// of the first or, for a domain, of the second.
func baseTypeFact(name string, result *types.Type, ofColumn, ofDomain string) functions.Function {
	specialize := func(f *functions.Function) error {
		field := func(arg int, name string) int {
			return slices.IndexFunc(f.Args[arg].Fields, func(field types.Field) bool { return field.Name == name })
		}
		own := field(0, ofColumn)
		kind := field(1, "typtype")
		base := field(1, ofDomain)
		if min(own, kind, base) < 0 || f.Args[0].Fields[own].Type.Type != result || f.Args[1].Fields[base].Type.Type != result {
			return functions.Undefined(f.Name, f.Args)
		}
		f.Scalar = func(_ *functions.Context, args []types.Value) (types.Value, error) {
			column, t := args[0].List().Items, args[1].List().Items
			return choose(t[kind].Int() == 'd', t[base], column[own]), nil
		}
		return nil
	}
	args := []*types.Type{types.AnyRecord, types.AnyRecord}
	return functions.Function{Name: "information_schema._pg_" + name, Args: args, Result: result, Specialize: specialize}
}

// lengthOffset is added to the parameters of the string types and of numeric in a modifier.
const lengthOffset = 4

func maxLength(t *types.Type, modifier types.Modifier) types.Value {
	return choose((t == types.Varchar || t == types.Bpchar) && modifier >= 0, number(modifier-lengthOffset), types.Null)
}

func octetLength(t *types.Type, modifier types.Modifier) types.Value {
	const longestCharacter, unbounded = 4, 1 << 30
	if t != types.Text && t != types.Varchar && t != types.Bpchar {
		return types.Null
	}
	return number(choose(modifier >= 0, (modifier-lengthOffset)*longestCharacter, unbounded))
}

var binaryPrecisions = map[*types.Type]int{types.Int2: 16, types.Int4: 32, types.Int8: 64, types.Float4: 24, types.Float8: 53}

func numericPrecision(t *types.Type, modifier types.Modifier) types.Value {
	if bits, binary := binaryPrecisions[t]; binary {
		return number(bits)
	}
	return choose(t == types.Numeric && modifier >= 0, number((modifier-lengthOffset)>>16), types.Null)
}

func numericRadix(t *types.Type, _ types.Modifier) types.Value {
	return choose(t == types.Numeric, number(10), choose(binaryPrecisions[t] > 0, number(2), types.Null))
}

func numericScale(t *types.Type, modifier types.Modifier) types.Value {
	if t == types.Int2 || t == types.Int4 || t == types.Int8 {
		return number(0)
	}
	return choose(t == types.Numeric && modifier >= 0, number(uint16(modifier-lengthOffset)), types.Null)
}

func datetimePrecision(t *types.Type, modifier types.Modifier) types.Value {
	const fullPrecision, notGiven = 6, 0xffff
	switch {
	case t == nil || t.Category != types.CategoryDateTime && t != types.Interval:
		return types.Null
	case t == types.Date:
		return number(0)
	}
	return number(choose(uint16(modifier) == notGiven, fullPrecision, uint16(modifier)))
}

func intervalFields(t *types.Type, modifier types.Modifier) types.Value {
	if t != types.Interval || modifier < 0 {
		return types.Null
	}
	_, fields, _ := strings.Cut(t.Modifiers.Format(modifier), " ")
	return types.NullIfEmpty(strings.ToUpper(fields))
}

func expandArray(_ *functions.Context, args []types.Value, emit func([]types.Value) error) error {
	array := args[0].List()
	for i := 0; i*array.Stride() < len(array.Items); i++ {
		if err := emit([]types.Value{choose(len(array.Dims) == 1, array.Items[i], types.Null), number(i + 1)}); err != nil {
			return err
		}
	}
	return nil
}

// writableColumns reports whether rows can be deleted from a relation, and returns the columns that can be assigned.
func writableColumns(ctx *functions.Context, oid types.Value) (columns []schema.ColumnID, deletable bool) {
	switch object := visibleObject(ctx, schema.ID(oid.Int())).(type) {
	case *schema.Table:
		if object.Materialized != nil {
			return nil, false
		}
		for _, column := range object.Columns {
			columns = append(columns, column.ID)
		}
		return choose(object.WrittenByServer(), nil, columns), !object.WrittenByServer()
	case *schema.View:
		return inspect.WritableColumns(ctx.Catalog, object)
	}
	return nil, false
}

func relationIsUpdatable(ctx *functions.Context, args []types.Value) (types.Value, error) {
	const updateBit, insertBit, deleteBit = 4, 8, 16
	columns, deletable := writableColumns(ctx, args[0])
	bits := choose(len(columns) > 0, updateBit|insertBit, 0) | choose(deletable, deleteBit, 0)
	if view, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.View); ok && args[1].Bool() {
		bits |= choose(view.Replaces(schema.OnUpdate), updateBit, 0)
		bits |= choose(view.Replaces(schema.OnInsert), insertBit, 0)
		bits |= choose(view.Replaces(schema.OnDelete), deleteBit, 0)
	}
	return number(bits), nil
}

func columnIsUpdatable(ctx *functions.Context, args []types.Value) (types.Value, error) {
	columns, _ := writableColumns(ctx, args[0])
	return flag(slices.Contains(columns, schema.ColumnID(args[1].Int()))), nil
}
