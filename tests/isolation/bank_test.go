package isolation

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// Accounts 2n and 2n+1 are one customer's. Either may be overdrawn, but not the two together.
const accounts, openingBalance = 6, 50

var createBank = fmt.Sprintf(`CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL);
	CREATE TABLE ledger (id int PRIMARY KEY, payer int, payee int, amount int);
	INSERT INTO accounts SELECT generate_series(0, %d), %d`, accounts-1, openingBalance)

// bank records the outcome of each transfer, by its id in the ledger.
type bank struct {
	t        *testing.T
	level    string
	started  atomic.Int64
	outcomes sync.Map
}

// start keeps connections busy until so many transfers have begun, or the server is gone.
func (b *bank) start(server harness.Endpoint, length int) (wait func()) {
	var group sync.WaitGroup
	for worker := range uint64(workers) {
		conn, random := server.Connect(b.t), rand.New(rand.NewPCG(uint64(b.started.Load()), worker))
		group.Go(func() {
			for connected := true; connected && b.started.Load() < int64(length); {
				connected = b.attempt(conn, func() error { return b.transfer(conn, random) }) &&
					b.attempt(conn, func() error { return b.audit(conn) })
			}
		})
	}
	return group.Wait
}

func (b *bank) attempt(conn *harness.Conn, body func() error) (connected bool) {
	_, err := conn.Try("BEGIN ISOLATION LEVEL " + b.level)
	if err == nil {
		err = body()
	}
	if code := harness.SQLState(err); code != "" && code != deadlockDetected && (code != serializationFailure || b.level == readCommitted) {
		b.t.Error(err)
	}
	_, err = conn.Try("ROLLBACK")
	return err == nil
}

// transfer writes back balances that it has read, which above READ COMMITTED is safe without a lock.
func (b *bank) transfer(conn *harness.Conn, random *rand.Rand) error {
	id, payer, payee, amount := b.started.Add(1), random.IntN(accounts), random.IntN(accounts), 1+random.IntN(2*openingBalance)
	b.outcomes.Store(id, aborted)
	funds, err := conn.TryRows("SELECT FROM accounts WHERE id / 2 = $1 HAVING sum(balance) >= $2", payer/2, amount)
	if len(funds) == 0 {
		return err
	}
	read := "SELECT balance + $2 FROM accounts WHERE id = $1"
	if b.level == readCommitted {
		read += " FOR UPDATE"
	}
	for _, move := range [][2]int{{payer, -amount}, {payee, amount}} {
		balance, err := conn.TryRows(read, move[0], move[1])
		if err != nil {
			return err
		}
		if _, err := conn.Try("UPDATE accounts SET balance = $2 WHERE id = $1", move[0], balance[0][0]); err != nil {
			return err
		}
	}
	if _, err := conn.Try("INSERT INTO ledger VALUES ($1, $2, $3, $4)", id, payer, payee, amount); err != nil {
		return err
	}
	if _, err = conn.Try("COMMIT"); err == nil {
		b.outcomes.Store(id, committed)
	} else if harness.SQLState(err) == "" {
		b.outcomes.Store(id, unknown)
	}
	return err
}

// audit reads all balances: in one statement at READ COMMITTED, and otherwise in one each.
func (b *bank) audit(conn *harness.Conn) error {
	step := 1
	if b.level == readCommitted {
		step = accounts
	}
	var balances []int
	for from := 0; from < accounts; from += step {
		var some []int
		err := conn.QueryRow(b.t.Context(), "SELECT array_agg(balance ORDER BY id) FROM accounts WHERE id >= $1 AND id < $2", from,
			from+step).Scan(&some)
		if err != nil {
			return err
		}
		balances = append(balances, some...)
	}
	total := 0
	for i, balance := range balances {
		total += balance
		if b.level == serializable && balance+balances[i^1] < 0 {
			b.t.Errorf("write skew has overdrawn a customer: %v", balances)
		}
	}
	if total != accounts*openingBalance {
		b.t.Errorf("the balances %v add up to %d", balances, total)
	}
	return nil
}

// check wants the ledger to hold just the transfers that committed, and to explain each balance.
func (b *bank) check(conn *harness.Conn) {
	entered := map[string]bool{}
	for _, row := range conn.Rows("SELECT id FROM ledger") {
		entered[row[0]] = true
	}
	if len(entered) == 0 {
		b.t.Error("no transfer has committed")
	}
	for id, result := range b.outcomes.Range {
		if found := entered[fmt.Sprint(id)]; result != unknown && found != (result == committed) {
			b.t.Errorf("transfer %d has outcome %d, and is in the ledger: %t", id, result, found)
		}
	}
	conn.ExpectRows(fmt.Sprintf(`SELECT * FROM accounts a
		WHERE balance <> %d + (SELECT sum(amount * ((payee = a.id)::int - (payer = a.id)::int)) FROM ledger)`, openingBalance))
}

func TestHistoriesOfTransfers(t *testing.T) {
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
				conn, b := server.Connect(t), &bank{t: t, level: level}
				conn.MustExec(createBank)
				b.start(server, *transactions)()
				b.check(conn)
			})
		})
	}
}

func TestHistoriesOfTransfersAcrossKills(t *testing.T) {
	const kills = 3
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			p, b := harness.StartProcess(t), &bank{t: t, level: level}
			p.Connect(t).MustExec(createBank)
			for kill := 1; kill <= kills; kill++ {
				wait := b.start(p.Endpoint, 1000**transactions)
				p.Connect(t).AwaitRows(fmt.Sprintf("SELECT max(id) > %d FROM ledger", kill**transactions/kills), "t")
				p.Kill()
				wait()
				p.Restart()
				b.check(p.Connect(t))
			}
		})
	}
}
