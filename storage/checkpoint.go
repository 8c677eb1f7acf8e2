package storage

import (
	"bytes"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
)

// Checkpoint makes a folder, on the same disk, that shares the store's files as they are now.
func (s *Store) Checkpoint(dir string) error {
	if err := s.folder.db.Flush(); err != nil { // which leaves little to copy while commits wait
		return err
	}
	s.applying.Lock()
	defer s.applying.Unlock()
	return s.folder.db.Checkpoint(dir, pebble.WithFlushedWAL())
}

// Install brings the store up to a checkpoint, unless it has got that far. It does so by one commit that
// has the checkpoint's number and writes what differs, so readers and listeners go on as after any other.
func (s *Store) Install(dir string) (err error) {
	s.applying.Lock()
	defer s.applying.Unlock()
	options := s.folder.options.Clone()
	options.ReadOnly = true
	db, err := pebble.Open(dir, options)
	if err != nil {
		return err
	}
	wanted := db.NewSnapshot()
	defer func() { err = errors.Join(err, wanted.Close(), db.Close()) }()
	meta, err := readKey(wanted, metaKey)
	commit := &Commit{Snapshot: decodeMeta(meta), WriteSet: &WriteSet{Installed: true}}
	if err != nil || commit.Seq <= s.latest.Seq {
		return err
	}
	bulk := newBulk(s.folder, nil)
	defer bulk.discard()
	err = differences(s.latest.data, wanted, func(key, old, value []byte) error {
		if isBulkKey(key) {
			return bulk.add(key, value)
		}
		commit.Writes = append(commit.Writes, Write{Key: bytes.Clone(key), Old: bytes.Clone(old), Value: bytes.Clone(value)})
		return nil
	})
	if err == nil {
		commit.Catalog, err = catalogAfter(s.latest.Catalog, commit.WriteSet)
	}
	if err != nil {
		return err
	}
	commit.findAffected(bulk, s.latest.Catalog)
	if err := s.apply(commit, bulk, true); err != nil {
		s.folder.failed.fatal(err)
	}
	s.publish(commit)
	return s.sizes.load(commit.Snapshot)
}

// findAffected works out from an installed commit's keys which tables it changes and whom to notify.
func (c *Commit) findAffected(b *bulk, before *schema.Catalog) {
	for _, last := range b.last {
		c.DirtySpans = append(c.DirtySpans, PrefixSpan(last[:PrefixLength]))
	}
	c.notify = []schema.ID{schema.CatalogID, schema.TickID, schema.MessagesID}
	for _, catalog := range [...]*schema.Catalog{before, c.Catalog} {
		for object := range catalog.Objects() {
			switch object := object.(type) {
			case *schema.Capture:
				c.notify = append(c.notify, object.ID)
			case *schema.Table:
				if object.IsCatalog() {
					continue
				}
				if rows := RowSpan(object); object == schema.Changes || b.hasIndex(rows.Start) || len(c.Within(rows)) > 0 {
					c.Tables = append(c.Tables, object.ID)
				}
			}
		}
	}
	slices.Sort(c.Tables)
	c.Tables = slices.Compact(c.Tables)
}

// differences visits, in order, each key that has not the same value in two versions. A missing value is nil.
func differences(from, to *pebble.Snapshot, visit func(key, old, value []byte) error) error {
	deleted := func(key, old []byte) error { return visit(key, old, nil) }
	return withCursor(from, everyKey, false, func(olds cursor) error {
		err := withCursor(to, everyKey, false, func(news cursor) error {
			return news.visitUntil(nil, func(key, value []byte) error {
				if err := olds.visitBefore(key, deleted); err != nil {
					return err
				}
				if !olds.isAt(key) {
					return visit(key, nil, value)
				}
				defer olds.advance()
				old, err := olds.ValueAndErr()
				if err != nil || bytes.Equal(old, value) {
					return readError(err)
				}
				return visit(key, old, value)
			})
		})
		if err != nil {
			return err
		}
		return olds.visitUntil(nil, deleted)
	})
}
