//go:build full

package differential

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// subscribed is a query, and what its diffs add up to.
type subscribed struct {
	query, id string
	rows      map[string]int
}

// The same queries check subscriptions, on all types and with expressions that may fail.
func TestSubscriptionsAgreeWithSelect(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(routines)
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 1))}
	var compared, incremental int
	for range *statements / 200 {
		for _, statement := range g.schema() {
			_, _ = conn.Try(statement) // a value may not fit its column
		}
		var all []*subscribed
		for range 8 {
			query := "SELECT to_jsonb(q)::text FROM (" + g.query(nil, 2, g.kinds(allKinds)).sql + ") q"
			if id, err := conn.TryRows("SUBSCRIBE (group = 'all') " + query); err == nil {
				all = append(all, &subscribed{query, id[0][0], map[string]int{}})
			}
		}
		for range 25 {
			_, _ = conn.Try(g.write())
			for _, s := range all {
				if s.check(t, conn) {
					compared++
				}
			}
		}
		incremental += 25 * len(conn.Rows("SELECT FROM eddy.subscriptions WHERE mode = 'incremental'"))
		conn.MustExec("UNSUBSCRIBE IF EXISTS GROUP 'all'")
	}
	t.Logf("%d results compared, about %d of them incremental", compared, incremental)
	if incremental < compared/2 {
		t.Error("too few subscriptions were incremental")
	}
}

// check reports false if either way of getting the result fails on the data.
func (s *subscribed) check(t *testing.T, conn *harness.Conn) bool {
	diffs, fetchErr := conn.TryRows("FETCH SUBSCRIPTION " + s.id)
	for _, diff := range diffs {
		for column, weight := range map[int]int{3: +1, 4: -1} {
			var rows [][]string
			if err := json.Unmarshal([]byte(diff[column]), &rows); err != nil {
				t.Fatal(err)
			}
			for _, row := range rows {
				s.rows[row[0]] += weight
			}
		}
	}
	if fetchErr == nil {
		_, fetchErr = conn.TryRows("FETCH SUBSCRIPTION " + s.id)
	}
	fresh, err := conn.TryRows(s.query)
	if fetchErr != nil || err != nil {
		if strings.HasPrefix(harness.SQLState(fetchErr), "XX") {
			t.Fatalf("%s: %v", s.query, fetchErr)
		}
		return false
	}
	want := map[string]int{}
	for _, row := range fresh {
		want[row[0]]++
	}
	maps.DeleteFunc(s.rows, func(_ string, copies int) bool { return copies == 0 })
	if !maps.Equal(s.rows, want) {
		t.Fatalf("%s\n holds %s\n fresh %s", s.query, fmt.Sprint(s.rows), fmt.Sprint(want))
	}
	return true
}
