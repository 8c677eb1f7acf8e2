package main

import (
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/eddydb/eddy/server"
)

const defaultDataDir = "./eddy-data"

func restore(args []string) error {
	var config server.Config
	flags := flag.NewFlagSet("eddy restore", flag.ContinueOnError)
	flags.StringVar(&config.DataDir, "data", defaultDataDir, "the new `folder` for the data")
	flags.BoolVar(&config.Resume, "resume", false, "let sinks and tasks go on at the start, as this replaces the server that was backed up")
	path := flags.String("from", "", "the `file` that eddy backup wrote")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if *path == "" {
		return errors.New("--from must name a backup")
	}
	file, err := os.Open(*path)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	content, err := gzip.NewReader(io.TeeReader(file, &byteCount{progress: newProgress(), total: info.Size()}))
	if err != nil {
		return fmt.Errorf("--from: %s is not a file that eddy backup wrote: %w", *path, err)
	}
	if err := server.Restore(config, content); err != nil {
		return err
	}
	fmt.Println("restored to", config.DataDir)
	if !config.Resume {
		fmt.Println("Its sinks and tasks will be paused, as --resume was not given.")
	}
	return nil
}

func check(args []string) error {
	var config server.Config
	flags := flag.NewFlagSet("eddy check", flag.ContinueOnError)
	flags.StringVar(&config.DataDir, "data", defaultDataDir, "the `folder` to verify, which no server may be using")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	report := newProgress()
	found, err := server.Check(config, func(rows, total int64) { report.say("checked %d of %d rows", rows, total) })
	if err == nil {
		fmt.Printf("%s is sound at commit %d. Tables: %d, rows: %d, change events: %d\n",
			config.DataDir, found.Commit, found.Tables, found.Rows, found.Events)
	}
	return err
}
