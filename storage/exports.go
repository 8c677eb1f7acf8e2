package storage

import (
	"crypto/rand"
	"sync"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxExports bounds the snapshots that one transaction exports, each of which keeps old rows on the disk.
const MaxExports = 1000

// exports holds the snapshots that this node's open transactions have exported, by name.
type exports struct {
	mu     sync.Mutex
	byName map[string]export
}

type export struct {
	snapshot *Snapshot
	database schema.ID
	// term is set if the exporter is Serializable, and so has pinned the snapshot in that term's history.
	term *LeaderTerm
}

// ExportSnapshot names a view's snapshot, without the transaction's own writes, until the transaction ends.
func (tx *Tx) ExportSnapshot(view *View, database schema.ID) (string, error) {
	if len(tx.exported) >= MaxExports {
		return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "a transaction can export at most %d snapshots", MaxExports)
	}
	exported := export{snapshot: view.snapshot.Retain(), database: database}
	if tx.reads != nil {
		exported.term = tx.term
	}
	name := rand.Text()
	all := &tx.store.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byName == nil {
		all.byName = map[string]export{}
	}
	all.byName[name] = exported
	tx.exported = append(tx.exported, name)
	return name, nil
}

// ImportSnapshot starts a transaction that keeps its snapshot, at one that has been exported.
func (tx *Tx) ImportSnapshot(name string, database schema.ID) error {
	all := &tx.store.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	exported, exists := all.byName[name]
	checksReads := tx.Isolation == Serializable && !tx.term.Over()
	switch {
	case !exists:
		return sqlerr.New(sqlerr.InvalidParameterValue, "invalid snapshot identifier: \"%s\"", name)
	case exported.database != database:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot import a snapshot from a different database")
	case checksReads && exported.term != tx.term:
		const message = "a serializable transaction cannot import a snapshot from a non-serializable transaction"
		return sqlerr.New(sqlerr.FeatureNotSupported, message)
	case checksReads:
		tx.term.history.pinAgain(exported.snapshot.Seq)
		tx.reads = &ReadSet{}
	}
	tx.started = true
	tx.snapshot = exported.snapshot.Retain()
	return nil
}

func (tx *Tx) withdrawExports() {
	if tx.exported == nil {
		return
	}
	all := &tx.store.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, name := range tx.exported {
		all.byName[name].snapshot.Release()
		delete(all.byName, name)
	}
	tx.exported = nil
}
