package server

import (
	"context"
	"fmt"
	"io"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/sinks"
)

// Restore makes a new data folder of a backup. Unless Config.Resume is set, the first server on it pauses all sinks and tasks.
func Restore(config Config, backup io.Reader) error {
	return storage.Restore(config.withDefaults().storage(), backup, storage.RestoreOptions{
		Counters: []schema.ID{subscriptions.IDCounter, schema.TransactionCounter},
		Hold:     !config.Resume,
	})
}

// pauseIfRestored keeps a copy of the data from acting on the world in the original's name. Its tasks would
// run twice, and its sinks' indexes, which a restore moves far ahead, would make receivers skip the original's events.
// It must precede the start of both.
func pauseIfRestored(ctx context.Context, e *engine.Engine) error {
	var held bool
	var pausedSinks, pausedTasks int
	err := e.Store.Update(func(tx *storage.Tx) (err error) {
		if held, err = tx.TakeRestoreHold(); !held || err != nil {
			return err
		}
		pausedSinks, err = sinks.PauseAll(ctx, tx)
		if err != nil {
			return err
		}
		pausedTasks, err = e.Scheduler.PauseAll(ctx, tx)
		return err
	})
	if err != nil {
		return fmt.Errorf("pausing sinks and tasks after a restore: %w", err)
	}
	if held {
		e.Logger.Warn("this data was restored from a backup, so its sinks and tasks are paused: "+
			"once it has replaced the original, use ALTER SINK ... RESUME and ALTER SCHEDULE ... RESUME",
			"sinks", pausedSinks, "tasks", pausedTasks)
	}
	return nil
}
