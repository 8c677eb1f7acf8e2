package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const queues = `CREATE TABLE job (queue int, id int, n int DEFAULT 0, PRIMARY KEY (queue, id)) PARTITION BY LIST (queue);
	CREATE TABLE job_1 PARTITION OF job FOR VALUES IN (1);
	CREATE TABLE job_2 (n int, id int NOT NULL, queue int NOT NULL); ALTER TABLE job ATTACH PARTITION job_2 FOR VALUES IN (2);
	CREATE TABLE job_3 (LIKE job); INSERT INTO job VALUES (1, 1), (2, 2), (2, 3)`

func withQueues(t *testing.T, test func(a, b *harness.Conn)) {
	withPair(t, func(_ *testing.T, a, b *harness.Conn) {
		a.MustExec(queues)
		test(a, b)
	})
}

func TestRowsOfPartitionsAreLockedThroughTheRoot(t *testing.T) {
	withQueues(t, func(a, b *harness.Conn) {
		const next = "SELECT id FROM job WHERE queue = 2 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"
		a.MustExec("BEGIN; UPDATE job_2 SET n = 5 WHERE id = 2")
		b.ExpectRows(next, "3")
		update := b.StartBlocked("UPDATE job SET n = n + 1 WHERE id = 2")
		a.MustExec("COMMIT")
		update.ExpectTag("UPDATE 1")
		a.ExpectRows("SELECT * FROM job WHERE id = 2", "2|2|6")
	})
}

func TestAnUpdateFollowsARowToItsNewPartition(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec(queues)
	a.MustExec("BEGIN; UPDATE job SET queue = 2 WHERE id = 1")
	update := b.StartBlocked("UPDATE job SET n = 7 WHERE id = 1")
	a.MustExec("COMMIT")
	update.ExpectTag("UPDATE 1")
	a.ExpectRows("SELECT queue, n FROM job WHERE id = 1", "2|7")
}

func TestAttachingLetsWritersGoOn(t *testing.T) {
	withQueues(t, func(a, b *harness.Conn) {
		a.MustExec("BEGIN; ALTER TABLE job ATTACH PARTITION job_3 FOR VALUES IN (3)")
		b.MustExec("INSERT INTO job VALUES (1, 4)")
		stray := b.StartBlocked("INSERT INTO job_3 VALUES (1, 5)")
		a.MustExec("COMMIT")
		stray.ExpectError("23514")
	})
}

func TestAnAttachTakesNoKeyFromTheDefaultPartition(t *testing.T) {
	withQueues(t, func(a, b *harness.Conn) {
		a.MustExec("CREATE TABLE job_rest PARTITION OF job DEFAULT")
		a.MustExec("BEGIN; INSERT INTO job VALUES (3, 4)")
		attach := b.StartBlocked("ALTER TABLE job ATTACH PARTITION job_3 FOR VALUES IN (3)")
		a.MustExec("COMMIT")
		attach.ExpectError("23514")
	})
}

func TestADetachLeavesNoOrphan(t *testing.T) {
	withQueues(t, func(a, b *harness.Conn) {
		a.MustExec("CREATE TABLE result (queue int, id int, FOREIGN KEY (queue, id) REFERENCES job)")
		a.MustExec("BEGIN; INSERT INTO result VALUES (1, 1)")
		detach := b.StartBlocked("ALTER TABLE job DETACH PARTITION job_1")
		a.MustExec("COMMIT")
		detach.ExpectError("23503")
	})
}

func TestAnOldSnapshotWritesNoRowOutsideANewBound(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec(queues)
	b.MustExec("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	a.MustExec("ALTER TABLE job ATTACH PARTITION job_3 FOR VALUES IN (3)")
	b.ExpectError("40001", "INSERT INTO job_3 VALUES (1, 5)")
}
