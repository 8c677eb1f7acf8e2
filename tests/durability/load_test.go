package durability

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/eddydb/eddy/tests/harness"
)

const writers = 3

// The setup's statements may each be repeated after a crash.
var setup = []string{
	`CREATE TABLE IF NOT EXISTS progress (writer int PRIMARY KEY, n int, bulk int);
	CREATE TABLE IF NOT EXISTS bulk (writer int, i int, n int, pad text, PRIMARY KEY (writer, i), UNIQUE (n, writer, i));
	CREATE TABLE IF NOT EXISTS accounts (id int PRIMARY KEY, balance int);
	CREATE TABLE IF NOT EXISTS entries (id serial, writer int, n int, pad text, UNIQUE (writer, n));
	CREATE INDEX IF NOT EXISTS odd ON entries ((n + id)) WHERE n % 2 = 1;
	INSERT INTO progress SELECT w, 0 FROM generate_series(0, 2) w ON CONFLICT DO NOTHING;
	INSERT INTO accounts SELECT generate_series(0, 9), 0 ON CONFLICT DO NOTHING`,
	"SUBSCRIBE (name = 'diffs', group = 'diffs') SELECT writer, n FROM progress",
}

// transaction is a writer's nth. It leaves the sum of balances at 0, and the writer with its last three entries.
func transaction(random *rand.Rand, writer int) string {
	sql := fmt.Sprintf(`BEGIN; UPDATE progress SET n = n + 1 WHERE writer = %d;
		INSERT INTO entries (writer, n, pad) SELECT writer, n, repeat('x', %d) FROM progress WHERE writer = %[1]d;
		DELETE FROM entries e USING progress p WHERE p.writer = %[1]d AND e.writer = %[1]d AND e.n <= p.n - 3;
		SAVEPOINT s; UPDATE progress SET n = -1 WHERE writer = %[1]d; ROLLBACK TO s;
		UPDATE accounts SET balance = balance + 1 WHERE id = %[3]d; UPDATE accounts SET balance = balance - 1 WHERE id = %[4]d;`,
		writer, 1<<random.IntN(18), random.IntN(5), 5+random.IntN(5))
	if random.IntN(6) == 0 {
		sql += fmt.Sprintf("DROP TABLE IF EXISTS copy%d; CREATE TABLE copy%[1]d AS TABLE accounts; "+
			"CREATE INDEX ON copy%[1]d (balance);", writer)
	}
	if random.IntN(25) == 0 { // too much for memory, so it spills and commits as files
		sql += fmt.Sprintf(`DELETE FROM bulk WHERE writer = %d;
			INSERT INTO bulk SELECT writer, i, n, repeat('x', 100000) FROM progress, generate_series(1, 25) i WHERE writer = %[1]d;
			UPDATE progress SET bulk = n WHERE writer = %[1]d;`, writer)
	}
	return sql + fmt.Sprintf("COMMIT; SELECT n FROM progress WHERE writer = %d", writer)
}

// knowledge is the latest transaction of each writer that any client was told of.
type knowledge struct {
	mu     sync.Mutex
	latest [writers]int
}

// load is the clients of one server. They end at their first error.
type load struct {
	*knowledge
	t    *testing.T
	url  string
	disk *disk
}

func (l load) learn(writer, n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.disk.cut.Load() {
		l.latest[writer] = max(l.latest[writer], n)
	}
}

// converse sends what next returns until that is "", and hands it each last result.
func (l load) converse(ctx context.Context, next func(rows [][][]byte) string) (finished bool) {
	conn, err := pgconn.Connect(ctx, l.url)
	if err != nil {
		return false
	}
	defer conn.Conn().Close()
	var rows [][][]byte
	for sql := next(nil); sql != ""; sql = next(rows) {
		results, err := conn.Exec(ctx, sql).ReadAll()
		if code := harness.SQLState(err); code != "" && ctx.Err() == nil && (code != "58030" || !l.disk.failed.Load()) {
			l.t.Errorf("%.80s: %v", sql, err)
		}
		if err != nil {
			return false
		}
		rows = results[len(results)-1].Rows
	}
	return true
}

// run returns when each writer has made so many transactions, the power is cut, or ctx ends.
func (l load) run(ctx context.Context, random *rand.Rand, transactions int) {
	var events string
	steps := append(setup[:len(setup):len(setup)], "SUBSCRIBE (name = 'events') TO progress", "")
	if !l.converse(ctx, func(rows [][][]byte) (sql string) {
		sql = steps[0]
		steps = steps[1:]
		if sql == "" {
			events = string(rows[0][0])
		}
		return sql
	}) {
		return
	}
	reading, stopReading := context.WithCancel(ctx)
	var readers, writing sync.WaitGroup
	readers.Go(func() { l.converse(reading, l.followDiffs) })
	readers.Go(func() { l.converse(reading, l.followEvents(events)) })
	for writer := range writers {
		random, left := rand.New(rand.NewPCG(random.Uint64(), 0)), transactions
		writing.Go(func() {
			l.converse(ctx, func(rows [][][]byte) string {
				if rows != nil {
					n, _ := strconv.Atoi(string(rows[0][0]))
					l.learn(writer, n)
				}
				left--
				if left < 0 || l.disk.cut.Load() {
					return ""
				}
				return transaction(random, writer)
			})
		})
	}
	writing.Wait()
	stopReading()
	readers.Wait()
}

func (l load) followDiffs(rows [][][]byte) string {
	for _, row := range rows {
		var added [][2]int
		if err := json.Unmarshal(row[3], &added); err != nil {
			l.t.Error(err)
		}
		for _, progress := range added {
			l.learn(progress[0], progress[1])
		}
	}
	return "FETCH SUBSCRIPTION GROUP 'diffs' WAIT '1 minute'"
}

func (l load) followEvents(id string) func([][][]byte) string {
	return func(rows [][][]byte) string {
		for _, row := range rows {
			var progress struct{ Writer, N int }
			if err := json.Unmarshal(row[7], &progress); err != nil {
				l.t.Error(err)
			}
			l.learn(progress.Writer, progress.N)
		}
		return "FETCH SUBSCRIPTION " + id + " WAIT '1 minute'"
	}
}

// verify checks that the tables are as whole transactions leave them, and have all that is known.
func (k *knowledge) verify(t *testing.T, conn *harness.Conn) {
	t.Helper()
	conn.MustExec(setup[0])
	conn.ExpectRows("SELECT sum(balance), sum(abs(balance)) = 2 * (SELECT sum(n) FROM progress) FROM accounts", "0|t")
	conn.ExpectRows(`SELECT writer FROM progress p WHERE ARRAY(SELECT n FROM bulk WHERE writer = p.writer)
		<> ARRAY(SELECT bulk FROM generate_series(1, 25) WHERE bulk IS NOT NULL)`)
	for writer, known := range k.latest {
		conn.ExpectRows(fmt.Sprintf(`SELECT n >= %d, ARRAY(SELECT n FROM entries WHERE writer = p.writer ORDER BY n) =
			ARRAY(SELECT generate_series(greatest(1, n - 2), n)) FROM progress p WHERE writer = %d`, known, writer), "t|t")
	}
}
