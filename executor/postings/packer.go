package postings

import (
	"bytes"
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/storage"
)

const (
	// maxRunSize keeps the search within a run about as short as the seek that finds it.
	maxRunSize = 512
	// openRunOverhead estimates what an openRun takes beyond its bytes.
	openRunOverhead = 128
)

// Packer writes the runs of a new index. It must be given rows in order, and be flushed.
type Packer struct {
	tx   *storage.Tx
	open map[string]*openRun // by term
	// size estimates the memory of open. The transaction counts reserved bytes for it.
	size, reserved int
}

type openRun struct{ rows, last []byte }

// NewPacker returns a Packer that writes in a transaction.
func NewPacker(tx *storage.Tx) *Packer { return &Packer{tx: tx, open: map[string]*openRun{}} }

// Add gives a term, which is the start of an entry's key, a row. It keeps neither. A row's terms must be distinct.
func (p *Packer) Add(term, row []byte) error {
	run := p.open[string(term)]
	if run == nil {
		run = &openRun{}
		p.open[string(term)] = run
		p.size += openRunOverhead + len(term) + len(row)
	}
	before := cap(run.rows)
	run.rows = appendRow(run.rows, run.last, row)
	run.last = append(run.last[:0], row...)
	p.size += cap(run.rows) - before
	if len(run.rows) >= maxRunSize {
		if err := p.write(string(term), run); err != nil {
			return err
		}
	}
	if p.size <= p.reserved {
		return nil
	}
	if p.size > p.tx.WriteBufferSize()/4 {
		return p.Flush()
	}
	more := 2*p.size - p.reserved
	p.reserved += more
	return p.tx.Reserve(more)
}

// write ends a run, whose memory can then take the next.
func (p *Packer) write(term string, run *openRun) error {
	if len(run.rows) == 0 {
		return nil
	}
	w := storage.Write{Key: indexing.RunKey(append([]byte(term), run.last...)), Value: bytes.Clone(run.rows)}
	run.rows = run.rows[:0]
	run.last = run.last[:0]
	return p.tx.Write(w)
}

// Flush ends all runs.
func (p *Packer) Flush() error {
	for _, term := range slices.Sorted(maps.Keys(p.open)) {
		if err := p.write(term, p.open[term]); err != nil {
			return err
		}
	}
	p.tx.Unreserve(p.reserved)
	*p = *NewPacker(p.tx)
	return nil
}
