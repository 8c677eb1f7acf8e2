package types

import "cmp"

// The types that stand for others in a function's signature. No value has one.
var (
	// All uses of AnyElement, AnyNonArray and AnyEnum in a signature, and the
	// elements of AnyArray, stand for one type.
	AnyElement  = definePlaceholder(Type{OID: 2283, Name: "anyelement"})
	AnyArray    = definePlaceholder(Type{OID: 2277, Name: "anyarray", Layout: listLayout, OperatorClass: "array_ops"})
	AnyNonArray = definePlaceholder(Type{OID: 2776, Name: "anynonarray"})
	AnyEnum     = definePlaceholder(Type{OID: 3500, Name: "anyenum", OperatorClass: "enum_ops"})
	// AnyCompatible, and the elements of AnyCompatibleArray, stand for the common
	// type of the arguments.
	AnyCompatible      = definePlaceholder(Type{OID: 5077, Name: "anycompatible"})
	AnyCompatibleArray = definePlaceholder(Type{OID: 5078, Name: "anycompatiblearray", Layout: listLayout})
	// AnyRecord stands for any record type, and each use for its own. As a result,
	// it leaves the fields to the caller's column definition list.
	AnyRecord = definePlaceholder(Type{
		OID: recordOID, ArrayOID: recordArrayOID, Name: "record", Layout: listLayout, OperatorClass: "record_ops",
	})
)

func definePlaceholder(t Type) *Type {
	t.Category = CategoryPseudo
	t.StableText = true
	t.Layout = cmp.Or(t.Layout, usualLayout(4))
	return defineString(t)
}

// IsPlaceholder reports whether t only stands for other types.
func (t *Type) IsPlaceholder() bool { return t.Innermost().Category == CategoryPseudo && t != Void }
