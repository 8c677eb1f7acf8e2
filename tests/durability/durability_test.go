package durability

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

var (
	cuts   = flag.Int("cuts", 40, "how often the power is cut")
	stride = flag.Int64("stride", 9, "every so many writes and syncs are made to fail")
)

// cutsPerDisk lets recoveries, flushes and compactions meet cuts too.
const cutsPerDisk = 10

// machine is a disk's contents, and what clients have been told of them.
type machine struct {
	t     *testing.T
	files *vfs.MemFS
	known knowledge
}

func newMachine(t *testing.T) *machine { return &machine{t: t, files: vfs.NewStrictMem()} }

func (m *machine) config(fs vfs.FS) server.Config {
	return server.Config{DataDir: "data", Listen: "127.0.0.1:0", FS: fs, Memory: server.MinMemory, Logger: slog.New(slog.DiscardHandler)}
}

// serve runs a server under the load, and ends with a power cut. It reports whether the server halted.
func (m *machine) serve(d *disk, random *rand.Rand, transactions int) (halted bool) {
	ctx, halt := context.WithCancel(m.t.Context())
	defer halt()
	config := m.config(d)
	config.Halt = func(error) {
		halt()
		select {}
	}
	unlessHalted := func(do func() *server.Server) *server.Server {
		done := make(chan *server.Server, 1)
		go func() { done <- do() }()
		select {
		case running := <-done:
			return running
		case <-ctx.Done():
			return nil
		}
	}
	running := unlessHalted(func() *server.Server {
		running, _ := server.Start(config) // a fault may make it fail
		return running
	})
	if running != nil {
		load{&m.known, m.t, harness.Endpoint{Addr: running.Addr().String(), Database: "postgres"}.URL(), d}.run(ctx, random, transactions)
		d.cutPower()
		unlessHalted(func() *server.Server {
			_ = running.Close()
			return nil
		})
	}
	d.inUse.Lock()
	return ctx.Err() != nil
}

// recover gives the machine a disk with what was synced, and checks that.
func (m *machine) recover() {
	m.t.Helper()
	m.files.ResetToSyncedState()
	m.files.SetIgnoreSyncs(false)
	examined := vfs.NewMem() // so that the next server has a recovery of its own to do
	if _, err := vfs.Clone(m.files, examined, "data", "data"); err != nil {
		m.t.Fatal(err)
	}
	eddy := harness.StartEddy(m.t, harness.WithFS(examined), harness.WithMemory(server.MinMemory))
	m.known.verify(m.t, eddy.Connect(m.t))
	eddy.Stop()
	if _, err := server.Check(m.config(examined), func(_, _ int64) {}); err != nil {
		m.t.Fatal(err)
	}
}

func TestPowerLoss(t *testing.T) {
	for seed := range uint64(*cuts / cutsPerDisk) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m, random := newMachine(t), rand.New(rand.NewPCG(seed, 0))
			for range cutsPerDisk {
				d, at := &disk{MemFS: m.files}, 1+random.Int64N(300)
				d.fault = func(operation int64) error {
					if operation >= at {
						d.cutPower()
					}
					return nil
				}
				if m.serve(d, random, 1000) {
					t.Fatal("the server halted")
				}
				m.recover()
			}
			if m.known.latest == [writers]int{} {
				t.Error("no transaction was ever acknowledged")
			}
		})
	}
}

func TestFailedWrites(t *testing.T) {
	for name, fault := range map[string]func(operation, at int64) error{
		"once": func(operation, at int64) error {
			if operation == at {
				return errors.New("input/output error")
			}
			return nil
		},
		"full disk": func(operation, at int64) error {
			if operation >= at {
				return syscall.ENOSPC
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			halts := 0
			for at, reached := int64(1), true; reached && !t.Failed(); at += *stride {
				m := newMachine(t)
				d := &disk{MemFS: m.files, fault: func(operation int64) error { return fault(operation, at) }}
				if m.serve(d, rand.New(rand.NewPCG(0, 0)), 15) {
					halts++
				}
				reached = d.operations.Load() >= at
				m.recover()
			}
			t.Logf("%d halts", halts)
			if halts == 0 {
				t.Error("no fault halted the server")
			}
		})
	}
}
