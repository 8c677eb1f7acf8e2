//go:build full

package cluster

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

type item struct{ ID, N int }

// mirror is a sink's receiver that keeps a copy of the table items. It fails the test on an
// event that does not follow from those before, and passes over the groups that it has had.
type mirror struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	items    map[int]int
	index    int64
	repeated int
}

func startMirror(t *testing.T) *mirror {
	m := &mirror{t: t, items: map[int]int{}}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Node    string `json:"node_id"`
		Payload []struct {
			Index  int64
			Events []struct{ Before, After *item }
		}
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil { // as when its sender is killed
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if body.Node == "" {
		m.t.Error("a body has no node_id")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, group := range body.Payload {
		if group.Index <= m.index {
			m.repeated++
			continue
		}
		m.index = group.Index
		for _, event := range group.Events {
			if event.Before != nil {
				if n, held := m.items[event.Before.ID]; !held || n != event.Before.N {
					m.t.Errorf("commit %d changes %v, where the mirror has %d (%t)", group.Index, *event.Before, n, held)
				}
				delete(m.items, event.Before.ID)
			}
			if event.After != nil {
				if _, held := m.items[event.After.ID]; held {
					m.t.Errorf("commit %d inserts %v again", group.Index, *event.After)
				}
				m.items[event.After.ID] = event.After.N
			}
		}
	}
}

// await waits until the sink has nothing left, and compares.
func (m *mirror) await(conn *harness.Conn) {
	m.t.Helper()
	conn.AwaitRows("SELECT pending, dropped FROM eddy.sinks", "0|0")
	var want map[int]int
	if err := json.Unmarshal([]byte(conn.Value("SELECT json_object_agg(id, n) FROM items")), &want); err != nil {
		m.t.Fatal(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !maps.Equal(m.items, want) {
		m.t.Errorf("the mirror has %v, and the table %v", m.items, want)
	}
}
