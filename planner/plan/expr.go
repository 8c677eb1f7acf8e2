package plan

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Op is the kind of an expression.
type Op uint8

// The kinds of expression, with the fields that each uses.
const (
	Const     Op = iota // Value
	Param               // $n, where n is Index+1
	Literal             // Plan.Literals[Index]
	ColumnRef           // Column
	Let                 // Args[1], with Column set to Args[0]: evaluates a shared operand once

	Call      // Function of Args
	Relabel   // Args[0] as another type with the same values
	Constrain // Args[0] fitted to Modifier, truncating if Explicit

	Compare    // Args[0] Comparison Args[1], both of one type
	In         // Args[0] equals one of Args[1:], all of one type
	Items      // each item of the array Args[0]. It stands only in the list of an In, which no items make false even for NULL
	IsNull     // Args[0]
	IsDistinct // Args[0] from Args[1], both of one type
	And        // Args
	Or         // Args
	Not        // Args[0]

	Case     // Args: conditions and results in turn, then the default
	Coalesce // Args
	Extreme  // the Greater or Less of Args, by Comparison

	Subquery // Column of Query's only row
	Exists   // Query has a row
	Any      // Args[0] Comparison Column, for some row of Query
	InRows   // Args equal Columns, for some row of Query
)

// Expr is a typed expression. Every Expr in a finished plan has a known type.
type Expr struct {
	Op         Op
	Comparison functions.Comparison
	Explicit   bool
	Modifier   types.Modifier
	Column     Column
	Columns    []Column
	Index      int
	Type       *types.Type
	Args       []*Expr
	Value      types.Value
	Function   *functions.Function
	Query      Node
	// Domain is set for a table's column of a domain, and for a cast to one.
	Domain schema.ID
	// Collation is set where it does not follow from Type and Args. Read it through CollationOf.
	Collation Collation
	// Described is the column of a table or a view that a ColumnRef shows unchanged, if any.
	Described schema.ColumnRef
	// Offset is where the expression was written, or -1.
	Offset int
}

// Collation is that of an expression. Explicit is set if it comes from a COLLATE clause in the same query.
type Collation struct {
	Name     types.Collation
	Explicit bool
}

// NewExpr returns an expression without a modifier or a place.
func NewExpr(op Op, t *types.Type, args ...*Expr) *Expr {
	return &Expr{Op: op, Type: t, Args: args, Modifier: types.NoModifier, Offset: -1}
}

// NewConst returns a constant.
func NewConst(t *types.Type, v types.Value) *Expr {
	e := NewExpr(Const, t)
	e.Value = v
	return e
}

// Unlabelled returns e without the casts that leave its value as it is.
func (e *Expr) Unlabelled() *Expr {
	for e.Op == Relabel {
		e = e.Args[0]
	}
	return e
}

// Conjuncts splits e, which may be nil, into conditions that must all hold.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e == nil:
		return nil
	case e.Op != And:
		return []*Expr{e}
	}
	var conjuncts []*Expr
	for _, arg := range e.Args {
		conjuncts = append(conjuncts, arg.Conjuncts()...)
	}
	return conjuncts
}
