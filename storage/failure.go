package storage

import (
	"fmt"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble"
)

// failureHandler receives Pebble's errors and log messages. After a write has failed, nobody knows what is on the disk, and
// stopping is the only way never to acknowledge too much. The next start recovers from the log.
type failureHandler struct {
	logger *slog.Logger
	halt   func(error)
	// damage logs a damaged file only once, as Pebble retries without a pause.
	damage sync.Once
}

func (f *failureHandler) Infof(format string, args ...any) {
	f.logger.Debug(fmt.Sprintf(format, args...))
}

func (f *failureHandler) Fatalf(format string, args ...any) { f.fatal(fmt.Errorf(format, args...)) }

func (f *failureHandler) fatal(err error) {
	if f.halt != nil {
		f.halt(err)
	}
	panic(fmt.Errorf("storage failed: %w", err))
}

// background goes on past a damaged file, so that the rest of the data can be saved.
func (f *failureHandler) background(err error) {
	if !pebble.IsCorruptionError(err) {
		f.fatal(err)
	}
	f.damage.Do(func() { f.logger.Error("a data file is damaged: restore a backup", "cause", err) })
}

// haltOnPanic is deferred around writes, since Pebble panics on some that fail.
func (f *failureHandler) haltOnPanic() {
	if cause := recover(); cause != nil {
		f.fatal(fmt.Errorf("%v", cause))
	}
}
