package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const trackerSecret = "the secret of the tracker's identity provider"

func (t *tracker) onEddy(ctx context.Context) (result trackerResult, err error) {
	if err := t.fill(ctx); err != nil {
		return result, err
	}
	if err := t.exec(ctx, "GRANT eddy_web TO member"); err != nil {
		return result, err
	}
	opened := make([]sockets, writerCount)
	defer func() {
		for _, conn := range slices.Concat(opened...) {
			_ = conn.CloseNow()
		}
	}()
	start := time.Now()
	nexts := make([]func(context.Context) (reply, error), t.users)
	err = each(ctx, writerCount, func(ctx context.Context, first int) (err error) {
		for user := first; user < t.users && err == nil; user += writerCount {
			nexts[user], err = t.watch(ctx, &opened[first], user)
		}
		return err
	})
	if err != nil {
		return result, err
	}
	connected := time.Since(start)
	result, err = t.measureWhile(ctx, func(ctx context.Context) error {
		return each(ctx, t.users, func(ctx context.Context, user int) error {
			for {
				r, err := nexts[user](ctx)
				if err != nil {
					return err
				}
				t.viewers[user].receive(r, (*viewer).applyDiffs)
			}
		})
	})
	if err != nil {
		return result, err
	}
	result.connected = connected
	result.peakMiB, err = t.peakMiB()
	return result, err
}

// watch logs a user in with a token of its own, and reads its first rows.
func (t *tracker) watch(ctx context.Context, opened *sockets, user int) (next func(context.Context) (reply, error), err error) {
	claims := jwt.MapClaims{"sub": fmt.Sprint("user", user), "role": "member", "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(trackerSecret))
	if err != nil {
		return nil, err
	}
	conn, next, err := opened.dial(ctx, t.eddy.HTTP+"v1/ws")
	if err != nil {
		return nil, err
	}
	const subscribe = `{"type":"subscribe","subscription_id":1,"function":"top_issues","args":{"tenant":%d},` +
		`"format":"objects","positions":true}`
	for _, message := range []string{fmt.Sprintf(`{"type":"login","token":%q}`, token), fmt.Sprintf(subscribe, user%t.tenants)} {
		if err := conn.Write(ctx, websocket.MessageText, []byte(message)); err != nil {
			return nil, err
		}
	}
	var last reply
	for _, kind := range []string{"ready", "subscribed", "diffs"} {
		last, err = next(ctx)
		if err != nil {
			return nil, err
		}
		if !bytes.HasPrefix(last.text, fmt.Appendf(nil, `{"type":%q`, kind)) {
			return nil, fmt.Errorf("got %s, want %s", last.text, kind)
		}
	}
	return next, t.viewers[user].applyDiffs(last)
}

// measureWhile runs the rounds while serve, which returns only with an error, gives the viewers their replies.
func (t *tracker) measureWhile(ctx context.Context, serve task) (result trackerResult, err error) {
	finished := errors.New("the rounds are over")
	err = together(ctx, serve, func(ctx context.Context) (err error) {
		result, err = t.measure(ctx)
		return cmp.Or(err, finished)
	})
	if errors.Is(err, finished) {
		return result, nil
	}
	return result, err
}

// onPostgres notifies only of the writes that change what is shown, so no query runs again in vain.
func (t *tracker) onPostgres(ctx context.Context) (result trackerResult, err error) {
	if err := t.fill(ctx); err != nil {
		return result, err
	}
	err = t.exec(ctx,
		`CREATE FUNCTION announce_issue() RETURNS trigger LANGUAGE plpgsql
			AS $$BEGIN PERFORM pg_notify('tenants', NEW.tenant::text); RETURN NULL; END$$`,
		fmt.Sprintf(`CREATE FUNCTION announce_comment() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
			IF NEW.issue IN (SELECT id FROM issues WHERE tenant = NEW.tenant ORDER BY rank DESC LIMIT %d) THEN
				PERFORM pg_notify('tenants', NEW.tenant::text);
			END IF; RETURN NULL; END$$`, trackerWindow),
		"CREATE TRIGGER announce AFTER UPDATE ON issues FOR EACH ROW EXECUTE FUNCTION announce_issue()",
		"CREATE TRIGGER announce AFTER INSERT ON comments FOR EACH ROW EXECUTE FUNCTION announce_comment()")
	if err == nil {
		err = t.settle(ctx)
	}
	if err != nil {
		return result, err
	}
	listener, err := t.listen(ctx, "tenants")
	if err != nil {
		return result, err
	}
	queries, err := t.prepare(ctx, t.rerunners, "SELECT * FROM api.top_issues($1)")
	if err != nil {
		return result, err
	}
	queues := make([]chan int, len(queries))
	tasks := []task{func(ctx context.Context) error { return t.dispatch(ctx, listener, queues) }}
	for i, query := range queries {
		queues[i] = make(chan int, rerunBacklog)
		tasks = append(tasks, func(ctx context.Context) error { return t.rerun(ctx, query, queues[i]) })
	}
	// A user who has had no change yet must still hold its first rows.
	for user := range t.users {
		r, err := queries[0].run(ctx, user%t.tenants)
		if err == nil {
			err = t.viewers[user].applyResult(r)
		}
		if err != nil {
			return result, err
		}
	}
	return t.measureWhile(ctx, func(ctx context.Context) error { return together(ctx, tasks...) })
}

// dispatch queues the users of each notification's tenant. A user always goes to the same connection.
func (t *tracker) dispatch(ctx context.Context, listener *pgx.Conn, queues []chan int) error {
	for {
		notification, err := listener.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		tenant, err := strconv.Atoi(notification.Payload)
		if err != nil {
			return err
		}
		for user := tenant; user < t.users; user += t.tenants {
			select {
			case queues[user/t.tenants%len(queues)] <- user:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
}

// rerun runs each queued user's query under its claims, in one round trip.
func (t *tracker) rerun(ctx context.Context, query statement, users <-chan int) error {
	if _, err := query.conn.Exec(ctx, "SET ROLE member").ReadAll(); err != nil {
		return err
	}
	setClaims, err := query.conn.Prepare(ctx, "claims", "SELECT set_config('request.jwt.claims', $1, true)", nil)
	if err != nil {
		return err
	}
	for {
		var user int
		select {
		case user = <-users:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		var batch pgconn.Batch
		batch.ExecStatement(setClaims, [][]byte{fmt.Appendf(nil, `{"sub": "user%d", "role": "member"}`, user)}, nil, nil)
		batch.ExecStatement(query.description, [][]byte{fmt.Append(nil, user%t.tenants)}, nil, nil)
		results := query.conn.ExecBatch(ctx, &batch)
		var last reply
		for err == nil && results.NextResult() {
			last, err = readReply(query.description.SQL, results.ResultReader())
		}
		if err := cmp.Or(err, results.Close()); err != nil {
			return err
		}
		t.viewers[user].receive(last, (*viewer).applyResult)
	}
}
