package storage

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
)

func expectRefusal(t *testing.T, dir, says string) {
	t.Helper()
	s, err := Open(testOptions(vfs.Default, dir))
	if err == nil {
		check(t, s.Close())
	}
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("got error %v, want one with %q", err, says)
	}
}

func openAndClose(t *testing.T, dir string) {
	t.Helper()
	s, err := Open(testOptions(vfs.Default, dir))
	check(t, err)
	check(t, s.Close())
}

func TestFolderInUseIsRefused(t *testing.T) {
	const heldFolder = "EDDY_TEST_HELD_FOLDER"
	if dir := os.Getenv(heldFolder); dir != "" {
		expectRefusal(t, dir, "in use")
		return
	}
	dir := t.TempDir()
	s, err := Open(testOptions(vfs.Default, dir))
	check(t, err)
	expectRefusal(t, dir, "in use")

	// File locks belong to a process, so only another one meets the real lock.
	other := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	other.Env = append(os.Environ(), heldFolder+"="+dir, "GORACE=atexit_sleep_ms=0")
	if output, err := other.CombinedOutput(); err != nil {
		t.Errorf("second process: %v\n%s", err, output)
	}
	check(t, s.Close())
	openAndClose(t, dir)
}

func TestUnreadableFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, formatFile)
	openAndClose(t, dir)
	messages := map[string]string{fmt.Sprintln(FormatVersion + 1): "use a newer release", "": "version number", "0": "version number"}
	for text, says := range messages {
		check(t, os.WriteFile(path, []byte(text), 0o600))
		expectRefusal(t, dir, says)
		if after, err := os.ReadFile(path); err != nil || string(after) != text {
			t.Errorf("%q became %q, error %v", text, after, err)
		}
	}
	check(t, os.Remove(path))
	expectRefusal(t, dir, "no FORMAT file")
	check(t, os.WriteFile(path, fmt.Appendf(nil, "%d\r\n", FormatVersion), 0o600))
	openAndClose(t, dir)
}

func TestFileAsFolderIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, nil, 0o600))
	expectRefusal(t, path, "not a directory")
}
