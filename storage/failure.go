package storage

import (
	"fmt"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble"
)

// failures hears from Pebble. After a write has failed, nobody knows what is on the disk, and
// stopping is the only way never to acknowledge too much. The next start recovers from the log.
type failures struct {
	logger *slog.Logger
	halt   func(error)
	// damage is told once, as Pebble tries again at once.
	damage sync.Once
}

func (f *failures) Infof(format string, args ...any) { f.logger.Debug(fmt.Sprintf(format, args...)) }

func (f *failures) Fatalf(format string, args ...any) { f.fatal(fmt.Errorf(format, args...)) }

func (f *failures) fatal(err error) {
	if f.halt != nil {
		f.halt(err)
	}
	panic(fmt.Errorf("storage failed: %w", err))
}

// background goes on past a damaged file, so that the rest of the data can be saved.
func (f *failures) background(err error) {
	if !pebble.IsCorruptionError(err) {
		f.fatal(err)
	}
	f.damage.Do(func() { f.logger.Error("a data file is damaged: restore a backup", "cause", err) })
}

// contain is deferred around writes, since Pebble panics on some that fail.
func (f *failures) contain() {
	if cause := recover(); cause != nil {
		f.fatal(fmt.Errorf("%v", cause))
	}
}
