//go:build full

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

// client stays on one node until something fails there.
type client struct {
	*cluster
	random *rand.Rand
	conn   *pgx.Conn // may be nil
}

// outcome is what a client knows of a write.
type outcome int

const (
	refused outcome = iota
	unknown
	acknowledged
)

// do runs a statement, with a pause that keeps the load light.
func (c *client) do(statement func(context.Context, *pgx.Conn) error) outcome {
	time.Sleep(time.Duration(c.random.IntN(20)) * time.Millisecond)
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(1+c.random.IntN(6))*time.Second)
	defer cancel()
	var err error
	if c.conn == nil {
		n := c.all()[c.random.IntN(3)]
		if n.isDown() {
			return refused
		}
		c.conn, err = pgx.Connect(ctx, n.program.Load().URL())
		if err != nil {
			return refused
		}
	}
	if err = statement(ctx, c.conn); err == nil {
		return acknowledged
	}
	c.leave()
	switch harness.SQLState(err) {
	case "25006", "40001", "40P01", "57P03":
		return refused
	case "", "08007", "57P01":
	default:
		c.t.Errorf("a client got %v", err)
	}
	return unknown
}

func (c *client) leave() {
	if c.conn != nil {
		_ = c.conn.PgConn().Conn().Close()
		c.conn = nil
	}
}

func (c *client) exec(sql string, args ...any) outcome {
	return c.do(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	})
}

// ledger is the outcome of each insert, by id.
type ledger struct {
	mu       sync.Mutex
	outcomes []outcome
	// committed counts the acknowledged ones.
	committed atomic.Int64
}

// write enters an id in the ledger, and changes two items in the same transaction.
func (l *ledger) write(c *client) {
	l.mu.Lock()
	id := len(l.outcomes)
	l.outcomes = append(l.outcomes, unknown)
	l.mu.Unlock()
	result := c.exec(fmt.Sprintf(`INSERT INTO ledger (id) VALUES (%d); DELETE FROM items WHERE id = %d;
		INSERT INTO items VALUES (%d, 1) ON CONFLICT (id) DO UPDATE SET n = items.n + 1`, id, c.random.IntN(60), c.random.IntN(20)))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes[id] = result
	if result == acknowledged {
		l.committed.Add(1)
	}
}

// register is the history of reads and writes of one row. Each write has a value of its own.
type register struct {
	began  time.Time
	values atomic.Int64

	mu      sync.Mutex
	history []porcupine.Operation
}

func (r *register) note(call time.Duration, written, read int64, ended bool) {
	op := porcupine.Operation{Call: int64(call), Return: math.MaxInt64, Input: written, Output: read}
	if ended {
		op.Return = int64(time.Since(r.began))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history = append(r.history, op)
}

func (r *register) write(c *client) {
	var call time.Duration
	value := r.values.Add(1)
	result := c.do(func(ctx context.Context, conn *pgx.Conn) error {
		call = time.Since(r.began)
		_, err := conn.Exec(ctx, "UPDATE register SET value = $1", value)
		return err
	})
	if result != refused {
		r.note(call, value, 0, result == acknowledged)
	}
}

func (r *register) read(c *client) {
	c.do(func(ctx context.Context, conn *pgx.Conn) error {
		var value int64
		call := time.Since(r.began)
		err := conn.QueryRow(ctx, "TABLE register").Scan(&value)
		if err == nil {
			r.note(call, 0, value, true)
		}
		return err
	})
	if c.random.IntN(200) == 0 {
		c.leave()
	}
}

func (r *register) linearizable() bool {
	read := map[any]bool{}
	for _, op := range r.history {
		read[op.Output] = true
	}
	// A write of unknown outcome that nobody read may as well have failed.
	history := slices.DeleteFunc(r.history, func(op porcupine.Operation) bool { return op.Return == math.MaxInt64 && !read[op.Input] })
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return int64(0) },
		Step: func(state, written, read any) (bool, any) {
			if written != int64(0) {
				return true, written
			}
			return read == state, state
		},
	}, history)
}

// subscriber keeps a copy of a query's result, as a bag of JSON rows.
type subscriber struct {
	id, query string
	seq       int64
	rows      map[string]int
}

func (s *subscriber) fetch(c *client) outcome {
	return c.do(func(ctx context.Context, conn *pgx.Conn) error {
		var seq int64
		var kind string
		var added, removed []json.RawMessage
		rows, _ := conn.Query(ctx, "FETCH SUBSCRIPTION "+s.id+" AFTER $1 WAIT '100 ms'", s.seq)
		_, err := pgx.ForEachRow(rows, []any{nil, &seq, &kind, &added, &removed}, func() error {
			if seq <= s.seq {
				c.t.Errorf("%s: seq %d follows %d", s.query, seq, s.seq)
			}
			s.seq = seq
			if kind == "snapshot" {
				s.rows = map[string]int{}
			}
			for _, row := range removed {
				s.rows[string(row)]--
				if s.rows[string(row)] < 0 {
					c.t.Errorf("%s: commit %d removes %s, which the subscriber lacks", s.query, seq, row)
				}
			}
			for _, row := range added {
				s.rows[string(row)]++
			}
			maps.DeleteFunc(s.rows, func(_ string, copies int) bool { return copies == 0 })
			return nil
		})
		return err
	})
}

func (s *subscriber) compare(conn *harness.Conn) error {
	want := map[string]int{}
	for _, row := range conn.Rows(s.query) {
		want["["+row[0]+","+row[1]+"]"]++
	}
	if !maps.Equal(s.rows, want) {
		return fmt.Errorf("%s: the subscriber has %v, and the query gives %v", s.query, s.rows, want)
	}
	return nil
}
