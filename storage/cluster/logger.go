package cluster

import (
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// routine starts Raft's messages about a node that is down, which come several times a second.
var routine = []string{
	"failed to heartbeat", "failed to appendEntries", "failed to make requestVote", "failed to get log",
	"failed to decode incoming command", "failed to flush response", "failed to accept connection",
}

// raftLogger passes on Raft's errors as warnings, and the routine ones for debugging.
func raftLogger(to *slog.Logger) hclog.Logger {
	logger := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	logger.RegisterSink(logSink{to})
	return logger
}

type logSink struct{ *slog.Logger }

func (s logSink) Accept(_ string, level hclog.Level, message string, args ...any) {
	if level < hclog.Error || slices.ContainsFunc(routine, func(start string) bool { return strings.HasPrefix(message, start) }) {
		s.Debug("raft: "+message, args...)
	} else {
		s.Warn("raft: "+message, args...)
	}
}
