// Pq uses lib/pq, with the pool of database/sql.
package main

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/lib/pq"

	"github.com/eddydb/eddy/tests/drivers/go/check"
)

const addBook = "INSERT INTO books (title, price) VALUES ($1, $2)"

func main() {
	options := ""
	if check.Target == "pgbouncer" {
		options = "binary_parameters=yes"
	}
	db := check.Must(sql.Open("postgres", options))
	defer db.Close()
	check.Must(db.Exec(check.Schema()))
	useParameters(db)
	useTransactions(db)
	introspect(db)
	if check.Target != "postgres" {
		useLiveQueries(db)
	}
	fmt.Println("ok")
}

func useParameters(db *sql.DB) {
	var author int
	check.OK(db.QueryRow("INSERT INTO authors (name) VALUES ($1) RETURNING id", "Jane O'Austen").Scan(&author))
	check.Must(db.Exec("INSERT INTO books (author_id, title, price, binding, tags, details, cover, added) VALUES ($1, $2, $3, $4, $5, "+
		"$6, $7, $8)",
		author, "Emma", 7.5, "cloth", pq.StringArray{"a,b", "é"}, `{"pages":474}`, []byte{0, 255}, check.Added))
	check.Must(db.Exec("ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true"))
	var (
		price, binding, details string
		tags                    pq.StringArray
		cover                   []byte
		added                   time.Time
		inPrint                 bool
	)
	check.OK(db.QueryRow("SELECT price, binding, tags, details, cover, added, in_print FROM books WHERE title = ANY($1)",
		pq.StringArray{"Emma", "x"}).
		Scan(&price, &binding, &tags, &details, &cover, &added, &inPrint))
	check.Prints(`7.50 cloth [a,b é] {"pages": 474} [0 255] true true`, price, binding, tags, details, cover,
		added.Equal(check.Added), inPrint)
}

func useTransactions(db *sql.DB) {
	tx := check.Must(db.Begin())
	check.Must(tx.Exec(addBook, "Persuasion", 12))
	copying := check.Must(tx.Prepare("COPY books (title, price) FROM STDIN"))
	check.Must(copying.Exec("Lady Susan", 20))
	check.Must(copying.Exec())
	check.OK(tx.Commit())

	tx = check.Must(db.Begin())
	check.Must(tx.Exec("DELETE FROM books"))
	_, err := tx.Exec("INSERT INTO authors (name) VALUES ($1)", "Jane O'Austen")
	refusal, _ := errors.AsType[*pq.Error](err)
	check.Prints("23505 authors_name_key", refusal.Code, refusal.Constraint)
	check.OK(tx.Rollback())

	var titles pq.StringArray
	check.OK(db.QueryRow("SELECT array_agg(title ORDER BY price) FROM books").Scan(&titles))
	check.Prints("[Emma Persuasion Lady Susan]", titles)
}

func introspect(db *sql.DB) {
	rows := check.Must(db.Query("SELECT price FROM books"))
	price := check.Must(rows.ColumnTypes())[0]
	check.OK(rows.Close())
	precision, scale, _ := price.DecimalSize()
	check.Prints("NUMERIC 8 2", price.DatabaseTypeName(), precision, scale)

	var tables pq.StringArray
	check.OK(db.QueryRow("SELECT array_agg(table_name::text ORDER BY table_name) FROM information_schema.tables WHERE table_schema = $1",
		"public").Scan(&tables))
	check.Prints("[authors books]", tables)
}

func useLiveQueries(db *sql.DB) {
	exec := func(sql string, args ...any) error {
		_, err := db.Exec(sql, args...)
		return err
	}
	var subscription int64
	check.OK(db.QueryRow("SUBSCRIBE (name = $1) SELECT title FROM books WHERE price < $2", "cheap", 10).Scan(&subscription))
	check.Live(check.Pool{
		QueryRow: func(sql string, args ...any) check.Row { return db.QueryRow(sql, args...) },
		Exec:     exec,
		AddBook:  func(title string, price int) error { return exec(addBook, title, price) },
	}, subscription)
}
