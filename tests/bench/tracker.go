package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"
)

const (
	trackerWindow = 20

	trackerTarget        = 10
	trackerLatencyTarget = 100  // milliseconds
	trackerMemoryTarget  = 1536 // MiB
)

// trackerOptions size the workload.
type trackerOptions struct{ users, tenants, issues, writes, visiblePercent int }

// trackerResult has a rate and a latency for each round. The rest is Eddy's alone.
type trackerResult struct {
	rates, p99s, writeRates []float64
	connected               time.Duration
	peakMiB                 float64
}

// measureTracker compares the delivery of changes to the users of an issue tracker, under row security.
func measureTracker(ctx context.Context, o options) ([]figure, error) {
	size := o.tracker
	if size.tenants < writerCount || size.users%size.tenants != 0 || size.issues%size.tenants != 0 ||
		size.issues/size.tenants <= trackerWindow {
		return nil, fmt.Errorf("there must be at least %d tenants, with as many users each, and as many issues, more than %d",
			writerCount, trackerWindow)
	}
	eddy, err := trackerOnEddy(ctx, o)
	if err != nil {
		return nil, err
	}
	peer, err := onNewPostgres(ctx, o, func(s server) (trackerResult, error) { return newTracker(s, o).onPostgres(ctx) })
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	keptPace := median(eddy.writeRates) >= 0.95*float64(size.writes)
	return []figure{
		{measure: fmt.Sprintf("rows/s delivered, %d users", size.users), value: spread(eddy.rates)},
		{measure: "the same, PostgreSQL", value: spread(peer.rates)},
		multiple("Eddy to PostgreSQL", median(eddy.rates)/median(peer.rates), trackerTarget),
		{
			fmt.Sprintf("p99 ms from write to client, at %.0f writes/s", median(eddy.writeRates)), spread(eddy.p99s),
			fmt.Sprintf("under %d at %d", trackerLatencyTarget, size.writes), keptPace && median(eddy.p99s) < trackerLatencyTarget,
		},
		{measure: fmt.Sprintf("the same, PostgreSQL, at %.0f", median(peer.writeRates)), value: spread(peer.p99s)},
		{"peak resident MiB", fmt.Sprintf("%.0f", eddy.peakMiB), fmt.Sprint("under ", trackerMemoryTarget),
			eddy.peakMiB < trackerMemoryTarget},
		{measure: "seconds until all have logged in and have their rows", value: fmt.Sprintf("%.1f", eddy.connected.Seconds())},
	}, nil
}

func trackerOnEddy(ctx context.Context, o options) (trackerResult, error) {
	if err := os.Setenv("EDDY_JWT_SECRET", trackerSecret); err != nil {
		return trackerResult{}, err
	}
	defer func() { _ = os.Unsetenv("EDDY_JWT_SECRET") }()
	return onNewServer(ctx, o, func(s server) (trackerResult, error) { return newTracker(s, o).onEddy(ctx) }, "--http", "127.0.0.1:0")
}

// tracker is one server's run. User, issue and comment n all belong to the tenant n % tenants.
type tracker struct {
	server
	options
	trackerOptions
	boards  []*board // by tenant
	viewers []*viewer
	// commenters and raisers have a connection for each writer.
	commenters, raisers []statement
}

func newTracker(s server, o options) *tracker {
	t := &tracker{server: s, options: o, trackerOptions: o.tracker}
	for tenant := range t.tenants {
		t.boards = append(t.boards, newBoard(tenant, t.trackerOptions))
	}
	for user := range t.users {
		t.viewers = append(t.viewers, &viewer{board: t.boards[user%t.tenants], rows: map[int]issueRow{}})
	}
	return t
}

const (
	isMember = `tenant IN (
		SELECT m.tenant FROM members m WHERE m.member = current_setting('request.jwt.claims', true)::jsonb ->> 'sub')`
	topIssues = `SELECT i.id, i.rank, i.title, (SELECT count(*) FROM comments c WHERE c.issue = i.id)
		FROM issues i WHERE i.tenant = $1 ORDER BY i.rank DESC LIMIT %d`
)

// fill gives each issue one comment, and its id as its rank.
func (t *tracker) fill(ctx context.Context) error {
	err := t.exec(ctx,
		"CREATE TABLE members (member text, tenant int, PRIMARY KEY (member, tenant))",
		"CREATE TABLE issues (id int PRIMARY KEY, tenant int NOT NULL, rank int NOT NULL, title text NOT NULL)",
		"CREATE TABLE comments (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant int NOT NULL, issue int NOT NULL, body text)")
	if err != nil {
		return err
	}
	for insert, rows := range map[string]int{
		"INSERT INTO members SELECT 'user' || n, n %% %d":                            t.users,
		"INSERT INTO issues SELECT n, n %% %d, n, 'The title of issue ' || n":        t.issues,
		"INSERT INTO comments (tenant, issue, body) SELECT n %% %d, n, 'A comment.'": t.issues,
	} {
		if err := t.load(ctx, fmt.Sprintf(insert, t.tenants)+" FROM generate_series($1::int - 1, $2::int - 1) n", rows); err != nil {
			return err
		}
	}
	return t.exec(ctx,
		"CREATE INDEX ON issues (tenant, rank)", "CREATE INDEX ON comments (issue)",
		"CREATE ROLE member", "CREATE SCHEMA api", "GRANT USAGE ON SCHEMA api TO member",
		"GRANT SELECT ON members, issues, comments TO member",
		"ALTER TABLE issues ENABLE ROW LEVEL SECURITY", "CREATE POLICY members ON issues USING ("+isMember+")",
		"ALTER TABLE comments ENABLE ROW LEVEL SECURITY", "CREATE POLICY members ON comments USING ("+isMember+")",
		"CREATE FUNCTION api.top_issues(tenant int) RETURNS TABLE (id int, rank int, title text, comments bigint) STABLE LANGUAGE sql "+
			"AS $$"+fmt.Sprintf(topIssues, trackerWindow)+"$$")
}

