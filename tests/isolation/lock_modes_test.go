package isolation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const lockNotAvailable = "55P03"

var (
	tableModes = []string{
		"ACCESS SHARE", "ROW SHARE", "ROW EXCLUSIVE", "SHARE UPDATE EXCLUSIVE",
		"SHARE", "SHARE ROW EXCLUSIVE", "EXCLUSIVE", "ACCESS EXCLUSIVE",
	}
	// tableConflicts has an X for each of tableModes that a mode keeps out.
	tableConflicts = map[string]string{
		"ACCESS SHARE":           ".......X",
		"ROW SHARE":              "......XX",
		"ROW EXCLUSIVE":          "....XXXX",
		"SHARE UPDATE EXCLUSIVE": "...XXXXX",
		"SHARE":                  "..XX.XXX",
		"SHARE ROW EXCLUSIVE":    "..XXXXXX",
		"EXCLUSIVE":              ".XXXXXXX",
		"ACCESS EXCLUSIVE":       "XXXXXXXX",
	}
	rowModes = []string{"KEY SHARE", "SHARE", "NO KEY UPDATE", "UPDATE"}
)

// refusals tries a statement with each of modes in place of its %s, and marks with an X those that find a lock taken.
func refusals(t *testing.T, c *harness.Conn, format string, modes []string) string {
	t.Helper()
	var marks strings.Builder
	for _, mode := range modes {
		_, err := c.Try("BEGIN; " + fmt.Sprintf(format, mode))
		switch {
		case err == nil:
			marks.WriteByte('.')
		case harness.SQLState(err) == lockNotAvailable:
			marks.WriteByte('X')
		default:
			t.Fatal(err)
		}
		c.MustExec("ROLLBACK")
	}
	return marks.String()
}

func TestEachStatementTakesItsTableLock(t *testing.T) {
	takes := map[string]string{
		"SELECT * FROM t": "ACCESS SHARE",
		"SELECT * FROM t, child FOR UPDATE OF child": "ACCESS SHARE",
		"SELECT * FROM t FOR UPDATE":                 "ROW SHARE",
		"SELECT * FROM t WHERE false FOR KEY SHARE":  "ROW SHARE",
		"SELECT * FROM v FOR SHARE":                  "ROW SHARE",
		"INSERT INTO child VALUES (1)":               "ROW SHARE",
		"DELETE FROM parent":                         "ROW SHARE",
		"ALTER TABLE child VALIDATE CONSTRAINT to_t": "ROW SHARE",

		"INSERT INTO t VALUES (3)": "ROW EXCLUSIVE",
		"UPDATE v SET n = 1":       "ROW EXCLUSIVE",
		"DELETE FROM t":            "ROW EXCLUSIVE",
		"MERGE INTO t USING child c ON c.id = t.id WHEN MATCHED THEN DELETE": "ROW EXCLUSIVE",

		"ANALYZE t":                                     "SHARE UPDATE EXCLUSIVE",
		"COMMENT ON TABLE t IS 'x'":                     "SHARE UPDATE EXCLUSIVE",
		"COMMENT ON COLUMN t.n IS 'x'":                  "SHARE UPDATE EXCLUSIVE",
		"ALTER TABLE t VALIDATE CONSTRAINT positive":    "SHARE UPDATE EXCLUSIVE",
		"ALTER TABLE t ALTER n SET STATISTICS 10":       "SHARE UPDATE EXCLUSIVE",
		"ALTER TABLE t ALTER n SET (n_distinct = 3)":    "SHARE UPDATE EXCLUSIVE",
		"ALTER TABLE t SET (fillfactor = 50)":           "SHARE UPDATE EXCLUSIVE",
		"ALTER TABLE t CLUSTER ON t_pkey":               "SHARE UPDATE EXCLUSIVE",
		"ALTER TABLE t DISABLE TRIGGER ALL":             "SHARE ROW EXCLUSIVE",
		"CREATE TABLE u (id int REFERENCES t)":          "SHARE ROW EXCLUSIVE",
		"ALTER TABLE t SET (user_catalog_table = true)": "ACCESS EXCLUSIVE",

		"ALTER TABLE t ADD FOREIGN KEY (p) REFERENCES parent": "SHARE ROW EXCLUSIVE",
		"ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES t": "SHARE ROW EXCLUSIVE",
		"ALTER TABLE t SET (fillfactor = 50), ADD c int":      "ACCESS EXCLUSIVE",

		"ALTER TABLE t ADD CHECK (n > 0)": "ACCESS EXCLUSIVE",
		"ALTER TABLE t ADD UNIQUE (n)":    "ACCESS EXCLUSIVE",
		"ALTER TABLE t RENAME n TO m":     "ACCESS EXCLUSIVE",
		"TRUNCATE t, child":               "ACCESS EXCLUSIVE",
		"DROP INDEX by_n":                 "ACCESS EXCLUSIVE",
	}
	for _, mode := range tableModes {
		takes["LOCK t IN "+mode+" MODE"] = mode
		takes["LOCK v IN "+mode+" MODE"] = mode
	}
	withPair(t, func(t *testing.T, a, b *harness.Conn) {
		a.MustExec(`CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);
			ALTER TABLE t ADD p int REFERENCES parent, ADD CONSTRAINT positive CHECK (n > 0) NOT VALID;
			CREATE TABLE child (id int); ALTER TABLE child ADD CONSTRAINT to_t FOREIGN KEY (id) REFERENCES t NOT VALID;
			CREATE VIEW v AS SELECT id, n FROM t; CREATE INDEX by_n ON t (n)`)
		for statement, mode := range takes {
			a.MustExec("BEGIN; " + statement)
			if got := refusals(t, b, "LOCK t IN %s MODE NOWAIT", tableModes); got != tableConflicts[mode] {
				t.Errorf("%s keeps out %s, want %s (%s)", statement, got, tableConflicts[mode], mode)
			}
			a.MustExec("ROLLBACK")
		}
	})
}

