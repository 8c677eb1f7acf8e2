package storage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

const testBudget = 16 << 20

// newBudgetedStore returns a store that only the budget bounds. The test fails unless all of that is given back.
func newBudgetedStore(t *testing.T) *testStore {
	s := newStore(t)
	s.budget = memory.NewBudget(testBudget)
	s.restart()
	s.transactionMemory = MaxWriteBuffer
	t.Cleanup(func() {
		if used := s.budget.Used(); used != 0 {
			t.Errorf("%d bytes of the budget are still taken", used)
		}
	})
	return s
}

var wideRow = make([]byte, 16<<10)

func TestTransactionsShareTheBudget(t *testing.T) {
	const transactions, rows = 8, 200
	s := newBudgetedStore(t)
	var open []*Tx
	for i := range transactions {
		tx := s.Begin(ReadCommitted)
		defer tx.Rollback()
		open = append(open, tx)
		for row := range rows {
			check(t, write(tx, tableA, fmt.Sprint(i, "/", row), wideRow))
		}
	}
	held := 0
	for _, tx := range open {
		held += tx.own.recent.Len() * len(wideRow)
	}
	if used := s.budget.Used(); held == 0 || int64(held) > used || used > testBudget {
		t.Errorf("the transactions hold %d bytes, and the budget counts %d", held, used)
	}
	for _, tx := range open {
		check(t, tx.Commit())
	}
	if got := s.RowCount(newTable(tableA, "a")); got != transactions*rows {
		t.Errorf("%d rows are committed", got)
	}
}

func TestWhatCannotSpillFails(t *testing.T) {
	for name, grow := range map[string]func(tx *Tx, n int) error{
		"notifications": func(tx *Tx, n int) error {
			return tx.Send(Message{Channel: fmt.Sprint(n), Payload: strings.Repeat("x", len(wideRow))})
		},
		"the server's own rows": func(tx *Tx, n int) error {
			return tx.Write(Write{Key: fmt.Append(AppendPrefix(nil, schema.Shared, tableA), n), Value: wideRow})
		},
		"savepoints": func(tx *Tx, n int) error {
			tx.SetInnermostSavepoint(new(tx.Savepoint()))
			return write(tx, tableA, fmt.Sprint(n), wideRow)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBudgetedStore(t)
			tx := s.Begin(ReadCommitted)
			defer tx.Rollback()
			var err error
			for n := 0; err == nil && n*len(wideRow) < 2*testBudget; n++ {
				err = grow(tx, n)
			}
			if !sqlerr.Is(err, sqlerr.OutOfMemory) {
				t.Errorf("got %v, want 53200", err)
			}
			s.put(tableB, "another", "goes on")
		})
	}
}

func TestHistoryPastItsShareIsSummarized(t *testing.T) {
	s := newBudgetedStore(t)
	stale := s.Begin(Serializable)
	read(t, stale.View(), tableA, "changed")
	check(t, write(stale, tableA, "x", []byte("1")))
	elsewhere := s.Begin(Serializable)
	read(t, elsewhere.View(), tableB, "untouched")
	check(t, write(elsewhere, tableB, "y", []byte("1")))

	s.put(tableA, "changed", "1")
	for n := range 2 * testBudget / historiesInBudget / len(wideRow) {
		s.put(tableA, fmt.Sprint(n), string(wideRow))
	}
	if used := s.budget.Used(); used < testBudget/historiesInBudget/2 || used > testBudget/historiesInBudget+4096 {
		t.Errorf("the history takes %d bytes", used)
	}
	if err := stale.Commit(); !sqlerr.Is(err, sqlerr.SerializationFailure) {
		t.Errorf("a stale read got %v", err)
	}
	check(t, elsewhere.Commit())
}
