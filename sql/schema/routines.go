package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
)

// Routine is a stored function, procedure or aggregate. Several may share a name, which a relation may have too.
type Routine struct {
	Header
	Description
	Access
	Kind       RoutineKind `json:"kind"`
	Parameters []Parameter `json:"parameters,omitempty"`
	// Result is record if ReturnsOutputs, and void for a procedure that has no output.
	Result     DeclaredType `json:"result"`
	ReturnsSet bool         `json:"returns_set,omitempty"`

	Language string `json:"language"`
	// Body is the source text, whose names are looked up whenever it runs.
	Body string `json:"body,omitempty"`
	// Standard takes its place for BEGIN ATOMIC or, if IsReturn, for RETURN.
	Standard *BoundText `json:"standard,omitempty"`
	IsReturn bool       `json:"is_return,omitempty"`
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
	// Window is only that of built-in functions.
	Window RoutineKind = "w"
)

// Keyword names the kind as SQL does.
func (k RoutineKind) Keyword() string {
	return map[RoutineKind]string{Function: "FUNCTION", Procedure: "PROCEDURE", Aggregate: "AGGREGATE"}[k]
}

// The languages in which a body can be written.
const LanguageSQL, LanguagePLpgSQL = "sql", "plpgsql"

// LanguageInternal is that of built-in functions and of aggregates.
const LanguageInternal = "internal"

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

// Declare returns a type or, if the domain is not 0, that domain over it.
func Declare(t *types.Type, domain ID) DeclaredType {
	return DeclaredType{Type: types.Ref{Type: t}, Domain: domain}
}

// UserType is as for a Column.
func (d DeclaredType) UserType() ID { return (&Column{Type: d.Type, Domain: d.Domain}).UserType() }

// OID returns the number by which SQL knows the type.
func (d DeclaredType) OID() ID { return cmp.Or(d.Domain, ID(d.Type.OID)) }

// Item returns the type of each argument that a variadic parameter of this type gathers.
func (d DeclaredType) Item() DeclaredType {
	if d.Type.IsArrayPlaceholder() {
		return Declare(d.Type.Family(), 0)
	}
	domain, _ := d.Domain.Element()
	return Declare(d.Type.Innermost(), domain)
}

// Parameter is one of a routine's, or a column of its RETURNS TABLE.
type Parameter struct {
	DeclaredType
	Name string        `json:"name,omitempty"`
	Mode ParameterMode `json:"mode"`
	// Default is nil if the argument must be given.
	Default *Expression `json:"default,omitempty"`
}

// ColumnName returns the name that an output has in the result, where it follows some others.
func (p Parameter) ColumnName(position int) string {
	return cmp.Or(p.Name, "column"+strconv.Itoa(position+1))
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

// InputParameters returns those to which a caller gives values.
func (r *Routine) InputParameters() []Parameter {
	return slices.DeleteFunc(slices.Clone(r.Parameters), func(p Parameter) bool { return !p.Mode.IsInput() })
}

// OutputParameters returns those that are part of the result, or nil.
func (r *Routine) OutputParameters() (outputs []Parameter) {
	for _, parameter := range r.Parameters {
		if parameter.Mode.IsOutput() {
			outputs = append(outputs, parameter)
		}
	}
	return outputs
}

// Inputs returns the types that tell the routine from the others of its name.
func (r *Routine) Inputs() (inputs []DeclaredType) {
	for _, parameter := range r.InputParameters() {
		inputs = append(inputs, parameter.DeclaredType)
	}
	return inputs
}

// ReturnsOutputs reports whether the result is a record with a field for each output. A function's only output is its result itself.
func (r *Routine) ReturnsOutputs() bool {
	outputs := len(r.OutputParameters())
	return outputs > 1 || outputs == 1 && r.Kind == Procedure
}

// DependsOn implements Dependent.
func (r *Routine) DependsOn() []ID {
	ids := []ID{r.Result.UserType()}
	for _, parameter := range r.Parameters {
		ids = append(ids, parameter.UserType())
		ids = append(ids, parameter.Default.uses()...)
	}
	if r.Standard != nil {
		ids = append(ids, r.Standard.DependsOn()...)
	}
	if r.Aggregation != nil {
		for _, mode := range r.Aggregation.Modes() {
			ids = append(ids, mode.State.UserType())
		}
	}
	return append(ids, r.Aggregation.Uses()...)
}

// Routines returns the overloads of a name, in order of ID.
func (c *Catalog) Routines(name Name) []*Routine {
	return listOf[*Routine](c.group(nameKey(routinesWithName, name)))
}

// SearchRoutines returns the overloads of a name in its schema or, if it has none, in each of path. The built-in
// functions come before routines[builtinAt:]. A temporary routine is found only by a name with its schema.
func (c *Catalog) SearchRoutines(name Name, path []string) (routines []*Routine, builtinAt int) {
	for _, schema := range OverloadSchemas(name, path) {
		if schema == PGCatalog {
			builtinAt = len(routines)
			continue
		}
		name.Schema = schema
		routines = append(routines, c.Routines(name)...)
	}
	return routines, builtinAt
}

// RoutineLabel names a routine in a message, as f(integer,text): with its schema, if a search path would not find it.
func (c *Catalog) RoutineLabel(routine *Routine, path []string) string {
	inputs := routine.Inputs()
	labels := make([]string, len(inputs))
	for i, input := range inputs {
		labels[i] = c.TypeLabel(input, path)
	}
	label := parser.QuoteIdentifier(routine.Name.Name) + "(" + strings.Join(labels, ",") + ")"
	overloads, _ := c.SearchRoutines(Name{Database: routine.Database, Name: routine.Name.Name}, path)
	i := slices.IndexFunc(overloads, func(other *Routine) bool { return slices.Equal(other.Inputs(), inputs) })
	if i >= 0 && overloads[i].ID == routine.ID {
		return label
	}
	return parser.QuoteIdentifier(routine.Schema) + "." + label
}

// TypeLabel does the same for a type.
func (c *Catalog) TypeLabel(declared DeclaredType, path []string) string {
	object := c.Object(declared.UserType())
	if object == nil {
		return declared.Type.SQLName
	}
	name := object.Head().Name
	label := parser.QuoteIdentifier(name.Name)
	if !c.Visible(name.Database, name, path) {
		label = parser.QuoteIdentifier(name.Schema) + "." + label
	}
	if _, isArray := declared.Domain.Element(); isArray || declared.Domain == 0 && declared.Type.Element != nil {
		return label + "[]"
	}
	return label
}
