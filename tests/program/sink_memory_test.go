package program

import (
	"bufio"
	"bytes"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/subscriptions/sinks"
	"github.com/eddydb/eddy/tests/harness"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The program writes the transaction, and a server in this process, whose heap can be
// measured, delivers it.
func TestSinkSendsABigTransactionInBoundedMemory(t *testing.T) {
	const rows = 500_000
	type arrival struct{ groups, events, bytes, heap int64 }
	arrivals := make(chan arrival, 2)
	counter := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		a := arrival{bytes: r.ContentLength}
		objects := bufio.NewReader(r.Body)
		for text, err := objects.ReadSlice('{'); err == nil; text, err = objects.ReadSlice('{') {
			if bytes.HasPrefix(text, []byte(`"index"`)) {
				a.groups++
			} else if bytes.HasPrefix(text, []byte(`"op"`)) {
				a.events++
				if a.events%(rows/5) == 1 {
					a.heap = max(a.heap, liveHeap())
				}
			}
		}
		arrivals <- a
	}))
	t.Cleanup(counter.Close)
	p := harness.StartProcess(t)
	c := p.Connect(t)
	c.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text)")
	c.MustExec("INSERT INTO t SELECT generate_series(1, $1::int)", rows)
	c.MustExec("CREATE SINK s TO $1 WITH (transmit_timeout = '1m')", counter.URL)
	c.MustExec("ALTER SINK s PAUSE")
	c.MustExec("UPDATE t SET v = 'changed'")
	c.MustExec("INSERT INTO t VALUES (0)")
	c.ExpectRows("SELECT pending FROM eddy.sinks", "500001")
	p.Stop()

	c = harness.StartEddy(t, func(config *server.Config) { config.FS, config.DataDir = vfs.Default, p.DataDir }).Connect(t)
	before := liveHeap()
	c.MustExec("ALTER SINK s RESUME")
	c.AwaitRows("SELECT pending, last_error FROM eddy.sinks", "0|NULL")
	big, small := <-arrivals, <-arrivals
	if big.groups != 1 || big.events != rows || small.events != 1 || big.bytes < 6*sinks.MaxHeldBytes ||
		big.heap-before > 2*sinks.MaxHeldBytes {
		t.Fatalf("got %+v and %+v, from a heap of %d bytes", big, small, before)
	}
}
