package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// slowestTarget is how many times PostgreSQL's time a bulk job may take.
const slowestTarget = 2

var pgbenchRuns = []struct {
	script, protocol string
	target           float64
}{
	{"select-only", "simple", 1.5}, {"select-only", "prepared", 1},
	{"simple-update", "simple", 1}, {"simple-update", "prepared", 1},
	{"tpcb-like", "simple", 1}, {"tpcb-like", "prepared", 1},
}

var bulkQueries = []struct{ name, sql string }{
	{"a filtered sum over all accounts", "SELECT sum(aid + abalance) FROM pgbench_accounts WHERE aid % 10 < 3"},
	{
		"a grouped join of 500,000",
		"SELECT b.bid, count(*), sum(a.aid) FROM pgbench_accounts a JOIN pgbench_branches b USING (bid) WHERE a.aid <= 500000 GROUP BY 1 " +
			"ORDER BY 1",
	},
}

// timeInTurns compares the times of a job.
func (p pair) timeInTurns(name string, rounds int, job func(server) error) ([]figure, error) {
	times, err := p.inTurns(rounds, func(s server) (float64, error) {
		start := time.Now()
		err := job(s)
		return milliseconds(time.Since(start)), err
	})
	if err != nil {
		return nil, err
	}
	ratio := median(times[0]) / median(times[1])
	return []figure{
		{
			name + ", ms", fmt.Sprintf("%s to %s: %.1fx", spread(times[0]), spread(times[1]), ratio),
			fmt.Sprintf("at most %dx", slowestTarget), ratio <= slowestTarget,
		},
	}, nil
}

// measurePgbench compares the two servers under stock pgbench, and on its tables.
func measurePgbench(ctx context.Context, o options) ([]figure, error) {
	return onPair(ctx, o, func(p pair) ([]figure, error) {
		bulk, err := p.bulkJobs(ctx, o)
		if err != nil {
			return nil, err
		}
		rates, err := p.transactions(ctx, o)
		if err != nil {
			return nil, err
		}
		peak, err := p[0].peakMiB()
		return append(slices.Concat(rates, bulk), figure{measure: "Eddy's peak memory, MiB", value: fmt.Sprintf("%.0f", peak)}), err
	})
}

func (p pair) bulkJobs(ctx context.Context, o options) ([]figure, error) {
	figures, err := p.timeInTurns("pgbench -i", 1, func(s server) error {
		_, err := pgbench(ctx, s, "-i", "-q", "-s", strconv.Itoa(o.scale))
		return err
	})
	for _, query := range bulkQueries {
		if err != nil {
			break
		}
		var first []string
		var timed []figure
		timed, err = p.timeInTurns(query.name, o.rounds, func(s server) error {
			rows, err := s.query(ctx, query.sql)
			if first == nil {
				first = rows
			} else if err == nil && !slices.Equal(rows, first) {
				return fmt.Errorf("%s gave both %q and %q", query.name, first, rows)
			}
			return err
		})
		figures = append(figures, timed...)
	}
	return figures, err
}

var pgbenchRate = regexp.MustCompile(`(?s)number of failed transactions: 0 .*tps = ([\d.]+)`)

func (p pair) transactions(ctx context.Context, o options) (figures []figure, err error) {
	seconds := strconv.Itoa(max(1, int(o.duration.Seconds())))
	for _, run := range pgbenchRuns {
		rates, err := p.inTurns(o.rounds, func(s server) (float64, error) {
			out, err := pgbench(ctx, s, "-n", "-b", run.script, "-M", run.protocol, "-c", strconv.Itoa(writerCount), "-T", seconds)
			match := pgbenchRate.FindStringSubmatch(out)
			if err != nil {
				return 0, err
			}
			if match == nil {
				return 0, fmt.Errorf("transactions failed:\n%s", out)
			}
			return strconv.ParseFloat(match[1], 64)
		})
		if err != nil {
			return nil, err
		}
		ratio := median(rates[0]) / median(rates[1])
		figures = append(figures, figure{
			run.script + ", " + run.protocol + ", transactions/s", fmt.Sprintf("%s to %s: %.2fx", spread(rates[0]),
				spread(rates[1]), ratio),
			fmt.Sprintf("at least %.1fx", run.target), ratio >= run.target,
		})
	}
	return figures, p[0].expect(ctx, `SELECT abs((SELECT sum(abalance) FROM pgbench_accounts) - (SELECT sum(delta) FROM pgbench_history))
		+ abs((SELECT sum(tbalance) FROM pgbench_tellers) - (SELECT sum(bbalance) FROM pgbench_branches))`, 0)
}

func pgbench(ctx context.Context, s server, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "pgbench", append(args, s.URL())...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("pgbench %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}
