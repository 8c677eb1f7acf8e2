package formats

import (
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
)

func TestUpgradeBindsNames(t *testing.T) {
	from := filepath.Join("testdata", "names")
	config := configIn(filepath.Join(t.TempDir(), dataDir))
	config.Clock = clockwork.NewFakeClockAt(madeAt.AddDate(1, 0, 0)) // after this backup was made
	file, err := os.Open(filepath.Join(from, backupFile))
	must(t, err)
	content, err := gzip.NewReader(file)
	must(t, err)
	must(t, errors.Join(server.Restore(config, content), file.Close()))
	start(t, config).run(t, filepath.Join(from, checksFile))
}
