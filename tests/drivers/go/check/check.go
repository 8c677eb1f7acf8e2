// Package check is what the Go programs share. A failed check panics.
package check

import (
	"database/sql"
	"fmt"
	"os"
	"time"
)

// Target is "eddy", "pgbouncer" or "postgres".
var Target = os.Args[1]

// Added is a time with all the precision that a timestamp has.
var Added = time.Date(2024, 2, 29, 12, 30, 0, 123456000, time.UTC)

// OK insists that there is no error.
func OK(err error) {
	if err != nil {
		panic(err)
	}
}

// Must returns a value that came without an error.
func Must[T any](value T, err error) T {
	OK(err)
	return value
}

// Prints insists that values, with spaces between them, print as want.
func Prints(want string, values ...any) {
	if got := fmt.Sprintln(values...); got != want+"\n" {
		panic(fmt.Sprintf("got %q, want %q", got, want))
	}
}

// Schema returns the statements that make the tables.
func Schema() string { return string(Must(os.ReadFile("../schema.sql"))) }

// Row is the result of a query for one row.
type Row interface{ Scan(...any) error }

// Pool is a driver's pool, as Live uses it.
type Pool struct {
	QueryRow func(sql string, args ...any) Row
	Exec     func(sql string, args ...any) error
	AddBook  func(title string, price int) error
}

type diff struct {
	seq    int64
	change string
}

// Live follows a subscription to the titles of the books that cost under 10.
func Live(pool Pool, subscription int64) {
	fetch := func(after int64) (d diff) {
		var id int64
		var kind, added, removed string
		OK(pool.QueryRow("FETCH SUBSCRIPTION $1 AFTER $2 WAIT $3", subscription, after, "30 seconds").Scan(&id, &d.seq, &kind,
			&added, &removed))
		d.change = kind + " " + added + " " + removed
		return d
	}
	count := func(from string) (n int) {
		OK(pool.QueryRow("SELECT count(*) FROM " + from).Scan(&n))
		return n
	}
	snapshot := fetch(0)
	Prints(`snapshot [["Emma"]] []`, snapshot.change)

	go func() {
		for count("pg_stat_activity WHERE wait_event = 'SubscriptionFetch'") == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		OK(pool.AddBook("Sanditon", 5))
	}()
	added := fetch(snapshot.seq)
	Prints(`diff [["Sanditon"]] []`, added.change)
	Prints(fmt.Sprint(added), fetch(snapshot.seq))

	OK(pool.Exec("SCHEDULE $1 ONCE AFTER $2 SECONDS AS $3", "sell", 0, "DELETE FROM books WHERE title = 'Emma'"))
	Prints(`diff [] [["Emma"]]`, fetch(added.seq).change)
	var runs int
	var failure sql.NullString
	OK(pool.QueryRow("SELECT run_count, last_error FROM eddy.tasks WHERE name = $1", "sell").Scan(&runs, &failure))
	Prints("1 false", runs, failure.Valid)

	OK(pool.Exec("UNSUBSCRIBE $1", subscription))
	Prints("0", count("eddy.subscriptions"))
}
