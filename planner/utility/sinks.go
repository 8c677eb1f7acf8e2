package utility

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// sinkParamTypes has the keys for which a parameter is not described as text, so that
// a driver can pass its own numbers and booleans. The sink checks all keys and values.
var sinkParamTypes = map[string]*types.Type{
	"max_batch_size": types.Int8, "transmit_max_retries": types.Int8,
	"row_ids_only": types.Bool, "accept_any_2xx": types.Bool,
}

func (a *arguments) createSink(t *parser.CreateSink) (_ plan.Statement, err error) {
	a.Plan.Tag = "CREATE SINK"
	s := &plan.CreateSink{Name: t.Name}
	s.Options, err = a.sinkOptions(append([]parser.Option{{Name: "endpoint", Value: t.Endpoint}}, t.Options...))
	if err != nil {
		return nil, err
	}
	s.Tables, err = a.loggedTables(t.Tables)
	return s, err
}

func (a *arguments) alterSink(t *parser.AlterSink) (plan.Statement, error) {
	a.Plan.Tag = "ALTER SINK"
	options, err := a.sinkOptions(t.Options)
	return &plan.AlterSink{Name: t.Name, Options: options, Pause: t.Pause}, err
}

func (a *arguments) sinkOptions(options []parser.Option) (bound []plan.SinkOption, err error) {
	for _, given := range options {
		option, t := plan.SinkOption{Key: given.Name}, sinkParamTypes[given.Name]
		switch kind := given.Value.Kind; {
		case slices.ContainsFunc(bound, func(o plan.SinkOption) bool { return o.Key == given.Name }):
			return nil, sqlerr.New(sqlerr.SyntaxError, "option \"%s\" is given more than once", given.Name).At(given.Offset)
		case kind == parser.ArgAbsent && t == types.Bool:
			option.Value = plan.NewConst(types.Bool, types.NewBool(true))
		case kind == parser.ArgAbsent:
			return nil, sqlerr.New(sqlerr.SyntaxError, "option \"%s\" requires a value", given.Name).At(given.Offset)
		case kind == parser.ArgWord && given.Name == "secret" && given.Value.Text != "none": // a word has lost its capitals
			return nil, sqlerr.New(sqlerr.SyntaxError, "option \"secret\" must be in single quotes").At(given.Offset)
		case !given.Value.IsLiteral() && t != nil:
			option.Value = a.bind(given.Value, t)
		default:
			option.Value = a.bind(given.Value, types.Text)
		}
		bound = append(bound, option)
	}
	return bound, nil
}
