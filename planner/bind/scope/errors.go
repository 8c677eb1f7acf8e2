package scope

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// DuplicateColumn refuses a column that is listed twice.
func DuplicateColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" specified more than once", name)
}

func errAmbiguousColumn(name string) error {
	return sqlerr.New(sqlerr.AmbiguousColumn, "column reference \"%s\" is ambiguous", name)
}

// UndefinedColumn refuses a name that no column has.
func UndefinedColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" does not exist", name)
}

// NoSuchColumn refuses a name that no column of a table has.
func NoSuchColumn(table *schema.Table, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, table.Name.Name)
}
