package main

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
)

// group is a group of Eddy's subscriptions, and the one connection that reads it.
type group struct {
	name    string
	fetches statement
	// after is the seq of the last diff fetched.
	after   string
	replies []reply
}

func (s server) newGroup(ctx context.Context, name string) (*group, error) {
	fetches, err := s.prepare(ctx, 1, fmt.Sprintf("FETCH SUBSCRIPTION GROUP '%s' AFTER $1 WAIT $2", name))
	if err != nil {
		return nil, err
	}
	return &group{name: name, fetches: fetches[0], after: "0"}, nil
}

// subscribeAll subscribes to query n times, with $1 rising from 0 by step. It returns the $1 of each subscription's id.
func (g *group) subscribeAll(ctx context.Context, s server, query string, n, step int) (map[int]int, error) {
	subscribers, err := s.prepare(ctx, writerCount, fmt.Sprintf("SUBSCRIBE (group = '%s') %s", g.name, query))
	if err != nil {
		return nil, err
	}
	ids := make([]int, n)
	err = each(ctx, len(subscribers), func(ctx context.Context, first int) error {
		for i := first; i < n; i += len(subscribers) {
			r, err := subscribers[first].run(ctx, i*step)
			if err != nil {
				return err
			}
			ids[i], err = strconv.Atoi(r.rows()[0])
			if err != nil {
				return err
			}
		}
		return nil
	})
	parameters := make(map[int]int, n)
	for i, id := range ids {
		parameters[id] = i * step
	}
	return parameters, err
}

// fetch keeps one fetch's reply, and reports whether it had rows.
func (g *group) fetch(ctx context.Context, wait string) (bool, error) {
	r, err := g.fetches.run(ctx, g.after, wait)
	if err != nil || len(r.text) == 0 {
		return false, err
	}
	g.after = lastSeq(r)
	g.replies = append(g.replies, r)
	return true, nil
}

// lastSeq returns the seq of the last row that a fetch returned.
func lastSeq(r reply) string {
	last := r.text[bytes.LastIndexByte(r.text[:len(r.text)-1], '\n')+1:]
	return string(bytes.SplitN(last, []byte("\t"), 3)[1])
}

// catchUp fetches the diffs of every commit acknowledged so far.
func (g *group) catchUp(ctx context.Context) error {
	for {
		if more, err := g.fetch(ctx, "0 seconds"); !more {
			return err
		}
	}
}

func (g *group) during(ctx context.Context, write task) error {
	return alongside(ctx, write, func(ctx context.Context, written func() bool) error {
		for !written() {
			if _, err := g.fetch(ctx, "100 milliseconds"); err != nil {
				return err
			}
		}
		return g.catchUp(ctx)
	})
}

// take decodes and forgets what has been fetched.
func (g *group) take() ([]diff, error) {
	replies := g.replies
	g.replies = nil
	return decodeDiffs(replies...)
}
