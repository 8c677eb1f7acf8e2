package cluster

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const firstEntry, lastEntry, term = 11, 40, 7

var termKey = []byte("CurrentTerm")

func entryData(index uint64) []byte { return bytes.Repeat([]byte{byte(index)}, int(index*index)) }

// makeRaftFiles returns a data folder with a log, and the snapshot that precedes it.
func makeRaftFiles(t *testing.T) string {
	dataDir := t.TempDir()
	dir := filepath.Join(dataDir, storage.ClusterDir)
	log, err := openLog(dir, "n1")
	must(t, err)
	must(t, log.SetUint64(termKey, term))
	for index := uint64(1); index <= lastEntry; index++ {
		must(t, log.StoreLog(&raft.Log{Index: index, Term: term, Data: entryData(index)}))
		if index == 2*firstEntry {
			must(t, log.DeleteRange(0, firstEntry-1))
		}
	}
	must(t, log.Close())

	snapshots, err := openSnapshots(filepath.Join(dir, snapshotsDir))
	must(t, err)
	sink, err := snapshots.Create(1, firstEntry-1, term, raft.Configuration{}, 1, nil)
	must(t, err)
	checkpoint := sink.(*snapshotSink).checkpoint()
	must(t, os.Mkdir(checkpoint, 0o700))
	must(t, writeFile(filepath.Join(checkpoint, "MANIFEST-000001"), strings.NewReader("the list of tables")))
	must(t, sink.Close())
	return dataDir
}

func expectWholeLog(t *testing.T, dataDir, what string) {
	log, err := openLog(filepath.Join(dataDir, storage.ClusterDir), "n1")
	must(t, err)
	defer func() { must(t, log.Close()) }()
	if got, err := log.GetUint64(termKey); err != nil || got != term {
		t.Errorf("%s: the term is %d, error %v", what, got, err)
	}
	for index := uint64(firstEntry); index <= lastEntry; index++ {
		var entry raft.Log
		if err := log.GetLog(index, &entry); err != nil || entry.Term != term || !bytes.Equal(entry.Data, entryData(index)) {
			t.Fatalf("%s: entry %d is lost without a word, error %v", what, index, err)
		}
	}
}

func TestDamagedLogIsRefusedOrWhole(t *testing.T) {
	dataDir := makeRaftFiles(t)
	must(t, Check(dataDir, lastEntry))
	path := filepath.Join(dataDir, storage.ClusterDir, logFile)
	markPath := filepath.Join(dataDir, storage.ClusterDir, watermarkFile)
	content, err := os.ReadFile(path)
	must(t, err)
	mark, err := os.ReadFile(markPath)
	must(t, err)
	used := len(bytes.TrimRight(content, "\x00"))
	random := rand.New(rand.NewPCG(1, 0))
	// bbolt's two meta pages come first, and it falls back from either on the other.
	places := []int{20, os.Getpagesize() + 20, 0}
	for range 40 {
		places = append(places, random.IntN(used))
	}
	refusals := 0
	for _, at := range places {
		flipped, zeroed := bytes.Clone(content), bytes.Clone(content)
		flipped[at] ^= 1 << random.IntN(8)
		clear(zeroed[at:min(at+512, used)])
		for how, damaged := range map[string][]byte{"flipped": flipped, "zeroed": zeroed, "cut": content[:at]} {
			what := fmt.Sprint(how, " at ", at)
			must(t, os.WriteFile(path, damaged, 0o600))
			must(t, os.WriteFile(markPath, mark, 0o600))
			err := Check(dataDir, lastEntry)
			if err == nil {
				expectWholeLog(t, dataDir, what)
				continue
			}
			refusals++
			if !strings.Contains(err.Error(), path) {
				t.Errorf("%s: the file is not named: %v", what, err)
			}
		}
	}
	if refusals == 0 {
		t.Error("no damage was refused")
	}
}

func TestDamagedSnapshotIsRefused(t *testing.T) {
	flip := func(path string) error {
		content, err := os.ReadFile(path)
		must(t, err)
		content[len(content)/2] ^= 1
		return os.WriteFile(path, content, 0o600)
	}
	for _, c := range []struct {
		pattern string
		damage  func(path string) error
	}{
		{"*/" + metaFile, flip},
		{"*/" + metaFile, os.Remove},
		{"*/" + checksumsFile, flip},
		{"*/store/MANIFEST-000001", flip},
		{"*/store/MANIFEST-000001", os.Remove},
		{"*", os.RemoveAll},
	} {
		dataDir := makeRaftFiles(t)
		snapshots := filepath.Join(dataDir, storage.ClusterDir, snapshotsDir)
		paths, err := filepath.Glob(filepath.Join(snapshots, c.pattern))
		must(t, err)
		must(t, c.damage(paths[0]))
		if err := Check(dataDir, lastEntry); err == nil || !strings.Contains(err.Error(), snapshots) {
			t.Errorf("%s: got %v", c.pattern, err)
		}
	}
}
