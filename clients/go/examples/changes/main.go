// Changes prints the changes to a table of orders in the database at $DATABASE_URL.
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

	for event := range client.CDC().Subscribe(ctx, "orders") {
		if event.Err != nil {
			log.Fatal(event.Err)
		}
		fmt.Println(event.Op, string(event.New))
	}
}
