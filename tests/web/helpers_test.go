package web

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const orders = `CREATE TABLE orders (id bigint PRIMARY KEY, status text, total numeric);
	INSERT INTO orders VALUES (1, 'pending', 10.50), (2, 'shipped', 20)`

// site is a server with an HTTP port, and a superuser's connection to its other one.
type site struct {
	*harness.Eddy
	db *harness.Conn
	t  *testing.T
}

func start(t *testing.T, setUp string, options ...harness.Option) *site {
	t.Parallel()
	s := &site{Eddy: harness.StartEddy(t, append(options, harness.WithHTTP)...), t: t}
	s.db = s.Connect(t)
	s.db.MustExec(setUp)
	return s
}

func (s *site) restart() {
	s.Restart()
	s.db = s.Connect(s.t)
}

func (s *site) patience() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	s.t.Cleanup(cancel)
	return ctx
}

// do takes headers as pairs of name and value.
func (s *site) do(method, path, body string, headers ...string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.patience(), method, "http://"+s.HTTPAddr()+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func (s *site) get(path string, headers ...string) *http.Response {
	s.t.Helper()
	return s.do(http.MethodGet, path, "", headers...)
}

func (s *site) body(response *http.Response, status int) string {
	s.t.Helper()
	if response.StatusCode != status {
		_ = response.Body.Close() // it may be a stream
		s.t.Fatalf("%s: got status %d, want %d", response.Request.URL, response.StatusCode, status)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(body)
}

type failure struct {
	Code, Message, Detail, Hint string
	Position                    int
}

func (s *site) expectRefusal(response *http.Response, status int, code string) failure {
	s.t.Helper()
	got := decode[struct{ Error failure }](s.t, s.body(response, status)).Error
	if got.Code != code {
		s.t.Fatalf("%s: got %+v, want %s", response.Request.URL, got, code)
	}
	return got
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%.300s: %v", text, err)
	}
	return value
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("\n got %v\nwant %v", got, want)
	}
}

type diff struct {
	ID      int64 `json:"subscription_id"`
	Seq     int64
	Kind    string
	Added   json.RawMessage `json:"added_rows"`
	Removed json.RawMessage `json:"removed_rows"`
	AddedAt json.RawMessage `json:"added_positions"`
	Error   failure
}

func (d diff) String() string {
	return strings.TrimSpace(d.Kind + " +" + string(d.Added) + " -" + string(d.Removed) + " " + d.Error.Code)
}

type change struct {
	Seq   int64
	Table string `json:"table_name"`
	Op    string
	Key   json.RawMessage
	Last  bool `json:"last_in_commit"`
}

func (c change) String() string { return c.Op + " " + c.Table + " " + string(c.Key) }

// subscribeURL takes parameters as pairs of name and value.
func subscribeURL(parameters ...string) string {
	values := url.Values{}
	for ; len(parameters) > 0; parameters = parameters[2:] {
		values.Add(parameters[0], parameters[1])
	}
	return "/v1/subscribe?" + values.Encode()
}

// stream reads Server-Sent Events.
type stream struct {
	io.Closer
	t      *testing.T
	lines  *bufio.Reader
	lastID string
}

func (s *site) stream(path string, headers ...string) *stream {
	s.t.Helper()
	response := s.get(path, headers...)
	if response.Header.Get("Content-Type") != "text/event-stream" {
		s.t.Fatalf("%s: %s", path, s.body(response, response.StatusCode))
	}
	return &stream{Closer: response.Body, t: s.t, lines: bufio.NewReader(response.Body)}
}

// block returns the fields up to the next empty line, with a comment under "".
func (s *stream) block() map[string]string {
	s.t.Helper()
	fields := map[string]string{}
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil || strings.Contains(line, "\r") {
			s.t.Fatalf("after %q: %q, %v", fields, line, err)
		} else if line == "\n" {
			return fields
		}
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		fields[name] = value
		if name == "id" {
			s.lastID = value
		}
	}
}

