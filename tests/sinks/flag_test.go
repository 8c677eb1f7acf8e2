package sinks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"golang.org/x/text/encoding/unicode"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

func TestFlagCreatesAndUpdatesTheDefaultSink(t *testing.T) {
	r := newReceiver(t)
	clean := fmt.Sprintf("{\n\"endpoint\": %q,\n\"service_id\": \"café\", \"row_ids_only\": true, \"max_batch_delay\": 1000000,\n"+
		"\"transmit_retry_policy\": 1, \"transmit_max_retries\": null, \"tls\": {\"insecure_skip_verify\": false}\n}\n", r.URL)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	disk := vfs.NewMem()
	var w *world
	serve := func(flag string) {
		if w != nil {
			w.MustExec("DROP TABLE t") // which is an event, as it has a row
			w.AwaitRows("SELECT pending = 0 OR paused FROM eddy.sinks", "t")
			w.eddy.Stop()
		}
		w = start(t, func(c *server.Config) { c.FS, c.CDCConfig = disk, flag })
	}
	for i, file := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
		serve(writeFile(t, []byte(file)))
		w.insert(1)
		const want = `{"service_id":"café",` +
			`"payload":[{"index":0,"commit_timestamp":0,"events":[{"op":"INSERT","table":"t","new_row_id":1}]}]}`
		if got := withoutVaryingNumbers(r.awaitRequests(2*i + 1)[2*i].body); got != want {
			t.Fatalf("file %d: got %s", i, got)
		}
		w.AwaitRows("SELECT name, pending FROM eddy.sinks", "default|0")
	}
	w.MustExec(`ALTER SINK "default" PAUSE`)
	w.insert(2)
	serve("stdout")
	w.MustExec("ALTER SINK default RESUME")
	harness.Eventually(t, "the backlog, with no key left from the file", func() bool {
		return strings.Contains(w.stdout.String(), inserted("2"))
	})
}

func TestBadFlagIsRefused(t *testing.T) {
	file := func(text string) string { return writeFile(t, []byte(text)) }
	for flag, want := range map[string]string{
		"htp://u:hunter2@127.0.0.1":             `"endpoint"`,
		"u:hunter2@127.0.0.1":                   "not a URL",
		"missing.json":                          "missing.json",
		file(`{}`):                              `"endpoint" is missing`,
		file(`[]`):                              "one JSON object",
		file("{\n\"endpoint\": \"stdout\",\n}"): "line 3",
		file(`{"endpoint":"stdout","log_only":true}`):        `"log_only"`,
		file(`{"endpoint":"stdout","table_filter":["t"]}`):   `"table_filter"`,
		file(`{"endpoint":"stdout","transmit_timeout":"x"}`): `"transmit_timeout"`,
		file("{\"service_id\":\"caf\xe9\"}"):                 "UTF-8",
		file(strings.Repeat(" ", 2<<20)):                     "larger than",
	} {
		_, err := server.Start(server.Config{DataDir: "data", Listen: "127.0.0.1:0", FS: vfs.NewMem(), CDCConfig: flag})
		text := fmt.Sprint(err)
		if !strings.HasPrefix(text, "--cdc-config: ") || !strings.Contains(text, want) || strings.Contains(text, "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
