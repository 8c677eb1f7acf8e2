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

func (w *Writer) nullError(ordinal int, values []types.Value) error {
	column, name := w.table.Columns[ordinal].Name, w.table.Name.Name
	err := sqlerr.New(sqlerr.NotNullViolation, "column \"%s\" of relation \"%s\" contains null values", column, name)
	if !w.building {
		shown := make([]string, len(values))
		for i := range values {
			if shown[i] = w.text(i, values); len(shown[i]) > maxShownValue {
				shown[i] = strings.ToValidUTF8(shown[i][:maxShownValue], "") + "..."
			}
		}
		err = sqlerr.New(sqlerr.NotNullViolation, "null value in column \"%s\" of relation \"%s\" violates not-null constraint", column, name).
			WithDetail("Failing row contains (%s).", strings.Join(shown, ", "))
	}
	err.Schema, err.Table, err.Column = w.table.Schema, name, column
	return err
}

func (w *Writer) duplicateError(index *schema.Index, values []types.Value) error {
	var names, shown []string
	for _, column := range index.Columns {
		i := w.table.Ordinal(column.ID)
		names, shown = append(names, parser.QuoteIdentifier(w.table.Columns[i].Name)), append(shown, w.text(i, values))
	}
	message, state := "duplicate key value violates unique constraint", "already exists"
	if w.building {
		message, state = "could not create unique index", "is duplicated"
	}
	err := sqlerr.New(sqlerr.UniqueViolation, "%s \"%s\"", message, index.Name).
		WithDetail("Key (%s)=(%s) %s.", strings.Join(names, ", "), strings.Join(shown, ", "), state)
	err.Schema, err.Table, err.Constraint = w.table.Schema, w.table.Name.Name, index.Name
	return err
}

func (w *Writer) text(ordinal int, values []types.Value) string {
	if values[ordinal].IsNull() {
		return "null"
	}
	return w.table.Columns[ordinal].Type.Text(w.env, values[ordinal])
}
