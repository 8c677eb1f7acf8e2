package sequences

import (
	"context"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// History is what currval and lastval remember, by sequence. Its zero value is empty.
type History struct {
	current map[schema.ID]int64
	last    schema.ID
}

func (h *History) record(id schema.ID, value int64) {
	if h.current == nil {
		h.current = map[schema.ID]int64{}
	}
	h.current[id] = value
}

// Access implements functions.Sequences for one statement.
type Access struct {
	Store   *storage.Store
	Tx      *storage.Tx
	Call    *functions.Context
	History *History
	// CheckWritable refuses a function that writes, if the transaction or the node cannot.
	CheckWritable func(function string) error

	// last is the sequence that the statement used last, which it is likely to use again.
	last openSequence
}

// openSequence is a sequence that a statement has locked, so that its definition stays.
type openSequence struct {
	*schema.Sequence
	written string
	// checked is the privileges of which the role was found to have one.
	checked schema.Privileges
	counter *storage.Counter
}

// relation finds a relation as regclass does: by its name in SQL, or by its OID.
func (a *Access) relation(written string) (schema.Object, error) {
	if oid, err := strconv.ParseUint(written, 10, 32); err == nil {
		if object := a.Tx.Catalog().Object(schema.ID(oid)); object != nil && object.Head().Database == a.Call.Database {
			return object, nil
		}
		return nil, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", oid)
	}
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 || len(parts) > 2 {
		return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	name := schema.Name{Database: a.Call.Database, Name: parts[len(parts)-1]}
	if len(parts) == 2 {
		name.Schema = parts[0]
	}
	if err := a.Call.Rights.RequireUsage(name.Schema); err != nil {
		return nil, err
	}
	if object, _ := a.Tx.Catalog().Search(name, a.Call.SearchPath); object != nil {
		return object, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" does not exist", name.Name)
}

// sequence finds one on which the role has any of some privileges, or any at all if there are none.
func (a *Access) sequence(written string, anyOf schema.Privileges) (*schema.Sequence, error) {
	object, err := a.relation(written)
	if err != nil {
		return nil, err
	}
	sequence, ok := object.(*schema.Sequence)
	if !ok {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a sequence", object.Head().Name.Name)
	}
	if anyOf == 0 {
		return sequence, nil
	}
	return sequence, a.Call.Rights.Require(sequence, anyOf)
}

// open finds and locks a sequence that a function is about to change.
func (a *Access) open(ctx context.Context, function, written string, anyOf schema.Privileges) (openSequence, error) {
	for a.last.Sequence == nil || a.last.written != written || a.last.checked != anyOf {
		sequence, err := a.sequence(written, anyOf)
		if err != nil {
			return openSequence{}, err
		}
		if err := a.CheckWritable(function); err != nil {
			return openSequence{}, err
		}
		if err := a.Tx.LockTable(ctx, sequence.ID, lock.RowExclusive); err != nil {
			return openSequence{}, err
		}
		if a.Tx.Catalog().Object(sequence.ID) == sequence { // or else it changed during the wait
			counter := a.Store.CounterOf(sequence.Header, sequence.Counter)
			a.last = openSequence{Sequence: sequence, written: written, checked: anyOf, counter: counter}
		}
	}
	return a.last, nil
}

func errExhausted(s *schema.Sequence) error {
	bound, value := "maximum", s.Max
	if s.Increment < 0 {
		bound = "minimum"
		value = s.Min
	}
	return sqlerr.New(sqlerr.SequenceGeneratorLimitExceeded, "nextval: reached %s value of sequence \"%s\" (%d)", bound, s.Name.Name, value)
}

// NextValue is nextval.
func (a *Access) NextValue(ctx context.Context, written string, anyOf schema.Privileges) (int64, error) {
	s, err := a.open(ctx, "nextval()", written, anyOf)
	if err != nil {
		return 0, err
	}
	value, ok, err := s.counter.Advance(*s.Origin, s.Steps)
	if err != nil {
		return 0, err
	}
	if !ok {
		return 0, errExhausted(s.Sequence)
	}
	a.History.record(s.ID, value)
	a.History.last = s.ID
	return value, nil
}

// SetValue is setval.
func (a *Access) SetValue(ctx context.Context, written string, value int64, called bool) error {
	s, err := a.open(ctx, "setval()", written, schema.Update)
	switch {
	case err != nil:
		return err
	case value < s.Min || value > s.Max:
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "setval: value %d is out of bounds for sequence \"%s\" (%d..%d)",
			value, s.Name.Name, s.Min, s.Max)
	case called:
		a.History.record(s.ID, value)
	}
	return s.counter.Set(schema.Position{Last: value, Called: called})
}

// CurrentValue is currval.
func (a *Access) CurrentValue(written string) (int64, error) {
	sequence, err := a.sequence(written, schema.Select|schema.Usage)
	if err != nil {
		return 0, err
	}
	value, ok := a.History.current[sequence.ID]
	if !ok {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			"currval of sequence \"%s\" is not yet defined in this session", sequence.Name.Name)
	}
	return value, nil
}

// LastValue is lastval.
func (a *Access) LastValue() (int64, error) {
	sequence := a.Tx.Catalog().Object(a.History.last)
	if sequence == nil {
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return a.History.current[a.History.last], a.Call.Rights.Require(sequence, schema.Select|schema.Usage)
}

// SequencePosition returns where a sequence stands, and how many values are in reserve.
func (a *Access) SequencePosition(written string) (schema.Position, int64, error) {
	sequence, err := a.sequence(written, 0) // the plan has needed SELECT, perhaps of a view's owner
	if err != nil {
		return schema.Position{}, 0, err
	}
	return a.Store.CounterPosition(a.Call.Cancel, sequence.Header, sequence.Counter, *sequence.Origin)
}

// SerialSequence is pg_get_serial_sequence.
func (a *Access) SerialSequence(written, column string) (string, error) {
	object, err := a.relation(written)
	if err != nil {
		return "", err
	}
	columns := schema.ColumnsOf(object)
	i := slices.IndexFunc(columns, func(c schema.Column) bool { return c.Name == column })
	if i < 0 {
		return "", sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", column, object.Head().Name.Name)
	}
	for _, sequence := range a.Tx.Catalog().SequencesOf(object.Head().ID) {
		if sequence.Owner.Column == columns[i].ID {
			return parser.QuoteIdentifier(sequence.Schema) + "." + parser.QuoteIdentifier(sequence.Name.Name), nil
		}
	}
	return "", nil
}
