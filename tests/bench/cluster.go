package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

const (
	clusterTarget  = 0.3
	failoverTarget = 5 * time.Second
	latencySamples = 300
)

// nodes is a cluster of three on this machine.
type nodes struct {
	binary, dir string
	addresses   [3]string
	programs    [3]*harness.Program
}

func (c *nodes) start(i int) (err error) {
	id := fmt.Sprint("n", i)
	c.programs[i], err = harness.Serve(c.binary, filepath.Join(c.dir, id), "--node-id", id, "--raft", c.addresses[i], "--join",
		strings.Join(c.addresses[:], ","))
	return err
}

func (c *nodes) startAll() (err error) {
	for i := range c.addresses {
		c.addresses[i], err = harness.FreeAddress()
		if err != nil {
			return err
		}
	}
	return errors.Join(c.start(0), c.start(1), c.start(2))
}

func (c *nodes) kill() error {
	for _, program := range c.programs {
		if program != nil {
			program.Kill()
		}
	}
	return nil
}

// onAny tries a statement on each node in turn, and returns the first on which it succeeds.
func (c *nodes) onAny(ctx context.Context, sql string) (i int, err error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && ctx.Err() == nil; i = (i + 1) % len(c.programs) {
		var conn *pgx.Conn
		conn, err = pgx.Connect(ctx, c.programs[i].URL())
		if err == nil {
			_, err = conn.Exec(ctx, sql)
			_ = conn.Close(ctx)
			if err == nil {
				return i, nil
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	return 0, errors.Join(ctx.Err(), err)
}

// measureCluster compares three nodes with one server outside a cluster.
func measureCluster(ctx context.Context, o options) ([]figure, error) {
	const table = "CREATE TABLE IF NOT EXISTS events (id bigint PRIMARY KEY, body text)"
	c, leader := &nodes{binary: o.binary}, 0
	startCluster := func(dir string) (_ server, stop func() error, err error) {
		c.dir = dir
		if err = c.startAll(); err == nil {
			leader, err = c.onAny(ctx, table)
		}
		if err != nil {
			return server{}, nil, errors.Join(err, c.kill())
		}
		return server{Endpoint: c.programs[leader].Endpoint}, c.kill, nil
	}
	return onNewServer(ctx, o, func(single server) ([]figure, error) {
		if err := single.exec(ctx, table); err != nil {
			return nil, err
		}
		return onStarted(ctx, o, func(three server) ([]figure, error) {
			follower := three
			follower.Endpoint = c.programs[(leader+1)%len(c.programs)].Endpoint
			figures, err := pair{three, single}.writeRates(ctx, o, follower)
			for _, on := range []struct {
				name           string
				writer, reader server
			}{{"without a cluster", single, single}, {"on the leader", three, three}, {"on a follower", three, follower}} {
				if err == nil {
					var times []float64
					times, err = diffLatencies(ctx, on.writer, on.reader)
					if err == nil {
						figures = append(figures, figure{
							measure: "from a write's start to its diff " + on.name + ", ms",
							value:   fmt.Sprintf("median %.1f, p99 %.1f", median(times), p99(times)),
						})
					}
				}
			}
			if err != nil {
				return nil, err
			}
			failover, err := c.failovers(ctx, leader, o.rounds)
			return append(figures, failover), err
		}, startCluster)
	})
}

// writeRates takes the cluster's leader first.
func (p pair) writeRates(ctx context.Context, o options, follower server) ([]figure, error) {
	byAddress := map[string]*writers{}
	for _, s := range p {
		w, err := s.newWriters(ctx, "INSERT INTO events VALUES ($1, $2)", func(n int) []any { return []any{n, strings.Repeat("x", 100)} })
		byAddress[s.Addr] = w
		if err != nil {
			return nil, err
		}
	}
	rates, err := p.inTurns(o.rounds, func(s server) (float64, error) {
		b, err := byAddress[s.Addr].writeFor(ctx, o.duration)
		return b.rate(), err
	})
	if err == nil {
		follower.conn, err = follower.connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	return []figure{
		{measure: "commits/s, three nodes and one", value: spread(rates[0]) + " to " + spread(rates[1])},
		share("three nodes' rate, of one's", median(rates[0])/median(rates[1]), clusterTarget),
	}, follower.expect(ctx, "SELECT count(*) FROM events", byAddress[p[0].Addr].commits)
}

// diffLatencies makes one commit at a time, for which a fetch is already waiting.
func diffLatencies(ctx context.Context, writer, reader server) (times []float64, err error) {
	var id int64
	conn, err := reader.connect(ctx)
	if err == nil {
		err = conn.QueryRow(ctx, "SUBSCRIBE (snapshot = off) SELECT body FROM events WHERE id = 1").Scan(&id)
	}
	for i := 0; err == nil && i < latencySamples; i++ {
		var sent, received time.Time
		err = together(ctx, func(ctx context.Context) error {
			time.Sleep(time.Duration(5+i%7) * time.Millisecond)
			sent = time.Now()
			_, err := writer.conn.Exec(ctx, "UPDATE events SET body = md5(body) WHERE id = 1")
			return err
		}, func(ctx context.Context) error {
			tag, err := conn.Exec(ctx, fmt.Sprint("FETCH SUBSCRIPTION ", id, " WAIT '1 minute'"))
			received = time.Now()
			if err == nil && tag.RowsAffected() != 1 {
				return fmt.Errorf("one commit gave %s", tag)
			}
			return err
		})
		times = append(times, milliseconds(received.Sub(sent)))
	}
	return times, err
}

// failovers kills the leader, and times the wait for the next write.
func (c *nodes) failovers(ctx context.Context, leader, rounds int) (_ figure, err error) {
	const whole = "SELECT 1 / (count(*) = 3)::int FROM eddy.nodes WHERE reachable AND lag = 0"
	var times []float64
	slowest := time.Duration(0)
	for range rounds {
		dead, killed := leader, time.Now()
		c.programs[dead].Kill()
		leader, err = c.onAny(ctx, "UPDATE events SET body = '' WHERE id = 1")
		if err != nil {
			return figure{}, err
		}
		times = append(times, time.Since(killed).Seconds())
		slowest = max(slowest, time.Since(killed))
		if err := c.start(dead); err != nil {
			return figure{}, err
		}
		if _, err := c.onAny(ctx, whole); err != nil {
			return figure{}, err
		}
	}
	return figure{
		"from kill -9 of the leader to the next write, s", spread(times), fmt.Sprint("at most ", failoverTarget),
		slowest <= failoverTarget,
	}, nil
}
