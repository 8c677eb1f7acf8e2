package isolation

import (
	"fmt"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestRacingUpserts(t *testing.T) {
	const add = " DO UPDATE SET n = t.n + excluded.n"
	runRaces(t, map[string]race{
		"insert commits": {first: "INSERT INTO t VALUES (3, 1)", second: "INSERT INTO t VALUES (3, 5) ON CONFLICT (id)" + add,
			then: "COMMIT",
			tag:  "INSERT 0 1", rows: []string{"1|10", "2|20", "3|6"}},
		"insert rolls back": {first: "INSERT INTO t VALUES (3, 1)", second: "INSERT INTO t VALUES (3, 5) ON CONFLICT DO NOTHING",
			then: "ROLLBACK",
			tag:  "INSERT 0 1", rows: []string{"1|10", "2|20", "3|5"}},
		"key is given up later": {first: "UPDATE t SET n = 0 WHERE id = 1",
			second: "INSERT INTO t VALUES (3, 5, 'a') ON CONFLICT (name)" + add,
			then:   "UPDATE t SET name = 'z' WHERE id = 1; COMMIT", tag: "INSERT 0 1", rows: []string{"1|0", "2|20", "3|5"}},
		"merge finds its row gone": {first: "DELETE FROM t WHERE id = 1", then: "COMMIT", tag: "MERGE 1", rows: []string{"1|7", "2|20"},
			second: "MERGE INTO t USING (VALUES (1)) v(k) ON id = k WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (k, 7)"},
	})
	atEachLevel(t, func(_ *testing.T, level string, a, b *harness.Conn) {
		a.MustExec("INSERT INTO t VALUES (3, 1); COMMIT")
		upsert := "INSERT INTO t VALUES (3, 5) ON CONFLICT DO NOTHING"
		if level == readCommitted {
			b.MustExec(upsert)
		} else {
			b.ExpectError(serializationFailure, upsert)
		}
	})
}

func TestRacingForADeferredUniqueKey(t *testing.T) {
	const take, release = "INSERT INTO seats VALUES (2, 'a')", "DELETE FROM seats"
	for name, r := range map[string]race{
		"taken": {
			first: take, second: "INSERT INTO seats VALUES (2, 'b')", then: "COMMIT", code: "23505", rows: []string{"1|old", "2|a"},
		},
		"not taken": {first: take, second: "INSERT INTO seats VALUES (2, 'b')", then: "ROLLBACK", rows: []string{"1|old", "2|b"}},
		"released":  {first: release, second: "INSERT INTO seats VALUES (1, 'b')", then: "COMMIT", rows: []string{"1|b"}},
		"not released": {
			first: release, second: "INSERT INTO seats VALUES (1, 'b')", then: "ROLLBACK", code: "23505", rows: []string{"1|old"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPair(t, func(_ *testing.T, a, b *harness.Conn) {
				a.MustExec("CREATE TABLE seats (seat int UNIQUE INITIALLY DEFERRED, guest text); INSERT INTO seats VALUES (1, 'old')")
				a.MustExec("BEGIN; " + r.first)
				second := b.StartBlocked(r.second)
				a.MustExec(r.then)
				if r.code != "" {
					second.ExpectError(r.code)
				} else {
					second.ExpectTag("INSERT 0 1")
				}
				a.ExpectRows("SELECT * FROM seats ORDER BY seat", r.rows...)
			})
		})
	}
}

func TestUpsertsLoseNothing(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec("CREATE TABLE hits (id serial PRIMARY KEY, page int UNIQUE, n int)")
		var writers sync.WaitGroup
		for range 4 {
			writer := server.Connect(t)
			writers.Go(func() {
				for i := range 100 {
					_, err := writer.Try("INSERT INTO hits (page, n) VALUES ($1, 1) ON CONFLICT (page) DO UPDATE SET n = hits.n + 1", i/4)
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		conn.ExpectRows("SELECT count(*), min(n), max(n) FROM hits", "25|16|16")
	})
}

func TestParentRacesChild(t *testing.T) {
	const remove, adopt, violation = "DELETE FROM t WHERE id = 1", "INSERT INTO child VALUES ('a')", "23503"
	for _, level := range levels {
		for _, action := range []string{"NO ACTION", "CASCADE"} {
			run := func(name string, test func(a, b *harness.Conn)) {
				t.Run(fmt.Sprint(level, "/", action, "/", name), func(t *testing.T) {
					withPair(t, func(_ *testing.T, a, b *harness.Conn) {
						a.MustExec("CREATE TABLE child (parent text REFERENCES t (name) ON DELETE " + action + ")")
						a.MustExec("BEGIN")
						b.MustExec("BEGIN ISOLATION LEVEL " + level + "; SELECT 1")
						test(a, b)
					})
				})
			}
			run("delete first", func(a, b *harness.Conn) {
				a.MustExec(remove)
				second := b.StartBlocked(adopt)
				a.MustExec("COMMIT")
				if level == readCommitted {
					second.ExpectError(violation)
				} else {
					second.ExpectError(serializationFailure)
				}
			})
			run("insert first", func(a, b *harness.Conn) {
				a.MustExec(adopt)
				b.MustExec("UPDATE t SET n = 0 WHERE id = 1") // which leaves the key alone, so need not wait
				second := b.StartBlocked(remove)
				switch a.MustExec("COMMIT"); {
				case action != "CASCADE":
					second.ExpectError(violation)
				case level != readCommitted:
					second.ExpectError(serializationFailure)
				default:
					second.ExpectTag("DELETE 1")
					b.ExpectRows("SELECT * FROM child")
				}
			})
		}
	}
}

func TestLockingClauses(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		modes := []string{"KEY SHARE", "SHARE", "NO KEY UPDATE", "UPDATE"}
		for i, held := range modes {
			a.MustExec("BEGIN; SELECT FROM t WHERE id = 1 FOR " + held)
			for j, wanted := range modes {
				sql := "SELECT id FROM t ORDER BY id LIMIT 1 FOR " + wanted
				if i+j < 3 {
					b.ExpectRows(sql+" NOWAIT", "1")
				} else {
					b.ExpectError("55P03", sql+" NOWAIT")
					b.ExpectRows(sql+" SKIP LOCKED", "2")
				}
			}
			a.MustExec("ROLLBACK")
		}
	})
	runRaces(t, map[string]race{
		"checks again": {
			first: "UPDATE t SET n = 99 WHERE id = 1", second: "SELECT * FROM t WHERE n < 50 FOR UPDATE", then: "COMMIT",
			tag: "SELECT 1",
		},
	})
}
