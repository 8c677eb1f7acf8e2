package storage

import (
	"encoding/json"
	"fmt"
	"math"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/sql/schema"
)

const maxCachedLayouts = 1024

// layouts is keyed by contents, so it holds for every store and snapshot.
var layouts, _ = lru.New[digest, *Layout](maxCachedLayouts) // fails only for a size of zero

// LogHead returns the head of a database's log.
func (v *View) LogHead(database schema.ID) (LogHead, error) {
	value, err := v.Get(AppendPrefix(nil, database, logHeadID))
	if value == nil {
		return LogHead{}, err
	}
	return LogHead{Latest: decodeInt(value), Bytes: decodeInt(value[8:]), Cleared: decodeInt(value[16:])}, nil
}

// LogTail returns the tail of a database's log.
func (v *View) LogTail(database schema.ID) (tail LogTail, err error) {
	value, err := v.Get(AppendPrefix(nil, database, logTailID))
	if value != nil {
		err = json.Unmarshal(value, &tail)
	}
	return tail, err
}

// LastUncaptured returns the last change to a table of some name that was not captured. If there is none, its Event is -1.
func (v *View) LastUncaptured(table schema.Name) (UncapturedChange, error) {
	value, err := v.Get(uncapturedKey(table))
	if value == nil {
		return UncapturedChange{Event: -1}, err
	}
	return UncapturedChange{Event: decodeInt(value), Commit: decodeInt(value[8:])}, nil
}

// LastGrants returns those with which an event's table was dropped. Format 1 kept only the event's own.
func (v *View) LastGrants(table *Layout) (access schema.Access, err error) {
	value, err := v.Get(lastGrantsKey(table.Header))
	if value == nil {
		return table.Access, err
	}
	err = json.Unmarshal(value, &access)
	return access, err
}

// Position returns the stored position of a reader.
func (v *View) Position(reader *schema.Capture) (int64, error) {
	value, err := v.Get(PositionKey(reader))
	return decodeInt(value), err
}

// Position returns the latest position of a reader that is locked, and false if the
// reader is gone or has none yet.
func (tx *Tx) Position(reader *schema.Capture) (int64, bool, error) {
	value, err := tx.Current(PositionKey(reader))
	return decodeInt(value), value != nil, err
}

// ScanLog calls visit for each event after a seq, until it fails. The record can be
// kept by copying it, and decoded again.
func (v *View) ScanLog(database schema.ID, after int64, visit func(e *Event, record []byte) error) error {
	decoder := v.NewEventDecoder(database)
	return v.Scan(eventSpan(database, after, math.MaxInt64), false, func(_, record []byte) error {
		event, err := decoder.Decode(record)
		if err != nil {
			return err
		}
		return visit(event, record)
	})
}

// EventDecoder reads the records of one database's log.
type EventDecoder struct {
	view     *View
	database schema.ID
	event    Event
	// layout and oldLayout are those of event.
	layout, oldLayout digest
}

// NewEventDecoder returns a decoder that lasts as long as the view.
func (v *View) NewEventDecoder(database schema.ID) *EventDecoder {
	return &EventDecoder{view: v, database: database}
}

// Decode returns an event that lasts as long as record, and until the next call.
func (d *EventDecoder) Decode(record []byte) (_ *Event, err error) {
	e := &d.event
	layout, oldLayout := decodeEvent(e, record)
	if layout == d.layout && oldLayout == d.oldLayout && e.Table != nil {
		return e, nil
	}
	e.Table, err = d.loadLayout(layout)
	if err != nil {
		return nil, err
	}
	e.OldTable = e.Table
	if oldLayout != layout {
		e.OldTable, err = d.loadLayout(oldLayout)
		if err != nil {
			return nil, err
		}
	}
	d.layout, d.oldLayout = layout, oldLayout
	return e, nil
}

func (d *EventDecoder) loadLayout(id digest) (*Layout, error) {
	if layout, ok := layouts.Get(id); ok {
		return layout, nil
	}
	encoded, err := d.view.Get(layoutKey(d.database, id))
	if err != nil {
		return nil, fmt.Errorf("layout of a logged table: %w", err)
	}
	layout, err := decodeLayout(encoded)
	if err == nil {
		layouts.Add(id, layout)
	}
	return layout, err
}
