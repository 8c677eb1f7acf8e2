//go:build full

package clients

import (
	"fmt"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// scene is a library and a server with a table of orders. The library knows it by two addresses.
type scene struct {
	library
	t             *testing.T
	server        *harness.Process
	first, second *relay
	db            *harness.Conn
}

func newScene(t *testing.T, l library) *scene {
	s := &scene{library: l, t: t, server: harness.StartProcess(t), first: startRelay(t), second: startRelay(t)}
	s.db = s.server.Connect(t)
	s.db.MustExec("CREATE TABLE orders (id int PRIMARY KEY, status text, total numeric)")
	s.open()
	return s
}

func inEachScene(t *testing.T, test func(*testing.T, *scene)) {
	t.Parallel()
	for _, l := range libraries {
		t.Run(l.name, func(t *testing.T) { test(t, newScene(t, l)) })
	}
}

func (s *scene) url() string {
	return fmt.Sprintf("postgres://postgres@%s,%s/postgres?sslmode=disable", s.first.Addr(), s.second.Addr())
}

func (s *scene) lead(to *string) {
	s.first.server.Store(to)
	s.second.server.Store(to)
}

// open lets the library reach the server.
func (s *scene) open() { s.lead(new(s.server.Addr)) }

// restart kills the server and starts it again. The library cannot reach it until open is called.
func (s *scene) restart() {
	s.lead(nil)
	s.server.Restart()
	s.db = s.server.Connect(s.t)
}

func (s *scene) run(j job) *follower {
	s.t.Helper()
	j.URL = s.url()
	return s.follow(s.t, j)
}

// subscribe is run, and returns once the server has the subscription.
func (s *scene) subscribe(j job) *follower {
	s.t.Helper()
	f := s.run(j)
	s.awaitSubscriptions(1)
	return f
}

func (s *scene) awaitSubscriptions(want int) {
	s.t.Helper()
	s.db.AwaitRows("SELECT count(*) FROM eddy.subscriptions", fmt.Sprint(want))
}

func (s *scene) insert(id int) {
	s.t.Helper()
	s.db.MustExec("INSERT INTO orders VALUES ($1, 'pending', 1)", id)
}

func key(id int) string { return fmt.Sprintf(`{"id":%d}`, id) }
