package textsearch

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addTriggers adds the functions that keep a column of tsvector up to date. Their arguments are that column, a configuration
// or the column that has one, and the columns of text.
func addTriggers(r *functions.Registry) {
	r.AddTrigger("tsvector_update_trigger", updating(func(ctx *functions.Context, _ *functions.TriggerCall, name string) *Configuration {
		if !strings.Contains(name, ".") {
			typed.Fail(sqlerr.InvalidParameterValue, "text search configuration name \"%s\" must be schema-qualified", name)
		}
		return configurationNamed(ctx, name)
	}))
	r.AddTrigger("tsvector_update_trigger_column",
		updating(func(ctx *functions.Context, call *functions.TriggerCall, name string) *Configuration {
			configuration := call.New[columnOf(call, name, ConfigurationType.Type)]
			if configuration.IsNull() {
				typed.Fail(sqlerr.NullValueNotAllowed, "configuration column \"%s\" must not be null", name)
			}
			return configurationOf(ctx, configuration)
		}))
}

func updating(configuration func(*functions.Context, *functions.TriggerCall, string) *Configuration) functions.TriggerFunction {
	return func(ctx *functions.Context, call *functions.TriggerCall) (_ []types.Value, err error) {
		defer sqlerr.Catch(&err)
		if call.Level != "ROW" || call.When != "BEFORE" || call.New == nil || len(call.Arguments) < 3 {
			const message = "trigger \"%s\" must fire BEFORE INSERT or UPDATE for each row, " +
				"with a column, a configuration and columns of text"
			typed.Fail(sqlerr.TriggerProtocolViolated, message, call.Name)
		}
		var texts []string
		for _, name := range call.Arguments[2:] {
			if v := call.New[columnOf(call, name, types.Text, types.Varchar, types.Bpchar)]; !v.IsNull() {
				texts = append(texts, v.Str())
			}
		}
		vector := configuration(ctx, call, call.Arguments[1]).toVector(ctx.Cancel, strings.Join(texts, " "))
		row := slices.Clone(call.New)
		row[columnOf(call, call.Arguments[0], VectorType.Type)] = VectorType.Put(vector)
		return row, nil
	}
}

func columnOf(call *functions.TriggerCall, name string, allowed ...*types.Type) int {
	i := slices.IndexFunc(call.RowType.Fields, func(field types.Field) bool { return field.Name == name })
	if i < 0 {
		typed.Fail(sqlerr.UndefinedColumn, "column \"%s\" does not exist", name)
	}
	if !slices.Contains(allowed, call.RowType.Fields[i].Type.Type) {
		typed.Fail(sqlerr.DatatypeMismatch, "column \"%s\" is not of %s type", name, allowed[0])
	}
	return i
}
