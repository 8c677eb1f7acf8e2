package types

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Category groups the types that implicit casts may choose among. The values
// are those of pg_type.typcategory.
type Category byte

// The categories in use.
const (
	CategoryArray     Category = 'A'
	CategoryComposite Category = 'C'
	CategoryBool      Category = 'B'
	CategoryDateTime  Category = 'D'
	CategoryEnum      Category = 'E'
	CategoryNumeric   Category = 'N'
	CategoryPseudo    Category = 'P'
	CategoryString    Category = 'S'
	CategoryTimespan  Category = 'T'
	CategoryUser      Category = 'U'
	CategoryUnknown   Category = 'X'
)

// Modifier is a type's parameters, such as the 10 and 2 of numeric(10,2),
// packed as PostgreSQL's typmod is.
type Modifier int32

// NoModifier leaves a type unconstrained.
const NoModifier Modifier = -1

// MaxValueSize bounds the bytes of one value.
const MaxValueSize = 256 << 20

// MaxRowSize bounds a row or a key once it is written out. It can hold one value many times,
// so the memory that its values take says nothing of that.
const MaxRowSize = 1 << 30

// ErrRowTooLarge refuses more than MaxRowSize.
var ErrRowTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "row or key is larger than %d MiB", MaxRowSize>>20)

// LimitRow calls sqlerr.Abort if a size is past MaxRowSize.
func LimitRow(size int) {
	if size > MaxRowSize {
		sqlerr.Abort(ErrRowTooLarge)
	}
}

// Type describes a SQL type. There is one Type a type in a catalog, so pointers compare.
// None of its functions is called with NULL, and none keeps a buffer it is given.
// AppendText and AppendJSON call sqlerr.Abort for a list that would pass MaxListSize.
type Type struct {
	OID     uint32
	Name    string // as in pg_type: int4
	SQLName string // as in messages: integer
	Size    int16  // of the binary form, or -1 if it varies

	Category  Category
	Preferred bool // within its category
	Ordered   bool // has equality and order, so it can be sorted, grouped and indexed

	// Element is set for an array type. Array is nil for that, and for a pseudo-type.
	Element, Array *Type
	// Labels are an enum's values, in order.
	Labels []Value
	// Fields is set for a record type.
	Fields []Field
	depth  int

	namesObjects bool

	Parse        func(env *Env, text string) (Value, error)
	AppendText   func(env *Env, dst []byte, v Value) []byte
	DecodeBinary func(data []byte) (Value, error)
	AppendBinary func(dst []byte, v Value) []byte
	// AppendJSON writes v as to_json does.
	AppendJSON func(env *Env, dst []byte, v Value) []byte

	// Modifiers is nil for a type that takes no parameters.
	Modifiers *Modifiers
}

// Modifiers says how a type's parameters are read, shown and enforced.
type Modifiers struct {
	// Pack checks the parameters as the grammar gives them.
	Pack func(args []int32) (Modifier, error)
	// Format names the modified type: character varying(10).
	Format func(mod Modifier) string
	// Apply rounds v or refuses it. An explicit cast may also truncate.
	Apply func(v Value, mod Modifier, explicit bool) (Value, error)
}

var (
	typesByOID  = map[uint32]*Type{}
	typesByName = map[string]*Type{}
)

// define makes a built-in type known by its name and OID.
func define(t Type) *Type {
	typesByOID[t.OID] = &t
	typesByName[t.Name] = &t
	if oid, ok := arrayOIDs[t.OID]; ok {
		array := t.AddArray(oid)
		typesByOID[oid] = array
		typesByName[array.Name] = array
	}
	return &t
}

// ByOID returns a type, or nil.
func ByOID(oid uint32) *Type { return typesByOID[oid] }

// Builtin returns the built-in types and their arrays, in order of OID.
func Builtin() []*Type {
	return slices.SortedFunc(maps.Values(typesByOID), func(a, b *Type) int { return cmp.Compare(a.OID, b.OID) })
}

// ByName returns the type with a pg_type name, or nil.
func ByName(name string) *Type { return typesByName[name] }

func (t *Type) String() string { return t.SQLName }

// Text returns the text form of v, which is not NULL.
func (t *Type) Text(env *Env, v Value) string { return string(t.AppendText(env, nil, v)) }

// Ref is a type in a form that can be stored.
type Ref struct{ *Type }

// MarshalText stores the type's name.
func (r Ref) MarshalText() ([]byte, error) {
	if r.Innermost().IsAnonymous() {
		return storeAnonymous(r.Type)
	}
	if r.IsEnum() {
		return storeEnum(r.Type), nil
	}
	if r.IsComposite() {
		return storeComposite(r.Type)
	}
	return []byte(r.Name), nil
}

// UnmarshalText finds the type again.
func (r *Ref) UnmarshalText(name []byte) error {
	for _, load := range [...]func(string) *Type{StandIn, ByName, loadAnonymous, loadEnum, loadComposite} {
		r.Type = load(string(name))
		if r.Type != nil {
			return nil
		}
	}
	return fmt.Errorf("unknown type %q", name)
}
