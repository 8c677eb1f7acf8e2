package sinks

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/eddydb/eddy/subscriptions/sinks"
)

func TestEvents(t *testing.T) {
	w := start(t)
	w.MustExec(`CREATE TABLE pairs (a text, b int, at timestamptz, doc json, PRIMARY KEY (b, a)); CREATE TABLE "no ""key" (f float8)`)
	w.createSink(prompt)
	w.MustExec(`SET TimeZone = 'Asia/Tokyo'; INSERT INTO t VALUES (0, 'a"b'); UPDATE t SET id = -1; DELETE FROM t; TRUNCATE t`)
	w.MustExec(`INSERT INTO pairs VALUES ('x', 1, '2026-01-01 09:00', E'[1,\n2]'); UPDATE pairs SET b = 2, at = NULL, doc = NULL`)
	w.MustExec(`INSERT INTO "no ""key" VALUES ('NaN'); ALTER TABLE "no ""key" ADD g int; DELETE FROM "no ""key"; DROP TABLE "no ""key"`)
	const pair = `{"a":"x","b":1,"at":"2026-01-01T00:00:00+00:00","doc":[1,2]}`
	w.expect(
		`{"op":"INSERT","table":"t","new_row_id":0,"after":{"id":0,"v":"a\"b"}},`+
			`{"op":"UPDATE","table":"t","new_row_id":-1,"old_row_id":0,"before":{"id":0,"v":"a\"b"},"after":{"id":-1,"v":"a\"b"}},`+
			`{"op":"DELETE","table":"t","old_row_id":-1,"before":{"id":-1,"v":"a\"b"}},{"op":"TRUNCATE","table":"t"}`,
		`{"op":"INSERT","table":"pairs","key":{"b":1,"a":"x"},"after":`+pair+`},`+
			`{"op":"UPDATE","table":"pairs","key":{"b":1,"a":"x"},"before":`+pair+`,"after":{"a":"x","b":2,"at":null,"doc":null}}`,
		`{"op":"INSERT","table":"no \"key","after":{"f":"NaN"}},{"op":"DELETE","table":"no \"key","before":{"f":"NaN","g":null}}`)
	last := w.accepted()[2]
	w.ExpectRows("SELECT commit_seq, floor(extract(epoch FROM committed_at) * 1000) FROM eddy.changes ORDER BY seq DESC LIMIT 1",
		fmt.Sprint(last.Index, "|", last.Timestamp))
	w.AwaitRows("SHOW SINKS", fmt.Sprintf("s|%s|f|%d|0|0|NULL", w.URL, last.Index))
}

func TestByteaIsBase64(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE files (digest bytea PRIMARY KEY, content bytea, missing bytea)")
	w.createSink(prompt)
	w.MustExec(`INSERT INTO files VALUES ('\x00fbff22', '', NULL)`)
	w.expect(`{"op":"INSERT","table":"files","key":{"digest":"APv/Ig=="},"after":{"digest":"APv/Ig==","content":"","missing":null}}`)
}

func TestStdoutHasOneBodyALine(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE docs (doc json); CREATE SINK s TO 'stdout' WITH (max_batch_size = 1)")
	w.MustExec(`INSERT INTO docs VALUES (E'[1,\n2]')`)
	w.insert(1)
	w.AwaitRows("SELECT endpoint, pending FROM eddy.sinks", "stdout|0")
	const opening = `{"payload":[{"index":0,"commit_timestamp":0,"events":[`
	want := opening + `{"op":"INSERT","table":"docs","after":{"doc":[1, 2]}}]}]}` + "\n" + opening + inserted("1") + "]}]}\n"
	if got := withoutVaryingNumbers(w.stdout.String()); got != want {
		t.Fatalf("got\n%swant\n%s", got, want)
	}
}

