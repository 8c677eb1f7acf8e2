package live_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"go.uber.org/goleak"

	"github.com/eddydb/eddy/tests/harness"
)

// A leaked snapshot fails the test that leaked it, since the store then closes with an error.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a server with one connection. Its clock stands still, so no query falls behind.
type fixture struct {
	*harness.Conn
	t      *testing.T
	server *harness.Eddy
	clock  *clockwork.FakeClock
}

const (
	itemTable = "CREATE TABLE item (id int PRIMARY KEY, n int); INSERT INTO item VALUES (1, 0)"
	bump      = "UPDATE item SET n = n + 1"
)

func start(t *testing.T, setup string, options ...harness.Option) *fixture {
	t.Helper()
	f := &fixture{t: t, clock: clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))}
	f.server = harness.StartEddy(t, append(options, harness.WithClock(f.clock))...)
	f.Conn = f.connect()
	f.MustExec(setup)
	return f
}

// fallbackLog fails a test if a live query gets its result only by falling back on re-evaluation.
type fallbackLog struct{ t *testing.T }

func (l fallbackLog) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "a live query") && !l.t.Failed() {
		l.t.Errorf("%s", line)
	}
	return len(line), nil
}

func failOnFallback(t *testing.T) harness.Option { return harness.WithLog(fallbackLog{t}) }

func (f *fixture) connect() *harness.Conn { return f.server.Connect(f.t) }

func (f *fixture) restart() {
	f.server.Restart()
	f.Conn = f.connect()
}

func (f *fixture) repeat(times int, sql string) {
	f.t.Helper()
	for range times {
		f.MustExec(sql)
	}
}

// diff is a row of a fetch. Its rows are JSON.
type diff struct {
	id, seq        int64
	kind, failure  string
	added, removed []string
	// These are nil without positions.
	addedAt, removedAt []string
}

// String leaves out seq, and sorts the rows.
func (d diff) String() string {
	words := []string{strconv.FormatInt(d.id, 10), d.kind}
	for _, row := range slices.Sorted(slices.Values(d.removed)) {
		words = append(words, "-"+row)
	}
	for _, row := range slices.Sorted(slices.Values(d.added)) {
		words = append(words, "+"+row)
	}
	if d.failure != "" {
		words = append(words, d.failure[:5])
	}
	return strings.Join(words, " ")
}

func jsonRows(t testing.TB, text string) (rows []string) {
	t.Helper()
	var raw []json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	for _, row := range raw {
		rows = append(rows, string(row))
	}
	return rows
}