// measure runs the rounds, once the viewers are being served.
func (t *tracker) measure(ctx context.Context) (result trackerResult, err error) {
	t.commenters, err = t.prepare(ctx, writerCount, "INSERT INTO comments (tenant, issue, body) VALUES ($1, $2, 'Another comment.')")
	if err != nil {
		return result, err
	}
	t.raisers, err = t.prepare(ctx, writerCount, "UPDATE issues SET rank = $2 WHERE id = $1")
	if err != nil {
		return result, err
	}
	for round, duration := range t.spells() {
		rate, err := t.saturate(ctx, duration)
		if err != nil {
			return result, err
		}
		writeRate, latencies, err := t.pace(ctx, duration)
		if err != nil {
			return result, err
		}
		if round > 0 {
			result.rates = append(result.rates, rate)
			result.writeRates = append(result.writeRates, writeRate)
			result.p99s = append(result.p99s, p99(latencies))
		}
	}
	return result, t.check(ctx)
}

// boardOf returns the board of a writer's nth write. Each board has one writer, so its writes are in order.
func (t *tracker) boardOf(writer, n int) *board {
	boards := (t.tenants - writer + writerCount - 1) / writerCount
	return t.boards[writer+n%boards*writerCount]
}

// write commits a board's next change. A visible one is, in turn, a comment on an issue that is shown and an issue's rise to the top.
func (t *tracker) write(ctx context.Context, writer int, b *board, visible bool, due time.Time) (err error) {
	switch {
	case !visible:
		_, err = t.commenters[writer].run(ctx, b.tenant, b.commentOnHidden())
	case len(b.changes)%2 == 0:
		_, err = t.commenters[writer].run(ctx, b.tenant, b.commentOnShown(due))
	default:
		issue, rank := b.raise(due)
		_, err = t.raisers[writer].run(ctx, issue, rank)
	}
	return err
}

// saturate returns the changed rows that reach a user in a second, when each writer goes on as soon as its last one has reached all.
func (t *tracker) saturate(ctx context.Context, duration time.Duration) (float64, error) {
	start := time.Now()
	err := each(ctx, writerCount, func(ctx context.Context, writer int) error {
		for n := 0; n == 0 || time.Since(start) < duration; n++ {
			b := t.boardOf(writer, n)
			b.unserved.Store(int64(t.users / t.tenants))
			if err := t.write(ctx, writer, b, true, time.Now()); err != nil {
				return err
			}
			select {
			case <-b.served:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return nil
	})
	elapsed := time.Since(start)
	if err != nil {
		return 0, err
	}
	latencies, err := t.drain(ctx)
	return float64(len(latencies)) / elapsed.Seconds(), err
}

// pace writes on a schedule. A latency starts when its write is due, so it counts a writer that is late.
func (t *tracker) pace(ctx context.Context, duration time.Duration) (writeRate float64, latencies []float64, err error) {
	start := time.Now()
	writes := max(1, int(duration.Seconds()*float64(t.writes)))
	err = each(ctx, writerCount, func(ctx context.Context, writer int) error {
		for n := writer; n < writes; n += writerCount {
			due := start.Add(time.Duration(n) * time.Second / time.Duration(t.writes))
			time.Sleep(time.Until(due))
			visible := n*t.visiblePercent%100 < t.visiblePercent
			if err := t.write(ctx, writer, t.boardOf(writer, n/writerCount), visible, due); err != nil {
				return err
			}
		}
		return nil
	})
	writeRate = float64(writes) / time.Since(start).Seconds()
	if err != nil {
		return 0, nil, err
	}
	latencies, err = t.drain(ctx)
	return writeRate, latencies, err
}

// drain waits until every user has every change, and returns the milliseconds that each took to each.
// It decodes only while nothing arrives, so as not to delay anything.
func (t *tracker) drain(ctx context.Context) (latencies []float64, err error) {
	const quiet, patience = 250 * time.Millisecond, 240
	for idle := 0; idle < patience; idle++ {
		for before := int64(-1); before != t.received(); {
			before = t.received()
			select {
			case <-time.After(quiet):
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			}
		}
		for _, v := range t.viewers {
			latencies, err = v.catchUp(latencies)
			if err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(t.viewers, (*viewer).isBehind) {
			return latencies, nil
		}
	}
	return nil, fmt.Errorf("some users still lack a change after %s", quiet*patience)
}

func (t *tracker) received() (count int64) {
	for _, b := range t.boards {
		count += b.received.Load()
	}
	return count
}

// check compares what each user holds with a fresh query of its tenant's issues.
func (t *tracker) check(ctx context.Context) error {
	for tenant, b := range t.boards {
		lines, err := t.query(ctx, fmt.Sprintf("SELECT * FROM api.top_issues(%d)", tenant))
		if err != nil {
			return err
		}
		want, err := parseIssueRows(lines)
		if err != nil {
			return err
		}
		for user, v := range t.viewers {
			if v.board == b && !maps.Equal(v.rows, want) {
				return fmt.Errorf("user %d holds %v, want %v", user, v.rows, want)
			}
		}
	}
	return nil
}
