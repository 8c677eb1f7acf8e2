package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// operatorClass checks the class, which may be nil, of a key of type t, and returns what the index stores of it.
func operatorClass(nodes []*pg.Node, t *types.Type) (string, error) {
	if nodes == nil {
		return "", nil
	}
	class, builtin := builtinName(nodes)
	if !builtin || !slices.Contains(schema.OperatorClasses, class) {
		return "", sqlerr.Unsupported("operator class %s", class)
	}
	if err := checkOperatorClass(class, t); err != nil {
		return "", err
	}
	if strings.HasSuffix(class, "_pattern_ops") {
		return class, nil
	}
	return "", nil
}

func checkOperatorClass(class string, t *types.Type) error {
	switch {
	case schema.OperatorClassFits(class, t):
		return nil
	case strings.HasPrefix(class, "bpchar") && (t == types.Text || t == types.Varchar):
		// PostgreSQL would make an index that ignores trailing spaces.
		return sqlerr.Unsupported("operator class %s for type %s", class, t)
	}
	return sqlerr.New(sqlerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, class, t)
}
