package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// statement is a prepared statement on a connection of its own. It costs the client little,
// and the same whichever server answers.
type statement struct {
	conn        *pgconn.PgConn
	description *pgconn.StatementDescription
}

// reply is a result kept as it came, to be decoded once the clock has stopped.
type reply struct {
	at time.Time
	// text has a line for each row, with tabs between values. No workload's values hold either.
	text []byte
}

func (r reply) rows() []string {
	return strings.FieldsFunc(string(r.text), func(c rune) bool { return c == '\n' })
}

// prepare opens that many connections and prepares sql on each.
func (s server) prepare(ctx context.Context, connections int, sql string) ([]statement, error) {
	statements := make([]statement, connections)
	for i := range statements {
		conn, err := s.connect(ctx)
		if err != nil {
			return nil, err
		}
		description, err := conn.PgConn().Prepare(ctx, "statement", sql, nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", sql, err)
		}
		statements[i] = statement{conn.PgConn(), description}
	}
	return statements, nil
}

func (s statement) run(ctx context.Context, args ...any) (reply, error) {
	params := make([][]byte, len(args))
	for i, arg := range args {
		params[i] = fmt.Append(nil, arg)
	}
	return readReply(s.description.SQL, s.conn.ExecStatement(ctx, s.description, params, nil, nil))
}

// query returns the rows of a query that is not timed.
func (s server) query(ctx context.Context, sql string) ([]string, error) {
	r, err := readReply(sql, s.conn.PgConn().ExecParams(ctx, sql, nil, nil, nil, nil))
	return r.rows(), err
}

func readReply(sql string, result *pgconn.ResultReader) (reply, error) {
	var text []byte
	for result.NextRow() {
		for _, value := range result.Values() {
			text = append(append(text, value...), '\t')
		}
		text[len(text)-1] = '\n'
	}
	if _, err := result.Close(); err != nil {
		return reply{}, fmt.Errorf("%s: %w", sql, err)
	}
	return reply{time.Now(), text}, nil
}
