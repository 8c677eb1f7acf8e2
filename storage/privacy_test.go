package storage

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
)

func expectMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	if info.Mode().Perm() != want {
		t.Errorf("%s has mode %o, want %o", path, info.Mode().Perm(), want)
	}
}

func TestOnlyTheOwnerCanReadTheData(t *testing.T) {
	dir := t.TempDir()
	store := filepath.Join(dir, storeDir)
	for range 2 { // a new store, and then one that others could read
		check(t, os.Chmod(dir, 0o755))
		openAndClose(t, dir)
		expectMode(t, dir, 0o700)
		expectMode(t, store, 0o700)
		check(t, os.Chmod(store, 0o755))
	}

	check(t, os.WriteFile(filepath.Join(dir, "notes"), nil, 0o600))
	check(t, os.Chmod(dir, 0o755))
	openAndClose(t, dir)
	expectMode(t, dir, 0o755)
	expectMode(t, store, 0o700)
}

func TestOnlyTheOwnerCanReadARestoredFolder(t *testing.T) {
	view := newStore(t).LatestView()
	defer view.Close()
	var backup bytes.Buffer
	check(t, view.Backup(func(chunk []byte) error {
		_, err := backup.Write(chunk)
		return err
	}))
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o755))
	check(t, Restore(testOptions(vfs.Default, dir), &backup, RestoreOptions{}))
	expectMode(t, dir, 0o700)
	expectMode(t, filepath.Join(dir, storeDir), 0o700)
}
