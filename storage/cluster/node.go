package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/storage"
)

const (
	// heartbeatTimeout is how long a follower goes without a heartbeat before it may stand for election,
	// which it does within three times that. A leader without a majority for as long steps down.
	heartbeatTimeout = 750 * time.Millisecond
	// commitDelay is Raft's CommitTimeout: followers hear of the last commit of a burst within one or two of them.
	commitDelay = 2 * time.Millisecond
	// retryPause comes before another attempt to reach a node.
	retryPause = 50 * time.Millisecond

	// cachedEntries spares the leader reading back what it has just logged.
	cachedEntries = 64
)

// Node is one member of a cluster, with its store. It implements storage.Cluster.
type Node struct {
	Store *storage.Store

	options      Options
	logger       *slog.Logger
	raft         *raft.Raft
	log          *raftLog
	snapshots    *snapshots
	stateMachine *stateMachine
	network      *network
	transport    *transport
	server       *http.Server
	client       *http.Client

	ctx  context.Context // lasts until Close
	stop context.CancelFunc
	work sync.WaitGroup
	// stateChanged is broadcast whenever anything happens that somebody might wait for.
	stateChanged condition

	// serving is the term in which the node's LeaderServices have started. It may be over, or nil.
	serving atomic.Pointer[storage.LeaderTerm]
	// leases are those of advisory locks in the last term that the node led. It may be nil.
	leases atomic.Pointer[leaseTable]
	// replicating is set while the pipeline waits for a record to be applied.
	replicating atomic.Bool
	// expectedVoters is how many voters a cluster that this node has bootstrapped needs before it first commits.
	expectedVoters atomic.Int32
	admitting      sync.Mutex
	leaderTracker  leaderTracker
	readIndexQueue readIndexQueue
	statusCache    statusCache
}

// Open opens a data folder as a node's, and applies what its log holds. It answers nobody until Start.
func Open(options Options, stored storage.Options) (_ *Node, err error) {
	n := &Node{options: options, logger: stored.Logger}
	if err := n.options.complete(); err != nil {
		return nil, err
	}
	n.ctx, n.stop = context.WithCancel(context.Background())
	var undo []func() error
	defer func() {
		for i := len(undo) - 1; err != nil && i >= 0; i-- {
			err = errors.Join(err, undo[i]())
		}
	}()
	n.network, err = listen(n.options, n.logger)
	if err != nil {
		return nil, fmt.Errorf("--raft: %w", err)
	}
	undo = append(undo, n.network.close)
	dir := filepath.Join(stored.Dir, storage.ClusterDir)
	stored.Cluster = n
	stored.Rebuildable = hasSnapshot(dir)
	n.Store, err = storage.Open(stored)
	if err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	undo = append(undo, n.Store.Close)
	if err := Check(stored.Dir, n.Store.LogIndex()); err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	n.log, err = openLog(dir, n.options.ID)
	if err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	undo = append(undo, n.log.Close)
	n.snapshots, err = openSnapshots(filepath.Join(dir, snapshotsDir))
	if err != nil {
		return nil, err
	}
	n.client = newClient(n.network)
	n.readIndexQueue.due = make(chan struct{}, 1)
	n.leaderTracker.start(n.ctx, n.errNoQuorum)
	return n, n.startRaft()
}

func (n *Node) startRaft() error {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(n.options.ID)
	config.Logger = raftLogger(n.logger)
	config.HeartbeatTimeout = heartbeatTimeout
	config.ElectionTimeout = heartbeatTimeout
	config.LeaderLeaseTimeout = heartbeatTimeout
	config.CommitTimeout = commitDelay
	config.MaxAppendEntries = partsInFlight
	config.SnapshotThreshold = math.MaxUint64 // as compactLog goes by bytes
	config.ShutdownOnRemove = false
	config.NoLegacyTelemetry = true
	config.BatchApplyCh = true
	if err := n.log.dropIfBehind(n.snapshots.latestIndex()); err != nil {
		return err
	}
	cached, err := raft.NewLogCache(cachedEntries, n.log)
	if err != nil {
		return err
	}
	n.network.admit(n.log.cluster())
	n.stateMachine = newStateMachine(n, cached)
	n.transport = newTransport(n, config.Logger)
	n.raft, err = raft.NewRaft(config, n.stateMachine, cached, n.log, n.snapshots, n.transport)
	if err != nil {
		return errors.Join(err, n.transport.Close())
	}
	return nil
}

// LeaderServices starts what only a leader does. Its context ends with the term.
type LeaderServices func(context.Context) (stop func() error, err error)

// Start has the node take its place in the cluster, and start services whenever it comes to lead.
// Clients reach it at an address. Calling stopServices stops them for good.
func (n *Node) Start(clients *net.TCPAddr, services LeaderServices) (stopServices func()) {
	n.options.clientAddress = clients.String()
	n.server = n.newServer()
	if clients.IP.IsUnspecified() {
		host, _, _ := net.SplitHostPort(n.options.Advertise)
		n.options.clientAddress = net.JoinHostPort(host, strconv.Itoa(clients.Port))
	}
	n.logger.Info("listening for other nodes", "node", n.ID(), "raft", n.network.listener.Addr())
	n.work.Go(func() { _ = n.server.Serve(n.network.calls) }) // until it is closed
	for _, loop := range []func(){n.network.serve, n.followLeaders, n.sendReadIndexRequests, n.compactLog, n.syncStore} {
		n.work.Go(loop)
	}
	ctx, cancel := context.WithCancel(n.ctx)
	var committing sync.WaitGroup // which must be over by Close, as Raft may never answer a proposal that its shutdown overtakes
	committing.Go(func() { n.join(ctx) })
	committing.Go(func() { n.lead(ctx, services) })
	return func() {
		cancel()
		committing.Wait()
	}
}

// Close hands over the lead, if the node has it, and closes the store.
func (n *Node) Close() (err error) {
	n.stop()
	if n.server != nil {
		err = n.closeServer()
	}
	if resignErr := n.Store.Resign(); resignErr != nil {
		n.logger.Warn("sequences will skip the numbers that this node had reserved", "cause", resignErr)
	}
	if n.raft.State() == raft.Leader && len(n.voters()) > 1 {
		if err := n.raft.LeadershipTransfer().Error(); err != nil {
			n.logger.Warn("the other nodes will have to elect a leader", "cause", err)
		}
	}
	stopped := n.raft.Shutdown()
	err = errors.Join(err, n.network.close(), stopped.Error()) // closing the connections ends the calls that Raft waits for
	n.work.Wait()
	return errors.Join(err, n.log.Close(), n.Store.Close())
}

// ID implements storage.Cluster.
func (n *Node) ID() string { return n.options.ID }

// pause waits for retryPause, and reports false if ctx ends first.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(retryPause):
		return true
	case <-ctx.Done():
		return false
	}
}

// mergeContexts returns a context that ends when either of two does, with the same cause.
func mergeContexts(a, b context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(a)
	if b.Err() != nil {
		cancel(context.Cause(b))
	}
	stop := context.AfterFunc(b, func() { cancel(context.Cause(b)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
