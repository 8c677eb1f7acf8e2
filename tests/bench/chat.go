package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	chatUsers  = 10_000
	chatWindow = 20

	chatTarget          = 3
	chatMemoryTarget    = 2048 // MiB
	chatSubscribeTarget = 30 * time.Second
)

var roomQuery = fmt.Sprint(`SELECT m.id, u.name, m.body FROM messages m JOIN users u ON u.id = m.author
	WHERE m.room = $1 ORDER BY m.id DESC LIMIT `, chatWindow)

// chatResult has a rate and a latency for each round. The rest is Eddy's alone.
type chatResult struct {
	rates, p99s             []float64
	subscribed, snapshotted time.Duration
	peakMiB                 float64
}

// measureChat compares the delivery of messages to rooms that each show their latest ones.
func measureChat(ctx context.Context, o options) ([]figure, error) {
	eddy, err := onNewServer(ctx, o, func(s server) (chatResult, error) { return chat{s, o}.onEddy(ctx) })
	if err != nil {
		return nil, err
	}
	peer, err := onNewPostgres(ctx, o, func(s server) (chatResult, error) { return chat{s, o}.onPostgres(ctx) })
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	return []figure{
		{measure: fmt.Sprintf("messages/s delivered, %d rooms", o.rooms), value: spread(eddy.rates)},
		{measure: "the same, PostgreSQL", value: spread(peer.rates)},
		multiple("Eddy to PostgreSQL", median(eddy.rates)/median(peer.rates), chatTarget),
		{"p99 ms from insert to client", spread(eddy.p99s), "at most PostgreSQL's", median(eddy.p99s) <= median(peer.p99s)},
		{measure: "the same, PostgreSQL", value: spread(peer.p99s)},
		{"peak resident MiB", fmt.Sprintf("%.0f", eddy.peakMiB), fmt.Sprint("under ", chatMemoryTarget), eddy.peakMiB < chatMemoryTarget},
		{
			"seconds to subscribe all", fmt.Sprintf("%.1f", eddy.subscribed.Seconds()),
			fmt.Sprint("at most ", chatSubscribeTarget.Seconds()), eddy.subscribed <= chatSubscribeTarget,
		},
		{measure: "seconds more to fetch their snapshots", value: fmt.Sprintf("%.1f", eddy.snapshotted.Seconds())},
	}, nil
}

type chat struct {
	server
	options
}

func (c chat) onEddy(ctx context.Context) (result chatResult, err error) {
	if err := c.fill(ctx); err != nil {
		return result, err
	}
	g, err := c.newGroup(ctx, "chat")
	if err != nil {
		return result, err
	}
	start := time.Now()
	roomOf, err := g.subscribeAll(ctx, c.server, roomQuery, c.rooms, 1)
	if err != nil {
		return result, err
	}
	result.subscribed = time.Since(start)
	if err := g.catchUp(ctx); err != nil {
		return result, err
	}
	result.snapshotted = time.Since(start) - result.subscribed
	bursts, err := c.post(ctx, g)
	if err != nil {
		return result, err
	}
	result.peakMiB, err = c.peakMiB()
	if err != nil {
		return result, err
	}
	diffs, err := g.take()
	if err != nil {
		return result, err
	}
	byRoom := map[int][]diff{}
	for _, d := range diffs {
		room, ok := roomOf[d.subscription]
		if !ok {
			return result, fmt.Errorf("fetched from the unknown subscription %d", d.subscription)
		}
		byRoom[room] = append(byRoom[room], d)
	}
	if len(byRoom) != c.rooms {
		return result, fmt.Errorf("%d of %d rooms got a snapshot", len(byRoom), c.rooms)
	}
	result.rates, result.p99s, err = timeDeliveries(bursts, c.arrivals(byRoom))
	return result, errors.Join(err, c.check(ctx, byRoom))
}

func (c chat) onPostgres(ctx context.Context) (result chatResult, err error) {
	if err := c.fill(ctx); err != nil {
		return result, err
	}
	if err := c.settle(ctx); err != nil {
		return result, err
	}
	r, err := c.newRerunner(ctx, "messages", "room", roomQuery, c.rerunners)
	if err != nil {
		return result, err
	}
	bursts, err := c.post(ctx, r)
	if err != nil {
		return result, err
	}
	byRoom := r.snapshots()
	result.rates, result.p99s, err = timeDeliveries(bursts, c.arrivals(byRoom))
	return result, errors.Join(err, c.check(ctx, byRoom))
}