func TestFailedStatementIsNoPhantom(t *testing.T) {
	w := start(t)
	w.createSink(prompt)
	w.ExpectError("23505", "INSERT INTO t VALUES (10), (11), (10)")
	w.insert(12)
	w.expect(inserted("12"))
}

func TestRepeatAfterRestartIsTheSame(t *testing.T) {
	w := start(t)
	w.answerWith(http.StatusInternalServerError)
	w.createSink("max_batch_delay = 0, transmit_min_backoff = '1h'")
	w.insert(1)
	w.awaitError("500")
	w.restart()
	w.awaitError("500")
	if requests := w.awaitRequests(2); requests[0].body != requests[1].body {
		t.Fatalf("%s was repeated as %s", requests[0].body, requests[1].body)
	}
	w.ExpectRows("SELECT delivered_index, pending FROM eddy.sinks", "0|1")
}

func TestSlowTransactionArrivesLast(t *testing.T) {
	w := start(t)
	w.createSink(prompt)
	slow := w.eddy.Connect(t)
	slow.MustExec("BEGIN; INSERT INTO t VALUES (1)")
	w.insert(2)
	w.AwaitRows("SELECT delivered_index > 0 FROM eddy.sinks", "t")
	slow.MustExec("COMMIT")
	w.expect(inserted("2"), inserted("1"))
	if groups := w.accepted(); groups[1].Index <= groups[0].Index {
		t.Fatalf("index %d follows %d", groups[1].Index, groups[0].Index)
	}
}

func failAThird(seed uint64) func() int {
	random := rand.New(rand.NewPCG(seed, 0))
	return func() int { return []int{http.StatusOK, http.StatusOK, http.StatusServiceUnavailable}[random.IntN(3)] }
}

func TestOrderUnderRetry(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE counter (n int); INSERT INTO counter VALUES (0)")
	w.answerBy(failAThird(1))
	w.createSink(prompt + ", max_batch_size = 3")
	var want []string
	for n := range 200 {
		w.MustExec("UPDATE counter SET n = n + 1")
		want = append(want, fmt.Sprintf(`{"op":"UPDATE","table":"counter","before":{"n":%d},"after":{"n":%d}}`, n, n+1))
	}
	w.expect(want...)
	requests := w.all()
	for i, r := range requests[:len(requests)-1] {
		if repeated := requests[i+1].body == r.body; repeated == (r.status == http.StatusOK) || len(r.groups) > 3 {
			t.Fatalf("%s was answered %d, and followed by %s", r.body, r.status, requests[i+1].body)
		}
	}
}

func TestPrecision(t *testing.T) {
	w := start(t)
	w.createSink(prompt)
	const big, long = "9007199254740993", "12345678901234567890.1234567891"
	w.MustExec("CREATE TABLE n (id bigint PRIMARY KEY, x numeric); INSERT INTO n VALUES (" + big + ", " + long + ")")
	w.expect(`{"op":"INSERT","table":"n","new_row_id":` + big + `,"after":{"id":` + big + `,"x":` + long + `}}`)
}

func TestLargeUnchangedValue(t *testing.T) {
	w := start(t)
	text := strings.Repeat("0123456789", 20_000)
	w.MustExec("CREATE TABLE pages (body text, flag bool); INSERT INTO pages VALUES ('" + text + "', false)")
	w.createSink(prompt)
	w.MustExec("UPDATE pages SET flag = true")
	w.expect(`{"op":"UPDATE","table":"pages","before":{"body":"` + text + `","flag":false},"after":{"body":"` + text + `","flag":true}}`)
}

