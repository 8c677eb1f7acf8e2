package types

// Collation is the name of a collation. It decides the order of strings, and which characters have a
// class and a case: those of the database's LC_CTYPE under the default, and ASCII under any other.
type Collation string

// The collations that types have.
const (
	DefaultCollation Collation = "default"
	CCollation       Collation = "C"
)

// CollationDefinition is a row of pg_collation.
type CollationDefinition struct {
	Name Collation
	OID  uint32
	// Order sorts strings. It must find two equal only if their bytes are, since grouping does not ask the collation.
	Order Order
}

// Collations lists the collations. All of these sort by bytes.
var Collations = []CollationDefinition{
	{Name: DefaultCollation, OID: 100},
	{Name: CCollation, OID: 950},
	{Name: "POSIX", OID: 951},
	{Name: "ucs_basic", OID: 12340},
}

// Definition returns nil if there is no such collation.
func (c Collation) Definition() *CollationDefinition {
	for i := range Collations {
		if Collations[i].Name == c {
			return &Collations[i]
		}
	}
	return nil
}

func (c Collation) order() Order {
	if c == "" {
		return NaturalOrder
	}
	return c.Definition().Order
}

// Collation returns that which a value of t has unless it is given another, or "" if t takes none.
func (t *Type) Collation() Collation { return t.Innermost().OwnCollation }
