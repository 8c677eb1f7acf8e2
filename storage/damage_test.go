package storage

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
)

var damages = flag.Int("damages", 4, "how often each file is damaged in each way")

// image is the files of the folder /data, by path.
type image map[string][]byte

// imageOf returns what kill -9 would leave. A compaction may be under way, so it looks until nothing moves.
func imageOf(t *testing.T, disk vfs.FS) image {
	var previous image
	for {
		files := image{}
		for _, dir := range []string{"/data", "/data/store"} {
			names, err := disk.List(dir)
			check(t, err)
			for _, name := range names {
				if name != storeDir && name != scratchDir {
					files[path.Join(dir, name)], _ = readFile(disk, path.Join(dir, name))
				}
			}
		}
		if maps.EqualFunc(files, previous, bytes.Equal) {
			return files
		}
		previous = files
	}
}

func (files image) mount(t *testing.T) vfs.FS {
	disk := vfs.NewMem()
	for name, content := range files {
		check(t, disk.MkdirAll(path.Dir(name), 0o700))
		file, err := disk.Create(name)
		check(t, err)
		_, err = file.Write(bytes.Clone(content))
		check(t, errors.Join(err, file.Close()))
	}
	return disk
}

// with returns the image with one file replaced or, for nil, removed.
func (files image) with(name string, content []byte) image {
	changed := maps.Clone(files)
	changed[name] = content
	if content == nil {
		delete(changed, name)
	}
	return changed
}

func (files image) logs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !isLog(name) })
}

func damageValue(n int) string { return strings.Repeat(fmt.Sprint(n, " "), 1+n*n%400) }

// fill commits rows that end up in flushed files, in a file that was taken in whole, and in the log.
func (s *testStore) fill() (rows int) {
	for part := range 4 {
		for range 25 {
			s.put(tableA, fmt.Sprint(rows), damageValue(rows))
			rows++
		}
		switch part {
		case 0, 2:
			check(s.t, s.folder.db.Flush())
		case 1:
			s.put(tableB, "bulk", strings.Repeat("x", 2*int(s.folder.options.MemTableSize)))
		}
	}
	return rows
}

// openDamaged returns why start-up or a read refuses a folder, and why a check does. A folder that is not refused must have all its rows.
func openDamaged(t *testing.T, what string, files image, rows int) (served, checked error) {
	t.Helper()
	in, checked := Inspect(testOptions(files.mount(t), "/data"))
	if checked == nil {
		check(t, in.Close())
	}
	s, served := Open(testOptions(files.mount(t), "/data"))
	if served != nil {
		return served, checked
	}
	defer func() { check(t, s.Close()) }()
	view := s.LatestView()
	defer view.Close()
	for n := range rows {
		value, err := view.Get(rowKey(tableA, fmt.Sprint(n)))
		if err != nil {
			return err, checked
		}
		if string(value) != damageValue(n) {
			t.Fatalf("%s: row %d is lost without a word", what, n)
		}
	}
	value, err := view.Get(rowKey(tableB, "bulk"))
	if err == nil && value == nil {
		t.Fatalf("%s: the large commit is lost without a word", what)
	}
	return err, checked
}

