package harness

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	anyLoopbackPort = "127.0.0.1:0"
	defaultDatabase = "postgres"
)

// Endpoint says where a database is served, and who logs in: by default "postgres", with no password.
type Endpoint struct {
	Addr           string // host:port
	Database       string
	User, Password string
}

// As returns the endpoint for another user.
func (e Endpoint) As(user, password string) Endpoint {
	e.User = user
	e.Password = password
	return e
}

// URL is the connection string, for pgx and for psql.
func (e Endpoint) URL() string {
	user := url.User(cmp.Or(e.User, "postgres"))
	if e.Password != "" {
		user = url.UserPassword(user.Username(), e.Password)
	}
	return "postgres://" + user.String() + "@" + e.Addr + "/" + e.Database + "?sslmode=disable"
}

// Conn is a pgx connection with shorthands that fail the test. Only the test's goroutine may call
// those that can (MustExec, Rows, Value and the Expect family).
//
// MustExec, Try, Start and ExpectError use the simple protocol when there are no arguments, so they
// take several statements in one string. Everything else uses the extended protocol.
type Conn struct {
	*pgx.Conn
	t       testing.TB
	notices []*pgconn.Notice
}

// Connect opens a connection that is closed with the test.
func (e Endpoint) Connect(t testing.TB) *Conn {
	t.Helper()
	config, err := pgx.ParseConfig(e.URL())
	if err != nil {
		t.Fatal(err)
	}
	c := &Conn{t: t}
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // nothing cached that DDL could outdate
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { c.notices = append(c.notices, notice) }
	ctx, cancel := patientContext()
	defer cancel()
	c.Conn, err = pgx.ConnectConfig(ctx, config)
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	t.Cleanup(c.Disconnect)
	return c
}

func patientContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), Patience)
}

// Disconnect closes the connection, whether or not the server is still there.
func (c *Conn) Disconnect() {
	ctx, cancel := patientContext()
	defer cancel()
	_ = c.Close(ctx)
}

// TakeNotices returns the notices received since it was last called.
func (c *Conn) TakeNotices() []*pgconn.Notice {
	notices := c.notices
	c.notices = nil
	return notices
}

// Try runs sql and returns its command tag.
func (c *Conn) Try(sql string, args ...any) (string, error) {
	ctx, cancel := patientContext()
	defer cancel()
	tag, err := c.Exec(ctx, sql, args...)
	return tag.String(), err
}

// MustExec runs sql, which must succeed, and returns its command tag.
func (c *Conn) MustExec(sql string, args ...any) string {
	c.t.Helper()
	tag, err := c.Try(sql, args...)
	if err != nil {
		c.t.Fatalf("%.200s: %v", sql, err)
	}
	return tag
}

// TryRows returns a query's rows as the server writes them in text, with NULL for a null.
func (c *Conn) TryRows(sql string, args ...any) ([][]string, error) {
	ctx, cancel := patientContext()
	defer cancel()
	rows, err := c.Query(ctx, sql, append([]any{pgx.QueryResultFormats{pgx.TextFormatCode}}, args...)...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]string, error) {
		return Cells(row.RawValues()), nil
	})
}

// Cells copies a row's text values, with NULL for a null.
func Cells(values [][]byte) []string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = string(value)
		if value == nil {
			cells[i] = "NULL"
		}
	}
	return cells
}

// Rows is TryRows for a query that must succeed.
func (c *Conn) Rows(sql string, args ...any) [][]string {
	c.t.Helper()
	rows, err := c.TryRows(sql, args...)
	if err != nil {
		c.t.Fatalf("%.200s: %v", sql, err)
	}
	return rows
}

// Value returns the text of a query's single value.
func (c *Conn) Value(sql string, args ...any) string {
	c.t.Helper()
	rows := c.Rows(sql, args...)
	if len(rows) != 1 || len(rows[0]) != 1 {
		c.t.Fatalf("%.200s: got %q, want one value", sql, rows)
	}
	return rows[0][0]
}

// ExpectRows checks a query's rows, in order, each written as its values joined by "|".
func (c *Conn) ExpectRows(sql string, want ...string) {
	c.t.Helper()
	if got := c.joinedRows(sql); !slices.Equal(got, want) {
		c.t.Fatalf("%.200s:\n got %q\nwant %q", sql, got, want)
	}
}

func (c *Conn) joinedRows(sql string) (joined []string) {
	c.t.Helper()
	for _, row := range c.Rows(sql) {
		joined = append(joined, strings.Join(row, "|"))
	}
	return joined
}

// ExpectError checks that sql fails with the SQLSTATE code, and returns the error.
func (c *Conn) ExpectError(code, sql string, args ...any) *pgconn.PgError {
	c.t.Helper()
	_, err := c.Try(sql, args...)
	serverErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || serverErr.Code != code {
		c.t.Fatalf("%.200s: got error %v, want SQLSTATE %s", sql, err, code)
	}
	return serverErr
}

// SQLState returns the code of an error sent by the server, and "" for nil or any other error.
func SQLState(err error) string {
	if serverErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverErr.Code
	}
	return ""
}
