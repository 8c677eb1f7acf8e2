package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	dashboardCustomers = 10_000
	dashboardRegions   = 20
	firstAmount        = 100
	largeFactor        = 10

	dashboardTarget = 500
	largeTarget     = 0.75

	dashboardQuery = `SELECT c.region, count(*), sum(o.amount) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region`
)

// measureDashboard compares the rates of new results of an aggregate over a join, under updates.
func measureDashboard(ctx context.Context, o options) ([]figure, error) {
	boards, err := onTwoServers(ctx, o, func(servers [2]server) ([2]*liveDashboard, error) { return followDashboards(ctx, servers, o) })
	if err != nil {
		return nil, err
	}
	peer, err := onNewPostgres(ctx, o, func(s server) ([]float64, error) { return pollDashboard(ctx, s, o) })
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	small, large := boards[0].rates[1:], boards[1].rates[1:]
	diffs, commits := boards[0].diffs+boards[1].diffs, boards[0].commits+boards[1].commits
	return []figure{
		{measure: fmt.Sprintf("results/s, %d rows", o.rows), value: spread(small)},
		{measure: "the same, PostgreSQL", value: spread(peer)},
		multiple("Eddy to PostgreSQL", median(small)/median(peer), dashboardTarget),
		{measure: fmt.Sprintf("results/s, %d rows", o.rows*largeFactor), value: spread(large)},
		share("as a share of the smaller table's", median(large)/median(small), largeTarget),
		{"diffs", fmt.Sprintf("%d for %d commits", diffs, commits), "one a commit", diffs == commits},
	}, nil
}

// dashboard is the tables and their writers. Each write adds 1 to an order's amount.
type dashboard struct {
	server
	*writers
	rows int
}

func newDashboard(ctx context.Context, s server, rows int) (dashboard, error) {
	err := s.exec(ctx,
		"CREATE TABLE customers (id bigint PRIMARY KEY, region int)",
		"CREATE TABLE orders (id bigint PRIMARY KEY, customer bigint, amount int)",
		"CREATE INDEX ON orders (customer)",
		fmt.Sprintf("INSERT INTO customers SELECT n, n %% %d FROM generate_series(0, %d) n", dashboardRegions, dashboardCustomers-1))
	if err != nil {
		return dashboard{}, err
	}
	insert := fmt.Sprintf("INSERT INTO orders SELECT n, n %% %d, %d FROM generate_series($1::bigint, $2::bigint) n",
		dashboardCustomers, firstAmount)
	if err := s.load(ctx, insert, rows); err != nil {
		return dashboard{}, err
	}
	w, err := s.newWriters(ctx, "UPDATE orders SET amount = amount + 1 WHERE id = $1",
		func(n int) []any { return []any{1 + n*stride%rows} })
	return dashboard{s, w, rows}, err
}

// checkTotals fails unless a result counts every order, and its sums show from least to all of the commits.
func (d dashboard) checkTotals(result []string, least int) error {
	orders, commits := 0, -d.rows*firstAmount
	for _, row := range result {
		var region, count, sum int
		if _, err := fmt.Sscan(row, &region, &count, &sum); err != nil {
			return fmt.Errorf("row %q: %w", row, err)
		}
		orders = orders + count
		commits = commits + sum
	}
	if orders != d.rows || commits < least || commits > d.commits {
		return fmt.Errorf("a result shows %d orders and %d commits, want %d and from %d to %d", orders, commits, d.rows, least, d.commits)
	}
	return nil
}

// liveDashboard is a dashboard on Eddy, with its subscription.
type liveDashboard struct {
	dashboard
	group *group
	// rates has the warm-up's and then each round's.
	rates []float64
	diffs int
}

// followDashboards has a small and a large dashboard take turns.
func followDashboards(ctx context.Context, servers [2]server, o options) (boards [2]*liveDashboard, err error) {
	for _, i := range []int{1, 0} { // the large one first, so that its store has time to come to rest
		boards[i], err = newLiveDashboard(ctx, servers[i], []int{o.rows, o.rows * largeFactor}[i])
		if err != nil {
			return boards, err
		}
	}
	for round, spell := range o.spells() {
		for turn := range boards {
			if err := boards[(round+turn)%2].follow(ctx, spell); err != nil {
				return boards, err
			}
		}
	}
	return boards, errors.Join(boards[0].check(ctx), boards[1].check(ctx))
}

func newLiveDashboard(ctx context.Context, s server, rows int) (*liveDashboard, error) {
	d, err := newDashboard(ctx, s, rows)
	if err != nil {
		return nil, err
	}
	if err := s.exec(ctx, "SUBSCRIBE (group = 'dashboard') "+dashboardQuery); err != nil {
		return nil, err
	}
	g, err := s.newGroup(ctx, "dashboard")
	if err != nil {
		return nil, err
	}
	return &liveDashboard{dashboard: d, group: g}, g.catchUp(ctx)
}

func (d *liveDashboard) follow(ctx context.Context, duration time.Duration) error {
	earlier := len(d.group.replies)
	b, err := d.writeTo(ctx, d.group, duration)
	if err != nil {
		return err
	}
	diffs, last := 0, b.end
	for _, r := range d.group.replies[earlier:] {
		diffs = diffs + len(r.rows())
		last = r.at
	}
	d.rates = append(d.rates, b.rateUntil(diffs, last))
	d.diffs = d.diffs + diffs
	return nil
}

func (d *liveDashboard) check(ctx context.Context) error {
	diffs, err := d.group.take()
	if err != nil {
		return err
	}
	fresh, err := d.query(ctx, dashboardQuery)
	if err != nil {
		return err
	}
	return errors.Join(addsUpTo(diffs, fresh), d.checkTotals(fresh, d.commits))
}

// poller runs a query again and again.
type poller struct {
	statement
	results []reply
}

func (p *poller) during(ctx context.Context, write task) error {
	return alongside(ctx, write, func(ctx context.Context, written func() bool) error {
		for {
			r, err := p.run(ctx)
			p.results = append(p.results, r)
			if err != nil || written() {
				return err
			}
		}
	})
}

// pollDashboard returns PostgreSQL's results a second in each round.
func pollDashboard(ctx context.Context, s server, o options) (rates []float64, err error) {
	d, err := newDashboard(ctx, s, o.rows)
	if err != nil {
		return nil, err
	}
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	queries, err := s.prepare(ctx, 1, dashboardQuery)
	if err != nil {
		return nil, err
	}
	for _, spell := range o.spells() {
		p, earlier := &poller{statement: queries[0]}, d.commits
		b, err := d.writeTo(ctx, p, spell)
		if err != nil {
			return nil, err
		}
		for _, r := range p.results {
			if err := d.checkTotals(r.rows(), earlier); err != nil {
				return nil, err
			}
		}
		rates = append(rates, b.rateUntil(len(p.results), p.results[len(p.results)-1].at))
	}
	fresh, err := s.query(ctx, dashboardQuery)
	if err != nil {
		return nil, err
	}
	return rates[1:], d.checkTotals(fresh, d.commits)
}
