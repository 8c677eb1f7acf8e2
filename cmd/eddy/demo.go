package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/eddydb/eddy/server"
)

//go:embed demo.sql
var demoShop string

const demoQuery = `SUBSCRIBE SELECT p.name, count(*) AS pending, sum(o.quantity * p.price) AS value
          FROM orders o JOIN products p ON p.id = o.product_id
          WHERE o.status = 'pending' GROUP BY p.name ORDER BY p.name`

const demoWelcome = `This is a throwaway Eddy, in memory. Scheduled tasks place and ship a shop's orders.
Below are the rows that each commit removes from (-) and adds to (+) a live query:

%s;
`

// demoPage is how many rows are printed before the addresses, which scroll away, are given again.
const demoPage = 20

func demo(args []string) (err error) {
	config := server.Config{
		DataDir: "demo", FS: vfs.NewMem(),
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	// A real server's EDDY_* variables are not read, and neither are its ports taken.
	flags := flag.NewFlagSet("eddy demo", flag.ContinueOnError)
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:0", "the loopback `address` for PostgreSQL clients; port 0 picks a free one")
	flags.StringVar(&config.HTTP, "http", "127.0.0.1:0", "the loopback `address` for the console")
	if err := parseArguments(flags, args); err != nil {
		return err
	}
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	running, err := server.Start(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Close()) }()
	err = runShop(ctx, running)
	if ctx.Err() != nil { // Ctrl-C is how a demo ends
		return nil
	}
	return err
}

// runShop opens the shop and prints its live query's diffs, until ctx or the connection ends.
func runShop(ctx context.Context, running *server.Server) error {
	conn, err := pgconn.Connect(ctx, fmt.Sprintf("postgres://postgres@%s/postgres?sslmode=disable", running.Addr()))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := conn.Exec(ctx, demoShop).Close(); err != nil {
		return err
	}
	subscribed := conn.ExecParams(ctx, demoQuery, nil, nil, nil, nil).Read()
	if subscribed.Err != nil {
		return subscribed.Err
	}
	fmt.Printf(demoWelcome, demoQuery)
	fetch := fmt.Sprintf("FETCH SUBSCRIPTION %s WAIT '1 minute' AS ROWS", subscribed.Rows[0][0])
	for printed := demoPage; ; {
		if printed >= demoPage {
			printHeading(running)
			printed = 0
		}
		rows, err := awaitDiffs(ctx, conn, fetch)
		if err != nil {
			return err
		}
		printed += printDiffs(rows)
	}
}

// awaitDiffs outlasts a query that a visitor has broken, as by dropping a table, and says so once.
func awaitDiffs(ctx context.Context, conn *pgconn.PgConn, fetch string) ([][][]byte, error) {
	for said := false; ; said = true {
		fetched := conn.ExecParams(ctx, fetch, nil, nil, nil, nil).Read()
		if fetched.Err == nil || conn.IsClosed() {
			return fetched.Rows, fetched.Err
		}
		if !said {
			fmt.Println("The query is failing:", fetched.Err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

const demoRow = "%6s  %s %-14s %7s %9s\n"

func printHeading(running *server.Server) {
	fmt.Println()
	if console := running.HTTPAddr(); console != nil {
		fmt.Printf("Console:  http://%s/\n", console)
	}
	fmt.Printf("Join in:  psql -h %s -p %d -U postgres\nStop:     Ctrl-C\n\n", running.Addr().IP, running.Addr().Port)
	fmt.Printf(demoRow, "commit", " ", "name", "pending", "value")
}

// printDiffs prints the rows of a fetch, with each commit's number once, and counts them.
func printDiffs(rows [][][]byte) (printed int) {
	signs := map[string]string{"add": "+", "remove": "-"}
	var last string
	for _, row := range rows {
		commit, sign := string(row[0]), signs[string(row[1])]
		if sign == "" {
			continue // the reset that begins the first snapshot
		}
		if commit == last {
			commit = ""
		} else {
			last = commit
		}
		fmt.Printf(demoRow, commit, sign, row[2], row[3], row[4])
		printed++
	}
	return printed
}
