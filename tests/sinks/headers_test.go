package sinks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
)

func TestHeadersAreSentWithEachRequest(t *testing.T) {
	w := start(t)
	w.createSink(prompt + `, secret = '` + secret + `', headers = '{"authorization": "Bearer one", "User-Agent": "shop"}'`)
	expect := func(id int, want string) {
		t.Helper()
		w.insert(id)
		header := w.awaitRequests(id)[id-1].header
		if got := fmt.Sprint(header["Authorization"], header["User-Agent"]); got != want || header.Get("Webhook-Signature") == "" {
			t.Errorf("request %d has %v, want %s and a signature", id, header, want)
		}
		w.AwaitRows("SELECT pending FROM eddy.sinks", "0")
	}
	expect(1, "[Bearer one] [shop]")
	w.restart()
	expect(2, "[Bearer one] [shop]")
	w.MustExec("ALTER SINK s SET (headers = $1)", `{"Authorization": "Bearer two"}`)
	expect(3, "[Bearer two] [eddy]")
	w.MustExec("ALTER SINK s SET (headers = none)")
	expect(4, "[] [eddy]")
}

func TestHeadersComeFromTheFlagsFile(t *testing.T) {
	r := newReceiver(t)
	file := writeFile(t, fmt.Appendf(nil, `{"endpoint": %q, "max_batch_delay": 0, "headers": {"X-Api-Key": "k"}}`, r.URL))
	start(t, func(c *server.Config) { c.CDCConfig = file }).insert(1)
	if header := r.awaitRequests(1)[0].header; header.Get("X-Api-Key") != "k" {
		t.Errorf("got %v", header)
	}
}

func TestBadHeadersAreRefusedWithoutTheirValues(t *testing.T) {
	w := start(t)
	for _, c := range []struct{ endpoint, headers, want string }{
		{w.URL, `Authorization: hunter2`, "JSON object"},
		{w.URL, `null`, "JSON object"},
		{w.URL, `{"A": ["hunter2"]}`, "JSON object"},
		{w.URL, `{"Authorization: hunter2": ""}`, "a colon"},
		{w.URL, `{"A": null}`, "give A a string"},
		{w.URL, `{"A": "hunter2\r\nB: 1"}`, "line breaks"},
		{w.URL, `{"A": "hunter2", "a": "b"}`, "A more than once"},
		{w.URL, `{"content-length": "1"}`, "cannot set Content-Length"},
		{w.URL, `{"webhook-id": "1"}`, "cannot set Webhook-Id"},
		{"stdout", `{"A": "hunter2"}`, "stdout"},
		{strings.Replace(w.URL, "//", "//u:p@", 1), `{"Authorization": "hunter2"}`, "has a user"},
	} {
		err := w.ExpectError("22023", "CREATE SINK s TO $1 WITH (headers = $2)", c.endpoint, c.headers)
		if shown := fmt.Sprintf("%+v", *err); !strings.Contains(err.Message, c.want) || strings.Contains(shown, "hunter2") {
			t.Errorf("%s: got %s, want %s", c.headers, shown, c.want)
		}
	}
	w.ExpectError("0A000", `SCHEDULE 't' ONCE AFTER 0 AS $$ALTER SINK s SET (headers = '{"A": "hunter2"}')$$`)
}
