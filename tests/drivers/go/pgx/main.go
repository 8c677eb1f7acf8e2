// Pgx uses pgx and its own pool.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/eddydb/eddy/tests/drivers/go/check"
)

const addBook = "INSERT INTO books (title, price) VALUES ($1, $2)"

var ctx = context.Background()

func main() {
	options := ""
	if check.Target == "pgbouncer" {
		options = "default_query_exec_mode=cache_describe"
	}
	pool := check.Must(pgxpool.New(ctx, options))
	defer pool.Close()
	check.Must(pool.Exec(ctx, check.Schema()))
	useParameters(pool)
	useTransactions(pool)
	check.OK(pool.AcquireFunc(ctx, introspect))
	if check.Target != "postgres" {
		useLiveQueries(pool)
	}
	fmt.Println("ok")
}

func useParameters(pool *pgxpool.Pool) {
	var author int
	check.OK(pool.QueryRow(ctx, "INSERT INTO authors (name) VALUES ($1) RETURNING id", "Jane O'Austen").Scan(&author))
	check.Must(pool.Exec(ctx,
		"INSERT INTO books (author_id, title, price, binding, tags, details, cover, added) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
		author, "Emma", 7.5, "cloth", []string{"a,b", "é"}, map[string]int{"pages": 474}, []byte{0, 255}, check.Added))
	check.Must(pool.Exec(ctx, "ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true"))
	type book struct {
		Price   float64
		Binding string
		Tags    []string
		Details map[string]int
		Cover   []byte
		Added   time.Time
		InPrint bool
	}
	rows := check.Must(pool.Query(ctx, "SELECT price, binding, tags, details, cover, added, in_print FROM books WHERE title = ANY($1)",
		[]string{"Emma", "x"}))
	b := check.Must(pgx.CollectExactlyOneRow(rows, pgx.RowToStructByName[book]))
	check.Prints("7.5 cloth [a,b é] map[pages:474] [0 255] true true", b.Price, b.Binding, b.Tags, b.Details, b.Cover,
		b.Added.Equal(check.Added), b.InPrint)
}

func useTransactions(pool *pgxpool.Pool) {
	check.OK(pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.Serializable}, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		batch.Queue(addBook, "Persuasion", 12)
		batch.Queue(addBook, "Lady Susan", 20)
		check.OK(tx.SendBatch(ctx, batch).Close())
		refusal, _ := errors.AsType[*pgconn.PgError](pgx.BeginFunc(ctx, tx, func(nested pgx.Tx) error {
			check.Must(nested.Exec(ctx, "DELETE FROM books"))
			_, err := nested.Exec(ctx, "INSERT INTO authors (name) VALUES ($1)", "Jane O'Austen")
			return err
		}))
		check.Prints("23505 authors_name_key", refusal.Code, refusal.ConstraintName)
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"books"}, []string{"title", "price"}, pgx.CopyFromRows([][]any{{"The Watsons", 30}}))
		return err
	}))
	titles := check.Must(pool.Query(ctx, "SELECT title FROM books ORDER BY price"))
	check.Prints("[Emma Persuasion Lady Susan The Watsons]", check.Must(pgx.CollectRows(titles, pgx.RowTo[string])))
}

func introspect(conn *pgxpool.Conn) error {
	_, isEnum := check.Must(conn.Conn().LoadType(ctx, "binding")).Codec.(*pgtype.EnumCodec)
	check.Prints("true", isEnum)
	check.Must(conn.Exec(ctx, "CREATE TYPE edition AS (year int, binding binding)"))
	for _, t := range check.Must(conn.Conn().LoadTypes(ctx, []string{"edition"})) {
		conn.Conn().TypeMap().RegisterType(t)
	}
	var edition any
	err := conn.QueryRow(ctx, "SELECT (1815, 'cloth')::edition").Scan(&edition)
	check.Prints("map[binding:cloth year:1815]", edition)
	return err
}

func useLiveQueries(pool *pgxpool.Pool) {
	exec := func(sql string, args ...any) error {
		_, err := pool.Exec(ctx, sql, args...)
		return err
	}
	var subscription int64
	check.OK(pool.QueryRow(ctx, "SUBSCRIBE (name = $1) SELECT title FROM books WHERE price < $2", "cheap", 10).Scan(&subscription))
	check.Live(check.Pool{
		QueryRow: func(sql string, args ...any) check.Row { return pool.QueryRow(ctx, sql, args...) },
		Exec:     exec,
		AddBook:  func(title string, price int) error { return exec(addBook, title, price) },
	}, subscription)
}
