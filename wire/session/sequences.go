package session

import (
	"context"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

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

// openSequence is a sequence that a run has locked, so that its definition stays.
type openSequence struct {
	*schema.Sequence
	written string
	// checked is the privileges of which the role was found to have one.
	checked schema.Privileges
	counter *storage.Counter
}

// relation finds a relation as regclass does: by its name in SQL, or by its OID.
func (h host) relation(written string) (schema.Object, error) {
	if oid, err := strconv.ParseUint(written, 10, 32); err == nil {
		if object := h.tx.Catalog().Object(schema.ID(oid)); object != nil && object.Head().Database == h.database {
			return object, nil
		}
		return nil, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", oid)
	}
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 || len(parts) > 2 {
		return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	name := schema.Name{Database: h.database, Name: parts[len(parts)-1]}
	if len(parts) == 2 {
		name.Schema = parts[0]
	}
	if err := h.call.Rights.RequireUsage(name.Schema); err != nil {
		return nil, err
	}
	if object, _ := h.tx.Catalog().Search(name, h.call.SearchPath); object != nil {
		return object, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" does not exist", name.Name)
}

// sequence finds one on which the role has any of some privileges, or any at all if there are none.
func (h host) sequence(written string, anyOf schema.Privileges) (*schema.Sequence, error) {
	object, err := h.relation(written)
	if sequence, ok := object.(*schema.Sequence); ok && anyOf != 0 {
		return sequence, h.call.Rights.Require(sequence, anyOf)
	} else if ok || err != nil {
		return sequence, err
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a sequence", object.Head().Name.Name)
}

func (h host) openSequence(ctx context.Context, function, written string, anyOf schema.Privileges) (openSequence, error) {
	for h.drawing.Sequence == nil || h.drawing.written != written || h.drawing.checked != anyOf {
		sequence, err := h.sequence(written, anyOf)
		if err == nil {
			err = h.checkWritable(function)
		}
		if err == nil {
			err = h.tx.LockTable(ctx, sequence.ID, lock.RowExclusive)
		}
		if err != nil {
			return openSequence{}, err
		}
		if h.tx.Catalog().Object(sequence.ID) == sequence { // or else it changed during the wait
			h.drawing = openSequence{sequence, written, anyOf, h.Store.Counter(sequence.Database, sequence.Counter)}
		}
	}
	return h.drawing, nil
}

func (h host) NextValue(ctx context.Context, written string, anyOf schema.Privileges) (int64, error) {
	s, err := h.openSequence(ctx, "nextval()", written, anyOf)
	if err != nil {
		return 0, err
	}
	value, ok, err := s.counter.Advance(*s.Origin, s.Steps)
	switch {
	case err != nil:
		return 0, err
	case !ok && s.Increment > 0:
		return 0, sqlerr.New(sqlerr.SequenceGeneratorLimitExceeded, "nextval: reached maximum value of sequence \"%s\" (%d)", s.Name.Name, s.Max)
	case !ok:
		return 0, sqlerr.New(sqlerr.SequenceGeneratorLimitExceeded, "nextval: reached minimum value of sequence \"%s\" (%d)", s.Name.Name, s.Min)
	}
	h.sequences.record(s.ID, value)
	h.sequences.last = s.ID
	return value, nil
}

func (h host) SetValue(ctx context.Context, written string, value int64, called bool) error {
	s, err := h.openSequence(ctx, "setval()", written, schema.Update)
	switch {
	case err != nil:
		return err
	case value < s.Min || value > s.Max:
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "setval: value %d is out of bounds for sequence \"%s\" (%d..%d)", value, s.Name.Name, s.Min, s.Max)
	case called:
		h.sequences.record(s.ID, value)
	}
	return s.counter.Set(schema.Position{Last: value, Called: called})
}

func (h host) CurrentValue(written string) (int64, error) {
	sequence, err := h.sequence(written, schema.Select|schema.Usage)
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
	sequence := h.tx.Catalog().Object(h.sequences.last)
	if sequence == nil {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return h.sequences.current[h.sequences.last], h.call.Rights.Require(sequence, schema.Select|schema.Usage)
}

func (h host) SequencePosition(written string) (schema.Position, int64, error) {
	sequence, err := h.sequence(written, 0) // the plan has needed SELECT, perhaps of a view's owner
	if err != nil {
		return schema.Position{}, 0, err
	}
	return h.Store.CounterPosition(h.call.Cancel, sequence.Database, sequence.Counter, *sequence.Origin)
}

func (h host) SerialSequence(written, column string) (string, error) {
	object, err := h.relation(written)
	if err != nil {
		return "", err
	}
	columns := schema.ColumnsOf(object)
	i := slices.IndexFunc(columns, func(c schema.Column) bool { return c.Name == column })
	if i < 0 {
		return "", sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", column, object.Head().Name.Name)
	}
	for _, sequence := range h.tx.Catalog().SequencesOf(object.Head().ID) {
		if sequence.Owner.Column == columns[i].ID {
			return parser.QuoteIdentifier(sequence.Schema) + "." + parser.QuoteIdentifier(sequence.Name.Name), nil
		}
	}
	return "", nil
}
