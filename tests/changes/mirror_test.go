package changes

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func randomTransaction(random *rand.Rand) string {
	statements := []string{"BEGIN", "SAVEPOINT s"}
	for range 1 + random.IntN(6) {
		id, v := random.IntN(30), random.IntN(1000)
		statements = append(statements, []string{
			fmt.Sprintf("INSERT INTO source SELECT %d, %d WHERE NOT EXISTS (SELECT FROM source WHERE id = %[1]d)", id, v),
			fmt.Sprintf("INSERT INTO source VALUES (%d, %d)", 30+random.IntN(1000), v),
			fmt.Sprintf("UPDATE source SET v = v + 1 WHERE id %% 7 = %d", id%7),
			fmt.Sprintf("UPDATE source SET id = %d WHERE id = %d", 30+v, id),
			fmt.Sprintf("DELETE FROM source WHERE id %% 30 = %d", id),
			"SAVEPOINT s", "ROLLBACK TO s",
		}[random.IntN(7)])
	}
	return strings.Join(append(statements, []string{"COMMIT", "COMMIT", "COMMIT", "ROLLBACK"}[random.IntN(4)]), "; ")
}

// A task copies the events into a table without a key, where a duplicate would show.
func TestConsumeIsExactlyOnceAcrossCrashes(t *testing.T) {
	server := harness.StartProcess(t)
	server.Connect(t).MustExec(`CREATE TABLE source (id int PRIMARY KEY, v int); CREATE TABLE copied (seq bigint, old json, new json);
		SUBSCRIBE (name = 'copy') TO source; ENABLE CDC ON source WITH (capacity = 10);
		SCHEDULE 'copy' ON CHANGE OF source AS $$INSERT INTO copied SELECT seq, old_row, new_row FROM eddy.consume('copy')$$`)
	for round := range uint64(8) {
		var writers sync.WaitGroup
		progress := make(chan struct{}, 1000)
		for writer := range uint64(3) {
			conn, random := server.Connect(t), rand.New(rand.NewPCG(round, writer))
			writers.Go(func() {
				for !conn.IsClosed() { // a conflict only fails one transaction
					_, _ = conn.Try(randomTransaction(random))
					_, _ = conn.Try("ROLLBACK; ALTER SCHEDULE 'copy' RUN NOW")
					select {
					case progress <- struct{}{}:
					default:
					}
				}
			})
		}
		for range 60 {
			<-progress
		}
		server.Kill()
		writers.Wait()
		server.Restart()
	}
	conn := server.Connect(t)
	conn.AwaitRows("SELECT max(seq) = eddy.cdc_latest_seq() FROM copied", "t")
	conn.ExpectRows("SELECT count(*) = max(seq), count(DISTINCT seq) = max(seq), max(seq) > 200 FROM copied", "t|t|t")
	const mirror = "(SELECT new::text FROM copied WHERE new IS NOT NULL EXCEPT ALL SELECT old::text FROM copied)"
	const source = `(SELECT '{"id":' || id || ',"v":' || v || '}' FROM source)`
	conn.ExpectRows(fmt.Sprintf("(%s EXCEPT ALL %s) UNION ALL (%[2]s EXCEPT ALL %[1]s)", mirror, source))
}
