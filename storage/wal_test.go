package storage

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
)

func TestLogsGrowByZerosAhead(t *testing.T) {
	disk, dir := zeroingDisk{vfs.Default}, t.TempDir()
	first, second, table := filepath.Join(dir, "1.log"), filepath.Join(dir, "2.log"), filepath.Join(dir, "3.sst")
	expect := func(file vfs.File, err error, name string, padding int, writes ...[]byte) {
		t.Helper()
		for i := 0; err == nil && i < len(writes); i++ {
			_, err = file.Write(writes[i])
		}
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(name)
		want := append(bytes.Join(writes, nil), zeros[:padding]...)
		if err = errors.Join(err, file.Close()); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%s has %d bytes, want what was written and %d zeros: %d (%v)", name, len(got), padding, len(want), err)
		}
	}
	file, err := disk.Create(first)
	expect(file, err, first, len(zeros)-2, []byte("a"), []byte("bc"))
	file, err = disk.ReuseForWrite(first, second)
	expect(file, err, second, len(zeros)-1, []byte("d"), bytes.Repeat([]byte("e"), 2*len(zeros)), []byte("f"))
	file, err = disk.Create(table)
	expect(file, err, table, 0, []byte("g"))
}
