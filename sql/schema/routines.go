package schema

import "github.com/eddydb/eddy/sql/types"

// Routine is a stored function, procedure or aggregate. Several may share a name, which a relation may have too.
type Routine struct {
	Header
	Description
	Access
	Kind       RoutineKind `json:"kind"`
	Parameters []Parameter `json:"parameters,omitempty"`
	// Result is record if several parameters are outputs, and void for a procedure that has none.
	Result     DeclaredType `json:"result"`
	ReturnsSet bool         `json:"returns_set,omitempty"`

	Language string `json:"language"`
	// Body is the source text, whose names are looked up whenever it runs.
	Body string `json:"body,omitempty"`
	// Aggregation is set for an aggregate, which has no body.
	Aggregation *Aggregation `json:"aggregation,omitempty"`

	Volatility      Volatility `json:"volatility"`
	Strict          bool       `json:"strict,omitempty"`
	SecurityDefiner bool       `json:"security_definer,omitempty"`
	Leakproof       bool       `json:"leakproof,omitempty"`
	// Settings are in force while it runs.
	Settings []Setting `json:"settings,omitempty"`

	// Parallel is as in pg_proc. It, Cost and Rows are only remembered.
	Parallel string  `json:"parallel"`
	Cost     float32 `json:"cost"`
	Rows     float32 `json:"rows,omitempty"`
}

// RoutineKind is as in pg_proc.prokind.
type RoutineKind string

// The kinds.
const (
	Function  RoutineKind = "f"
	Procedure RoutineKind = "p"
	Aggregate RoutineKind = "a"
)

// The languages in which a body can be written.
const LanguageSQL, LanguagePLpgSQL = "sql", "plpgsql"

// Volatility is what a routine is declared to depend on, as in pg_proc.provolatile.
type Volatility string

// The volatilities.
const (
	Immutable Volatility = "i"
	Stable    Volatility = "s"
	Volatile  Volatility = "v"
)

// DeclaredType is a type in a routine's signature, where it has no modifier. It may be a placeholder.
type DeclaredType struct {
	Type types.Ref `json:"type"`
	// Domain is as in a Column.
	Domain ID `json:"domain,omitempty"`
}

// Parameter is one of a routine's, or a column of its RETURNS TABLE.
type Parameter struct {
	DeclaredType
	Name string        `json:"name,omitempty"`
	Mode ParameterMode `json:"mode"`
	// Default is nil if the argument must be given.
	Default *Expression `json:"default,omitempty"`
}

// ParameterMode is as in pg_proc.proargmodes.
type ParameterMode string

// The modes.
const (
	In          ParameterMode = "i"
	Out         ParameterMode = "o"
	InOut       ParameterMode = "b"
	Variadic    ParameterMode = "v"
	TableColumn ParameterMode = "t"
)

// IsInput reports whether a caller gives the parameter a value.
func (m ParameterMode) IsInput() bool { return m == In || m == InOut || m == Variadic }

// IsOutput reports whether the parameter is part of the result.
func (m ParameterMode) IsOutput() bool { return m == Out || m == InOut || m == TableColumn }

// Storage implements Object.
func (*Routine) Storage() []ID { return nil }

// Routines returns the overloads of a name, in order of ID.
func (c *Catalog) Routines(name Name) []*Routine {
	return listOf[*Routine](c.group(nameKey(routinesWithName, name)))
}
