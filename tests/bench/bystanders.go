package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	bystandersTarget = 0.9
	// turnsPerRound cuts a round short enough that both servers meet the same moods of the disk.
	turnsPerRound = 6
)

// measureBystanders compares the rates of commits with and without subscriptions that they do not affect.
func measureBystanders(ctx context.Context, o options) ([]figure, error) {
	rates, err := onTwoServers(ctx, o, func(servers [2]server) ([2][]float64, error) { return bystanderRates(ctx, servers, o) })
	if err != nil {
		return nil, err
	}
	peer, err := onNewPostgres(ctx, o, func(s server) ([]float64, error) { return postgresShopRates(ctx, s, o) })
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	shares := make([]float64, o.rounds)
	for round := range shares {
		shares[round] = rates[1][round] / rates[0][round]
	}
	return []figure{
		{measure: "commits/s, no subscriptions", value: spread(rates[0])},
		{measure: "the same, PostgreSQL", value: spread(peer)},
		{measure: fmt.Sprintf("commits/s, %d subscriptions", o.bystanders), value: spread(rates[1])},
		share("as a share of none", median(shares), bystandersTarget),
	}, nil
}

// shop is a table of orders and its writers. Customers with even numbers have one order each,
// and the writers add orders for the odd ones in between.
type shop struct {
	server
	*writers
	customers int
}

func newShop(ctx context.Context, s server, customers int) (shop, error) {
	if err := s.exec(ctx, createOrders, "CREATE INDEX ON orders (customer)"); err != nil {
		return shop{}, err
	}
	err := s.load(ctx, "INSERT INTO orders SELECT n, 2 * (n - 1), 'paid', '' FROM generate_series($1::bigint, $2::bigint) n", customers)
	if err != nil {
		return shop{}, err
	}
	w, err := s.newWriters(ctx, insertOrder, func(n int) []any {
		row := orderOf(customers + n)
		row.Customer = 2*(n*stride%customers) + 1
		return row.values()
	})
	return shop{s, w, customers}, err
}

func (s shop) checkRows(ctx context.Context) error {
	return s.expect(ctx, "SELECT count(*) FROM orders", s.customers+s.commits)
}

// bystanderRates returns each round's commits a second, without subscriptions and with them.
func bystanderRates(ctx context.Context, servers [2]server, o options) (rates [2][]float64, err error) {
	var shops [2]shop
	var groups [2]*group
	for i, s := range servers {
		shops[i], err = newShop(ctx, s, o.bystanders)
		if err != nil {
			return rates, err
		}
		groups[i], err = s.newGroup(ctx, "bystanders")
		if err != nil {
			return rates, err
		}
	}
	customerOf, err := groups[1].subscribeAll(ctx, servers[1], "SELECT id, status FROM orders WHERE customer = $1", o.bystanders, 2)
	if err != nil {
		return rates, err
	}
	if err := expectDiffs(ctx, groups[1], o.bystanders); err != nil {
		return rates, fmt.Errorf("snapshots: %w", err)
	}
	for _, spell := range o.spells() {
		var commits, seconds [2]float64
		for turn := range 2 * turnsPerRound {
			i := (turn + 1) / 2 % 2 // 0, 1, 1, 0, so that neither always goes first
			b, err := shops[i].writeFor(ctx, spell/turnsPerRound)
			if err != nil {
				return rates, err
			}
			// The clock runs on until this fetch returns, so that work put off for later counts.
			if err := expectDiffs(ctx, groups[i], 0); err != nil {
				return rates, err
			}
			commits[i] += float64(len(b.writes))
			seconds[i] += time.Since(b.start).Seconds()
		}
		for i := range rates {
			rates[i] = append(rates[i], commits[i]/seconds[i])
		}
	}
	return [2][]float64{rates[0][1:], rates[1][1:]},
		errors.Join(shops[0].checkRows(ctx), shops[1].checkRows(ctx), checkAwake(ctx, servers[1], groups[1], customerOf))
}

func expectDiffs(ctx context.Context, g *group, want int) error {
	if err := g.catchUp(ctx); err != nil {
		return err
	}
	diffs, err := g.take()
	if err == nil && len(diffs) != want {
		return fmt.Errorf("fetched %d rows, want %d", len(diffs), want)
	}
	return err
}

// checkAwake shows that the subscriptions were live, by a write that does affect one.
func checkAwake(ctx context.Context, s server, g *group, customerOf map[int]int) error {
	last := 2 * (len(customerOf) - 1)
	if err := s.exec(ctx, fmt.Sprintf("INSERT INTO orders VALUES (0, %d, 'new', '')", last)); err != nil {
		return err
	}
	if err := g.catchUp(ctx); err != nil {
		return err
	}
	diffs, err := g.take()
	if err != nil {
		return err
	}
	if len(diffs) != 1 || customerOf[diffs[0].subscription] != last {
		return fmt.Errorf("an order of customer %d gave the diffs %v", last, diffs)
	}
	return addsUpTo(diffs, []string{"0\tnew"})
}

func postgresShopRates(ctx context.Context, s server, o options) (rates []float64, err error) {
	peer, err := newShop(ctx, s, o.bystanders)
	if err != nil {
		return nil, err
	}
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	for _, spell := range o.spells() {
		b, err := peer.writeFor(ctx, spell)
		if err != nil {
			return nil, err
		}
		rates = append(rates, b.rate())
	}
	return rates[1:], peer.checkRows(ctx)
}
