package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/eddydb/eddy/storage"
)

const usage = `Usage:
  eddy demo                   watch a live query on a throwaway server
  eddy serve [flags]          run the server
  eddy backup --to FILE       copy the data of a running server
  eddy restore --from FILE    make a new data folder of a backup
  eddy check                  verify a data folder
  eddy types                  print TypeScript for the schema api
  eddy version                print the version

"eddy COMMAND --help" lists a command's flags.
`

// errUsage follows a message that has already said what was wrong.
var errUsage = errors.New("usage")

func main() {
	syscall.Umask(0o077) // all that it writes is data, and stays private when it is copied
	switch err := run(os.Args[1:]); {
	case errors.Is(err, errUsage):
		os.Exit(2)
	case err != nil && !errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(os.Stderr, "eddy:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "demo":
			return demo(args[1:])
		case "serve":
			return serve(args[1:])
		case "backup":
			return backup(args[1:])
		case "restore":
			return restore(args[1:])
		case "check":
			return check(args[1:])
		case "types":
			return printTypes(args[1:])
		case "version", "--version":
			build, _ := debug.ReadBuildInfo() // a module's binary always has it
			fmt.Printf("eddy %s (data format %d)\n", build.Main.Version, storage.FormatVersion)
			return nil
		case "help", "--help", "-h":
			fmt.Print(usage)
			return nil
		}
		fmt.Fprintf(os.Stderr, "eddy: unknown command %q\n", args[0])
	}
	fmt.Fprint(os.Stderr, usage)
	return errUsage
}
