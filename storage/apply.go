package storage

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
)

// apply writes a commit atomically and takes its snapshot.
func (s *Store) apply(commit *Commit, bulk *bulk, sync bool) (err error) {
	defer s.folder.failed.haltOnPanic()
	for _, span := range commit.dropped {
		s.folder.hot.invalidate(span, commit.Seq)
	}
	s.maxKeys.update(commit.WriteSet, bulk)
	s.folder.tombstones.update(commit, bulk)
	if bulk != nil {
		err = s.applyBulk(commit, bulk)
	} else {
		err = s.applyBatch(commit, sync)
	}
	if err == nil && sync {
		err = s.folder.markDurable(commit.Seq)
	}
	if err == nil {
		commit.data = s.folder.db.NewSnapshot()
		commit.folder = s.folder
	}
	return err
}

func (s *Store) applyBatch(commit *Commit, sync bool) error {
	batch := s.folder.db.NewBatch()
	// Only an indexed batch can fail to record an operation.
	if s.unsynced {
		markAfterUnsynced(batch)
	}
	s.unsynced = !sync
	for _, key := range commit.droppedKeys {
		_ = batch.Delete(key, nil)
	}
	if commit.droppedKeys == nil {
		for _, span := range commit.dropped {
			_ = batch.DeleteRange(span.Start, span.End, nil)
		}
	}
	s.eachWrite(commit, nil, func(key, value []byte) {
		s.folder.hot.write(key, value, commit.Seq)
		if value == nil {
			_ = batch.Delete(key, nil)
		} else {
			_ = batch.Set(key, value, nil)
		}
	})
	if err := batch.Commit(&pebble.WriteOptions{Sync: sync}); err != nil {
		return err
	}
	return batch.Close()
}

// applyBulk also makes the earlier commits durable: Pebble first flushes them, as it finds metaKey among their keys.
func (s *Store) applyBulk(commit *Commit, bulk *bulk) error {
	for _, last := range bulk.last {
		s.folder.hot.invalidate(PrefixSpan(last[:PrefixLength]), commit.Seq)
	}
	var rest []Write
	s.eachWrite(commit, bulk, func(key, value []byte) {
		if !bulk.has(key) {
			s.folder.hot.write(key, value, commit.Seq)
			rest = append(rest, Write{Key: key, Value: value})
		}
	})
	return bulk.ingest(commit.dropped, rest)
}

// eachWrite gives a commit's listed writes, and then the pipeline's own bookkeeping.
func (s *Store) eachWrite(commit *Commit, bulk *bulk, put func(key, value []byte)) {
	for _, w := range commit.Writes {
		put(w.Key, w.Value)
	}
	s.sizes.count(commit.WriteSet, bulk, put)
	for _, watch := range commit.watches {
		put(AppendPrefix(nil, commit.Catalog.Object(watch).Head().Database, watch), encodeInt(commit.Seq))
	}
	put(metaKey, encodeMeta(commit.Snapshot))
}

func (s *Store) publish(commit *Commit) {
	s.mu.Lock()
	previous := s.latest
	s.latest = commit.Retain()
	for _, table := range commit.Tables {
		activity := s.activity[table]
		activity.Changed = commit.Seq
		if slices.Contains(commit.Rekeyed, table) {
			activity.Rekeyed = commit.Seq
		}
		s.activity[table] = activity
		if len(commit.dropped) > 0 && commit.Catalog.Object(table) == nil {
			delete(s.activity, table)
		}
	}
	s.mu.Unlock()
	previous.Release()
	s.Notifiers.enqueue(commit)
}

// LastSeen returns the last commit in view that changed one of a watch's tables,
// or 0.
func LastSeen(view *View, watch *schema.Watch) (int64, error) {
	value, err := view.Get(AppendPrefix(nil, watch.Database, watch.ID))
	return decodeInt(value), err
}

func encodeInt(n int64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(n)) }

// decodeInt reads a missing value as 0.
func decodeInt(value []byte) int64 {
	if value == nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(value))
}

func encodeMeta(s *Snapshot) []byte {
	meta := binary.BigEndian.AppendUint64(make([]byte, 0, 32), uint64(s.Seq))
	meta = binary.BigEndian.AppendUint64(meta, uint64(s.Time.UnixMicro()))
	meta = binary.AppendUvarint(meta, s.logIndex)
	if s.reserved != 0 || s.skipped != 0 {
		meta = binary.AppendUvarint(meta, uint64(s.reserved))
		meta = binary.AppendUvarint(meta, uint64(s.skipped))
	}
	return meta
}

// decodeMeta returns a Snapshot without data or a catalog. For nil it is that of an empty store.
func decodeMeta(value []byte) *Snapshot {
	if value == nil {
		return &Snapshot{}
	}
	rest := value[16:]
	next := func() uint64 { // a field that is left out is 0
		n, size := binary.Uvarint(rest)
		rest = rest[max(size, 0):]
		return n
	}
	s := &Snapshot{Seq: decodeInt(value), Time: time.UnixMicro(decodeInt(value[8:]))}
	s.logIndex = next()
	s.reserved = int64(next())
	s.skipped = int64(next())
	return s
}
