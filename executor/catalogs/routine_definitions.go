package catalogs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func routineFunctions() []functions.Function {
	return []functions.Function{
		routineDescriber("pg_get_functiondef", routineWriter.definition),
		routineDescriber("pg_get_function_arguments", routineWriter.arguments),
		routineDescriber("pg_get_function_identity_arguments", routineWriter.identityArguments),
		routineDescriber("pg_get_function_result", routineWriter.result),
		routineDescriber("pg_get_function_sqlbody", routineWriter.sqlBody),
		describer("pg_get_function_arg_default", types.Text, parameterDefault, types.OID, types.Int4),
		describer("oidvectortypes", types.Text, vectorTypes, types.OIDVector),
	}
}

// routineWriter writes the parts of a routine's definition for a session to read.
type routineWriter struct {
	*schema.Routine
	inspect.Writer
}

// routineDescriber returns a function that gives NULL for an OID that no routine has.
func routineDescriber(name string, write func(routineWriter) (types.Value, error)) functions.Function {
	return describer(name, types.Text, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		routine := objectWithOID[*schema.Routine](ctx, args[0].Int())
		if routine == nil {
			return types.Null, nil
		}
		return write(routineWriter{routine, writerFor(ctx, false)})
	}, types.OID)
}

func typeName(ctx *functions.Context, oid schema.ID) string {
	if name := types.NameOfOID(&types.Env{Relations: ctx}, int64(oid)); name != "" {
		return name
	}
	return "???"
}

func typeNames(ctx *functions.Context, oids []schema.ID, separator string) string {
	names := make([]string, len(oids))
	for i, oid := range oids {
		names[i] = typeName(ctx, oid)
	}
	return strings.Join(names, separator)
}

func vectorTypes(ctx *functions.Context, args []types.Value) (types.Value, error) {
	var oids []schema.ID
	for _, item := range args[0].List().Items {
		oids = append(oids, schema.ID(item.Int()))
	}
	return text(typeNames(ctx, oids, ", ")), nil
}

var modeWords = map[schema.ParameterMode]string{schema.Out: "OUT ", schema.InOut: "INOUT ", schema.Variadic: "VARIADIC "}

func (w routineWriter) parameter(p schema.Parameter) string {
	written := modeWords[p.Mode]
	if p.Mode == schema.In && w.Kind == schema.Procedure {
		written = "IN "
	}
	if p.Name != "" {
		written += parser.QuoteIdentifier(p.Name) + " "
	}
	return written + typeName(w.Context, declaredOID(p.DeclaredType))
}

func (w routineWriter) arguments() (types.Value, error) { return w.parameterList(true) }

func (w routineWriter) identityArguments() (types.Value, error) { return w.parameterList(false) }

func (w routineWriter) parameterList(withDefaults bool) (types.Value, error) {
	var list []string
	for _, p := range w.Parameters {
		if p.Mode == schema.TableColumn {
			continue
		}
		written := w.parameter(p)
		if withDefaults && p.Default != nil {
			value, err := w.ParameterDefault(p)
			if err != nil {
				return types.Null, err
			}
			written += " DEFAULT " + value
		}
		list = append(list, written)
	}
	return text(strings.Join(list, ", ")), nil
}

// defaults writes those of the parameters that have one.
func (w routineWriter) defaults() (string, error) {
	var list []string
	for _, p := range w.Parameters {
		if p.Default == nil {
			continue
		}
		value, err := w.ParameterDefault(p)
		if err != nil {
			return "", err
		}
		list = append(list, value)
	}
	return strings.Join(list, ", "), nil
}

// parameterDefault counts outputs too in the parameter's position.
func parameterDefault(ctx *functions.Context, args []types.Value) (types.Value, error) {
	routine := objectWithOID[*schema.Routine](ctx, args[0].Int())
	i := args[1].Int() - 1
	if routine == nil || i < 0 || i >= int64(len(routine.Parameters)) || routine.Parameters[i].Default == nil {
		return types.Null, nil
	}
	value, err := writerFor(ctx, false).ParameterDefault(routine.Parameters[i])
	return text(value), err
}

