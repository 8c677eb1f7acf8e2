package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/clients/typescript"
)

// printTypes is "eddy types".
func printTypes(args []string) error {
	flags := flag.NewFlagSet("eddy types", flag.ContinueOnError)
	url := flags.String("server", defaultServer, "the `URL` of the server and the database")
	role := flags.String("role", "", "list only the functions that this `role` may execute")
	path := flags.String("to", "", "the `file` to write, in place of the standard output")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	conn, err := pgx.Connect(ctx, *url)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	defer conn.Close(ctx)
	module, err := typescript.Generate(ctx, conn, *role)
	if err != nil {
		return err
	}
	if *path != "" {
		return os.WriteFile(*path, []byte(module), 0o666)
	}
	_, err = io.WriteString(os.Stdout, module)
	return err
}