func TestBatchIsBoundedInBytes(t *testing.T) {
	w := start(t)
	w.createSink(prompt + ", secret = '" + secret + "'")
	w.MustExec("ALTER SINK s PAUSE")
	const small = sinks.MaxBatchBytes * 2 / 5
	for id, size := range []int{small, small, small} {
		w.MustExec("INSERT INTO t VALUES ($1, repeat('x', $2))", id, size)
	}
	w.MustExec("INSERT INTO t SELECT n, repeat('x', $1) FROM generate_series(10, 19) n", sinks.MaxHeldBytes/8)
	w.insert(3)
	w.MustExec("ALTER SINK s RESUME")
	var counts []int
	for _, r := range w.awaitRequests(4) {
		verify(t, r)
		counts = append(counts, len(r.groups))
	}
	if fmt.Sprint(counts) != "[2 1 1 1]" || len(w.all()[2].groups[0].Events) != 10 {
		t.Fatalf("the requests had %v groups", counts)
	}
}

func TestDeadConsumerIsToldOfItsGap(t *testing.T) {
	w := start(t)
	w.answerWith(http.StatusServiceUnavailable)
	w.MustExec("ENABLE CDC WITH (max_bytes = 10000)")
	w.createSink("max_batch_delay = 0, transmit_min_backoff = '10ms'")
	const transactions, each = 20, 50
	for i := range transactions {
		w.MustExec("INSERT INTO t SELECT generate_series($1::int, $2::int)", i*each+1, (i+1)*each)
	}
	w.awaitError("trimmed")
	w.AwaitRows("SELECT count(*) BETWEEN 50 AND 300, count(*) % 50 > 0 FROM eddy.changes", "t|t")
	w.answerWith(http.StatusOK)
	w.restart()
	w.ExpectRows("SELECT paused, pending, dropped, last_error LIKE '%RESUME%' FROM eddy.sinks", "t|1000|0|t")
	left, _ := strconv.Atoi(w.Value("SELECT count(*) FROM eddy.changes"))
	w.MustExec("ALTER SINK s RESUME")
	w.AwaitRows("SELECT paused, pending, dropped, last_error FROM eddy.sinks", fmt.Sprintf("f|0|%d|NULL", (transactions-left/each)*each))
	groups := w.accepted()
	if len(groups) != left/each || len(groups[0].Events) != each {
		t.Fatalf("%d events were left, and %d groups arrived", left, len(groups))
	}
}

func TestQuietTableHoldsNothingBack(t *testing.T) {
	w := start(t)
	w.MustExec("CREATE TABLE busy (n int); ENABLE CDC WITH (capacity = 10)")
	w.MustExec("CREATE SINK s FOR t TO $1 WITH ("+prompt+")", w.URL)
	w.MustExec("INSERT INTO busy SELECT generate_series(1, 100)")
	w.AwaitRows("SELECT count(*) FROM eddy.changes", "10")
	w.insert(1)
	w.expect(inserted("1"))
}

func TestLogIsTrimmedOnceDelivered(t *testing.T) {
	w := start(t)
	w.answerWith(http.StatusServiceUnavailable)
	w.MustExec("ENABLE CDC WITH (capacity = 1)")
	w.createSink(prompt + ", high_watermark_interval = '1200ms'")
	w.insert(1, 2, 3)
	w.answerWith(http.StatusOK)
	w.AwaitRows("SELECT seq FROM eddy.changes", "3")
	w.expect(inserted("1"), inserted("2"), inserted("3"))
}

func TestCacheInvalidatorInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/sinks.md")
	if err != nil {
		t.Fatal(err)
	}
	w := start(t)
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for statement := range strings.Lines(block[1]) {
			w.MustExec(strings.ReplaceAll(statement, "http://127.0.0.1:8080", w.URL))
		}
	}
	shown := regexp.MustCompile("(?s)```json\n(.*?)```").FindSubmatch(page)[1]
	var want struct{ Payload []group }
	if err := json.Unmarshal(shown, &want); err != nil {
		t.Fatal(err)
	}
	w.expect(string(want.Payload[0].Events[0]), string(want.Payload[1].Events[0]))
	if opening, _, _ := strings.Cut(string(shown), "\n"); !strings.HasPrefix(w.all()[0].body, opening) {
		t.Fatalf("got %s, want it to start with %s", w.all()[0].body, opening)
	}
}
