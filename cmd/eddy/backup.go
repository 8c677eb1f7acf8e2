package main

import (
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

const binaryFormat = 1

const defaultServer = "postgres://postgres@127.0.0.1:5433/postgres"

func backup(args []string) error {
	flags := flag.NewFlagSet("eddy backup", flag.ContinueOnError)
	url := flags.String("server", defaultServer, "the `URL` of the server, as a superuser")
	path := flags.String("to", "", "the `file` to write, which must not exist yet")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if *path == "" {
		return errors.New("--to must name the file to write")
	}
	if _, err := os.Lstat(*path); err == nil {
		return fmt.Errorf("--to: %s already exists", *path)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	conn, err := pgconn.Connect(ctx, *url)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	defer conn.Close(ctx)
	if err := writeWhole(*path, func(file io.Writer) error { return download(ctx, conn, file) }); err != nil {
		return err
	}
	fmt.Println("backed up to", *path)
	return nil
}

func download(ctx context.Context, conn *pgconn.PgConn, file io.Writer) error {
	compressed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // fails only for an unknown level
	result := conn.ExecParams(ctx, "BACKUP", nil, nil, nil, []int16{binaryFormat})
	report := newProgress()
	received := 0
	for result.NextRow() {
		n, err := compressed.Write(result.Values()[0])
		received += n
		if err != nil {
			return err
		}
		report.say("read %d MiB", received>>20)
	}
	_, err := result.Close()
	return errors.Join(err, compressed.Close())
}

// writeWhole makes a file, which only its owner can read, that is complete or absent even after a crash.
func writeWhole(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
