package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// checksumsFile lists a snapshot's files. Pebble would take a damaged manifest or log in the
// checkpoint for one of an earlier state. A snapshot that format 1 wrote has no such list.
const checksumsFile = "checksums.json"

type fileSum struct {
	Size int64 `json:"size"`
	// CRC is 0 for a table file, which is large, and whose own checksums are verified as it is read.
	CRC uint32 `json:"crc"`
}

func sumOf(path string) (fileSum, error) {
	if strings.HasSuffix(path, ".sst") {
		info, err := os.Stat(path)
		if err != nil {
			return fileSum{}, err
		}
		return fileSum{Size: info.Size()}, nil
	}
	content, err := os.ReadFile(path)
	return fileSum{Size: int64(len(content)), CRC: crc32.ChecksumIEEE(content)}, err
}

func writeChecksums(snapshot string) error {
	sums := map[string]fileSum{}
	err := fs.WalkDir(os.DirFS(snapshot), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sums[name], err = sumOf(filepath.Join(snapshot, name))
		}
		return err
	})
	if err != nil {
		return err
	}
	encoded, _ := json.Marshal(sums) // plain data
	return writeFile(filepath.Join(snapshot, checksumsFile), bytes.NewReader(encoded))
}

func verifyChecksums(snapshot string) error {
	list := filepath.Join(snapshot, checksumsFile)
	encoded, err := os.ReadFile(list)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var sums map[string]fileSum
	if json.Unmarshal(encoded, &sums) != nil {
		return fmt.Errorf("%s is damaged", list)
	}
	for name, want := range sums {
		path := filepath.Join(snapshot, name)
		if got, err := sumOf(path); err != nil || got != want {
			return errors.Join(fmt.Errorf("%s does not match %s", path, list), err)
		}
	}
	return nil
}
