package cluster

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// A record goes into the log in parts, so that one of any size needs little memory and holds up no heartbeat.
const partSize, partsInFlight = 256 << 10, 32

// partHeader starts each entry of the log.
type partHeader struct {
	// Term is the one in which the record was numbered. In an entry of another, it has no effect.
	Term uint64
	// Number counts a record's parts from 0.
	Number uint32
	Last   bool
}

var partHeaderSize = binary.Size(partHeader{})

var errOutcomeUnknown = sqlerr.New(sqlerr.TransactionResolutionUnknown,
	"the leader was lost, and the transaction may or may not have committed").
	WithHint("Connect to the new leader, and look before you try again.")

// Replicate implements storage.Cluster.
func (n *Node) Replicate(t *storage.LeaderTerm, write func(io.Writer) error) error {
	n.replicating.Store(true)
	defer n.stateChanged.broadcast()
	defer n.replicating.Store(false)
	w := &partWriter{raft: n.raft, header: partHeader{Term: t.Number}, part: make([]byte, partHeaderSize)}
	err := write(w)
	if err == nil {
		err = w.finish()
	}
	if err == nil {
		return nil
	}
	t.End()
	if own, ok := errors.AsType[*sqlerr.Error](err); ok { // the record could not be read
		return own
	}
	if !w.header.Last || errors.Is(err, raft.ErrNotLeader) || errors.Is(err, errAbandonedPart) {
		return n.NotLeader()
	}
	n.logger.Warn("the outcome of a commit is unknown", "cause", err)
	return errOutcomeUnknown
}

// partWriter proposes what is written to it.
type partWriter struct {
	raft     *raft.Raft
	header   partHeader
	part     []byte
	inFlight []raft.ApplyFuture
}

func (w *partWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		n := min(len(data)-written, partSize-len(w.part))
		w.part = append(w.part, data[written:written+n]...)
		written += n
		if len(w.part) == partSize {
			w.propose()
			w.part = make([]byte, partHeaderSize, partSize)
			err = w.await(partsInFlight)
		}
	}
	return written, err
}

func (w *partWriter) finish() error {
	if err := w.await(0); err != nil { // so that only the last part can leave any doubt
		return err
	}
	w.header.Last = true
	w.propose()
	return w.await(0)
}

func (w *partWriter) propose() {
	_, _ = binary.Encode(w.part, binary.BigEndian, w.header) // which has room
	w.inFlight = append(w.inFlight, w.raft.Apply(w.part, 0))
	w.header.Number++
}

// await returns once at most so many parts are in flight.
func (w *partWriter) await(inFlight int) error {
	for ; len(w.inFlight) > inFlight; w.inFlight = w.inFlight[1:] {
		if err := w.inFlight[0].Error(); err != nil {
			return err
		}
		if refusal, refused := w.inFlight[0].Response().(error); refused {
			return refusal
		}
	}
	return nil
}
