// Live counts the pending orders in the database at $DATABASE_URL, as they change.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	eddy "github.com/eddydb/eddy/clients/go"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	client, err := eddy.Connect(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	type Order struct{ ID int }
	pending := eddy.Live[Order](ctx, client, "SELECT id FROM orders WHERE status = $1", "pending")
	for diff := range pending.Diffs() {
		if diff.Err != nil {
			log.Fatal(diff.Err)
		}
		fmt.Println(len(pending.Rows()), "pending, new:", diff.Added)
	}
}
