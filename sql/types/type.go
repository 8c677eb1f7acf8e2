package types

import (
	"cmp"
	"fmt"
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
	CategoryGeometric Category = 'G'
	CategoryNetwork   Category = 'I'
	CategoryRange     Category = 'R'
	CategoryBits      Category = 'V'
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
	OID uint32
	// ArrayOID is 0 for a type that has no array.
	ArrayOID uint32
	Name     string // as in pg_type: int4
	SQLName  string // as in messages: integer
	Size     int16  // of the binary form, or -1 if it varies

	// Extension names the one that a database needs for the type, if any.
	Extension string

	Category  Category
	Preferred bool // within its category

	Parse        func(env *Env, text string) (Value, error)
	AppendText   func(env *Env, dst []byte, v Value) []byte
	DecodeBinary func(data []byte) (Value, error)
	AppendBinary func(dst []byte, v Value) []byte
	// AppendJSON writes v as to_json does.
	AppendJSON func(env *Env, dst []byte, v Value) []byte
	// StableText is set if the text form depends on settings or definitions, so that no index may hold a cast to or from it.
	StableText bool
	// NeedsCatalog is set for a type that names objects, most of which are built in. It reports whether a text may name another.
	NeedsCatalog func(text string) bool
	// Modifiers is nil for a type that takes no parameters.
	Modifiers *Modifiers

	// Ordered is set if the type has equality and order, so that it can be sorted, grouped and indexed.
	Ordered bool
	// Order is that order, under the type's own collation. OrderIn gives it under another.
	Order Order
	// OwnCollation is "" for a type that takes none. Read it through Collation.
	OwnCollation Collation
	// OperatorClass is the default class of a B-tree's key. OtherClasses may be named in its place, and sort alike.
	OperatorClass string
	OtherClasses  []string

	// Layout and RoutinePrefix are only shown in pg_type. The latter starts the names of the
	// input and output routines, which go on with in, out, recv and send.
	Layout        Layout
	RoutinePrefix string

	// Element is set for an array type. Array is nil for that, and for a pseudo-type.
	Element, Array *Type
	// Subtype is set for a range or a multirange type, and Range for the latter.
	Subtype, Range *Type
	// Labels are an enum's values, in order.
	Labels []Value
	// Fields is set for a record type.
	Fields []Field
	depth  int

	namesObjects bool
	// naturalKeys is set if indexes hold the values in NaturalOrder, which agrees with Order only on equality.
	naturalKeys bool
}

// Layout is how PostgreSQL stores a type: typlen, typbyval, typalign and typstorage. Clients compare a column's with its type's.
type Layout struct {
	Length         int16
	ByValue        bool
	Align, Storage byte
}

// Define completes a type, and gives it an array type if it has an ArrayOID. These fields have defaults:
//
//	SQLName        Name
//	Size           -1
//	Category       CategoryUser
//	AppendJSON     the text form, as a JSON string
//	OwnCollation   the default collation, in CategoryString
//	OperatorClass  Name and "_ops", if Ordered
//	Layout         what is usual for Size
//	RoutinePrefix  Name and "_"
//
// It has no other effect: SQL finds the type once it is in builtin.go, or a module of package functions has added it.
func Define(t Type) *Type {
	t.SQLName = cmp.Or(t.SQLName, t.Name)
	t.Size = cmp.Or(t.Size, -1)
	t.Category = cmp.Or(t.Category, CategoryUser)
	t.Layout = cmp.Or(t.Layout, usualLayout(t.Size))
	t.RoutinePrefix = cmp.Or(t.RoutinePrefix, t.Name+"_")
	if t.AppendJSON == nil {
		t.AppendJSON = func(env *Env, dst []byte, v Value) []byte { return AppendJSONString(dst, t.Text(env, v)) }
	}
	if t.Category == CategoryString {
		t.OwnCollation = cmp.Or(t.OwnCollation, DefaultCollation)
	}
	if t.Ordered {
		t.OperatorClass = cmp.Or(t.OperatorClass, t.Name+"_ops")
	}
	if t.ArrayOID != 0 {
		t.Array = arrayOf(&t)
	}
	return &t
}

func usualLayout(size int16) Layout {
	switch size {
	case -1:
		return Layout{Length: -1, Align: 'i', Storage: 'x'}
	case 1:
		return Layout{Length: 1, ByValue: true, Align: 'c', Storage: 'p'}
	case 2:
		return Layout{Length: 2, ByValue: true, Align: 's', Storage: 'p'}
	case 4:
		return Layout{Length: 4, ByValue: true, Align: 'i', Storage: 'p'}
	}
	return Layout{Length: size, ByValue: size == 8, Align: 'd', Storage: 'p'}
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
	if r.Type == AnyArray {
		return []byte(storedAnyArray), nil
	}
	return []byte(r.Name), nil
}

// storedAnyArray is how the placeholder is stored. Its own name means the one of StandIns.
const storedAnyArray = "anyelement[]"

// UnmarshalText finds the type again.
func (r *Ref) UnmarshalText(name []byte) error {
	if string(name) == storedAnyArray {
		r.Type = AnyArray
		return nil
	}
	for _, load := range [...]func(string) *Type{StandIn, ByName, OfExtension, loadAnonymous, loadEnum, loadComposite} {
		r.Type = load(string(name))
		if r.Type != nil {
			return nil
		}
	}
	return fmt.Errorf("unknown type %q", name)
}

// ReadsBySettings reports whether the value that a text stands for may depend on settings, such as TimeZone and DateStyle.
func (t *Type) ReadsBySettings() bool {
	t = t.Innermost()
	if t.IsRecord() {
		return slices.ContainsFunc(t.Fields, func(field Field) bool { return field.Type.ReadsBySettings() })
	}
	return t.StableText && !t.IsEnum() && !t.NamesObjects() && t.Category != CategoryPseudo
}
