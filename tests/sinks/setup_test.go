package sinks

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// prompt is the options of a sink that never waits for long.
const prompt = "max_batch_delay = 0, transmit_min_backoff = '1ms'"

const createT = "CREATE TABLE t (id int PRIMARY KEY, v text)"

type group struct {
	Index     int64
	Timestamp int64 `json:"commit_timestamp"`
	Events    []json.RawMessage
}

type request struct {
	header http.Header
	body   string
	groups []group
	status int
}

// receiver keeps every whole request, whatever it answers.
type receiver struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	answer   func() int
	requests []request
}

func newUnstartedReceiver(t *testing.T) *receiver {
	r := &receiver{t: t}
	r.answerWith(http.StatusOK)
	r.Server = httptest.NewUnstartedServer(r)
	r.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	t.Cleanup(r.Close)
	return r
}

func newReceiver(t *testing.T) *receiver {
	r := newUnstartedReceiver(t)
	r.Start()
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil { // the sender was stopped
		return
	}
	var decoded struct{ Payload []group }
	err = json.Unmarshal(body, &decoded)
	if err != nil || incoming.Method != http.MethodPost || incoming.Header.Get("Content-Type") != "application/json" {
		r.t.Errorf("got %s %v %.300s: %v", incoming.Method, incoming.Header, body, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	status := r.answer()
	r.requests = append(r.requests, request{incoming.Header, string(body), decoded.Payload, status})
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
}

func (r *receiver) answerBy(answer func() int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) answerWith(status int) { r.answerBy(func() int { return status }) }

func (r *receiver) all() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func (r *receiver) awaitRequests(n int) []request {
	r.t.Helper()
	harness.Eventually(r.t, "requests", func() bool { return len(r.all()) >= n })
	return r.all()
}

// accepted returns the groups of the requests answered with 200, each index once.
func (r *receiver) accepted() (groups []group) {
	seen := map[int64]bool{}
	for _, request := range r.all() {
		for _, g := range request.groups {
			if request.status == http.StatusOK && !seen[g.Index] {
				groups = append(groups, g)
				seen[g.Index] = true
			}
		}
	}
	return groups
}

// expect waits for groups, each written as its events joined by commas.
func (r *receiver) expect(want ...string) {
	r.t.Helper()
	harness.Eventually(r.t, "groups", func() bool { return len(r.accepted()) >= len(want) })
	var got []string
	for _, g := range r.accepted() {
		events, _ := json.Marshal(g.Events)
		got = append(got, string(events[1:len(events)-1]))
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("got groups\n%.2000s\nwant\n%.2000s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// inserted is the event for INSERT INTO t VALUES (id).
func inserted(id string) string {
	return `{"op":"INSERT","table":"t","new_row_id":` + id + `,"after":{"id":` + id + `,"v":null}}`
}

var varyingNumbers = regexp.MustCompile(`"(index|commit_timestamp)":\d+`)

func withoutVaryingNumbers(body string) string {
	return varyingNumbers.ReplaceAllString(body, `"$1":0`)
}

type buffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// world is a server with a table t, a connection to it, and a receiver.
type world struct {
	*harness.Conn
	*receiver
	eddy        *harness.Eddy
	log, stdout buffer
}

func start(t *testing.T, options ...harness.Option) *world {
	w := &world{receiver: newReceiver(t)}
	w.eddy = harness.StartEddy(t, append([]harness.Option{func(c *server.Config) {
		c.Logger = slog.New(slog.NewTextHandler(&w.log, nil))
		c.Stdout = &w.stdout
	}}, options...)...)
	w.Conn = w.eddy.Connect(t)
	w.MustExec(createT)
	return w
}

func (w *world) restart() {
	w.eddy.Restart()
	w.Conn = w.eddy.Connect(w.t)
}

// createSink creates the sink s, for all tables.
func (w *world) createSink(options string) {
	w.MustExec("CREATE SINK s TO $1 WITH ("+options+")", w.URL)
}

func (w *world) insert(ids ...int) {
	for _, id := range ids {
		w.MustExec("INSERT INTO t VALUES ($1)", id)
	}
}

func (w *world) awaitError(part string) {
	w.t.Helper()
	w.AwaitRows("SELECT strpos(last_error, '"+part+"') > 0 FROM eddy.sinks WHERE name = 's'", "t")
}
