package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	churnClients, hotRows = 4, 4
	// A run has this many spells, of which the last fifth is compared with the first.
	churnSpells = 30
	churnTarget = 0.9
)

// churnLoads are what leaves dead versions behind fastest. Each client repeats its statements in turn.
var churnLoads = []struct {
	name       string
	statements []string
}{
	{
		"hot rows",
		[]string{
			fmt.Sprintf("UPDATE hot SET n = n + 1 WHERE id = $1::bigint %% %d", hotRows), "SELECT sum(n) FROM hot WHERE $1::bigint > 0",
		},
	},
	{"a queue", []string{
		"INSERT INTO jobs (body) VALUES (repeat('x', 100) || $1::text)",
		"DELETE FROM jobs WHERE id = (SELECT id FROM jobs WHERE $1::bigint > 0 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)",
	}},
}

// measureChurn shows whether rates hold up. The loads take turns on one server.
func measureChurn(ctx context.Context, o options) ([]figure, error) {
	return onNewServer(ctx, o, func(s server) (figures []figure, err error) {
		err = s.exec(ctx, "CREATE TABLE hot (id int PRIMARY KEY, n bigint)", "CREATE TABLE jobs (id bigserial PRIMARY KEY, body text)",
			fmt.Sprintf("INSERT INTO hot SELECT generate_series(0, %d), 0", hotRows-1),
			"INSERT INTO jobs (body) SELECT '' FROM generate_series(1, 100)")
		churns := make([]churn, len(churnLoads))
		for i, load := range churnLoads {
			for _, sql := range load.statements {
				if err == nil {
					var clients []statement
					clients, err = s.prepare(ctx, churnClients, sql)
					churns[i].steps = append(churns[i].steps, clients)
				}
			}
		}
		for spell := 0; err == nil && spell < churnSpells*len(churns); spell++ {
			err = churns[spell%len(churns)].run(ctx, o.churn/time.Duration(churnSpells*len(churns)))
		}
		if err != nil {
			return nil, err
		}
		for i := range churns {
			rates := churns[i].rates
			first, last := rates[:churnSpells/5], rates[churnSpells-churnSpells/5:]
			figures = append(figures,
				figure{measure: churnLoads[i].name + ", rounds/s at first and at last", value: spread(first) + ", " + spread(last)},
				share(fmt.Sprintf("%s, rate after %v", churnLoads[i].name, o.churn), median(last)/median(first), churnTarget))
		}
		if err := s.expect(ctx, "SELECT count(*) FROM jobs", 100); err != nil {
			return nil, err
		}
		return figures, s.expect(ctx, "SELECT sum(n) FROM hot", int(churns[0].rounds.Load()))
	})
}

type churn struct {
	// steps has each statement for each client.
	steps  [][]statement
	rounds atomic.Int64
	rates  []float64
}

func (c *churn) run(ctx context.Context, duration time.Duration) error {
	start, before := time.Now(), c.rounds.Load()
	err := each(ctx, churnClients, func(ctx context.Context, client int) (err error) {
		for err == nil && time.Since(start) < duration {
			round := c.rounds.Add(1)
			for i := 0; err == nil && i < len(c.steps); i++ {
				_, err = c.steps[i][client].run(ctx, round)
			}
		}
		return err
	})
	c.rates = append(c.rates, float64(c.rounds.Load()-before)/time.Since(start).Seconds())
	return err
}
