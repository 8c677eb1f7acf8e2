package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/docker/go-units"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/storage/cluster"
)

// spareThreads run beyond one a core. Go lets a compaction or the collector keep its
// thread for 10 ms at a time, and the kernel makes room for a statement much sooner.
const spareThreads = 2

func serve(args []string) error {
	config := server.Config{Logger: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	flags := flag.NewFlagSet("eddy serve", flag.ContinueOnError)
	flags.StringVar(&config.DataDir, "data", defaultDataDir, "the `folder` that holds the data, created if need be")
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:5433", "the `address` for PostgreSQL clients; beyond loopback, set EDDY_PASSWORD")
	flags.StringVar(&config.HTTP, "http", "", "the `address` for the console, WebSockets, Server-Sent Events and metrics")
	flags.StringVar(&config.HTTPOrigins, "http-origins", "", "the `origins`, with commas between, whose pages may connect to --http")
	flags.StringVar(&config.TLSCert, "tls-cert", "", "offer TLS with the certificate chain in this PEM `file`")
	flags.StringVar(&config.TLSKey, "tls-key", "", "the PEM `file` with the certificate's private key")
	flags.BoolVar(&config.TLSOptional, "tls-optional", false, "with --tls-cert, let PostgreSQL clients beyond loopback do without TLS")
	flags.StringVar(&config.CDCConfig, "cdc-config", "", "send all changes to this `destination`: a URL, stdout, or as a JSON file says")
	flags.Func("memory", "the `size` of the memory budget, such as 512MB (default 4GB)", func(size string) (err error) {
		config.Memory, err = units.RAMInBytes(size)
		return err
	})
	clusterFlags(flags, &config.Cluster)
	tokenFlags(flags, &config.JWT)
	quotaFlags(flags, &config.Quotas)
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	config.JWT.Secret = os.Getenv("EDDY_JWT_SECRET")
	config.Cluster.Secret = os.Getenv("EDDY_CLUSTER_SECRET")
	config.Password = os.Getenv("EDDY_PASSWORD") // not a flag, which any user of the machine could read
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareThreads)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(config.RuntimeMemoryLimit())
	}
	signal.Ignore(syscall.SIGPIPE) // a sink on a closed standard output must only fail
	interrupted, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	running, err := server.Start(config)
	if err != nil {
		return err
	}
	if running.HTTPAddr() != nil {
		scheme := "http"
		if config.TLSCert != "" {
			scheme = "https"
		}
		config.Logger.Info("serving HTTP", "console", fmt.Sprintf("%s://%s/", scheme, reachable(*running.HTTPAddr())))
	}
	addr := reachable(*running.Addr())
	config.Logger.Info("ready", "data", config.DataDir, "connect", fmt.Sprintf("psql -h %s -p %d -U postgres", addr.IP, addr.Port))
	<-interrupted.Done()
	restoreSignals() // so that a second one ends the process at once
	config.Logger.Info("stopping")
	return running.Close()
}

func clusterFlags(flags *flag.FlagSet, node *cluster.Options) {
	flags.StringVar(&node.ID, "node-id", "", "this node's `name` in a cluster")
	flags.StringVar(&node.Listen, "raft", "",
		"be a node of a cluster, with this `address` for the others; beyond loopback, set EDDY_CLUSTER_SECRET")
	flags.StringVar(&node.Advertise, "raft-advertise", "", "the `address` that other nodes dial, if it is not that of --raft")
	flags.Func("join", "the `addresses`, with commas between, of the nodes that form the cluster", func(list string) error {
		node.Join = strings.Fields(strings.ReplaceAll(list, ",", " "))
		return nil
	})
	flags.BoolVar(&node.NonVoter, "non-voter", false, "serve reads and subscriptions, but never vote or lead")
	flags.Func("raft-log", "the `size` of log to keep for nodes that are behind (default 64MB)", func(size string) (err error) {
		node.LogSize, err = units.RAMInBytes(size)
		return err
	})
}

// reachable returns an address at which this machine's clients find a listener.
func reachable(addr net.TCPAddr) *net.TCPAddr {
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return &addr
}

// parseFlags takes each flag from the arguments or else from its EDDY_* variable.
func parseFlags(flags *flag.FlagSet, args []string) (err error) {
	flags.VisitAll(func(f *flag.Flag) {
		variable := "EDDY_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		f.Usage += " [" + variable + "]"
		if value := os.Getenv(variable); value != "" {
			err = errors.Join(err, f.Value.Set(value))
		}
	})
	if err != nil {
		return err
	}
	return parseArguments(flags, args)
}

func parseArguments(flags *flag.FlagSet, args []string) error {
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	if err != nil {
		return errUsage
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return nil
}
