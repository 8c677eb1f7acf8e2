package schema

import (
	"slices"
	"strings"
)

// Ref names a function or an operator in another's definition: a user's by its ID, and a built-in one by its
// Signature, since its OID may differ in another release. The zero Ref names none.
type Ref struct {
	ID        ID     `json:"id,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// IsZero reports whether the reference names nothing.
func (r Ref) IsZero() bool { return r == Ref{} }

// Operator is a user's operator, whose name is its symbol. Several may share one.
type Operator struct {
	Header
	Description
	// Access has only an owner. Using an operator takes the right to execute its Function.
	Access
	// Operands has one entry for a prefix operator, and otherwise two.
	Operands []DeclaredType `json:"operands"`
	// Function and Result are unset in a shell, which another operator has named before it was defined.
	Function Ref          `json:"function,omitzero"`
	Result   DeclaredType `json:"result,omitzero"`

	// The rest are promises for an optimizer. They are only remembered, so a false one changes no result.
	Commutator Ref    `json:"commutator,omitzero"`
	Negator    Ref    `json:"negator,omitzero"`
	Restrict   string `json:"restrict,omitempty"`
	Join       string `json:"join,omitempty"`
	Hashes     bool   `json:"hashes,omitempty"`
	Merges     bool   `json:"merges,omitempty"`
}

// Storage implements Object.
func (*Operator) Storage() []ID { return nil }

// IsShell reports whether the operator is yet to be defined.
func (o *Operator) IsShell() bool { return o.Function.IsZero() }

// Operators returns those of a symbol in one schema, in order of ID.
func (c *Catalog) Operators(name Name) []*Operator {
	return listOf[*Operator](c.group(nameKey(operatorsWithName, name)))
}

// Cast is a user's conversion between two types. It has no name and no owner.
type Cast struct {
	Header
	Description
	Source DeclaredType `json:"source"`
	Target DeclaredType `json:"target"`
	// Context and Method are as in pg_cast.
	Context  CastContext `json:"context"`
	Method   CastMethod  `json:"method"`
	Function Ref         `json:"function,omitzero"`
}

// CastContext says where a cast is applied without being written.
type CastContext string

// The contexts.
const (
	ImplicitCast   CastContext = "i"
	AssignmentCast CastContext = "a"
	ExplicitCast   CastContext = "e"
)

// CastMethod says how a cast converts.
type CastMethod string

// The methods.
const (
	WithFunction    CastMethod = "f"
	WithInOut       CastMethod = "i"
	WithoutFunction CastMethod = "b"
)

// Storage implements Object.
func (*Cast) Storage() []ID { return nil }

// Casts returns a database's casts, in order of ID.
func (c *Catalog) Casts(database ID) []*Cast {
	return listOf[*Cast](c.group(idKey(castsInDatabase, database)))
}

// RestrictionEstimators and JoinEstimators are the functions of PostgreSQL's that an Operator may name as its Restrict and its Join.
var RestrictionEstimators, JoinEstimators = estimators("sel"), estimators("joinsel")

func estimators(suffix string) (names []string) {
	const stems = "eq neq scalarlt scalarle scalargt scalarge like nlike iclike icnlike regexeq regexne icregexeq icregexne " +
		"prefix area position cont arraycont matching"
	for stem := range strings.FieldsSeq(stems) {
		names = append(names, stem+suffix)
	}
	return names
}

// OverloadSchemas returns the schemas in which the name of a routine or an operator is looked for, in order.
// The temporary one is searched only if it is named.
func OverloadSchemas(name Name, path []string) []string {
	if name.Schema != "" {
		return schemasToSearch(name, path)
	}
	schemas := slices.DeleteFunc(slices.Clone(path), func(s string) bool { return s == TemporaryAlias || IsTemporary(s) })
	if !slices.Contains(schemas, PGCatalog) {
		return slices.Insert(schemas, 0, PGCatalog)
	}
	return schemas
}

// OperatorCharacters are those of which a symbol is made.
const OperatorCharacters = "~!@#^&|`?+-*/%<>="

// Inputs counts the arguments of the function that a reference names.
func (r Ref) Inputs(c *Catalog) int {
	if routine, ok := c.Object(r.ID).(*Routine); ok {
		return len(routine.Inputs())
	}
	return strings.Count(r.Signature, " ")
}

// DependsOn implements Dependent. The result's type is one on which the function depends.
func (o *Operator) DependsOn() []ID {
	ids := []ID{o.Function.ID}
	for _, operand := range o.Operands {
		ids = append(ids, operand.UserType())
	}
	return ids
}

// DependsOn implements Dependent.
func (c *Cast) DependsOn() []ID { return []ID{c.Source.UserType(), c.Target.UserType(), c.Function.ID} }

// CurrentTypes returns a copy of a list, with the catalog's version of each type.
func (c *Catalog) CurrentTypes(list []DeclaredType) []DeclaredType {
	current := make([]DeclaredType, len(list))
	for i, t := range list {
		current[i] = Declare(c.Current(t.Type.Type), t.Domain)
	}
	return current
}
