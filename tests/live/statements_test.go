package live_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestSnapshotIsInTheQuerysOrder(t *testing.T) {
	f := start(t, itemTable+", (2, 9), (3, 5)")
	f.MustExec("SUBSCRIBE SELECT id FROM item ORDER BY n DESC")
	f.MustExec("UPDATE item SET n = 7 WHERE id = 1")
	f.MustExec("SUBSCRIBE SELECT id FROM item ORDER BY n DESC")
	for id, want := range map[string]string{"1": "[[2] [3] [1]]", "2": "[[2] [1] [3]]"} {
		if diffs := f.fetch(id); len(diffs) != 1 || fmt.Sprint(diffs[0].added) != want {
			t.Errorf("subscription %s: got %v, want one snapshot of %s", id, diffs[0].added, want)
		}
	}
}

func TestObjectsNeedDistinctNames(t *testing.T) {
	f := start(t, itemTable)
	f.ExpectError("42701", "SUBSCRIBE (format = objects) SELECT n, n FROM item")
	f.MustExec("SUBSCRIBE SELECT n, n FROM item")
}

func TestAsRowsGivesNativeTypes(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT n, 'x' || n AS label FROM item")
	f.MustExec(bump)
	diffs := f.fetch("1 AFTER 0")
	first, second := diffs[0].seq, diffs[1].seq
	if second != first+1 {
		t.Errorf("the snapshot has seq %d, and the next commit %d", first, second)
	}
	type event struct {
		EddySeq int64
		EddyOp  string
		N       pgtype.Int4
		Label   pgtype.Text
	}
	rows, _ := f.Query(t.Context(), "FETCH SUBSCRIPTION 1 AS ROWS")
	got, err := pgx.CollectRows(rows, pgx.RowToStructByName[event])
	row := func(seq int64, op string, n int32) event {
		return event{seq, op, pgtype.Int4{Int32: n, Valid: true}, pgtype.Text{String: fmt.Sprint("x", n), Valid: true}}
	}
	want := []event{{EddySeq: first, EddyOp: "reset"}, row(first, "add", 0), row(second, "remove", 0), row(second, "add", 1)}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestParametersInEveryPosition(t *testing.T) {
	f := start(t, itemTable+", (2, 0)")
	const subscribe = `SUBSCRIBE (name = $1, group = $3, snapshot = $4, format = $5, numbers = $6, ttl = $7, tick = $8)
		SELECT n::bigint, $9::text AS note FROM item WHERE id = $2 LIMIT $10`
	args := []any{"mine", 2, "g", true, "objects", "strings", time.Hour, time.Second, nil, 5}
	first, again := f.Value(subscribe, args...), f.Value(subscribe, args...)
	if first != "1" || again != "1" {
		t.Fatalf("got ids %s and %s, want 1 twice", first, again)
	}
	args[1] = 1
	f.ExpectError("42710", subscribe, args...)
	f.restart()
	expectDiffs(t, f.fetch("$1 AFTER $2 LIMIT $3 WAIT $4", 1, 0, 1, time.Second), `1 snapshot +{"n":"0","note":null}`)
	f.MustExec("UPDATE item SET n = id")
	expectDiffs(t, f.fetch("GROUP $1", "g"), `1 snapshot +{"n":"0","note":null}`, `1 diff -{"n":"0","note":null} +{"n":"2","note":null}`)

	f.ExpectError("42809", "FETCH SUBSCRIPTION $1 AS ROWS", 1)
	f.ExpectError("22004", "FETCH SUBSCRIPTION $1", nil)
	f.MustExec("UNSUBSCRIBE GROUP $1", "g")
	for _, id := range []int{1, 2} { // one text, and different results
		made := number(t, f.Value("SUBSCRIBE SELECT n FROM item WHERE id = $1", id))
		expectDiffs(t, f.fetch("$1 AS DIFFS", made), fmt.Sprintf("%d snapshot +[%d]", made, id))
	}
	for _, row := range f.Rows("SELECT id FROM eddy.subscriptions") {
		f.MustExec("UNSUBSCRIBE $1", number(t, row[0]))
	}
	f.ExpectRows("SELECT id FROM eddy.subscriptions")
}

func TestDescribeHasNoEffect(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE SELECT n FROM item")
	const diffColumns = "subscription_id:20 seq:20 kind:25 added_rows:114 removed_rows:114"
	for sql, want := range map[string]string{
		"SUBSCRIBE SELECT id FROM item":     "subscription_id:20",
		"FETCH SUBSCRIPTION 1 WAIT '1 day'": diffColumns,
		"FETCH SUBSCRIPTION GROUP $1":       diffColumns + " error:25",
		"FETCH SUBSCRIPTION 1 AS ROWS":      "eddy_seq:20 eddy_op:25 n:23",
		"UNSUBSCRIBE 1":                     "",
	} {
		described, err := f.PgConn().Prepare(t.Context(), "", sql, nil)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		var got []string
		for _, field := range described.Fields {
			got = append(got, fmt.Sprintf("%s:%d", field.Name, field.DataTypeOID))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got columns %q, want %q", sql, got, want)
		}
	}
	f.MustExec("EXPLAIN SUBSCRIBE SELECT n FROM item")
	f.ExpectRows("SELECT id, last_fetch FROM eddy.subscriptions", "1|NULL")
	f.expect("1", "1 snapshot +[0]")
}

func TestListing(t *testing.T) {
	f := start(t, itemTable)
	f.MustExec("SUBSCRIBE (name = 'counts') SELECT n FROM item")
	f.MustExec(bump)
	seq := f.expect("1 AFTER 0", "1 snapshot +[0]", "1 diff -[0] +[1]")
	f.ExpectRows("SELECT pending FROM eddy.subscriptions", "2")
	withDiffs := f.Value("SELECT bytes FROM eddy.subscriptions")
	f.expect(after("1", seq))
	bytes := f.Value("SELECT bytes FROM eddy.subscriptions WHERE bytes BETWEEN 1 AND $1 - 1", number(t, withDiffs))
	want := fmt.Sprintf("1|counts|postgres|SELECT n "+
		"FROM item|incremental|%d|0|%s|2030-01-01 12:00:00+00|NULL|00:00:00|1|1|NULL", seq, bytes)
	f.ExpectRows("SHOW SUBSCRIPTIONS", want)
	f.ExpectRows("SELECT id, name, owner, query, mode, seq, pending, bytes, last_fetch, last_error, lag, steps, runs, node "+
		"FROM eddy.subscriptions", want)
}

func TestPreparedSubscribeSeesLaterDDL(t *testing.T) {
	f := start(t, itemTable)
	const subscribe = "SUBSCRIBE SELECT * FROM item WHERE id = $1"
	if _, err := f.Prepare(t.Context(), subscribe, subscribe); err != nil {
		t.Fatal(err)
	}
	f.expect(f.Value(subscribe, 1), "1 snapshot +[1,0]")
	f.MustExec("ALTER TABLE item ADD COLUMN note text")
	f.expect(f.Value(subscribe, 1), "2 snapshot +[1,0,null]")
}

func TestTransferLeavesTheSumWithoutADiff(t *testing.T) {
	f := start(t, itemTable+", (2, 100)")
	f.MustExec("SUBSCRIBE SELECT sum(n) FROM item")
	f.expect("1", "1 snapshot +[100]")
	f.MustExec("BEGIN")
	f.MustExec("UPDATE item SET n = n - 30 WHERE id = 2")
	f.MustExec("UPDATE item SET n = n + 30 WHERE id = 1")
	f.MustExec("COMMIT")
	f.expect("1")
	f.MustExec(bump)
	f.expect("1", "1 diff -[100] +[102]")
}

func TestCastGivesParameterItsType(t *testing.T) {
	f := start(t, "")
	described, err := f.Prepare(t.Context(), "", "FETCH SUBSCRIPTION $1::int AFTER ($2) WAIT CAST($3 AS text)")
	if want := []uint32{pgtype.Int4OID, pgtype.Int8OID, pgtype.TextOID}; err != nil || !slices.Equal(described.ParamOIDs, want) {
		t.Errorf("got %+v, error %v; want parameters %v", described, err, want)
	}
}
