//go:build full

// What is particular to Go. It needs a server at $DATABASE_URL, which tests/clients starts.

package eddy

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
)

// connect gives a client, and a connection to run statements on an empty table t. When the test has
// ended and the client is closed, no subscription may be left.
func connect(t *testing.T) (client *Client, exec func(string)) {
	url, ctx := os.Getenv("DATABASE_URL"), context.Background()
	if url == "" {
		t.Skip("DATABASE_URL is not set")
	}
	db, dbErr := pgx.Connect(ctx, url)
	client, err := Connect(ctx, url)
	if err := errors.Join(dbErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer db.Close(ctx)
		client.Close()
		var left int
		if err := db.QueryRow(ctx, "SELECT count(*) FROM eddy.subscriptions").Scan(&left); err != nil || left > 0 {
			t.Errorf("%d subscriptions are left (%v)", left, err)
		}
	})
	exec = func(statement string) {
		if _, err := db.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	exec("DROP TABLE IF EXISTS t; CREATE TABLE t (n numeric)")
	return client, exec
}

func TestSubscriptionLastsFromTheCallUntilItsContextEnds(t *testing.T) {
	client, exec := connect(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	events := client.CDC().Subscribe(ctx, "t")
	exec("INSERT INTO t VALUES (1), (2)")
	var got []Event
	for event := range events {
		got = append(got, event)
		cancel()
	}
	if len(got) != 1 || string(got[0].New) != `{"n":1}` || got[0].Old != nil {
		t.Errorf("got %+v", got)
	}
}

func TestCloseEndsUnreadSubscriptionsAndRefusesMore(t *testing.T) {
	client, _ := connect(t)
	unread := client.CDC().Subscribe(context.Background(), "t")
	client.Close()
	if got := slices.Collect(unread); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
	if got := slices.Collect(client.CDC().Subscribe(t.Context(), "t")); len(got) != 1 || !errors.Is(got[0].Err, errClosed) {
		t.Errorf("got %+v", got)
	}
}

func TestRowThatDoesNotDecodeEndsTheQuery(t *testing.T) {
	client, exec := connect(t)
	type row struct{ N int }
	query := Live[row](t.Context(), client, "SELECT n FROM t")
	exec("INSERT INTO t VALUES (1)")
	exec("INSERT INTO t VALUES (2), (2.5)")
	diffs := slices.Collect(query.Diffs())
	if len(diffs) != 3 || !errors.As(diffs[2].Err, new(*json.UnmarshalTypeError)) || !slices.Equal(query.Rows(), []row{{1}}) {
		t.Errorf("got %+v, and the rows %v", diffs, query.Rows())
	}
}

func TestArgumentThatCannotBeSentIsNotRetried(t *testing.T) {
	client, _ := connect(t)
	diffs := slices.Collect(Live[any](t.Context(), client, "SELECT n FROM t WHERE n = $1", struct{}{}).Diffs())
	if len(diffs) != 1 || diffs[0].Err == nil {
		t.Errorf("got %+v", diffs)
	}
}