func (s *stream) data(event string) string {
	s.t.Helper()
	for {
		if fields := s.block(); fields["data"] != "" {
			if fields["event"] != event {
				s.t.Fatalf("got %q, want event %q", fields, event)
			}
			return fields["data"]
		}
	}
}

func (s *stream) expectDiff(want string) diff {
	s.t.Helper()
	got := decode[diff](s.t, s.data(""))
	equal(s.t, got.String(), want)
	return got
}

func (s *stream) expectChanges(wants ...string) {
	s.t.Helper()
	for _, want := range wants {
		equal(s.t, decode[change](s.t, s.data("")).String(), want)
	}
}

func (s *stream) expectEnd(code string) {
	s.t.Helper()
	equal(s.t, decode[struct{ Error failure }](s.t, s.data("error")).Error.Code, code)
	if rest, err := io.ReadAll(s.lines); len(rest) > 0 || err != nil {
		s.t.Fatalf("after the error: %q, %v", rest, err)
	}
}

type object = map[string]any

type message struct {
	Type    string
	ID      *int64 `json:"subscription_id"`
	CallID  *int64 `json:"id"`
	Seq     int64
	Result  json.RawMessage
	Columns json.RawMessage
	After   string
	Diffs   []diff
	Changes []change
	Error   failure
}

type socket struct {
	*websocket.Conn
	t   *testing.T
	ctx context.Context
}

func (s *site) dial(header http.Header) *socket {
	s.t.Helper()
	ctx := s.patience()
	conn, _, err := websocket.Dial(ctx, "ws://"+s.HTTPAddr()+"/v1/ws", &websocket.DialOptions{HTTPHeader: header})
	if err != nil {
		s.t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return &socket{conn, s.t, ctx}
}

// socket logs in with the given fields.
func (s *site) socket(login object) *socket {
	s.t.Helper()
	ws := s.dial(nil)
	ws.send("login", login)
	ws.expect("ready")
	return ws
}

func (ws *socket) sendText(text string) {
	ws.t.Helper()
	if err := ws.Write(ws.ctx, websocket.MessageText, []byte(text)); err != nil {
		ws.t.Fatal(err)
	}
}

func (ws *socket) send(kind string, fields object) {
	ws.t.Helper()
	all := object{"type": kind}
	maps.Copy(all, fields)
	text, err := json.Marshal(all)
	if err != nil {
		ws.t.Fatal(err)
	}
	ws.sendText(string(text))
}

func (ws *socket) receive() message {
	ws.t.Helper()
	_, text, err := ws.Read(ws.ctx)
	if err != nil {
		ws.t.Fatal(err)
	}
	return decode[message](ws.t, string(text))
}

func (ws *socket) expect(kind string) message {
	ws.t.Helper()
	m := ws.receive()
	for m.Type == "heartbeat" && kind != m.Type {
		m = ws.receive()
	}
	if m.Type != kind {
		ws.t.Fatalf("got %+v, want a message of type %s", m, kind)
	}
	return m
}

func (ws *socket) subscribe(id int, request object) message {
	ws.t.Helper()
	request["subscription_id"] = id
	ws.send("subscribe", request)
	return ws.expect("subscribed")
}

// expectDiffs checks one message.
func (ws *socket) expectDiffs(want ...string) {
	ws.t.Helper()
	var got []string
	for _, d := range ws.expect("diffs").Diffs {
		got = append(got, fmt.Sprint(d.ID, " ", d))
	}
	equal(ws.t, strings.Join(got, "\n"), strings.Join(want, "\n"))
}

// expectEnd checks the error with which the server closes the socket.
func (ws *socket) expectEnd(code string, status websocket.StatusCode) {
	ws.t.Helper()
	if m := ws.expect("error"); m.Error.Code != code || m.ID != nil {
		ws.t.Fatalf("got %+v, want the connection to end with %s", m, code)
	}
	_, _, err := ws.Read(ws.ctx)
	equal(ws.t, websocket.CloseStatus(err), status)
}