func TestEachStatementTakesItsRowLock(t *testing.T) {
	withPair(t, func(t *testing.T, a, b *harness.Conn) {
		a.MustExec(`ALTER TABLE t ADD code int UNIQUE, ADD tag int DEFAULT 0; CREATE UNIQUE INDEX ON t (tag) WHERE id = 1;
			CREATE TABLE child (id int REFERENCES t)`)
		for statement, want := range map[string]string{
			"SELECT * FROM t FOR KEY SHARE":                                 "...X",
			"SELECT * FROM t FOR SHARE":                                     "..XX",
			"SELECT * FROM t FOR NO KEY UPDATE":                             ".XXX",
			"SELECT * FROM t FOR UPDATE":                                    "XXXX",
			"SELECT * FROM t FOR SHARE FOR KEY SHARE":                       "..XX",
			"INSERT INTO child VALUES (1)":                                  "...X",
			"UPDATE t SET n = 0":                                            ".XXX",
			"UPDATE t SET id = id, name = name":                             ".XXX",
			"UPDATE t SET tag = 1":                                          ".XXX",
			"UPDATE t SET name = name || name":                              "XXXX",
			"UPDATE t SET code = id":                                        "XXXX",
			"UPDATE t SET id = id + 10":                                     "XXXX",
			"DELETE FROM t":                                                 "XXXX",
			"INSERT INTO t VALUES (1) ON CONFLICT (id) DO NOTHING":          "....",
			"INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 0": ".XXX",
		} {
			a.MustExec("BEGIN; " + statement)
			if got := refusals(t, b, "SELECT * FROM t WHERE id = 1 FOR %s NOWAIT", rowModes); got != want {
				t.Errorf("%s keeps out %s, want %s", statement, got, want)
			}
			a.MustExec("ROLLBACK")
		}
	})
}

// startWaiting starts a statement, and returns once watcher sees it wait for a lock.
func startWaiting(watcher, c *harness.Conn, sql string) *harness.Pending {
	pid := c.Value("SELECT pg_backend_pid()")
	pending := c.Start(sql)
	watcher.AwaitRows("SELECT wait_event_type FROM pg_stat_activity WHERE pid = "+pid, "Lock")
	return pending
}

// withThree is withPair with a third connection.
func withThree(t *testing.T, test func(t *testing.T, a, b, c *harness.Conn)) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		a := server.Connect(t)
		a.MustExec(createTable)
		test(t, a, server.Connect(t), server.Connect(t))
	})
}

func TestAWaiterKeepsOutThoseWhoComeLater(t *testing.T) {
	withThree(t, func(t *testing.T, a, b, c *harness.Conn) {
		a.MustExec("BEGIN; LOCK t IN ROW EXCLUSIVE MODE; SELECT pg_advisory_xact_lock_shared(1)")
		waiter := startWaiting(c, b, "BEGIN; LOCK t IN SHARE MODE; ROLLBACK")
		if got := refusals(t, c, "LOCK t IN %s MODE NOWAIT", tableModes); got != "..XXXXXX" {
			t.Errorf("the holder and the waiter keep out %s", got)
		}
		a.MustExec("LOCK t IN SHARE UPDATE EXCLUSIVE MODE; COMMIT") // it passes one who waits for it
		waiter.ExpectTag("ROLLBACK")

		a.MustExec("SELECT pg_advisory_lock_shared(1)")
		waiter = startWaiting(c, b, "SELECT pg_advisory_lock(1)")
		c.ExpectRows("SELECT pg_try_advisory_lock_shared(1)", "f")
		a.ExpectRows("SELECT pg_try_advisory_xact_lock_shared(1), pg_advisory_unlock_shared(1)", "t|t")
		waiter.ExpectTag("SELECT 1")
	})
}

