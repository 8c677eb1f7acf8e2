package incremental

import (
	"testing"

	"github.com/eddydb/eddy/storage"
)

func TestHistoryOfSmallCommitsIsBounded(t *testing.T) {
	const commits = MaxHistoryBytes / 256 // each of which takes more memory than that
	r, writes := NewRouter(&Budget{}, nil), &storage.WriteSet{Writes: []storage.Write{{Key: []byte("k")}}}
	for seq := range int64(commits) {
		r.Route(&storage.Commit{Snapshot: &storage.Snapshot{Seq: seq + 1}, WriteSet: writes})
	}
	if len(r.history) == commits || r.historyStart != int64(commits-len(r.history)) {
		t.Errorf("%d of %d commits are kept, after %d", len(r.history), commits, r.historyStart)
	}
}