func number(t testing.TB, text string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func parseDiffs(t testing.TB, rows [][]string) (diffs []diff) {
	t.Helper()
	for _, row := range rows {
		d := diff{id: number(t, row[0]), seq: number(t, row[1]), kind: row[2], added: jsonRows(t, row[3]), removed: jsonRows(t, row[4])}
		rest := row[5:]
		if len(rest)%2 == 1 { // of a group
			d.failure = strings.TrimPrefix(rest[0], "NULL")
			rest = rest[1:]
		}
		if len(rest) == 2 && rest[0] != "NULL" {
			d.addedAt, d.removedAt = jsonRows(t, rest[0]), jsonRows(t, rest[1])
		}
		diffs = append(diffs, d)
	}
	return diffs
}

func (f *fixture) fetch(clauses string, args ...any) []diff {
	f.t.Helper()
	return parseDiffs(f.t, f.Rows("FETCH SUBSCRIPTION "+clauses, args...))
}

func expectDiffs(t testing.TB, diffs []diff, want ...string) {
	t.Helper()
	var got []string
	for _, d := range diffs {
		got = append(got, d.String())
	}
	if !slices.Equal(got, want) {
		t.Fatalf("\n got %.200q\nwant %.200q", got, want)
	}
}

// expect checks a fetch, and returns the seq of its last diff.
func (f *fixture) expect(clauses string, want ...string) (seq int64) {
	f.t.Helper()
	diffs := f.fetch(clauses)
	expectDiffs(f.t, diffs, want...)
	if len(diffs) > 0 {
		seq = diffs[len(diffs)-1].seq
	}
	return seq
}

func after(target string, seq int64) string { return fmt.Sprintf("%s AFTER %d", target, seq) }

// waiting is a fetch in progress on a connection of its own.
type waiting struct {
	*harness.Conn
	t    *testing.T
	done chan struct{}
	rows [][]string
	err  error
}

func (f *fixture) startFetch(clauses string) *waiting {
	w := &waiting{Conn: f.connect(), t: f.t, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		w.rows, w.err = w.TryRows("FETCH SUBSCRIPTION " + clauses)
	}()
	f.t.Cleanup(w.hangUp)
	select {
	case <-w.done:
	case <-time.After(30 * time.Millisecond):
	}
	return w
}

func (w *waiting) hangUp() {
	_ = w.PgConn().Conn().Close()
	<-w.done
}

func (w *waiting) ended() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func (w *waiting) diffs() []diff {
	w.t.Helper()
	<-w.done
	if w.err != nil {
		w.t.Fatal(w.err)
	}
	return parseDiffs(w.t, w.rows)
}

func (w *waiting) expectError(code string) {
	w.t.Helper()
	<-w.done
	if harness.SQLState(w.err) != code {
		w.t.Fatalf("got rows %q, error %v; want SQLSTATE %s", w.rows, w.err, code)
	}
}

// awaitFetchEvent does something, and waits until a fetch has begun or ended.
func (f *fixture) awaitFetchEvent(do func()) {
	f.t.Helper()
	f.clock.Advance(time.Millisecond)
	do()
	harness.Eventually(f.t, "a fetch begins or ends", func() bool {
		return f.Value("SELECT count(*) FROM eddy.subscriptions WHERE last_fetch = now()") != "0"
	})
}

// replica is what a client holds of one subscription or a group.
type replica struct {
	t    testing.TB
	seq  int64
	rows map[int64][]string
}

func newReplica(t testing.TB) *replica { return &replica{t: t, rows: map[int64][]string{}} }

// apply takes in one fetch, and checks that it follows on from what is held.
func (r *replica) apply(diffs []diff) {
	r.t.Helper()
	before := r.seq
	for _, d := range diffs {
		if d.seq < r.seq || d.kind == "diff" && d.seq == before {
			r.t.Fatalf("seq %d follows %d: %.200s", d.seq, r.seq, d)
		}
		rows, held := r.rows[d.id]
		if d.kind == "snapshot" {
			rows = nil
		} else if d.kind != "diff" || !held || len(d.added)+len(d.removed) == 0 {
			r.t.Fatalf("unexpected at seq %d, with a snapshot held %v: %.200s", d.seq, held, d)
		}
		apply := r.applyToBag
		if len(d.addedAt)+len(d.removedAt) > 0 {
			apply = r.applyToList
		}
		r.seq, r.rows[d.id] = d.seq, apply(rows, d)
	}
}

func (r *replica) applyToBag(rows []string, d diff) []string {
	for _, row := range d.removed {
		i := slices.Index(rows, row)
		if i < 0 || slices.Contains(d.added, row) {
			r.t.Fatalf("%.200s does not fit %.200q", d, rows)
		}
		rows = slices.Delete(rows, i, i+1)
	}
	return append(rows, d.added...)
}

func (r *replica) applyToList(rows []string, d diff) []string {
	for i, row := range slices.Backward(d.removed) {
		at := int(number(r.t, d.removedAt[i]))
		if at >= len(rows) || rows[at] != row {
			r.t.Fatalf("%.200s, removing at %v, does not fit %.200q", d, d.removedAt, rows)
		}
		rows = slices.Delete(rows, at, at+1)
	}
	for i, row := range d.added {
		rows = slices.Insert(rows, int(number(r.t, d.addedAt[i])), row)
	}
	return rows
}

func (r *replica) sorted(id int64) []string { return slices.Sorted(slices.Values(r.rows[id])) }
