//go:build full

package clients

import (
	"encoding/json"
	"strings"
	"testing"
)

var orders = []string{"orders"}

// parse reads a line as the server writes it.
func parse(t *testing.T, text string) (parsed line) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&parsed))
	return parsed
}

func TestChangesMatchTheLogAcrossRestarts(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		f := s.subscribe(job{Tables: orders})
		seen := 0
		expectNews := func(count int) {
			t.Helper()
			news := s.db.Rows(`SELECT row_to_json(e) FROM (
				SELECT seq, commit_seq, floor(extract(epoch FROM committed_at))::bigint AS committed_at, table_name AS "table", op, key,
					old_row AS old, new_row AS new, role_name AS role, coalesce(actor, '') AS actor, last_in_commit
				FROM eddy.changes WHERE seq > $1 ORDER BY seq) e`, seen)
			seen += count
			if len(news) != count {
				t.Fatalf("the log has %d new events, want %d", len(news), count)
			}
			for _, event := range news {
				got, want := canonical(f.next()), canonical(parse(t, event[0]))
				if got != want {
					t.Fatalf("got  %s\nwant %s", got, want)
				}
			}
		}
		s.db.MustExec(`BEGIN; SET LOCAL eddy.actor = 'till 7';
			INSERT INTO orders VALUES (1, 'naïve "quotes" \ <b>', 12345678901234567890.123456789010), (2, NULL, 2);
			UPDATE orders SET id = 3 WHERE id = 2; DELETE FROM orders WHERE id = 1; COMMIT`)
		expectNews(4)

		s.restart()
		s.db.MustExec("INSERT INTO orders SELECT n, 'new', n FROM generate_series(10, 1209) n") // more than one fetch
		s.open()
		expectNews(1200)

		s.first.Close()
		s.server.Stop()
		s.restart()
		s.open()
		s.db.MustExec("TRUNCATE orders")
		expectNews(1)

		f.close()
		s.db.ExpectRows("SELECT id FROM eddy.subscriptions")
	})
}

func TestNamedSubscriptionGoesOnInAnotherProgram(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		named := job{Tables: orders, Name: "it's 100% $1", Limit: 3}
		f := s.subscribe(named)
		s.db.MustExec("INSERT INTO orders SELECT generate_series(1, 4)")
		for id := 1; id <= 3; id++ {
			f.expect("key", key(id))
		}
		f.expectEnd()
		s.db.AwaitRows("SELECT name, seq FROM eddy.subscriptions", named.Name+"|2")

		s.insert(5)
		named.Limit = 0
		f = s.run(named)
		for id := 3; id <= 5; id++ { // the loop was left at 3, which may not have been dealt with
			f.expect("key", key(id))
		}
		s.db.AwaitRows("SELECT seq FROM eddy.subscriptions", "5")
		f.close()
		s.db.ExpectRows("SELECT name FROM eddy.subscriptions", named.Name)
	})
}

func TestChangesAfterAnEvent(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		s.db.MustExec("ENABLE CDC")
		s.db.MustExec("INSERT INTO orders SELECT generate_series(1, 3)")
		for _, after := range []int{0, 2} {
			s.run(job{Tables: orders, After: new(int64(after))}).expect("key", key(after+1))
		}
	})
}

func TestTableNamesStayNames(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		const odd = `"Shop"."a.b ""c"" %s {} $1; --"`
		s.db.MustExec(`CREATE SCHEMA "Shop"; CREATE TABLE ` + odd + " (n int)")
		tables := []string{`Shop.a.b "c" %s {} $1; --`, "orders"}
		f := s.subscribe(job{Tables: tables})
		s.db.MustExec("INSERT INTO " + odd + " VALUES (1); INSERT INTO orders VALUES (1)")
		for _, table := range tables {
			f.expect("table", canonical(table))
		}
	})
}
