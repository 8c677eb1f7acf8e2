package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// searchedTable is a table with one GIN index. Its columns id and body are loaded.
type searchedTable struct {
	name, columns, key string
	// condition has a parameter, which search gives.
	condition    string
	body, search func(corpus) string
}

var searchedTables = []searchedTable{
	{
		"article", "body text, words tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED", "words",
		"words @@ to_tsquery('english', $1)", corpus.article, corpus.wordSearch,
	},
	{"person", "body text", "body gin_trgm_ops", "body ILIKE $1", corpus.name, corpus.nameSearch},
	{"event", "body jsonb", "body", "body @> $1", corpus.event, corpus.eventSearch},
}

const (
	searchesInRound = 200
	rowsInCopy      = 10_000
	searchTarget    = 1.5
)

// measureSearch times searches of GIN indexes, and inserts into them, on the two servers in turn.
func measureSearch(ctx context.Context, o options) ([]figure, error) {
	return onPair(ctx, o, func(p pair) (figures []figure, _ error) {
		for _, table := range searchedTables {
			more, err := table.measure(ctx, o, p)
			if err != nil {
				return nil, err
			}
			figures = append(figures, more...)
		}
		return figures, nil
	})
}

func (t searchedTable) measure(ctx context.Context, o options, p pair) (figures []figure, _ error) {
	for _, s := range p {
		if err := t.load(ctx, s, o.searchRows); err != nil {
			return nil, err
		}
	}
	if err := p[1].settle(ctx); err != nil {
		return nil, err
	}
	for _, test := range []struct {
		name    string
		measure func(server) (float64, error)
	}{
		{"µs for a search", t.searching(ctx)},
		{"ms for a COPY of 10,000 rows", t.copying(ctx, o.searchRows)},
		{"µs for each commit of one row", t.inserting(ctx, o)},
	} {
		times, err := p.inTurns(o.rounds, test.measure)
		if err != nil {
			return nil, err
		}
		ratio := median(times[0]) / median(times[1])
		figures = append(figures,
			figure{measure: t.name + ": " + test.name, value: spread(times[0])},
			figure{measure: "the same, PostgreSQL", value: spread(times[1])},
			figure{"as a multiple of PostgreSQL's time", fmt.Sprintf("%.2fx", ratio), "at most 1.5x", ratio <= searchTarget})
	}
	return figures, nil
}

func (t searchedTable) load(ctx context.Context, s server, rows int) error {
	create := fmt.Sprintf("CREATE TABLE %s (id bigint PRIMARY KEY, %s)", t.name, t.columns)
	if err := s.exec(ctx, "CREATE EXTENSION IF NOT EXISTS pg_trgm", create); err != nil {
		return err
	}
	for first := 1; first <= rows; first += loadBatch {
		if _, err := t.copyRows(ctx, s, first, min(loadBatch, rows+1-first)); err != nil {
			return err
		}
	}
	return s.exec(ctx, fmt.Sprintf("CREATE INDEX ON %s USING gin (%s)", t.name, t.key))
}

// copyRows adds so many rows in one commit, and returns how long the server took.
func (t searchedTable) copyRows(ctx context.Context, s server, first, count int) (time.Duration, error) {
	var data strings.Builder
	c := newCorpus(first)
	for id := first; id < first+count; id++ {
		fmt.Fprintf(&data, "%d\t%s\n", id, t.body(c))
	}
	began := time.Now()
	_, err := s.conn.PgConn().CopyFrom(ctx, strings.NewReader(data.String()), "COPY "+t.name+" (id, body) FROM STDIN")
	return time.Since(began), err
}

// searching measures the mean time of a search in microseconds. Both servers must give the same answers in every round.
func (t searchedTable) searching(ctx context.Context) func(server) (float64, error) {
	var want []string
	return func(s server) (float64, error) {
		prepared, err := s.prepare(ctx, 1, "SELECT count(*), sum(id) FROM "+t.name+" WHERE "+t.condition)
		if err != nil {
			return 0, err
		}
		c := newCorpus(0)
		var answers []string
		var spent time.Duration
		for range searchesInRound {
			search := t.search(c)
			began := time.Now()
			r, err := prepared[0].run(ctx, search)
			if err != nil {
				return 0, err
			}
			spent += r.at.Sub(began)
			answers = append(answers, r.rows()...)
		}
		if want != nil && !slices.Equal(answers, want) {
			return 0, fmt.Errorf("the searches of %s give different answers", t.name)
		}
		want = answers
		return 1000 * milliseconds(spent) / searchesInRound, nil
	}
}

// copying measures one COPY in milliseconds, into a table that starts with so many rows.
func (t searchedTable) copying(ctx context.Context, rows int) func(server) (float64, error) {
	added := map[string]int{}
	return func(s server) (float64, error) {
		spent, err := t.copyRows(ctx, s, rows+added[s.URL()]+1, rowsInCopy)
		added[s.URL()] += rowsInCopy
		return milliseconds(spent), err
	}
}

// inserting measures the microseconds from one commit to the next, while all writers insert single rows.
func (t searchedTable) inserting(ctx context.Context, o options) func(server) (float64, error) {
	last := o.searchRows + o.rounds*rowsInCopy
	insert := "INSERT INTO " + t.name + " (id, body) VALUES ($1, $2)"
	return paceWith(ctx, o, insert, func(n int) []any { return []any{last + n, t.body(newCorpus(last + n))} })
}
