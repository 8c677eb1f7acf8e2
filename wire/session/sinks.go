package session

import (
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions/sinks"
)

// sink carries out a statement about sinks, which reach the server's files and network.
func (r *run) sink(statement plan.Statement) error {
	if !r.rights().Superuser {
		return denied("must be superuser to %s", strings.ToLower(r.tag)+"s")
	}
	switch statement := statement.(type) {
	case *plan.CreateSink:
		return r.createSink(statement)
	case *plan.AlterSink:
		return r.alterSink(statement)
	}
	return r.dropSink(statement.(*plan.DropSink))
}

func (r *run) createSink(statement *plan.CreateSink) error {
	options, err := r.sinkOptions(statement.Options)
	if err != nil {
		return err
	}
	return sinks.Create(r.call.Cancel, r.tx.Tx, r.sinkName(statement.Name), statement.Tables, options)
}

func (r *run) alterSink(statement *plan.AlterSink) error {
	if statement.Options == nil {
		return sinks.SetPaused(r.call.Cancel, r.tx.Tx, r.sinkName(statement.Name), statement.Pause)
	}
	options, err := r.sinkOptions(statement.Options)
	if err != nil {
		return err
	}
	return r.Sinks.Set(r.call.Cancel, r.tx.Tx, r.sinkName(statement.Name), options)
}

func (r *run) dropSink(statement *plan.DropSink) error {
	return r.skipMissing(statement.IfExists, sinks.Drop(r.call.Cancel, r.tx.Tx, r.sinkName(statement.Name)))
}

func (r *run) sinkName(name string) sinks.Name { return sinks.Name{Database: r.database, Name: name} }

func (r *run) sinkOptions(given []plan.SinkOption) (sinks.Options, error) {
	a, options := &arguments{run: r}, sinks.Options{}
	for _, option := range given {
		value := a.value(option.Key, option.Value, types.Null)
		if a.err != nil {
			return nil, a.err
		}
		options[option.Key] = option.Value.Type.Text(&r.call.Env, value)
	}
	return options, nil
}
