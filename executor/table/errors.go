package table

import (
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxShownValue bounds the bytes shown of each value of a failing row.
const maxShownValue = 64

func (w *Writer) nullError(ordinal int, row []types.Value) error {
	column := w.table.Columns[ordinal].Name
	name := w.table.Name.Name
	err := sqlerr.New(sqlerr.NotNullViolation, "column \"%s\" of relation \"%s\" contains null values", column, name)
	if !w.building {
		const message = "null value in column \"%s\" of relation \"%s\" violates not-null constraint"
		err = w.withRow(sqlerr.New(sqlerr.NotNullViolation, message, column, name), row)
	}
	err.Schema = w.table.Schema
	err.Table = name
	err.Column = column
	return err
}

func (w *Writer) checkError(constraint string, row []types.Value) error {
	name := w.table.Name.Name
	err := sqlerr.New(sqlerr.CheckViolation, "check constraint \"%s\" of relation \"%s\" is violated by some row", constraint, name)
	if !w.building {
		err = sqlerr.New(sqlerr.CheckViolation, "new row for relation \"%s\" violates check constraint \"%s\"", name, constraint)
		err = w.withRow(err, row)
	}
	err.Schema = w.table.Schema
	err.Table = name
	err.Constraint = constraint
	return err
}

func (w *Writer) partitionError(row []types.Value) error {
	err := w.withRow(sqlerr.New(sqlerr.CheckViolation, "new row for relation \"%s\" violates partition constraint", w.table.Name.Name), row)
	err.Schema = w.table.Schema
	err.Table = w.table.Name.Name
	return err
}

// noPartitionError is for a row that was written to root, and whose key in the writer's table leads nowhere.
func (w *Writer) noPartitionError(key []types.Value, root *schema.Table) error {
	var names, shown []string
	for i, column := range w.table.Partitioning.Columns {
		if column.Expression != nil {
			names = append(names, column.Expression.Text)
		} else {
			names = append(names, parser.QuoteIdentifier(w.table.Columns[w.table.Ordinal(column.ID)].Name))
		}
		shown = append(shown, text(w.env, column.Type, key[i]))
	}
	err := sqlerr.New(sqlerr.CheckViolation, "no partition of relation \"%s\" found for row", w.table.Name.Name).
		WithDetail("Partition key of the failing row contains (%s) = (%s).", strings.Join(names, ", "), strings.Join(shown, ", "))
	err.Schema = w.table.Schema
	err.Table = w.table.Name.Name
	err.Reveals = uint32(root.ID)
	return err
}

// ViewError is the error for a row that the view which it was written through would not show.
func (w *Writer) ViewError(view string, row []types.Value) error {
	return w.withRow(sqlerr.New(sqlerr.WithCheckOptionViolation, "new row violates check option for view \"%s\"", view), row)
}

func (w *Writer) withRow(err *sqlerr.Error, row []types.Value) *sqlerr.Error {
	err.Reveals = uint32(w.table.ID)
	return err.WithDetail("Failing row contains (%s).", w.describeRow(row))
}

func (w *Writer) describeRow(row []types.Value) string {
	shown := make([]string, len(row))
	for i, v := range row {
		shown[i] = text(w.env, w.table.Columns[i].Type, v)
		if len(shown[i]) > maxShownValue {
			shown[i] = strings.ToValidUTF8(shown[i][:maxShownValue], "") + "..."
		}
	}
	return strings.Join(shown, ", ")
}

// describeKey shows a row's key in an index.
func (w *Writer) describeKey(position int, row []types.Value) string {
	values, _ := w.indexValues(position, row) // the caller has just computed them without an error
	return w.describeValues(&w.table.Indexes[position], values)
}

func (w *Writer) describeValues(index *schema.Index, values []types.Value) string {
	var names, shown []string
	for i, column := range index.Columns {
		if column.Expression != nil {
			names = append(names, column.Expression.Text)
			shown = append(shown, text(w.env, column.Type, values[i]))
		} else {
			c := w.table.Columns[w.table.Ordinal(column.ID)]
			names = append(names, parser.QuoteIdentifier(c.Name))
			shown = append(shown, text(w.env, c.Type, values[i]))
		}
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(shown, ", ") + ")"
}

func (w *Writer) duplicateError(position int, row []types.Value) error {
	index := &w.table.Indexes[position]
	message := "duplicate key value violates unique constraint"
	state := "already exists"
	if w.building {
		message = "could not create unique index"
		state = "is duplicated"
	}
	err := sqlerr.New(sqlerr.UniqueViolation, "%s \"%s\"", message, index.Name).
		WithDetail("Key %s %s.", w.describeKey(position, row), state)
	err.Schema = w.table.Schema
	err.Table = w.table.Name.Name
	err.Constraint = index.Name
	err.Reveals = uint32(w.table.ID)
	return err
}

func (w *Writer) exclusionError(position int, values, other []types.Value) error {
	index := &w.table.Indexes[position]
	message, existing := "conflicting key value violates", "existing key"
	if w.building {
		message = "could not create"
		existing = "key"
	}
	err := sqlerr.New(sqlerr.ExclusionViolation, "%s exclusion constraint \"%s\"", message, index.Name).
		WithDetail("Key %s conflicts with %s %s.", w.describeValues(index, values), existing, w.describeValues(index, other))
	err.Schema = w.table.Schema
	err.Table = w.table.Name.Name
	err.Constraint = index.Name
	err.Reveals = uint32(w.table.ID)
	return err
}

// describe shows a key, which has the parent's types, under the names of either table's columns.
func (fk foreignKey) describe(table *schema.Table, columns []schema.ColumnID, key []types.Value) string {
	var names, shown []string
	for i, id := range columns {
		_, t := fk.Types(i)
		names = append(names, table.Columns[table.Ordinal(id)].Name)
		shown = append(shown, text(fk.env, types.Ref{Type: t}, key[i]))
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(shown, ", ") + ")"
}

func text(env *types.Env, t types.Ref, v types.Value) string {
	if v.IsNull() {
		return "null"
	}
	return t.Text(env, v)
}

func (fk foreignKey) childError() *sqlerr.Error {
	return fk.violation("insert or update on table \"%s\" violates foreign key constraint \"%s\"", fk.Child.Name.Name, fk.Name)
}

func (fk foreignKey) violation(format string, args ...any) *sqlerr.Error {
	err := sqlerr.New(sqlerr.ForeignKeyViolation, format, args...)
	err.Schema = fk.Child.Schema
	err.Table = fk.Child.Name.Name
	err.Constraint = fk.Name
	return err
}

func (fk foreignKey) errNoParent(key []types.Value) error {
	err := fk.childError()
	err.Reveals = uint32(fk.Child.ID)
	return err.WithDetail("Key %s is not present in table \"%s\".", fk.describe(fk.Child, fk.Columns, key), fk.Parent.Name.Name)
}

func (fk foreignKey) errStillReferenced(key []types.Value) error {
	const message = "update or delete on table \"%s\" violates foreign key constraint \"%s\" on table \"%s\""
	err := fk.violation(message, fk.Parent.Name.Name, fk.Name, fk.Child.Name.Name)
	err.Reveals = uint32(fk.Parent.ID)
	shown := fk.describe(fk.Parent, fk.ParentColumns, key)
	return err.WithDetail("Key %s is still referenced from table \"%s\".", shown, fk.Child.Name.Name)
}