func TestAWaitingStatementHoldsNoWeakerLock(t *testing.T) {
	withThree(t, func(_ *testing.T, a, b, c *harness.Conn) {
		a.MustExec("BEGIN; LOCK t IN EXCLUSIVE MODE")
		waiter := startWaiting(c, b, "SELECT * FROM t FOR UPDATE")
		a.MustExec("TRUNCATE t; COMMIT")
		waiter.ExpectTag("SELECT 0")

		a.MustExec("INSERT INTO t VALUES (1); COMMIT; BEGIN; SELECT * FROM t FOR KEY SHARE")
		waiter = startWaiting(c, b, "DELETE FROM t")
		a.MustExec("UPDATE t SET n = 1; COMMIT")
		waiter.ExpectTag("DELETE 1")
	})
}

func TestSharersWhoBothWriteDeadlock(t *testing.T) {
	withThree(t, func(t *testing.T, a, b, c *harness.Conn) {
		a.MustExec("BEGIN; LOCK t IN SHARE MODE")
		b.MustExec("BEGIN; LOCK t IN SHARE MODE")
		first := startWaiting(c, a, "DELETE FROM t")
		b.ExpectError(deadlockDetected, "DELETE FROM t")
		first.ExpectTag("DELETE 2")
	})
}

func TestLockFollowsANameToAnotherTable(t *testing.T) {
	withThree(t, func(_ *testing.T, a, b, c *harness.Conn) {
		a.MustExec("BEGIN; ALTER TABLE t RENAME TO old; CREATE TABLE t (id int)")
		waiter := startWaiting(c, b, "BEGIN; LOCK t")
		a.MustExec("COMMIT")
		waiter.ExpectTag("LOCK TABLE")
		a.MustExec("BEGIN; LOCK old NOWAIT")
		a.ExpectError(lockNotAvailable, "LOCK t NOWAIT")
	})
}

func TestVacuumWaitsOrSkips(t *testing.T) {
	withThree(t, func(t *testing.T, a, b, c *harness.Conn) {
		a.MustExec("BEGIN; UPDATE t SET n = 0")
		b.MustExec("VACUUM (FULL false) t")
		b.MustExec("VACUUM (FULL, SKIP_LOCKED) t")
		if notices := b.TakeNotices(); len(notices) != 1 || notices[0].Code != lockNotAvailable {
			t.Errorf("got notices %v, want one that t was skipped", notices)
		}
		a.MustExec("LOCK t IN SHARE MODE")
		waiter := startWaiting(c, b, "VACUUM t")
		a.MustExec("COMMIT")
		waiter.ExpectTag("VACUUM")
	})
}

func TestValidatingAndCommentingLetOthersWrite(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0) NOT VALID")
		a.MustExec("CREATE VIEW v AS TABLE t; CREATE SEQUENCE s")
		a.MustExec("BEGIN; UPDATE v SET n = 10 + nextval('s') WHERE id = 1")
		b.MustExec(`BEGIN; ALTER TABLE t VALIDATE CONSTRAINT positive; COMMENT ON TABLE t IS 'kept';
			COMMENT ON COLUMN v.n IS 'seen'; COMMENT ON SEQUENCE s IS 'drawn'; ALTER INDEX t_name_key RENAME TO by_name`)
		a.MustExec("INSERT INTO t VALUES (3, 30); COMMIT")
		a.ExpectError("23514", "INSERT INTO t VALUES (4, 0)")
		b.MustExec("COMMIT")
		a.ExpectRows(allRows, "1|11", "2|20", "3|30")
		a.ExpectRows("SELECT convalidated FROM pg_constraint WHERE conname = 'positive'", "t")

		a.MustExec("BEGIN; GRANT SELECT ON t TO PUBLIC")
		comment := b.Start("COMMENT ON COLUMN t.n IS 'too'")
		a.MustExec("COMMIT")
		comment.ExpectTag("COMMENT")
		a.ExpectRows(`SELECT obj_description('t'::regclass), col_description('t'::regclass, 2),
			has_table_privilege('public', 't', 'SELECT')`, "kept|too|t")
	})
}