// damagedForms returns what a file may become, by description. Nil is a file that is gone.
func damagedForms(content []byte, random *rand.Rand) map[string][]byte {
	forms := map[string][]byte{"removed": nil, "emptied": {}}
	used := len(bytes.TrimRight(content, "\x00"))
	for i := 0; used > 0 && i < *damages; i++ {
		at := random.IntN(used)
		if i == 0 {
			at = used - 1
		}
		flipped, zeroed := bytes.Clone(content), bytes.Clone(content)
		flipped[at] ^= 1 << random.IntN(8)
		clear(zeroed[at:min(at+1+random.IntN(4096), used)])
		forms[fmt.Sprint("flipped at ", at)] = flipped
		forms[fmt.Sprint("zeroed from ", at)] = zeroed
		forms[fmt.Sprint("cut at ", at)] = content[:at]
	}
	return forms
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	s := newStore(t)
	rows := s.fill()
	killed := imageOf(t, s.disk)
	check(t, s.Close())
	s.Store = nil
	for state, files := range map[string]image{"killed": killed, "stopped": imageOf(t, s.disk)} {
		random := rand.New(rand.NewPCG(1, 0))
		refusals := 0
		for _, name := range slices.Sorted(maps.Keys(files)) {
			for how, content := range damagedForms(files[name], random) {
				what := fmt.Sprint(state, ", ", name, " ", how)
				served, checked := openDamaged(t, what, files.with(name, content), rows)
				if served == nil {
					continue
				}
				refusals++
				switch {
				case checked == nil:
					t.Errorf("%s: the check passes, and the server says: %v", what, served)
				case isLog(name) && state == "stopped":
					t.Errorf("%s: a clean stop needs its log: %v", what, served)
				case isLog(name) && !strings.Contains(served.Error(), name):
					t.Errorf("%s: the server does not name the file: %v", what, served)
				case !strings.Contains(name, "marker") && !strings.Contains(checked.Error(), strings.TrimSuffix(path.Base(name), ".sst")):
					t.Errorf("%s: the check does not name the file: %v", what, checked)
				}
			}
		}
		if refusals == 0 {
			t.Errorf("%s: no damage was refused", state)
		}
	}
}

func TestMissingStoreIsRefused(t *testing.T) {
	s := newStore(t)
	s.crash()
	files := imageOf(t, s.disk)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return path.Dir(name) == "/data/store" })
	for what, files := range map[string]image{
		"with a watermark": files,
		"without one":      files.with("/data/"+watermarkFile, nil),
		"without a format": files.with("/data/"+formatFile, nil),
	} {
		if served, _ := openDamaged(t, what, files, 1); served == nil || !strings.Contains(served.Error(), "/data/store is missing") {
			t.Errorf("%s: got %v", what, served)
		}
	}
}

// After a power cut the watermark is old, and the log alone must tell damage from a torn write.
func TestDamageIsToldFromATornTail(t *testing.T) {
	s := newStore(t)
	rows := s.fill()
	oldMark := imageOf(t, s.disk)["/data/"+watermarkFile]
	commitGroup := func(values ...string) image {
		var group []*proposal
		for _, value := range values {
			writes := &WriteSet{Writes: []Write{{Key: rowKey(tableB, value), Value: []byte(value)}}}
			group = append(group, &proposal{term: s.term.Load(), writes: writes})
		}
		s.commitGroup(group)
		return imageOf(t, s.disk).with("/data/"+watermarkFile, oldMark)
	}
	openWithout := func(files image, value string) (served, checked error) {
		log := files.logs()[len(files.logs())-1]
		return openDamaged(t, value, files.with(log, bytes.ReplaceAll(files[log], []byte(value), make([]byte, len(value)))), rows)
	}
	if served, checked := openWithout(commitGroup("first", "second", "third"), "first"); served != nil || checked != nil {
		t.Errorf("a group of which only the end reached the disk is refused: %v, %v", served, checked)
	}
	served, checked := openWithout(commitGroup("later"), "third")
	for _, err := range []error{served, checked} {
		if err == nil || !strings.Contains(err.Error(), ".log is damaged at byte") {
			t.Errorf("damage before a later group: got %v", err)
		}
	}
}

func TestRefusalChangesNothingAndCanBeOverridden(t *testing.T) {
	s := newStore(t)
	s.put(tableA, "kept", "kept")
	s.put(tableA, "lost", "lost")
	files := imageOf(t, s.disk)
	log := files.logs()[0]
	files = files.with(log, bytes.ReplaceAll(files[log], []byte("lost"), []byte("LOST")))
	disk := files.mount(t)
	if _, err := Open(testOptions(disk, "/data")); err == nil || !maps.EqualFunc(imageOf(t, disk), files, bytes.Equal) {
		t.Fatalf("got error %v, or changed files", err)
	}
	check(t, disk.Remove("/data/"+watermarkFile))
	salvaged, err := Open(testOptions(disk, "/data"))
	check(t, err)
	if got := read(t, salvaged.LatestView(), tableA, "kept"); got != "kept" {
		t.Errorf("got %q", got)
	}
	check(t, salvaged.Close())
}