// preloaded is the number of messages that fill writes: a window for each room.
func (c chat) preloaded() int { return c.rooms * chatWindow }

func (c chat) fill(ctx context.Context) error {
	err := c.exec(ctx,
		"CREATE TABLE users (id bigint PRIMARY KEY, name text)",
		"CREATE TABLE messages (id bigint PRIMARY KEY, room bigint, author bigint, body text)",
		"CREATE INDEX ON messages (room, id)",
		fmt.Sprintf("INSERT INTO users SELECT n, 'user ' || n::text FROM generate_series(0, %d) n", chatUsers-1))
	if err != nil {
		return err
	}
	return c.load(ctx, fmt.Sprintf(`
		INSERT INTO messages SELECT n, n * %[1]d %% %[2]d, n * %[1]d / %[2]d %% %[3]d, 'this is message number ' || n::text
		FROM generate_series($1::bigint, $2::bigint) n`, stride, c.rooms, chatUsers), c.preloaded())
}

// post writes further messages, like those of fill, in a warm-up and then in the timed rounds.
func (c chat) post(ctx context.Context, r reader) (bursts []burst, err error) {
	w, err := c.newWriters(ctx, "INSERT INTO messages VALUES ($1, $2, $3, $4)", func(n int) []any {
		id := c.preloaded() + n
		return []any{id, id * stride % c.rooms, id * stride / c.rooms % chatUsers, "this is message number " + strconv.Itoa(id)}
	})
	if err != nil {
		return nil, err
	}
	for _, spell := range c.spells() {
		b, err := w.writeTo(ctx, r, spell)
		if err != nil {
			return nil, err
		}
		bursts = append(bursts, b)
	}
	return bursts[1:], nil
}

// arrivals returns when the client first had each posted message, by the number of its write.
func (c chat) arrivals(byRoom map[int][]diff) map[int]time.Time {
	arrived := map[int]time.Time{}
	for _, diffs := range byRoom {
		for _, d := range diffs {
			for _, row := range d.added {
				id, _ := cutNumber(row)
				if n := id - c.preloaded(); n > 0 && arrived[n].IsZero() {
					arrived[n] = d.at
				}
			}
		}
	}
	return arrived
}

// timeDeliveries returns each burst's messages a second, up to its last arrival, and its p99 in milliseconds.
func timeDeliveries(bursts []burst, arrived map[int]time.Time) (rates, p99s []float64, err error) {
	for _, b := range bursts {
		var latencies []float64
		var last time.Time
		for _, w := range b.writes {
			at, ok := arrived[w.n]
			if !ok {
				return nil, nil, fmt.Errorf("the message of write %d never arrived", w.n)
			}
			if at.After(last) {
				last = at
			}
			latencies = append(latencies, milliseconds(at.Sub(b.start)-w.sent))
		}
		rates = append(rates, b.rateUntil(len(b.writes), last))
		p99s = append(p99s, p99(latencies))
	}
	return rates, p99s, nil
}

// check fails unless each room's diffs add up to what its query now returns.
func (c chat) check(ctx context.Context, byRoom map[int][]diff) error {
	rows, err := c.query(ctx, fmt.Sprintf("SELECT r, latest.* FROM generate_series(0, %d::bigint) r, LATERAL (%s) latest",
		c.rooms-1, strings.Replace(roomQuery, "$1", "r", 1)))
	if err != nil {
		return err
	}
	fresh := map[int][]string{}
	for _, row := range rows {
		room, message := cutNumber(row)
		fresh[room] = append(fresh[room], message)
	}
	for room, diffs := range byRoom {
		if err := addsUpTo(diffs, fresh[room]); err != nil {
			return fmt.Errorf("room %d: %w", room, err)
		}
	}
	return nil
}

// cutNumber splits a row into its first value, or -1 if that is not a number, and the rest.
func cutNumber(row string) (int, string) {
	first, rest, _ := strings.Cut(row, "\t")
	if n, err := strconv.Atoi(first); err == nil {
		return n, rest
	}
	return -1, rest
}
