package formats

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/tests/harness"
)

// serverLog is what a server has logged.
type serverLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *serverLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *serverLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func startLogging(t *testing.T, config server.Config) (*harness.Eddy, *serverLog) {
	log := &serverLog{}
	config.Listen = "127.0.0.1:0"
	config.Logger = slog.New(slog.NewTextHandler(log, nil))
	return harness.StartEddy(t, func(c *server.Config) { *c = config }), log
}

func TestRestoredServerIsPaused(t *testing.T) {
	for version := 1; version <= storage.FormatVersion; version++ {
		for _, form := range []string{"server", "node"} {
			t.Run(fmt.Sprint(version, " ", form), func(t *testing.T) {
				t.Parallel()
				var requests atomic.Int64
				receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
				defer receiver.Close()
				config := configIn(filepath.Join(t.TempDir(), dataDir))
				restore(t, versionDir(version), config)
				config.CDCConfig = receiver.URL
				if form == "node" {
					config = asNode(t, config)
				}
				eddy, log := startLogging(t, config)
				defer eddy.Stop()

				const running = "SELECT name FROM eddy.sinks WHERE NOT paused UNION ALL SELECT name FROM eddy.tasks WHERE NOT paused " +
					"ORDER BY 1"
				conn := eddy.Connect(t)
				conn.MustExec("DELETE FROM lists") // which a task and the default sink watch
				conn.ExpectRows(running)
				conn.ExpectRows("SELECT pending FROM eddy.sinks WHERE name = 'default'", "2")
				if !strings.Contains(log.String(), "sinks and tasks are paused") || requests.Load() > 0 {
					t.Fatalf("%d requests were sent, and the log is:\n%s", requests.Load(), log)
				}

				conn.MustExec("ALTER SCHEDULE 'watch' RESUME")
				conn.AwaitRows("SELECT count(*) FROM shop.notes WHERE note = 'watch'", "1")
				eddy.Restart()
				eddy.Connect(t).ExpectRows(running, "watch")
			})
		}
	}
}
