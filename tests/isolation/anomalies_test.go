package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestDirtyRead(t *testing.T) {
	atEachLevel(t, func(_ *testing.T, _ string, a, b *harness.Conn) {
		a.MustExec("UPDATE t SET n = 11 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 30, 'c')")
		b.ExpectRows(allRows, "1|10", "2|20")
		b.ExpectRows("SELECT id FROM t WHERE name >= 'b'", "2")
		a.MustExec("ROLLBACK")
		b.ExpectRows(allRows, "1|10", "2|20")
	})
}

func TestLostUpdate(t *testing.T) {
	atEachLevel(t, func(_ *testing.T, level string, a, b *harness.Conn) {
		a.MustExec("UPDATE t SET n = n + 1 WHERE id = 1")
		second := b.StartBlocked("UPDATE t SET n = n + 1 WHERE id = 1")
		a.MustExec("COMMIT")
		want := "1|11"
		if level == readCommitted {
			second.ExpectTag("UPDATE 1")
			want = "1|12"
		} else {
			second.ExpectError(serializationFailure)
		}
		b.MustExec("COMMIT")
		a.ExpectRows(allRows, want, "2|20")
	})
}

func TestWriterGoesOnAfterARollback(t *testing.T) {
	atEachLevel(t, func(_ *testing.T, _ string, a, b *harness.Conn) {
		a.MustExec("DELETE FROM t WHERE id = 1")
		second := b.StartBlocked("UPDATE t SET n = n + 1 WHERE id = 1")
		a.MustExec("ROLLBACK")
		second.ExpectTag("UPDATE 1")
		b.MustExec("COMMIT")
		a.ExpectRows(allRows, "1|11", "2|20")
	})
}

func TestWriteToARowDeletedSinceTheSnapshot(t *testing.T) {
	atEachLevel(t, func(_ *testing.T, level string, a, b *harness.Conn) {
		a.MustExec("DELETE FROM t WHERE id = 1; COMMIT")
		if level == readCommitted {
			b.ExpectRows("DELETE FROM t RETURNING id", "2")
		} else {
			b.ExpectError(serializationFailure, "DELETE FROM t")
		}
	})
}

func TestReadSkewAndPhantoms(t *testing.T) {
	atEachLevel(t, func(_ *testing.T, level string, a, b *harness.Conn) {
		a.ExpectRows("SELECT n FROM t WHERE id = 1", "10")
		b.MustExec("UPDATE t SET n = 30 - n; INSERT INTO t VALUES (3, 0, 'c'); COMMIT")
		want := []string{"2|20"}
		if level == readCommitted {
			want = []string{"2|10", "3|0"}
		}
		a.ExpectRows("SELECT id, n FROM t WHERE id > 1 ORDER BY id", want...)
		a.ExpectRows("SELECT id, n FROM t WHERE name > 'a' ORDER BY name", want...)
		a.MustExec("COMMIT")
	})
}

func TestSnapshotIsTakenByTheFirstQuery(t *testing.T) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec("BEGIN ISOLATION LEVEL REPEATABLE READ")
		b.MustExec("DELETE FROM t WHERE id = 1")
		a.ExpectRows(allRows, "2|20")
		b.MustExec("DELETE FROM t")
		a.ExpectRows(allRows, "2|20")
	})
}

// Each transaction writes where the other has read. Only SERIALIZABLE refuses the second.
func TestWriteSkew(t *testing.T) {
	for name, skew := range map[string]struct{ read, writeA, writeB string }{
		"rows":        {"SELECT sum(n) FROM t", "UPDATE t SET n = 0 WHERE id = 1", "UPDATE t SET n = 0 WHERE id = 2"},
		"phantom":     {"SELECT count(*) FROM t WHERE n = 30", "INSERT INTO t VALUES (3, 30)", "INSERT INTO t VALUES (4, 30)"},
		"missing key": {"SELECT * FROM t WHERE id IN (3, 4)", "INSERT INTO t VALUES (3)", "INSERT INTO t VALUES (4)"},
		"index range": {"SELECT id FROM t WHERE name > 'x'", "INSERT INTO t VALUES (3, 0, 'y')", "INSERT INTO t VALUES (4, 0, 'z')"},
		"index rows":  {"SELECT n FROM t WHERE name IN ('a', 'b')", "UPDATE t SET n = 0 WHERE id = 1", "UPDATE t SET n = 0 WHERE id = 2"},
	} {
		t.Run(name, func(t *testing.T) {
			atEachLevel(t, func(t *testing.T, level string, a, b *harness.Conn) {
				a.MustExec(skew.read)
				b.MustExec(skew.read)
				a.MustExec(skew.writeA + "; COMMIT")
				second := skew.writeB + "; COMMIT" // the failure may come at either
				if level != serializable {
					b.MustExec(second)
					return
				}
				before := a.Value("SELECT string_agg(concat(id, ':', n), ' ' ORDER BY id) FROM t")
				b.ExpectError(serializationFailure, second)
				a.ExpectRows("SELECT string_agg(concat(id, ':', n), ' ' ORDER BY id) FROM t", before)
			})
		})
	}
}

// PostgreSQL may refuse these, since it tracks some reads by page. Eddy tracks key ranges.
func TestSerializableAllowsDisjointWork(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec(createTable)
	a.MustExec("BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE t SET n = n + 1 WHERE id = 1")
	b.MustExec("BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE t SET n = n + 1 WHERE id = 2")
	a.MustExec("COMMIT")
	b.MustExec("COMMIT")
	a.ExpectRows(allRows, "1|11", "2|21")
}
