//go:build full

package cluster

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// call returns the status and the body of a call with an idempotency key.
func (n *node) call(function, key string) (int, string) {
	request, err := http.NewRequestWithContext(n.t.Context(), http.MethodPost, n.program.Load().HTTP+"v1/call/"+function, nil)
	n.check(err)
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	n.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	n.check(err)
	return response.StatusCode, string(body)
}

func TestACallsKeyOutlivesTheLeader(t *testing.T) {
	leader, second, third := startCluster(t, "--http", "127.0.0.1:0")
	leader.connect().MustExec(`CREATE SCHEMA api; CREATE TABLE visits (id serial);
		CREATE FUNCTION api.visit() RETURNS int LANGUAGE sql AS 'INSERT INTO visits DEFAULT VALUES RETURNING id'`)
	status, first := leader.call("visit", "k")
	if status != http.StatusOK {
		t.Fatalf("got %d %s", status, first)
	}
	status, refusal := second.call("visit", "k")
	if status != http.StatusServiceUnavailable || !strings.Contains(refusal, "25006") {
		t.Fatalf("a follower answered %d %s", status, refusal)
	}
	leader.kill()
	var repeat string
	second.await("a new leader's answer", func() bool {
		for _, n := range []*node{second, third} {
			status, repeat = n.call("visit", "k")
			if status == http.StatusOK {
				return true
			}
		}
		return false
	})
	if repeat != first {
		t.Errorf("got %s, and at first %s", repeat, first)
	}
	second.connect().ExpectRows("SELECT count(*) FROM visits", "1")
}
