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

// commitWithRetries runs a transaction until it commits. READ COMMITTED may only meet deadlocks.
func commitWithRetries(conn *harness.Conn, level, body string) error {
	for {
		_, err := conn.Try("BEGIN ISOLATION LEVEL " + level + "; " + body + "; COMMIT")
		code := harness.SQLState(err)
		if code != deadlockDetected && (code != serializationFailure || level == readCommitted) {
			return err
		}
		if _, err := conn.Try("ROLLBACK"); err != nil {
			return err
		}
	}
}

func TestConcurrentTransfers(t *testing.T) {
	const accounts = 8
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
				conn := server.Connect(t)
				conn.MustExec("CREATE TABLE accounts (id int PRIMARY KEY, balance int, moves int)")
				conn.MustExec("INSERT INTO accounts SELECT g, 0, 0 FROM generate_series(1, $1) g", accounts)
				concurrently(t, server, func(conn *harness.Conn, random *rand.Rand) error {
					move := func(amount int) string {
						return fmt.Sprintf("UPDATE accounts SET balance = balance + %d, moves = moves + 1 WHERE id = %d", amount, 1+random.IntN(accounts))
					}
					amount := 1 + random.IntN(100)
					if err := commitWithRetries(conn, level, move(-amount)+"; "+move(amount)); err != nil {
						return err
					}
					total, err := conn.TryRows("SELECT sum(balance) FROM accounts")
					if err == nil && total[0][0] != "0" {
						err = fmt.Errorf("a reader saw a total of %s", total[0][0])
					}
					return err
				})
				conn.ExpectRows("SELECT sum(balance), sum(moves) FROM accounts", fmt.Sprint("0|", 2*workers*rounds))
			})
		})
	}
}
