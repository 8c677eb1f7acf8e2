package live

import (
	"errors"
	"testing"

	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/storage"
)

func TestFullQueueKeepsAnErrorThatLasts(t *testing.T) {
	q := queue{budget: &incremental.Budget{}}
	q.push(entry{first: 1, seq: 1, kind: KindDiff, change: change{added: []Row{"a"}}, size: MaxQueuedBytes}, 0)
	q.push(entry{first: 2, seq: 2, kind: KindError, err: errors.New("failed")}, 0)
	q.push(entry{first: 3, seq: 5, kind: KindDiff}, 0) // the query skipped ahead, and still fails
	if last := q.entries[len(q.entries)-1]; last.kind != KindError || last.first != 2 || last.seq != 5 {
		t.Fatalf("the queue ends with %+v, want an error from 2 to 5", *last)
	}
	q.push(entry{first: 6, seq: 6, kind: KindDiff, recovered: true}, 0)
	if len(q.entries) != 1 || q.entries[0].seq != 6 {
		t.Errorf("got %d entries, want one that reaches the recovery", len(q.entries))
	}
}

func TestBacklogIsBoundedInBytes(t *testing.T) {
	var b backlog
	value := make([]byte, MaxBacklogBytes/256)
	add := func(seq int64, rows int) {
		writes := make([]storage.Write, rows)
		for i := range writes {
			writes[i].Value = value
		}
		b.add(&storage.Commit{Snapshot: (&storage.Snapshot{Seq: seq}).Retain(), WriteSet: &storage.WriteSet{Writes: writes}})
	}
	for seq := range int64(10) {
		add(seq+1, 64)
	}
	if len(b.commits) != 4 || b.floor != 6 {
		t.Errorf("%d commits are kept after %d, want 4 after 6", len(b.commits), b.floor)
	}
	add(11, 300)
	if len(b.commits) != 1 || b.last().Seq != 11 {
		t.Errorf("%d commits are kept, want only the latest", len(b.commits))
	}
}
