package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/eddydb/eddy/tests/harness"
)

const (
	fanoutTarget = 50 // milliseconds
	// fanoutPause is the time that the connections get to start waiting.
	fanoutPause = 300 * time.Millisecond
)

// waiter is a connection that follows the score.
type waiter struct {
	wait func(context.Context) (reply, error)
	// check fails unless the reply tells that the score rose by one, to that value.
	check func(r reply, score int) error
}

// measureFanout times how long one commit takes to reach many waiting connections.
func measureFanout(ctx context.Context, o options) ([]figure, error) {
	eddy, err := onNewServer(ctx, o, func(s server) ([]float64, error) { return fanoutTimes(ctx, s, o, fetchingWaiters) })
	if err != nil {
		return nil, err
	}
	peer, err := onNewPostgres(ctx, o, func(s server) ([]float64, error) { return fanoutTimes(ctx, s, o, listeningWaiters) })
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	return []figure{
		{
			fmt.Sprintf("ms until all of %d connections have the diff", o.waiters), spread(eddy),
			fmt.Sprint("at most ", fanoutTarget, " at worst"), slices.Max(eddy) <= fanoutTarget,
		},
		{measure: "the same for a NOTIFY, PostgreSQL", value: spread(peer)},
	}, nil
}

// fanoutTimes returns the milliseconds of each commit but a first, which warms up.
func fanoutTimes(
	ctx context.Context, s server, o options, connect func(context.Context, server, int) ([]waiter, error),
) ([]float64, error) {
	if err := s.exec(ctx, "CREATE TABLE scores (id int PRIMARY KEY, score int)", "INSERT INTO scores VALUES (1, 0)"); err != nil {
		return nil, err
	}
	waiters, err := connect(ctx, s, o.waiters)
	if err != nil {
		return nil, err
	}
	updates, err := s.prepare(ctx, 1, "UPDATE scores SET score = $1 WHERE id = 1")
	if err != nil {
		return nil, err
	}
	times := make([]float64, 1+o.commits)
	for i := range times {
		times[i], err = fanOut(ctx, updates[0], waiters, i+1)
		if err != nil {
			return nil, err
		}
	}
	return times[1:], nil
}

func fanOut(ctx context.Context, update statement, waiters []waiter, score int) (slowest float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, harness.Patience)
	defer cancel()
	var sent time.Time
	replies := make([]reply, len(waiters))
	err = together(ctx,
		func(ctx context.Context) error {
			return each(ctx, len(waiters), func(ctx context.Context, i int) (err error) {
				replies[i], err = waiters[i].wait(ctx)
				return err
			})
		},
		func(ctx context.Context) error {
			time.Sleep(fanoutPause)
			sent = time.Now()
			_, err := update.run(ctx, score)
			return err
		})
	if err != nil {
		return 0, err
	}
	for i, r := range replies {
		if err := waiters[i].check(r, score); err != nil {
			return 0, fmt.Errorf("connection %d: %w", i, err)
		}
		slowest = max(slowest, milliseconds(r.at.Sub(sent)))
	}
	return slowest, nil
}

func fetchingWaiters(ctx context.Context, s server, n int) ([]waiter, error) {
	fetches, err := s.prepare(ctx, n, "FETCH SUBSCRIPTION $1 AFTER $2 WAIT '1 minute'")
	if err != nil {
		return nil, err
	}
	waiters := make([]waiter, n)
	for i, fetch := range fetches {
		const subscribe = "SUBSCRIBE SELECT score FROM scores WHERE id = 1"
		subscribed, err := readReply(subscribe, fetch.conn.ExecParams(ctx, subscribe, nil, nil, nil, nil))
		if err != nil {
			return nil, err
		}
		id := subscribed.rows()[0]
		snapshot, err := fetch.run(ctx, id, 0)
		if err != nil {
			return nil, err
		}
		fetched := []reply{snapshot}
		waiters[i].wait = func(ctx context.Context) (reply, error) { return fetch.run(ctx, id, lastSeq(fetched[len(fetched)-1])) }
		waiters[i].check = func(r reply, score int) error {
			fetched = append(fetched, r)
			diffs, err := decodeDiffs(fetched...)
			if err != nil {
				return err
			}
			if len(diffs) != 1+score || diffs[score].kind != "diff" {
				return fmt.Errorf("fetched %q, want one diff", r.text)
			}
			return addsUpTo(diffs, []string{strconv.Itoa(score)})
		}
	}
	return waiters, nil
}

func listeningWaiters(ctx context.Context, s server, n int) ([]waiter, error) {
	if err := s.notifyOn(ctx, "scores", "score"); err != nil {
		return nil, err
	}
	waiters := make([]waiter, n)
	for i := range waiters {
		conn, err := s.listen(ctx, "scores")
		if err != nil {
			return nil, err
		}
		waiters[i].wait = func(ctx context.Context) (reply, error) {
			notification, err := conn.WaitForNotification(ctx)
			if err != nil {
				return reply{}, err
			}
			return reply{time.Now(), []byte(notification.Payload)}, nil
		}
		waiters[i].check = func(r reply, score int) error {
			if string(r.text) != strconv.Itoa(score) {
				return fmt.Errorf("was notified of %q, want %d", r.text, score)
			}
			return nil
		}
	}
	return waiters, nil
}
