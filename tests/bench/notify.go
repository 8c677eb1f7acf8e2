package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
)

// rerunBacklog is how many keys may wait for one connection. Further ones wait in PostgreSQL.
const rerunBacklog = 1 << 16

// notifyOn has PostgreSQL send a column of each row written to table, on the channel of that name.
func (s server) notifyOn(ctx context.Context, table, column string) error {
	return s.exec(ctx,
		fmt.Sprintf(`CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql
			AS $$BEGIN PERFORM pg_notify('%s', NEW.%s::text); RETURN NULL; END$$`, table, column),
		fmt.Sprintf("CREATE TRIGGER announce AFTER INSERT OR UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION announce()", table))
}

func (s server) listen(ctx context.Context, channel string) (*pgx.Conn, error) {
	conn, err := s.connect(ctx)
	if err == nil {
		_, err = conn.Exec(ctx, "LISTEN "+channel)
	}
	return conn, err
}

// rerunner makes a query live on PostgreSQL: a trigger announces each written row's key, and
// the query runs again with that key as $1.
type rerunner struct {
	server
	channel  string
	listener *pgx.Conn
	// A key always goes to the same connection, so that its results stay in order.
	queries []statement
	reruns  [][]rerun
}

type rerun struct {
	key int
	reply
}

func (s server) newRerunner(ctx context.Context, table, keyColumn, query string, connections int) (*rerunner, error) {
	if err := s.notifyOn(ctx, table, keyColumn); err != nil {
		return nil, err
	}
	listener, err := s.listen(ctx, table)
	if err != nil {
		return nil, err
	}
	queries, err := s.prepare(ctx, connections, query)
	return &rerunner{s, table, listener, queries, make([][]rerun, connections)}, err
}

func (r *rerunner) during(ctx context.Context, write task) error {
	queues := make([]chan int, len(r.queries))
	for i := range queues {
		queues[i] = make(chan int, rerunBacklog)
	}
	return together(ctx,
		func(ctx context.Context) error {
			if err := write(ctx); err != nil {
				return err
			}
			return r.exec(ctx, "NOTIFY "+r.channel) // arrives after all the others, with no key
		},
		func(ctx context.Context) error { return r.dispatch(ctx, queues) },
		func(ctx context.Context) error {
			return each(ctx, len(queues), func(ctx context.Context, i int) error {
				for key := range queues[i] {
					result, err := r.queries[i].run(ctx, key)
					if err != nil {
						return err
					}
					r.reruns[i] = append(r.reruns[i], rerun{key, result})
				}
				return nil
			})
		})
}

// dispatch queues the key of each notification. At one without a key, it closes the queues.
func (r *rerunner) dispatch(ctx context.Context, queues []chan int) error {
	for _, queue := range queues {
		defer close(queue)
	}
	for {
		notification, err := r.listener.WaitForNotification(ctx)
		if err != nil || notification.Payload == "" {
			return err
		}
		key, err := strconv.Atoi(notification.Payload)
		if err != nil {
			return err
		}
		select {
		case queues[key%len(queues)] <- key:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// snapshots returns each key's results, in order.
func (r *rerunner) snapshots() map[int][]diff {
	byKey := map[int][]diff{}
	for _, reruns := range r.reruns {
		for _, run := range reruns {
			byKey[run.key] = append(byKey[run.key], diff{at: run.at, kind: "snapshot", added: run.rows()})
		}
	}
	return byKey
}
