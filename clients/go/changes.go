package eddy

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Op is what an [Event] did.
type Op string

// The kinds of [Event]. One Truncate stands for all of a table's rows.
const (
	Insert   Op = "insert"
	Update   Op = "update"
	Delete   Op = "delete"
	Truncate Op = "truncate"
)

// Event is a change to one row, or else the error that ends a subscription.
type Event struct {
	// Err is why no more events will come. If it is set, no other field is.
	Err error

	// Seq is the event's position in the database's log.
	Seq int64
	// CommitSeq and CommittedAt are shared by a transaction's events.
	CommitSeq   int64
	CommittedAt time.Time
	// Table has its schema, unless that is public.
	Table string
	Op    Op
	// Key, Old and New are objects keyed by column name, or nil where there is no such row. Key is
	// the primary key before the change, or after an insert.
	Key, Old, New json.RawMessage
	// Role made the change. Actor is its setting eddy.actor, or empty.
	Role, Actor string
	// LastInCommit marks the subscription's last event of a transaction.
	LastInCommit bool
}

func (e Event) position() int64 { return e.Seq }

func scanEvent(row pgx.CollectableRow) (e Event, err error) {
	var actor *string
	err = row.Scan(&e.Seq, &e.CommitSeq, &e.CommittedAt, &e.Table, &e.Op,
		(*[]byte)(&e.Key), (*[]byte)(&e.Old), (*[]byte)(&e.New), &e.Role, &actor, &e.LastInCommit)
	if actor != nil {
		e.Actor = *actor
	}
	return e, err
}

// CDC subscribes to change events. Its methods return changed copies.
type CDC struct {
	client *Client
	name   string
	after  *int64
}

// CDC gives subscriptions that start with the next commit, and end with their loops.
func (c *Client) CDC() CDC { return CDC{client: c} }

// Named makes the subscription outlive its loop and the program. The next of that name goes on
// after the last event for which the loop's body ran and went on.
func (c CDC) Named(name string) CDC {
	c.name = name
	return c
}

// After starts after the event seq.
func (c CDC) After(seq int64) CDC {
	c.after = &seq
	return c
}

// Subscribe returns the events of tables, each once and in order, for one loop. A table is written
// as in [Event.Table], without quotes. The subscription has begun when Subscribe returns.
//
// The loop ends when ctx is done, when the client is closed, or after an event with Err.
func (c CDC) Subscribe(ctx context.Context, tables ...string) iter.Seq[Event] {
	options, args := temporary(), []any(nil)
	if c.name != "" {
		options = "name = $1"
		args = []any{c.name}
	}
	quoted := make([]string, len(tables))
	for i, table := range tables {
		quoted[i] = pgx.Identifier(strings.SplitN(table, ".", 2)).Sanitize()
	}
	statement := fmt.Sprintf("SUBSCRIBE (%s) TO %s", options, strings.Join(quoted, ", "))
	var start int64
	if c.after != nil {
		start = *c.after
		statement += fmt.Sprint(" AFTER ", start)
	}
	s := c.client.subscribe(ctx, c.name != "", statement, args...)
	s.handled.Store(start)
	return func(yield func(Event) bool) {
		if err := follow(s, "CHANGES", scanEvent, yield); err != nil {
			yield(Event{Err: err})
		}
	}
}
