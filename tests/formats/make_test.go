package formats

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/tests/harness"
)

var makeData = flag.Bool("make", false, "store the current format's data folders and backup, which must not exist yet")

func TestMain(m *testing.M) { harness.Main(m) }

func TestMake(t *testing.T) {
	if !*makeData {
		t.Skip("needs -make")
	}
	dir := versionDir(storage.FormatVersion)
	must(t, os.Mkdir(filepath.Join(dir, dataDir), 0o755))
	runContents(t, dir, configIn(filepath.Join(dir, dataDir)))

	must(t, os.Mkdir(filepath.Join(dir, nodeDir), 0o755))
	runContents(t, dir, asNode(t, configIn(filepath.Join(dir, nodeDir))))
	must(t, os.RemoveAll(filepath.Join(dir, nodeDir, "store")))

	copied := configIn(filepath.Join(t.TempDir(), dataDir)) // as opening the folder would empty its log
	copyFolder(t, dir, copied)
	backup := exec.CommandContext(t.Context(), harness.Binary(t), "backup", "--server", start(t, copied).URL(), "--to",
		filepath.Join(dir, backupFile))
	if out, err := backup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
