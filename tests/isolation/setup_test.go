package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	readCommitted  = "READ COMMITTED"
	repeatableRead = "REPEATABLE READ"
	serializable   = "SERIALIZABLE"

	serializationFailure = "40001"
	deadlockDetected     = "40P01"

	createTable = "CREATE TABLE t (id int PRIMARY KEY, n int, name text UNIQUE); INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'b')"
	allRows     = "SELECT id, n FROM t ORDER BY id"
)

var levels = []string{readCommitted, repeatableRead, serializable}

// withPair runs test on each server with two connections and the table t.
func withPair(t *testing.T, test func(t *testing.T, a, b *harness.Conn)) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		a := server.Connect(t)
		a.MustExec(createTable)
		test(t, a, server.Connect(t))
	})
}

// atEachLevel is withPair with both connections in a transaction that has taken its snapshot.
func atEachLevel(t *testing.T, test func(t *testing.T, level string, a, b *harness.Conn)) {
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			withPair(t, func(t *testing.T, a, b *harness.Conn) {
				a.MustExec("BEGIN ISOLATION LEVEL " + level + "; SELECT count(*) FROM t WHERE id = 0")
				b.MustExec("BEGIN ISOLATION LEVEL " + level + "; SELECT count(*) FROM t WHERE id = 0")
				test(t, level, a, b)
			})
		})
	}
}
