package soak

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	rows = 200

	createTables = `CREATE TABLE items (id int PRIMARY KEY, owner int, n bigint);
		CREATE INDEX ON items (owner);
		CREATE TABLE effects (task text PRIMARY KEY);
		INSERT INTO items SELECT id, id % 10, 0 FROM generate_series(0, 199) id;
		ENABLE CDC WITH (capacity = 100)`
)

// visit is one connection's life. Its first error ends it.
type visit struct {
	ctx    context.Context
	conn   *pgconn.PgConn
	random *rand.Rand
	// number and name are its alone, so that whatever is kept by name or by constant piles up.
	number int64
	name   string
	err    error
}

// run returns the first value of the last result, if it has one.
func (v *visit) run(format string, args ...any) string {
	if v.err != nil {
		return ""
	}
	sql := fmt.Sprintf(format, args...)
	results, err := v.conn.Exec(v.ctx, sql).ReadAll()
	if err != nil {
		v.err = fmt.Errorf("%s: %w", sql, err)
	} else if last := results[len(results)-1]; len(last.Rows) > 0 {
		return string(last.Rows[0][0])
	}
	return ""
}

func (v *visit) write() {
	v.run("UPDATE items SET n = %d WHERE id = %d", v.number, v.random.IntN(rows))
}

// query is maintained incrementally, is re-evaluated, or reads the clock.
func (v *visit) query() string {
	shapes := []string{
		"SELECT * FROM items WHERE owner = 3 AND n <> %d",
		"SELECT owner, sum(n) FROM items WHERE n < %d GROUP BY owner",
		"SELECT a.id, b.n FROM items a JOIN items b ON b.id = a.owner WHERE a.n <> %d ORDER BY a.n DESC LIMIT 5",
		"WITH RECURSIVE r (id) AS (SELECT 1 UNION SELECT owner FROM items JOIN r USING (id) WHERE n <> %d) SELECT * FROM r",
		"SELECT count(*), now() FROM items WHERE n < %d",
	}
	return fmt.Sprintf(shapes[v.random.IntN(len(shapes))], v.number)
}

// habits are what a visit may do. Each leaves the server to clean up some of it.
var habits = []func(*visit){
	func(v *visit) {
		id := v.run("SUBSCRIBE (name = '%s') %s", v.name, v.query())
		v.write()
		v.run("FETCH SUBSCRIPTION %s AFTER 0; FETCH SUBSCRIPTION %[1]s WAIT '1 ms'; UNSUBSCRIBE %[1]s", id)
	},
	func(v *visit) {
		for range 3 {
			v.run("SUBSCRIBE (group = '%s') %s", v.name, v.query())
		}
		v.write()
		v.run("FETCH SUBSCRIPTION GROUP '%s' LIMIT 1; UNSUBSCRIBE GROUP '%[1]s'", v.name)
	},
	func(v *visit) {
		id := v.run("SUBSCRIBE TO items")
		v.write()
		v.run("FETCH SUBSCRIPTION %s WAIT '1 minute'", id)
		v.write()
		v.run("SELECT count(*) FROM eddy.consume(%s)", id)
		v.run("UNSUBSCRIBE %s", id)
	},
	func(v *visit) {
		v.run("SUBSCRIBE (ttl = '1 second', group = '%s') %s", v.name, v.query())
		v.run("SUBSCRIBE (ttl = '1 second') TO items")
		v.write()
	},
	func(v *visit) {
		when := []string{"ONCE AFTER 0", "EVERY 1 SECOND", "ON CHANGE OF items"}[v.random.IntN(3)]
		id := v.run("SUBSCRIBE SELECT FROM effects WHERE task = '%s'", v.name)
		v.run("FETCH SUBSCRIPTION %s", id)
		v.run("SCHEDULE '%s' %s AS $$INSERT INTO effects VALUES ('%[1]s') ON CONFLICT DO NOTHING$$; ALTER SCHEDULE '%[1]s' RUN NOW",
			v.name, when)
		v.run("FETCH SUBSCRIPTION %s WAIT '1 minute'; UNSUBSCRIBE %[1]s", id)
		v.run("UNSCHEDULE '%s'; DELETE FROM effects WHERE task = '%[1]s'", v.name)
	},
	func(v *visit) {
		v.run("LISTEN %s; NOTIFY %[1]s; PREPARE %[1]s AS SELECT * FROM items; SELECT pg_advisory_lock(%d)", v.name, v.number)
		v.run("CREATE TEMPORARY TABLE %s (id serial PRIMARY KEY); INSERT INTO %[1]s DEFAULT VALUES", v.name)
		v.run("BEGIN ISOLATION LEVEL SERIALIZABLE; DECLARE c CURSOR FOR SELECT * FROM items; FETCH c; SAVEPOINT s; "+
			"INSERT INTO items VALUES (-%d)", v.number)
	},
	func(v *visit) {
		v.write()
		v.conn.Exec(context.WithoutCancel(v.ctx), fmt.Sprintf("FETCH SUBSCRIPTION GROUP '%s' WAIT '1 hour'",
			v.name)) // and hangs up meanwhile
	},
}
