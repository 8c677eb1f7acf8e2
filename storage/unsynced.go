package storage

import (
	"encoding/binary"
	"errors"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
)

// Temporary objects are dropped at start-up, so a commit that touches nothing else is published without a sync.
// A crash may take it back, which is safe for these reasons:
//
//   - The log is sequential. Only commits after the last sync are lost, and a durable commit syncs all before it.
//   - The watermark moves only with a sync, and a record that follows an unsynced one says so. Recovery takes no such loss for damage.
//   - Clients may have seen the lost commits' numbers. So an unsynced commit takes only a number that a synced one
//     has reserved, and start-up skips what is left of the reservation. Close gives it back.
//
// In a cluster every commit is synced, in Raft's log: the nodes number commits alike only if all have them all.

// reservedCommits is how many numbers a synced commit reserves for unsynced ones.
const reservedCommits = 1 << 20

// durability says when a commit must reach the disk.
type durability uint8

const (
	// syncNow is before it is published.
	syncNow durability = iota
	// syncNever is for temporary objects. The first such commit is synced all the same, to reserve numbers.
	syncNever
	// syncWithNext is for what matters only to later commits. It uses reserved numbers but does not begin
	// to reserve them, so that a store without temporary objects skips none after a crash.
	syncWithNext
)

// planSync decides whether a numbered commit needs a sync, and what it reserves.
func planSync(commit *Commit, last *Snapshot, wanted durability) {
	commit.reserved = last.reserved
	commit.needsSync = wanted == syncNow || commit.Seq > last.reserved
	if commit.needsSync && (wanted == syncNever || last.reserved != 0) {
		commit.reserved = commit.Seq + reservedCommits
	}
}

// durability returns syncNever if the transaction has touched nothing but temporary objects.
// A large one is written as table files, which Pebble always syncs.
func (tx *Tx) durability(p *proposal) durability {
	if p.large || tx.definesPermanent || len(tx.dropped) > tx.droppedTemporary || len(tx.messages) > 0 {
		return syncNow
	}
	catalog := tx.Catalog()
	var checked schema.ID
	for _, w := range p.writes.Writes {
		if w.Key[0] == catalogTag {
			continue
		}
		if w.Key[0] != dataTag {
			return syncNow
		}
		id := schema.ID(binary.BigEndian.Uint32(w.Key[PrefixLength-4:]))
		if (checked == 0 || id != checked) && !catalog.IsTemporaryStorage(id) {
			return syncNow
		}
		checked = id
	}
	return syncNever
}

// skipReservedCommits moves the last commit's number past all that may have been published before a crash.
func (f *folder) skipReservedCommits() error {
	data := f.db.NewSnapshot()
	stored, err := readKey(data, metaKey)
	err = errors.Join(err, data.Close())
	last := decodeMeta(stored)
	if err != nil || last.reserved == 0 {
		return err
	}
	last.skipped = max(0, last.reserved-last.Seq-1)
	last.Seq += last.skipped + 1
	last.reserved = 0
	return f.db.Set(metaKey, encodeMeta(last), pebble.Sync)
}

// releaseReservedCommits gives back the numbers that have not been used. A flush must follow.
func (f *folder) releaseReservedCommits(last *Snapshot) error {
	if last.reserved == 0 {
		return nil
	}
	defer f.failed.haltOnPanic()
	batch := f.db.NewBatch()
	markAfterUnsynced(batch)
	_ = batch.Set(metaKey, encodeMeta(&Snapshot{Seq: last.Seq, Time: last.Time}), nil)
	if err := batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	return batch.Close()
}
