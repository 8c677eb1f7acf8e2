package live_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestGroupNeverEndsInsideACommit(t *testing.T) {
	f := start(t, itemTable)
	w := f.startFetch("GROUP 'g' WAIT '1 day'")
	f.MustExec("SUBSCRIBE (group = 'g') SELECT n FROM item")
	expectDiffs(t, w.diffs(), "1 snapshot +[0]")
	f.MustExec("SUBSCRIBE (group = 'g') SELECT -n FROM item; SUBSCRIBE (group = 'other') SELECT 1")
	f.repeat(2, bump)
	f.expect("GROUP 'g' LIMIT 2", "2 snapshot +[0]", "1 diff -[0] +[1]", "2 diff -[0] +[-1]")
	seq := f.expect("GROUP 'g' LIMIT 1", "1 diff -[1] +[2]", "2 diff -[-1] +[-2]")
	f.MustExec(bump)
	f.restart()
	f.expect(after("GROUP 'g'", seq)+" LIMIT 1", "1 snapshot +[3]", "2 snapshot +[-3]")
	f.MustExec("UNSUBSCRIBE GROUP 'g'")
	f.expect("GROUP 'g'")
	f.ExpectRows("SELECT id FROM eddy.subscriptions", "3")
}

func TestGroupGoesOnPastAFailingMember(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE (group = 'g', snapshot = off) SELECT 6 / (1 - n) FROM item")
	f.MustExec("SUBSCRIBE (group = 'g', snapshot = off) SELECT n FROM item")
	f.MustExec(bump)
	f.expect("GROUP 'g'", "1 error 22012", "2 diff -[0] +[1]")
	f.MustExec(bump)
	f.expect("GROUP 'g'", "1 diff -[6] +[-6]", "2 diff -[1] +[2]")
}

// A reader that got only some of a commit's snapshots would acknowledge the rest unseen.
func TestMembersThatStartInOneCommitArriveTogether(t *testing.T) {
	const members = 200
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT n FROM item")
	for round := range 3 {
		w := f.startFetch(fmt.Sprintf("GROUP 'g%d' AFTER 0 WAIT '1 day'", round))
		f.MustExec(fmt.Sprintf("CREATE TABLE t%d (id int);", round) +
			strings.Repeat(fmt.Sprintf("SUBSCRIBE (group = 'g%[1]d') SELECT * FROM t%[1]d;", round), members))
		if got := len(w.diffs()); got != members {
			t.Fatalf("got %d snapshots, want %d", got, members)
		}
	}
}
