package functions

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Volatility says what, beyond its arguments, a result depends on.
type Volatility uint8

// The volatilities, from the most predictable.
const (
	// Immutable results depend on nothing else.
	Immutable Volatility = iota
	// Stable results depend on the Context's own fields, such as the time zone
	// and the transaction's time.
	Stable
	// SessionBound results are fixed within a statement but need a Session.
	SessionBound
	// Volatile results may differ from call to call, or have effects.
	Volatile
)

// Comparison names one of the six comparison operators.
type Comparison uint8

// The comparisons. The zero value marks a function that is not one.
const (
	Equal Comparison = iota + 1
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Scalar computes one value. It must not keep or modify args.
type Scalar func(ctx *Context, args []types.Value) (types.Value, error)

// Generator computes a set of values, and stops at the first error from emit.
// It must read args before it first emits.
type Generator func(ctx *Context, args []types.Value, emit func(types.Value) error) error

// TableFunction is a Generator of rows. The row given to emit lasts only for the call.
type TableFunction func(ctx *Context, args []types.Value, emit func([]types.Value) error) error

// Accumulator is the state of one aggregate over one group.
type Accumulator interface {
	// Add takes one row's arguments. It may keep the values, but not the slice.
	Add(ctx *Context, args []types.Value) error
	// Result leaves the state as it is: a window goes on adding, and keeps the value.
	Result(ctx *Context) (types.Value, error)
}

// Function is one overload of a function, operator or aggregate. Exactly one of
// Scalar, Generator, Table, Aggregate, OrderedSet, Window and Comparison is set
// once it is resolved.
type Function struct {
	Name string
	Args []*types.Type
	// Extension names the one that a database needs for it, if any.
	Extension string
	// Variadic repeats the last argument, one or more times.
	Variadic   bool
	Result     *types.Type
	Volatility Volatility
	// ReadsClock is set if the result is the time, or follows from it.
	ReadsClock bool
	// ReadsSettings is set if it needs the session only for settings, which a subscription keeps.
	ReadsSettings bool
	// ReadsSearchConfiguration is set if the result may depend on a user's text search configuration.
	ReadsSearchConfiguration bool
	// CalledOnNull passes NULL arguments in. Otherwise the caller answers for
	// them: a scalar gives NULL, a generator no rows, an aggregate skips the row.
	CalledOnNull bool

	Scalar Scalar
	// OnIntegers, if set, is Scalar for two integers, unless it reports false or its result is out of range.
	OnIntegers func(a, b int64) (int64, bool)
	Generator  Generator
	// Table yields rows of Columns, in place of a Result.
	Table   TableFunction
	Columns []schema.Column
	// Rising says that the first of Columns is greater in each row than in the one before.
	Rising     bool
	Aggregate  func() Accumulator
	OrderedSet *OrderedSet
	Window     WindowFunction
	// Trigger is set, beside a Scalar that refuses, for a trigger's function.
	Trigger TriggerFunction
	// Stored is set in a call of a stored routine.
	Stored *RoutineCall
	// Moving is the form of a user's aggregate that can give rows back, if it has one.
	Moving *Function

	// Comparison marks an operator that its operands' types.Order decides. The planner can
	// serve these from indexes and hash tables.
	Comparison Comparison
	// Quantifier is set for an operator under ANY or ALL, and ListsItems for an ARRAY[...]
	// whose arguments are its items. With them the planner can reason item by item.
	Quantifier *Quantifier
	ListsItems bool

	// Collated is set if the result depends on the arguments' collation. InCollation then calls Specialize again.
	Collated CollationUse
	// Bytewise is set for a comparison that goes by bytes, whatever its operands' collation.
	Bytewise bool
	// KeepsValue is set for a cast that changes only how its argument is compared, as from citext to text.
	KeepsValue bool
	// Variant tells apart the forms of one overload that give different results.
	Variant   string
	collation types.Collation

	// Specialize completes a copy of an overload that takes a placeholder, once
	// Args holds the actual types.
	Specialize func(f *Function) error
	// domains has the domain of each of Args, or 0, while stored routines compete for a call.
	domains []schema.ID
	// declared is the overload, with its placeholders, of which a resolved function is a copy.
	declared *Function
	// registry is the one that resolved it, in which Specialize finds casts and operators.
	registry *Registry
}

// Quantifier says that Operator must hold for any item of an array, or for All.
type Quantifier struct {
	Operator *Function
	All      bool
}

// takes lists argument types.
func takes(args ...*types.Type) []*types.Type { return args }

// comparisons has the six comparisons by their symbols.
var comparisons = map[string]Comparison{
	"=": Equal, "<>": NotEqual, "<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual,
}

// Holds reports whether the comparison is true of a result of types.Order.Compare.
func (c Comparison) Holds(order int) bool {
	switch c {
	case Equal:
		return order == 0
	case NotEqual:
		return order != 0
	case Less:
		return order < 0
	case LessOrEqual:
		return order <= 0
	case Greater:
		return order > 0
	default:
		return order >= 0
	}
}

// Commuted returns the comparison that holds with the operands swapped.
func (c Comparison) Commuted() Comparison {
	switch c {
	case Less:
		return Greater
	case LessOrEqual:
		return GreaterOrEqual
	case Greater:
		return Less
	case GreaterOrEqual:
		return LessOrEqual
	default:
		return c
	}
}

// Signature identifies an overload in every release.
func (f *Function) Signature() string { return Signature(f.Name, f.Args) }
