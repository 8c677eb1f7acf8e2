package formats

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/tests/harness"
)

// Each version's folder under testdata holds these.
const (
	// contentsFile is the script that made the data, and checksFile the one that examines it.
	contentsFile, checksFile = "contents", "checks"
	dataDir, backupFile      = "data", "backup.gz"
	// nodeDir is the folder of a cluster's only node without its store, which so comes from a snapshot and the log.
	nodeDir = "node"
)

// madeAt is the time on every server's clock, so that nothing expires or falls due.
var madeAt = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

func versionDir(version int) string { return filepath.Join("testdata", strconv.Itoa(version)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// instance is a server on which scripts run.
type instance struct {
	*harness.Eddy
	// sent is what its sinks write to standard output.
	sent *json.Decoder
}

func configIn(dir string) server.Config {
	return server.Config{DataDir: dir, FS: vfs.Default, Clock: clockwork.NewFakeClockAt(madeAt)}
}

func asNode(t *testing.T, config server.Config) server.Config {
	address, err := harness.FreeAddress()
	must(t, err)
	config.Cluster = cluster.Options{ID: "n1", Listen: address, LogSize: 16 << 10}
	return config
}

func start(t *testing.T, config server.Config) instance {
	sent, stdout, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(sent.Close(), stdout.Close())) })
	must(t, sent.SetReadDeadline(time.Now().Add(harness.Patience)))
	return instance{harness.StartEddy(t, func(c *server.Config) {
		c.DataDir, c.FS, c.Clock, c.Cluster, c.Stdout = config.DataDir, config.FS, config.Clock, config.Cluster, stdout
	}), json.NewDecoder(sent)}
}

// run follows a script, whose directives are:
//
//	exec      statements, and the code of their error if they fail
//	query     a statement and its rows
//	diffs     the same for a fetch, without the numbers that a restore changes
//	await     a query whose rows come in the background
//	sent      the events of the next body that a sink writes
//	restart
//
// The first four take the arguments database, user and password.
func (in instance) run(t *testing.T, script string) {
	datadriven.RunTest(t, script, func(t *testing.T, d *datadriven.TestData) string {
		switch d.Cmd {
		case "restart":
			in.Restart()
			return ""
		case "sent":
			return in.nextEvents(t)
		}
		endpoint := in.Endpoint
		d.MaybeScanArgs(t, "database", &endpoint.Database)
		d.MaybeScanArgs(t, "user", &endpoint.User)
		d.MaybeScanArgs(t, "password", &endpoint.Password)
		conn := endpoint.Connect(t)
		defer conn.Disconnect()
		return converse(t, conn, d)
	})
}

func converse(t *testing.T, conn *harness.Conn, d *datadriven.TestData) string {
	switch d.Cmd {
	case "exec":
		_, err := conn.Try(d.Input)
		if err != nil {
			t.Log(d.Pos, err)
		}
		return harness.SQLState(err)
	case "await":
		conn.AwaitRows(d.Input, strings.Split(strings.TrimSuffix(d.Expected, "\n"), "\n")...)
		return d.Expected
	case "query", "diffs":
		var out strings.Builder
		for _, row := range conn.Rows(d.Input) {
			if d.Cmd == "diffs" {
				row = row[2:]
			}
			fmt.Fprintln(&out, strings.Join(row, "|"))
		}
		return out.String()
	}
	d.Fatalf(t, "unknown directive %q", d.Cmd)
	return ""
}

func (in instance) nextEvents(t *testing.T) string {
	var body struct {
		Payload []struct{ Events []json.RawMessage }
	}
	must(t, in.sent.Decode(&body))
	var out strings.Builder
	for _, group := range body.Payload {
		for _, event := range group.Events {
			fmt.Fprintf(&out, "%s\n", event)
		}
	}
	return out.String()
}

// These each fill a data folder with the contents of the version in from.

func copyFolder(t *testing.T, from string, config server.Config) {
	must(t, os.CopyFS(config.DataDir, os.DirFS(filepath.Join(from, dataDir))))
}

func copyNode(t *testing.T, from string, config server.Config) {
	must(t, os.CopyFS(config.DataDir, os.DirFS(filepath.Join(from, nodeDir))))
}

func restoreBackup(t *testing.T, from string, config server.Config) {
	config.Resume = true
	restore(t, from, config)
}

func restore(t *testing.T, from string, config server.Config) {
	file, err := os.Open(filepath.Join(from, backupFile))
	must(t, err)
	content, err := gzip.NewReader(file)
	must(t, err)
	config.Clock = clockwork.NewFakeClockAt(config.Clock.Now().Add(time.Minute))
	must(t, errors.Join(server.Restore(config, content), file.Close()))
}

func runContents(t *testing.T, from string, config server.Config) {
	in := start(t, config)
	in.run(t, filepath.Join(from, contentsFile))
	in.Stop()
}

// The run from the script shows that the checks describe the contents, and not an accident of the stored files.
func TestEveryFormatOpens(t *testing.T) {
	for version := 1; version <= storage.FormatVersion; version++ {
		for name, fill := range map[string]func(*testing.T, string, server.Config){
			"folder": copyFolder, "node": copyNode, "backup": restoreBackup, "script": runContents,
		} {
			t.Run(fmt.Sprint(version, " ", name), func(t *testing.T) {
				config := configIn(filepath.Join(t.TempDir(), dataDir))
				fill(t, versionDir(version), config)
				if name == "node" {
					config = asNode(t, config)
				}
				in := start(t, config)
				in.run(t, filepath.Join(versionDir(version), checksFile))
				in.Stop()
				_, err := server.Check(config, func(_, _ int64) {}) // which makes every key anew
				must(t, err)
			})
		}
	}
}
