package storage

import "bytes"

// numberedWrite is a write whose value depends on the number of its own commit.
type numberedWrite struct {
	key   []byte
	value func(seq int64) []byte
}

// WriteCommitNumber has the pipeline replace what the transaction has written to a key of one of the
// server's own tables, once the commit has its number. It holds for one key, and value must be quick.
func (tx *Tx) WriteCommitNumber(key []byte, value func(seq int64) []byte) {
	tx.numbered = &numberedWrite{key: key, value: value}
}

// CommitNumber returns the number of the transaction's commit, or 0 if it has made none.
func (tx *Tx) CommitNumber() int64 { return tx.committed }

func (tx *Tx) submit(p *proposal) error {
	if err := tx.store.submit(p); err != nil {
		return err
	}
	tx.committed = p.seq
	return nil
}

func (p *proposal) setNumber(seq int64) {
	p.seq = seq
	if p.numbered == nil {
		return
	}
	writes := p.writes.Within(PrefixSpan(p.numbered.key))
	if len(writes) > 0 && bytes.Equal(writes[0].Key, p.numbered.key) {
		writes[0].Value = p.numbered.value(seq)
	}
}
