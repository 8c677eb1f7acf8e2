package formats

import (
	"path/filepath"
	"testing"
)

func TestUpgradeBindsNames(t *testing.T) {
	from := filepath.Join("testdata", "names")
	config := configIn(filepath.Join(t.TempDir(), dataDir))
	restoreBackup(t, from, config)
	start(t, config).run(t, filepath.Join(from, checksFile))
}
