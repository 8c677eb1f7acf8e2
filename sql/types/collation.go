package types

// Collation is the name of a collation. All sort by bytes. They differ in which characters
// have a class and a case: those of the database's LC_CTYPE under the default, and ASCII under any other.
type Collation string

// The collations that types have.
const (
	DefaultCollation Collation = "default"
	CCollation       Collation = "C"
)

// Collation returns that which a value of t has unless it is given another, or "" if t takes none.
func (t *Type) Collation() Collation {
	switch t = t.Innermost(); {
	case t == Name:
		return CCollation
	case t.Category == CategoryString || t == NodeTree:
		return DefaultCollation
	}
	return ""
}
