package eddy

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5"
)

var errClosed = errors.New("eddy: the client is closed")

// Client makes subscriptions. It is safe for concurrent use.
type Client struct {
	config *pgx.ConnConfig

	mu   sync.Mutex
	open map[*subscription]struct{} // nil once closed
}

// Connect takes any of pgx's connection strings, which may list several hosts. It fails at once if
// it cannot log in.
func Connect(ctx context.Context, connString string) (*Client, error) {
	config, err := pgx.ParseConfig(connString)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	_ = conn.Close(ctx) // it has shown what it was to show
	return &Client{config: config, open: map[*subscription]struct{}{}}, nil
}

// Close ends all of the client's subscriptions, and the loops over them.
func (c *Client) Close() {
	c.mu.Lock()
	open := c.open
	c.open = nil
	c.mu.Unlock()
	var closing sync.WaitGroup
	for s := range open {
		closing.Go(s.close)
	}
	closing.Wait()
}

func (c *Client) add(s *subscription) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		return errClosed
	}
	c.open[s] = struct{}{}
	return nil
}

func (c *Client) remove(s *subscription) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, s)
}