func (w routineWriter) result() (types.Value, error) {
	var columns []string
	for _, p := range w.Parameters {
		if p.Mode == schema.TableColumn {
			columns = append(columns, w.parameter(p))
		}
	}
	switch {
	case w.Kind == schema.Procedure:
		return types.Null, nil
	case columns != nil:
		return text("TABLE(" + strings.Join(columns, ", ") + ")"), nil
	}
	return text(choose(w.ReturnsSet, "SETOF ", "") + typeName(w.Context, declaredOID(w.Result))), nil
}

// sqlBody returns NULL for a body that is a string.
func (w routineWriter) sqlBody() (types.Value, error) {
	if w.Standard == nil {
		return types.Null, nil
	}
	body, err := w.Writer.Body(w.Routine)
	return text(body), err
}

func (w routineWriter) definition() (types.Value, error) {
	if w.Kind == schema.Aggregate {
		return types.Null, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is an aggregate function", w.Name.Name)
	}
	arguments, err := w.arguments()
	if err != nil {
		return types.Null, err
	}
	body, err := w.sqlBody()
	if err != nil {
		return types.Null, err
	}
	kind := choose(w.Kind == schema.Procedure, "procedure", "function")
	lines := []string{
		"CREATE OR REPLACE " + strings.ToUpper(kind) + " " + qualified(w.Name, w.Context.SearchPath) + "(" + arguments.Str() + ")",
	}
	if result, _ := w.result(); !result.IsNull() { // which cannot fail
		lines = append(lines, " RETURNS "+result.Str())
	}
	lines = append(lines, " LANGUAGE "+w.Language)
	if attributes := w.attributes(); attributes != "" {
		lines = append(lines, attributes)
	}
	for _, setting := range w.Settings {
		lines = append(lines, " SET "+parser.QuoteIdentifier(setting.Name)+" TO "+settingValue(setting))
	}
	if body.IsNull() {
		body = text("AS " + dollarQuoted(w.Routine.Body, kind))
	}
	return text(strings.Join(append(lines, body.Str(), ""), "\n")), nil
}

// attributes writes those that are not the default, each after a space.
func (w routineWriter) attributes() string {
	const defaultRows = 1000
	defaultCost := choose[float32](w.Language == schema.LanguageInternal, 1, 100)
	return strings.Join([]string{
		choose(w.Kind == schema.Window, " WINDOW", ""),
		map[schema.Volatility]string{schema.Immutable: " IMMUTABLE", schema.Stable: " STABLE"}[w.Volatility],
		map[string]string{"s": " PARALLEL SAFE", "r": " PARALLEL RESTRICTED"}[w.Parallel],
		choose(w.Strict, " STRICT", ""),
		choose(w.SecurityDefiner, " SECURITY DEFINER", ""),
		choose(w.Leakproof, " LEAKPROOF", ""),
		choose(w.Cost != defaultCost, fmt.Sprintf(" COST %.6g", w.Cost), ""),
		choose(w.Rows > 0 && w.Rows != defaultRows, fmt.Sprintf(" ROWS %.6g", w.Rows), ""),
	}, "")
}

// settingValue writes a list of names as a literal for each, which is how SET takes it.
func settingValue(setting schema.Setting) string {
	values := []string{setting.Value}
	if setting.Name == "search_path" {
		values = splitOutside(setting.Value)
		for i, name := range values {
			values[i] = unquoted(name)
		}
	}
	for i, value := range values {
		values[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return strings.Join(values, ", ")
}

func unquoted(name string) string {
	if len(name) < 2 || name[0] != '"' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
}

// dollarQuoted lengthens a tag with x until the body does not have it.
func dollarQuoted(body, tag string) string {
	tag = "$" + tag
	padding := 0
	for _, rest := range slices.Delete(strings.Split(body, tag), 0, 1) {
		padding = max(padding, 1+len(rest)-len(strings.TrimLeft(rest, "x")))
	}
	tag += strings.Repeat("x", padding) + "$"
	return tag + body + tag
}
