package sql

import (
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// crowdedFS has as much free space as a test says.
type crowdedFS struct {
	vfs.FS
	free *atomic.Uint64
}

func (fs crowdedFS) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: fs.free.Load()}, nil
}

func TestSortsSpillToDisk(t *testing.T) {
	const rows = `SELECT n, nullif(n % 7, 0) AS k, md5(n::text) AS text, ARRAY[n / 3.0] AS list, (n, 'x') AS pair
		FROM generate_series(1, 50000) n`
	disk := crowdedFS{vfs.NewMem(), new(atomic.Uint64)}
	small := harness.StartEddy(t, harness.WithMemory(server.MinMemory), harness.WithFS(disk)).Connect(t)
	large := harness.StartEddy(t).Connect(t)
	for _, order := range []string{"k DESC NULLS LAST", "text", "list DESC LIMIT 24000 OFFSET 10", "k, pair DESC LIMIT 40000"} {
		query := "SELECT md5(string_agg(s::text, ',')) FROM (" + rows + " ORDER BY " + order + ") s"
		disk.free.Store(0)
		small.ExpectError("53100", query)
		disk.free.Store(1 << 40)
		small.ExpectRows(query, large.Value(query))
	}
	if left, err := disk.List("data/scratch"); err != nil || len(left) > 0 {
		t.Errorf("left %q, error %v", left, err)
	}
}
