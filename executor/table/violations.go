package table

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// MaxListedRows bounds the rows that a Violation shows.
const MaxListedRows = 1000

// Violation is the stored rows that break one constraint.
type Violation struct {
	Constraint string
	// Rows describes the first of them, and Count is the number of all.
	Rows  []string
	Count int64
}

func (v *Violation) add(describe func() string) {
	v.Count++
	if len(v.Rows) < MaxListedRows {
		v.Rows = append(v.Rows, describe())
	}
}

// List returns the rows as one text.
func (v Violation) List() string {
	list := strings.Join(v.Rows, "; ")
	if more := v.Count - int64(len(v.Rows)); more > 0 {
		return fmt.Sprintf("%s; and %d more", list, more)
	}
	return list
}

// Auditor finds the stored rows that violate a table's constraints.
type Auditor struct {
	view *storage.View
	// writer only computes keys.
	writer  *Writer
	decoder *storage.RowDecoder
}

// NewAuditor returns an Auditor of what view sees.
func NewAuditor(view *storage.View, table *schema.Table, env *types.Env, rules Rules) *Auditor {
	writer := &Writer{table: table, indexes: openIndexes(table), env: env, rules: rules, building: true}
	return &Auditor{view: view, writer: writer, decoder: storage.NewWholeRowDecoder(table)}
}

// Rows returns the violation of a constraint that can be tested on each row by itself.
func (a *Auditor) Rows(constraint string, breaks func(row []types.Value) (bool, error)) (Violation, error) {
	found := Violation{Constraint: constraint}
	row := make([]types.Value, len(a.writer.table.Columns))
	err := a.view.Scan(storage.RowSpan(a.writer.table), false, func(_, stored []byte) error {
		a.decoder.Decode(row, stored)
		broken, err := breaks(row)
		if broken {
			found.add(func() string { return a.writer.identify(row) })
		}
		return err
	})
	return found, err
}

// Orphans returns the violation of one of the table's foreign keys.
func (a *Auditor) Orphans(reference schema.Reference) (Violation, error) {
	fk := newForeignKey(reference, nil, a.writer.env)
	return a.Rows(reference.Name, func(row []types.Value) (bool, error) {
		key, err := fk.keyOf(row)
		if sqlerr.Is(err, sqlerr.ForeignKeyViolation) {
			return true, nil
		}
		if key == nil || err != nil {
			return false, err
		}
		found, err := fk.hasParentIn(a.view, key)
		return !found, err
	})
}

// Duplicates returns the violation of the Violated index at a position.
func (a *Auditor) Duplicates(position int) (Violation, error) {
	found := Violation{Constraint: a.writer.table.Indexes[position].Name}
	err := a.eachDuplicate(position, func(row []types.Value) error {
		found.add(func() string { return a.writer.identify(row) + " with key " + a.writer.describeKey(position, row) })
		return nil
	})
	return found, err
}

// CheckUnique fails as building the Violated index at a position would, and lists the duplicate rows in the error.
func (a *Auditor) CheckUnique(position int) error {
	found, err := a.Duplicates(position)
	if err != nil || found.Count == 0 {
		return err
	}
	return a.eachDuplicate(position, func(row []types.Value) error {
		failure := sqlerr.From(a.writer.duplicateError(position, row))
		failure = failure.WithDetail("%s The rows are %s.", failure.Detail, found.List())
		return failure.WithHint("Delete or update all but one row of each key.")
	})
}

// eachDuplicate visits, in the index's order, each row whose key another row has too.
func (a *Auditor) eachDuplicate(position int, visit func(row []types.Value) error) error {
	table := a.writer.table
	var columns, firstRow []byte // of the current run of entries
	return a.view.Scan(storage.IDSpan(table.Database, table.Indexes[position].ID), false, func(key, row []byte) error {
		start := key[:len(key)-len(row)]
		if !bytes.Equal(start, columns) {
			columns = append(columns[:0], start...)
			firstRow = bytes.Clone(row)
			return nil
		}
		if firstRow != nil {
			if err := a.visitIfGuarded(position, firstRow, visit); err != nil {
				return err
			}
			firstRow = nil
		}
		return a.visitIfGuarded(position, row, visit)
	})
}

// visitIfGuarded visits the row of an entry, unless nulls make its key distinct.
func (a *Auditor) visitIfGuarded(position int, value []byte, visit func(row []types.Value) error) error {
	table := a.writer.table
	stored, err := a.view.Get(rowKeyOf(table, value))
	if stored == nil {
		return errors.Join(err, fmt.Errorf("index %q has an entry without a row", table.Indexes[position].Name))
	}
	row := make([]types.Value, len(table.Columns))
	a.decoder.Decode(row, stored)
	e, err := a.writer.uniqueKey(position, row)
	if e.guarded == nil {
		return err
	}
	return visit(row)
}

// identify shows a row by its primary key or, if no key tells it from the others, by all its columns.
func (w *Writer) identify(row []types.Value) string {
	primary := w.table.Primary()
	if len(primary.Columns) > 0 {
		return w.describeKey(0, row)
	}
	var names []string
	for _, column := range w.table.Columns {
		names = append(names, parser.QuoteIdentifier(column.Name))
	}
	return fmt.Sprintf("(%s)=(%s)", strings.Join(names, ", "), w.describeRow(row))
}
