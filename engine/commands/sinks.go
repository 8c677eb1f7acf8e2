package commands

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions/sinks"
)

// Sinks are for superusers, because they reach the server's files and network.

func createSink(c *Call, statement *plan.CreateSink) error {
	if err := c.requireSuperuser("create sinks"); err != nil {
		return err
	}
	options, err := sinkOptions(c, statement.Options)
	if err != nil {
		return err
	}
	name := sinks.Name{Database: c.database(), Name: statement.Name}
	return sinks.Create(c.ctx(), c.Tx.Tx, name, statement.Tables, options)
}

func alterSink(c *Call, statement *plan.AlterSink) error {
	if err := c.requireSuperuser("alter sinks"); err != nil {
		return err
	}
	name := sinks.Name{Database: c.database(), Name: statement.Name}
	if statement.Options == nil {
		return sinks.SetPaused(c.ctx(), c.Tx.Tx, name, statement.Pause)
	}
	options, err := sinkOptions(c, statement.Options)
	if err != nil {
		return err
	}
	return c.Sinks.Set(c.ctx(), c.Tx.Tx, name, options)
}

func dropSink(c *Call, statement *plan.DropSink) error {
	if err := c.requireSuperuser("drop sinks"); err != nil {
		return err
	}
	name := sinks.Name{Database: c.database(), Name: statement.Name}
	return c.skipMissing(statement.IfExists, sinks.Drop(c.ctx(), c.Tx.Tx, name))
}

func sinkOptions(c *Call, given []plan.SinkOption) (sinks.Options, error) {
	a := &arguments{call: c}
	options := sinks.Options{}
	for _, option := range given {
		value := a.value(option.Key, option.Value, types.Null)
		if a.err != nil {
			return nil, a.err
		}
		options[option.Key] = option.Value.Type.Text(new(types.NewEnv(c.Settings.Zone)), value)
	}
	return options, nil
}
