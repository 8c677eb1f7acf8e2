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
	column, name := w.table.Columns[ordinal].Name, w.table.Name.Name
	err := sqlerr.New(sqlerr.NotNullViolation, "column \"%s\" of relation \"%s\" contains null values", column, name)
	if !w.building {
		err = w.withRow(sqlerr.New(sqlerr.NotNullViolation, "null value in column \"%s\" of relation \"%s\" violates not-null constraint", column, name), row)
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
		err = w.withRow(sqlerr.New(sqlerr.CheckViolation, "new row for relation \"%s\" violates check constraint \"%s\"", name, constraint), row)
	}
	err.Schema = w.table.Schema
	err.Table = name
	err.Constraint = constraint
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
	index := &w.table.Indexes[position]
	values, _ := w.indexValues(position, row) // as they have just been
	var names, shown []string
	for i, column := range index.Columns {
		if column.Expression != nil {
			names, shown = append(names, column.Expression.Text), append(shown, text(w.env, column.Type, values[i]))
		} else {
			c := w.table.Columns[w.table.Ordinal(column.ID)]
			names, shown = append(names, parser.QuoteIdentifier(c.Name)), append(shown, text(w.env, c.Type, values[i]))
		}
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(shown, ", ") + ")"
}

func (w *Writer) duplicateError(position int, row []types.Value) error {
	index := &w.table.Indexes[position]
	message, state := "duplicate key value violates unique constraint", "already exists"
	if w.building {
		message = "could not create unique index"
		state = "is duplicated"
	}
	err := sqlerr.New(sqlerr.UniqueViolation, "%s \"%s\"", message, index.Name).
		WithDetail("Key %s %s.", w.describeKey(position, row), state)
	err.Schema, err.Table, err.Constraint, err.Reveals = w.table.Schema, w.table.Name.Name, index.Name, uint32(w.table.ID)
	return err
}

// describe shows a key, which has the parent's types, under the names of either table's columns.
func (l link) describe(table *schema.Table, columns []schema.ColumnID, key []types.Value) string {
	var names, shown []string
	for i, id := range columns {
		_, t := l.Types(i)
		names, shown = append(names, table.Columns[table.Ordinal(id)].Name), append(shown, text(l.env, types.Ref{Type: t}, key[i]))
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(shown, ", ") + ")"
}

func text(env *types.Env, t types.Ref, v types.Value) string {
	if v.IsNull() {
		return "null"
	}
	return t.Text(env, v)
}

func (l link) childError() *sqlerr.Error {
	return l.violation("insert or update on table \"%s\" violates foreign key constraint \"%s\"", l.Child.Name.Name, l.Name)
}

func (l link) violation(format string, args ...any) *sqlerr.Error {
	err := sqlerr.New(sqlerr.ForeignKeyViolation, format, args...)
	err.Schema = l.Child.Schema
	err.Table = l.Child.Name.Name
	err.Constraint = l.Name
	return err
}

func (l link) errNoParent(key []types.Value) error {
	err := l.childError()
	err.Reveals = uint32(l.Child.ID)
	return err.WithDetail("Key %s is not present in table \"%s\".", l.describe(l.Child, l.Columns, key), l.Parent.Name.Name)
}

func (l link) errStillReferenced(key []types.Value) error {
	err := l.violation("update or delete on table \"%s\" violates foreign key constraint \"%s\" on table \"%s\"", l.Parent.Name.Name, l.Name, l.Child.Name.Name)
	err.Reveals = uint32(l.Parent.ID)
	return err.WithDetail("Key %s is still referenced from table \"%s\".", l.describe(l.Parent, l.ParentColumns, key), l.Child.Name.Name)
}
