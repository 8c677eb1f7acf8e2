package isolation

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const (
	createViews = `CREATE VIEW doubled AS SELECT id, n * 2 AS twice FROM t;
		CREATE VIEW odd AS SELECT id, (SELECT twice + 1) AS odd FROM doubled`
	unlockedRows = "SELECT id FROM t ORDER BY id FOR UPDATE SKIP LOCKED"
)

func TestLockingAViewTakesOnlyTheRowsThatAreRead(t *testing.T) {
	for query, free := range map[string][]string{
		"SELECT * FROM doubled WHERE twice = 20 FOR UPDATE":                         {"2"},
		"SELECT * FROM odd ORDER BY odd DESC LIMIT 1 FOR UPDATE":                    {"1"},
		"SELECT * FROM (SELECT * FROM doubled ORDER BY twice LIMIT 1) s FOR UPDATE": {"2"},
		"SELECT * FROM (WITH w AS (SELECT * FROM t) SELECT * FROM w) s FOR UPDATE":  {"1", "2"},
	} {
		t.Run(query, func(t *testing.T) {
			withPair(t, func(_ *testing.T, a, b *harness.Conn) {
				a.MustExec(createViews)
				a.MustExec("BEGIN; " + query)
				b.ExpectRows(unlockedRows, free...)
			})
		})
	}
}

func TestALockedViewIsComputedFromTheNewRow(t *testing.T) {
	for query, want := range map[string][]string{
		"SELECT twice FROM doubled ORDER BY id FOR UPDATE":                              {"22", "40"},
		"SELECT odd FROM odd WHERE odd < 30 FOR UPDATE":                                 {"23"},
		"SELECT odd FROM odd WHERE odd IN (21, 41) FOR UPDATE":                          {"41"},
		"SELECT twice FROM (SELECT * FROM doubled ORDER BY twice LIMIT 1) s FOR UPDATE": {"22"},
	} {
		t.Run(query, func(t *testing.T) {
			withPair(t, func(_ *testing.T, a, b *harness.Conn) {
				a.MustExec(createViews + "; CREATE TABLE seen (n int)")
				a.MustExec("BEGIN; UPDATE t SET n = 11 WHERE id = 1")
				second := b.StartBlocked("INSERT INTO seen " + query)
				a.MustExec("COMMIT")
				if _, err := second.Wait(); err != nil {
					t.Fatal(err)
				}
				a.ExpectRows("SELECT n FROM seen ORDER BY n", want...)
			})
		})
	}
}
