package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const describedTables = 1000

// measureDescribe times psql's \d of one table among many, on the two servers in turn.
func measureDescribe(ctx context.Context, o options) ([]figure, error) {
	return onPair(ctx, o, func(p pair) ([]figure, error) {
		for _, s := range p {
			if err := createDescribed(ctx, s); err != nil {
				return nil, err
			}
		}
		if err := p[1].settle(ctx); err != nil {
			return nil, err
		}
		steady, err := compareDescribes(ctx, o, p, 100, "")
		if err != nil {
			return nil, err
		}
		changing, err := compareDescribes(ctx, o, p, 5, "COMMENT ON TABLE t0 IS 'changed';\n")
		if err != nil {
			return nil, err
		}
		ratio := median(steady[0]) / median(steady[1])
		ratioAfterDDL := median(changing[0]) / median(changing[1])
		return []figure{
			{measure: fmt.Sprintf(`ms for \d of one of %d tables`, describedTables), value: spread(steady[0])},
			{measure: "the same, PostgreSQL", value: spread(steady[1])},
			{"as a multiple of PostgreSQL's time", fmt.Sprintf("%.2fx", ratio), "at most 3x", ratio <= 3},
			{measure: `ms for a DDL statement and then \d`, value: spread(changing[0])},
			{measure: "the same, PostgreSQL", value: spread(changing[1])},
			{"as a multiple of PostgreSQL's time", fmt.Sprintf("%.2fx", ratioAfterDDL), "at most 1x", ratioAfterDDL <= 1},
		}, nil
	})
}

func createDescribed(ctx context.Context, s server) error {
	for i := range describedTables {
		err := s.exec(ctx, fmt.Sprintf(`
			CREATE TABLE t%d (id serial PRIMARY KEY, parent int REFERENCES t%d, code varchar(20) NOT NULL UNIQUE,
			total numeric(10, 2) DEFAULT 0 CHECK (total >= 0), created timestamptz DEFAULT now(), note text)`, i, max(0, i-1)))
		if err != nil {
			return err
		}
	}
	return nil
}

// compareDescribes returns each server's milliseconds in each round, for before and one \d.
func compareDescribes(ctx context.Context, o options, p pair, describesPerRound int, before string) (times [2][]float64, _ error) {
	for round := range 1 + o.rounds { // the first warms up
		var script strings.Builder
		for i := range describesPerRound {
			fmt.Fprintf(&script, "%s\\d t%d\n", before, (round*describesPerRound+i)*7%describedTables)
		}
		var outputs [2][]byte
		for i, s := range p {
			psql := exec.CommandContext(ctx, "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", s.URL())
			psql.Stdin = strings.NewReader(script.String())
			began := time.Now()
			output, err := psql.CombinedOutput()
			if err != nil {
				return times, fmt.Errorf("psql: %w: %.500s", err, output)
			}
			outputs[i] = output
			if round > 0 {
				times[i] = append(times[i], milliseconds(time.Since(began))/float64(describesPerRound))
			}
		}
		if !bytes.Equal(outputs[0], outputs[1]) {
			return times, fmt.Errorf("psql's output differs:\n%.2000s\nPostgreSQL gave:\n%.2000s", outputs[0], outputs[1])
		}
	}
	return times, nil
}
