package cluster

import (
	"encoding/binary"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// entryOverhead estimates what an entry takes in the log beyond its data.
const entryOverhead = 64

const syncInterval = time.Second

var errAbandonedPart = errors.New("the entry is of a record that has been given up")

// stateMachine is the raft.FSM: it gives the store each record whose parts have all been committed.
type stateMachine struct {
	node *Node
	log  raft.LogStore
	// earlier are the entries with the parts so far of a record of term.
	earlier []uint64
	term    uint64

	// applied is the last entry that it has taken.
	applied atomic.Uint64
	// logged counts the bytes of the entries since the last snapshot, and full asks for the next.
	logged atomic.Int64
	full   chan struct{}
}

func newStateMachine(n *Node, log raft.LogStore) *stateMachine {
	return &stateMachine{node: n, log: log, full: make(chan struct{}, 1)}
}

// Apply returns errAbandonedPart or nil.
func (m *stateMachine) Apply(entry *raft.Log) any {
	defer m.node.stateChanged.broadcast()
	defer m.applied.Store(entry.Index)
	logged := m.logged.Add(int64(len(entry.Data) + entryOverhead))
	var header partHeader
	_, _ = binary.Decode(entry.Data, binary.BigEndian, &header) // without which the term is 0
	if header.Number == 0 || entry.Term != m.term {
		m.earlier, m.term = nil, entry.Term
	}
	if header.Term != entry.Term || int(header.Number) != len(m.earlier) {
		return errAbandonedPart
	}
	if !header.Last {
		m.earlier = append(m.earlier, entry.Index)
		return nil
	}
	m.node.Store.Apply(entry.Index, entry.Term, &partReader{log: m.log, earlier: m.earlier, last: entry.Data[partHeaderSize:]})
	m.earlier = nil
	if logged >= m.node.options.LogSize {
		select {
		case m.full <- struct{}{}:
		default:
		}
	}
	return nil
}

// partReader reads a record back from the log.
type partReader struct {
	log          raft.LogStore
	earlier      []uint64
	unread, last []byte
}

func (r *partReader) Read(into []byte) (int, error) {
	switch {
	case len(r.unread) > 0:
	case len(r.earlier) > 0:
		var entry raft.Log
		if err := r.log.GetLog(r.earlier[0], &entry); err != nil {
			return 0, err
		}
		r.unread = entry.Data[partHeaderSize:]
		r.earlier = r.earlier[1:]
	case len(r.last) > 0:
		r.unread = r.last
		r.last = nil
	default:
		return 0, io.EOF
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// Snapshot declines within a record, whose earlier parts must stay in the log.
func (m *stateMachine) Snapshot() (raft.FSMSnapshot, error) {
	if len(m.earlier) > 0 {
		return nil, raft.ErrNothingNewToSnapshot
	}
	return m, nil
}

// Persist may take in later entries than the snapshot is said to, as applying them again is harmless.
func (m *stateMachine) Persist(sink raft.SnapshotSink) error {
	return m.node.Store.Checkpoint(sink.(*snapshotSink).checkpoint())
}

func (*stateMachine) Release() {}

// Restore installs the latest snapshot, which is the one that Raft means, from its files.
func (m *stateMachine) Restore(io.ReadCloser) error {
	defer m.node.stateChanged.broadcast()
	m.earlier = nil
	m.logged.Store(0)
	before := m.node.Store.Seq()
	err := m.node.Store.Install(m.node.snapshots.latestCheckpoint())
	if after := m.node.Store.Seq(); after != before {
		m.node.logger.Info("installed a snapshot", "seq", after)
	}
	return err
}

// syncStore bounds what the store lacks after a crash. That matters only if it is then to be used without its cluster.
func (n *Node) syncStore() {
	synced := n.Store.Seq()
	for {
		select {
		case <-n.ctx.Done():
			return
		case <-time.After(syncInterval):
		}
		if seq := n.Store.Seq(); seq != synced {
			n.Store.Sync()
			synced = seq
		}
	}
}

// compactLog takes a snapshot after each LogSize bytes, and keeps the log back to the one before.
// It holds off while a node is being sent a snapshot, as that node will need what follows.
func (n *Node) compactLog() {
	for {
		select {
		case <-n.ctx.Done():
			return
		case <-n.stateMachine.full:
		}
		if logged := n.stateMachine.logged.Load(); logged >= n.options.LogSize && n.snapshots.readers.Load() == 0 {
			if n.snapshot(n.raft.LastIndex()-n.snapshots.latestIndex()) == nil { // Raft logs a failure
				n.stateMachine.logged.Add(-logged)
			}
		}
	}
}

// snapshot takes one, and keeps so many entries of the log.
func (n *Node) snapshot(kept uint64) error {
	config := n.raft.ReloadableConfig()
	config.TrailingLogs = kept
	if err := n.raft.ReloadConfig(config); err != nil {
		return err
	}
	return n.raft.Snapshot().Error()
}
