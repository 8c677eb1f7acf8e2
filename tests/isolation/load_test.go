package isolation

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const workers, rounds = 4, 50

// concurrently calls step for each round on each of several connections. Its random numbers are seeded.
func concurrently(t *testing.T, server harness.Endpoint, step func(*harness.Conn, *rand.Rand) error) {
	var group sync.WaitGroup
	defer group.Wait()
	for worker := range uint64(workers) {
		conn, random := server.Connect(t), rand.New(rand.NewPCG(1, worker))
		group.Go(func() {
			for range rounds {
				if err := step(conn, random); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
}

func TestConcurrentIncrements(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec(createTable + "; CREATE TABLE seen (id serial PRIMARY KEY, n int UNIQUE)")
		concurrently(t, server, func(conn *harness.Conn, _ *rand.Rand) error {
			_, err := conn.Try("UPDATE t SET n = n + 1 WHERE id = 1; INSERT INTO seen (n) SELECT n FROM t WHERE id = 1")
			return err
		})
		conn.ExpectRows("SELECT n - 10, (SELECT count(*) FROM seen) FROM t WHERE id = 1", fmt.Sprintf("%[1]d|%[1]d", workers*rounds))
	})
}
