package eddy

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

// releaseTimeout bounds the one attempt to tell the server that a subscription has ended.
const releaseTimeout = 5 * time.Second

// temporary returns the options of a subscription that ends with its reader. The name makes
// SUBSCRIBE safe to repeat, and the ttl tidies up after a reader that crashes.
func temporary() string { return fmt.Sprintf("name = 'client-%s', ttl = '1 hour'", rand.Text()) }

// subscription is a position in a stream of events or diffs.
type subscription struct {
	client *Client
	// A durable subscription stays on the server when it is closed.
	durable bool
	// handled is the seq of the last item that the reader has finished with.
	handled atomic.Int64

	ctx     context.Context // done once the subscription is to end
	cancel  context.CancelFunc
	closing sync.Once

	mu   sync.Mutex // held while link is in use
	link link
	id   int64
	err  error // why it could not start
}

// subscribe runs a SUBSCRIBE statement. If that fails, the error is the subscription's only item.
func (c *Client) subscribe(ctx context.Context, durable bool, statement string, args ...any) *subscription {
	s := &subscription{client: c, durable: durable, link: link{config: c.config}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.err = c.add(s)
	if s.err == nil {
		context.AfterFunc(s.ctx, s.close)
		s.err = s.request(func(ctx context.Context, conn *pgx.Conn) error {
			return conn.QueryRow(ctx, statement, args...).Scan(&s.id)
		})
	}
	if s.err != nil {
		s.close()
	}
	return s
}

func (s *subscription) request(run func(context.Context, *pgx.Conn) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return s.link.retry(s.ctx, run)
}

// follow fetches items in a form, POSITIONS or CHANGES, and gives them to handle until that returns
// false, the subscription ends or an error does. It then closes the subscription.
func follow[Item interface{ position() int64 }](s *subscription, form string, scan pgx.RowToFunc[Item], handle func(Item) bool) error {
	defer s.close()
	if s.err != nil {
		return s.err
	}
	for {
		var items []Item
		err := s.request(func(ctx context.Context, conn *pgx.Conn) (err error) {
			rows, _ := conn.Query(ctx, "FETCH SUBSCRIPTION $1 AFTER $2 WAIT '10 seconds' AS "+form, s.id, s.handled.Load())
			items, err = pgx.CollectRows(rows, scan)
			return err
		})
		if s.ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		for _, item := range items {
			if s.ctx.Err() != nil || !handle(item) {
				return nil
			}
			s.handled.Store(item.position())
		}
	}
}

// close returns once the server has been told, whoever began to close the subscription.
func (s *subscription) close() {
	s.closing.Do(func() {
		defer s.client.remove(s)
		s.cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.link.disconnect()
		if s.id == 0 {
			return
		}
		if err := s.release(); err != nil {
			slog.Warn("eddy: could not release a subscription", "id", s.id, "cause", err)
		}
	})
}

// release drops a temporary subscription, and acknowledges what a durable one's reader has handled.
func (s *subscription) release() error {
	statement := fmt.Sprintf("UNSUBSCRIBE IF EXISTS %d", s.id)
	if s.durable {
		statement = fmt.Sprintf("FETCH SUBSCRIPTION %d AFTER %d LIMIT 1", s.id, s.handled.Load())
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), releaseTimeout)
	defer cancel()
	defer s.link.disconnect()
	return s.link.try(ctx, releaseTimeout, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, statement)
		return err
	})
}
