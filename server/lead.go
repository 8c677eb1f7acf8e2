package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/temporary"
	"github.com/eddydb/eddy/subscriptions/sinks"
	"github.com/eddydb/eddy/wire/auth"
)

// leadership is what a server does only while it leads. Outside a cluster it always does.
type leadership struct {
	*engine.Engine
	password    string
	defaultSink sinks.Options // may be nil
}

func newLeadership(config Config) (l leadership, err error) {
	l.password = config.Password
	if config.CDCConfig != "" {
		l.defaultSink, err = sinks.ReadFlag(config.CDCConfig)
		if err != nil {
			return l, fmt.Errorf("--cdc-config: %w", err)
		}
	}
	return l, nil
}

// begin applies the flags that are stored, and runs tasks and sinks until ctx ends. It precedes any session's write.
func (l leadership) begin(ctx context.Context) (stop func() error, err error) {
	l.Processes.EndEarlierWriters()
	if err := temporary.DropLeftovers(ctx, l.Store); err != nil {
		return nil, err
	}
	if err := upgrade(ctx, l.Engine); err != nil {
		return nil, err
	}
	logViolations(ctx, l.Engine)
	if l.password != "" {
		if err := auth.SetSuperuserPassword(l.Store, l.password); err != nil {
			return nil, fmt.Errorf("EDDY_PASSWORD: %w", err)
		}
	}
	if l.defaultSink != nil {
		if err := l.Sinks.SetDefault(ctx, l.defaultSink); err != nil {
			return nil, fmt.Errorf("--cdc-config: %w", err)
		}
	}
	if err := pauseIfRestored(ctx, l.Engine); err != nil {
		return nil, err
	}
	stop = func() error {
		l.Scheduler.Stop()
		return l.Sinks.Stop()
	}
	if err := errors.Join(l.Sinks.Start(ctx), l.Scheduler.Start(ctx, l.RunJob)); err != nil {
		return nil, errors.Join(err, stop())
	}
	return stop, nil
}
