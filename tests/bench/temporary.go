package main

import (
	"context"
	"fmt"
	"time"
)

const (
	tablesBesideTemporary = 5000

	catalogLookup = `SELECT a.attname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
		WHERE c.relname = $1 AND a.attnum = 2`
	// pacedTables is a rate of temporary tables a second that both servers can keep up.
	pacedTables = 100

	temporaryRound = "CREATE TEMP TABLE scratch (id serial PRIMARY KEY, note text); INSERT INTO scratch (note) VALUES ('x')"
)

// measureTemporary shows what one connection's temporary tables cost another's catalog lookups.
func measureTemporary(ctx context.Context, o options) ([]figure, error) {
	return onPair(ctx, o, func(p pair) ([]figure, error) {
		var loads [2]*temporaryLoad
		for i, s := range p {
			load, err := newTemporaryLoad(ctx, s)
			if err != nil {
				return nil, err
			}
			loads[i] = load
		}
		if err := p[1].settle(ctx); err != nil {
			return nil, err
		}
		for round := range o.rounds {
			for turn := range loads {
				if err := loads[(round+turn)%2].run(ctx, o.duration); err != nil {
					return nil, err
				}
			}
		}
		eddy, peer := loads[0], loads[1]
		return []figure{
			{measure: fmt.Sprintf("catalog lookups/s among %d tables", tablesBesideTemporary), value: spread(eddy.alone)},
			{measure: "the same, PostgreSQL", value: spread(peer.alone)},
			{measure: fmt.Sprintf("lookups/s beside %d temporary tables a second", pacedTables), value: spread(eddy.paced)},
			{measure: "the same, PostgreSQL", value: spread(peer.paced)},
			{measure: "lookups/s beside a loop of temporary tables", value: spread(eddy.beside)},
			{measure: "the same, PostgreSQL", value: spread(peer.beside)},
			multiple("as a multiple of PostgreSQL's", median(eddy.beside)/median(peer.beside), 1),
			{measure: "temporary tables/s in that loop", value: spread(eddy.tables)},
			{measure: "the same, PostgreSQL", value: spread(peer.tables)},
		}, nil
	})
}

// temporaryLoad has one server's rates in each round.
type temporaryLoad struct {
	server server
	lookup statement

	alone, paced, beside, tables []float64
}

func newTemporaryLoad(ctx context.Context, s server) (*temporaryLoad, error) {
	const tablesPerCommit = 100
	for first := 0; first < tablesBesideTemporary; first += tablesPerCommit {
		script := ""
		for i := first; i < first+tablesPerCommit; i++ {
			script += fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY, c%[1]d int);", i)
		}
		if err := s.exec(ctx, script); err != nil {
			return nil, err
		}
	}
	lookups, err := s.prepare(ctx, 1, catalogLookup)
	if err != nil {
		return nil, err
	}
	load := &temporaryLoad{server: s, lookup: lookups[0]}
	return load, load.lookUp(ctx, 0) // which warms up
}

func (l *temporaryLoad) lookUp(ctx context.Context, n int) error {
	table := n * 7 % tablesBesideTemporary
	got, err := l.lookup.run(ctx, fmt.Sprint("t", table))
	if err == nil && string(got.text) != fmt.Sprintf("c%d\n", table) {
		return fmt.Errorf("the second column of t%d is given as %q", table, got.text)
	}
	return err
}

func (l *temporaryLoad) makeAndDrop(ctx context.Context, _ int) error {
	return l.server.exec(ctx, temporaryRound, "DROP TABLE scratch")
}

func (l *temporaryLoad) run(ctx context.Context, duration time.Duration) error {
	// repeat returns a task that adds to rates how often a step runs in a second.
	repeat := func(step func(context.Context, int) error, rates *[]float64) task {
		return func(ctx context.Context) error {
			start := time.Now()
			count := 0
			for ; time.Since(start) < duration; count++ {
				if err := step(ctx, count); err != nil {
					return err
				}
			}
			*rates = append(*rates, float64(count)/time.Since(start).Seconds())
			return nil
		}
	}
	if err := together(ctx, repeat(l.lookUp, &l.alone)); err != nil {
		return err
	}
	pace := time.NewTicker(time.Second / pacedTables)
	defer pace.Stop()
	atPace := func(ctx context.Context, n int) error {
		<-pace.C
		return l.makeAndDrop(ctx, n)
	}
	if err := together(ctx, repeat(l.lookUp, &l.paced), repeat(atPace, new([]float64))); err != nil {
		return err
	}
	return together(ctx, repeat(l.lookUp, &l.beside), repeat(l.makeAndDrop, &l.tables))
}
