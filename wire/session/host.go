package session

import (
	"context"
	"time"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// host implements functions.Session for one run.
type host struct{ *run }

// sequenceHistory is what currval and lastval remember, by sequence.
type sequenceHistory struct {
	current map[schema.ID]int64
	last    schema.ID
}

func (h *sequenceHistory) record(id schema.ID, value int64) {
	if h.current == nil {
		h.current = map[schema.ID]int64{}
	}
	h.current[id] = value
}

func (h host) ProcessID() int32 { return h.processID }

func (h host) WallClock() time.Time { return h.now() }

func (h host) Sleep(ctx context.Context, d time.Duration) error {
	timer := h.Clock.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.Chan():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (h host) Setting(name string) (string, error) {
	_, value, err := h.setting(name)
	return value, err
}

func (h host) SetSetting(name, value string, local bool) (string, error) {
	if err := h.setSetting(name, value, local); err != nil {
		return "", err
	}
	h.call.Env = h.env()
	h.sign()
	return h.Setting(name)
}

func (h host) sequence(written string) (*schema.Sequence, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 || len(parts) > 2 {
		return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	name := schema.Name{Database: h.database, Name: parts[len(parts)-1]}
	if len(parts) == 2 {
		name.Schema = parts[0]
	}
	switch object, _ := h.tx.Catalog().Search(name, h.call.SearchPath); object := object.(type) {
	case nil:
		return nil, sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" does not exist", name.Name)
	case *schema.Sequence:
		return object, nil
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a sequence", name.Name)
}

func (h host) counter(function, written string) (*schema.Sequence, *storage.Counter, error) {
	sequence, err := h.sequence(written)
	if err != nil {
		return nil, nil, err
	}
	return sequence, h.Store.Counter(sequence.Database, sequence.Counter), h.checkWritable(function)
}

func (h host) NextValue(_ context.Context, written string) (int64, error) {
	sequence, counter, err := h.counter("nextval()", written)
	if err != nil {
		return 0, err
	}
	value, ok, err := counter.Next(sequence.Max)
	if err != nil {
		return 0, err
	} else if !ok {
		return 0, sqlerr.New(sqlerr.SequenceGeneratorLimitExceeded, "nextval: reached maximum value of sequence \"%s\" (%d)", sequence.Name.Name, sequence.Max)
	}
	h.sequences.record(sequence.ID, value)
	h.sequences.last = sequence.ID
	return value, nil
}

func (h host) SetValue(_ context.Context, written string, value int64, called bool) error {
	sequence, counter, err := h.counter("setval()", written)
	switch {
	case err != nil:
		return err
	case value < 1 || value > sequence.Max:
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "setval: value %d is out of bounds for sequence \"%s\" (1..%d)", value, sequence.Name.Name, sequence.Max)
	case !called:
		return counter.Set(value - 1)
	}
	h.sequences.record(sequence.ID, value)
	return counter.Set(value)
}

func (h host) CurrentValue(written string) (int64, error) {
	sequence, err := h.sequence(written)
	if err != nil {
		return 0, err
	}
	value, ok := h.sequences.current[sequence.ID]
	if !ok {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "currval of sequence \"%s\" is not yet defined in this session", sequence.Name.Name)
	}
	return value, nil
}

func (h host) LastValue() (int64, error) {
	if h.tx.Catalog().Object(h.sequences.last) == nil {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return h.sequences.current[h.sequences.last], nil
}
