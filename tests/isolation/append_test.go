package isolation

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

var transactions = flag.Int("transactions", 300, "the length of a history")

// appendsPerWindow is how many go to a few keys before the next few take their place.
const appendsPerWindow, keysPerWindow = 60, 4

const createLists = "CREATE TABLE lists (key int PRIMARY KEY, list jsonb)"

// appender records a history.
type appender struct {
	t        *testing.T
	level    string
	elements atomic.Int64
	mu       sync.Mutex
	history
}

// start keeps connections busy until the history has some length, or the server is gone.
func (a *appender) start(server harness.Endpoint, length int) (wait func()) {
	var group sync.WaitGroup
	for range workers {
		conn, session := server.Connect(a.t), int(a.elements.Add(1))
		random := rand.New(rand.NewPCG(1, uint64(session)))
		group.Go(func() {
			for connected := true; connected && a.length() < length; {
				tx := transaction{session: session}
				connected = a.run(conn, random, &tx)
				a.mu.Lock()
				a.transactions = append(a.transactions, tx)
				a.mu.Unlock()
			}
		})
	}
	return group.Wait
}

func (a *appender) length() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.transactions)
}

func (a *appender) run(conn *harness.Conn, random *rand.Rand, tx *transaction) (connected bool) {
	_, err := conn.Try("BEGIN ISOLATION LEVEL " + a.level)
	for left := 1 + random.IntN(4); err == nil && left > 0; left-- {
		op := operation{key: int(a.elements.Load())/appendsPerWindow*keysPerWindow + random.IntN(keysPerWindow)}
		if random.IntN(2) == 0 {
			op.element = int(a.elements.Add(1))
			_, err = conn.Try(fmt.Sprintf("INSERT INTO lists VALUES (%d, '[%d]') ON CONFLICT (key) DO UPDATE "+
				"SET list = lists.list || excluded.list", op.key, op.element))
		} else {
			op.list, err = readList(conn, op.key)
		}
		tx.operations = append(tx.operations, op)
	}
	if err == nil && random.IntN(10) > 0 {
		if _, err = conn.Try("COMMIT"); err == nil {
			tx.outcome = committed
		} else if harness.SQLState(err) == "" {
			tx.outcome = unknown
		}
	}
	if code := harness.SQLState(err); code != "" && code != deadlockDetected && (code != serializationFailure || a.level == readCommitted) {
		a.t.Error(err)
	}
	_, err = conn.Try("ROLLBACK")
	return err == nil
}

func readList(conn *harness.Conn, key int) (list []int, err error) {
	rows, err := conn.TryRows("SELECT list FROM lists WHERE key = $1", key)
	if len(rows) > 0 {
		err = json.Unmarshal([]byte(rows[0][0]), &list)
	}
	return list, err
}

func (a *appender) check(conn *harness.Conn) {
	if err := json.Unmarshal([]byte(conn.Value("SELECT json_object_agg(key, list) FROM lists")), &a.final); err != nil {
		a.t.Fatal(err)
	} else if anomaly := a.anomaly(a.level); anomaly != "" {
		a.t.Error(anomaly)
	}
}

func TestHistoriesOfAppends(t *testing.T) {
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
				conn, a := server.Connect(t), &appender{t: t, level: level}
				conn.MustExec(createLists)
				a.start(server, *transactions)()
				a.check(conn)
			})
		})
	}
}

func TestHistoriesOfAppendsAcrossKills(t *testing.T) {
	const kills = 3
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			p, a := harness.StartProcess(t), &appender{t: t, level: level}
			p.Connect(t).MustExec(createLists)
			for kill := 1; kill <= kills; kill++ {
				wait := a.start(p.Endpoint, 1000**transactions)
				p.Connect(t).AwaitRows(fmt.Sprintf("SELECT sum(jsonb_array_length(list)) > %d FROM lists", kill**transactions/kills), "t")
				p.Kill()
				wait()
				p.Restart()
			}
			a.check(p.Connect(t))
		})
	}
}
