package terms

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// Strategy indexes the values of one column. None of its methods is called with NULL, and all are safe for concurrent use.
type Strategy interface {
	// Terms calls emit with each term of a value appended to prefix. They may repeat, and last only for the call.
	Terms(prefix []byte, v types.Value, emit func(key []byte))
	// Serves reports whether Query takes an operator that has the column on its left, and an operand of a type on its right.
	Serves(operator string, operand *types.Type) bool
	// Query returns what to read for a test that it Serves.
	Query(ctx *functions.Context, test Test) Query
}

// Test is a condition on a column: column Operator Operand.
type Test struct {
	Operator string
	Operand  types.Value
	Type     *types.Type // of Operand
}

// Column is what a Strategy is made for.
type Column struct {
	Type      *types.Type
	Collation types.Collation
	Order     types.Order
}

// commutators has, for each operator that a Strategy serves, the one that means the same with its operands swapped.
var commutators = map[string]string{
	"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<=",
	"&&": "&&", "@>": "<@", "<@": "@>", "<<": ">>", ">>": "<<", "<<=": ">>=", ">>=": "<<=", "-|-": "-|-",
	"~=": "~=", "<<|": "|>>", "|>>": "<<|", "<^": ">^", ">^": "<^", "@@": "@@", "@@@": "@@@",
	"%": "%", "<%": "%>", "%>": "<%", "<<%": "%>>", "%>>": "<<%",
}

// Commutator returns the operator that means the same with its operands swapped, or "".
func Commutator(operator string) string { return commutators[operator] }

func isAmong(operator string, operators ...string) bool { return slices.Contains(operators, operator) }
