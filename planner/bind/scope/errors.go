package scope

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func DuplicateColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" specified more than once", name)
}

func errAmbiguousColumn(name string) error {
	return sqlerr.New(sqlerr.AmbiguousColumn, "column reference \"%s\" is ambiguous", name)
}

func UndefinedColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" does not exist", name)
}

func NoSuchColumn(table *schema.Table, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, table.Name.Name)
}
