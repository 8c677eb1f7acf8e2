package formats

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
)

// Format 1 has no watermark, and left its last commits in the log even at a clean stop.
func TestDamagedLogOfFormat1IsRefused(t *testing.T) {
	config := configIn(filepath.Join(t.TempDir(), dataDir))
	config.Listen = "127.0.0.1:0"
	copyFolder(t, versionDir(1), config)
	log := filepath.Join(config.DataDir, "store", "000005.log")
	content, err := os.ReadFile(log)
	must(t, err)
	const trailer = 11
	last := len(bytes.TrimRight(content, "\x00")) - trailer
	for _, at := range []int{0, 8, 100, last / 2, last - 10} {
		damaged := bytes.Clone(content)
		damaged[at] ^= 4
		must(t, os.WriteFile(log, damaged, 0o600))
		_, checked := server.Check(config, func(_, _ int64) {})
		running, started := server.Start(config)
		if started == nil {
			must(t, running.Close())
		}
		for _, err := range []error{checked, started} {
			if err == nil || !strings.Contains(err.Error(), log) {
				t.Fatalf("byte %d: got %v", at, err)
			}
		}
	}
}
