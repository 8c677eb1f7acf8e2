package eddy

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// connectTimeout is for each host, unless the connection string sets one.
	connectTimeout = 5 * time.Second
	// firstPatience is how long a server may stay silent. It doubles each time that it runs out,
	// so that a result that is merely slow arrives in the end.
	firstPatience = 15 * time.Second
	// The pause before a retry doubles from minBackoff to maxBackoff.
	minBackoff, maxBackoff = 50 * time.Millisecond, 5 * time.Second
)

// link is a connection that is made again whenever it is lost.
type link struct {
	config *pgx.ConnConfig
	conn   *pgx.Conn // nil while there is none
}

// retry repeats a request, which must be idempotent, until the server has accepted or refused it.
func (l *link) retry(ctx context.Context, request func(context.Context, *pgx.Conn) error) error {
	patience := firstPatience
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		err := l.try(ctx, patience, request)
		if err == nil || ctx.Err() != nil || !l.interruptedBy(err) {
			return err
		}
		slog.WarnContext(ctx, "eddy: reconnecting", "cause", err)
		if l.conn != nil && errors.Is(err, context.DeadlineExceeded) {
			patience *= 2
		}
		l.disconnect()
		select {
		case <-time.After(backoff/2 + rand.N(backoff/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *link) try(ctx context.Context, patience time.Duration, request func(context.Context, *pgx.Conn) error) (err error) {
	if l.conn == nil {
		l.conn, err = pgx.ConnectConfig(ctx, l.config)
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return request(ctx, l.conn)
}

// interruptedBy reports whether err is a fault of the connection or the node, not of the request.
func (l *link) interruptedBy(err error) bool {
	if l.conn == nil || l.conn.IsClosed() {
		return true
	}
	var refusal *pgconn.PgError
	return errors.As(err, &refusal) &&
		(strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "57P") || refusal.Code == "40003")
}

func (l *link) disconnect() {
	if l.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
		defer cancel()
		_ = l.conn.Close(ctx) // the socket is closed in any case
		l.conn = nil
	}
}
