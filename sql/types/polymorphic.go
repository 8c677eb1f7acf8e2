package types

// The types that stand for others in a function's signature. No value has one.
var (
	// All uses of AnyElement, AnyNonArray and AnyEnum in a signature, and the
	// elements of AnyArray, stand for one type.
	AnyElement  = definePlaceholder(2283, "anyelement")
	AnyArray    = definePlaceholder(2277, "anyarray")
	AnyNonArray = definePlaceholder(2776, "anynonarray")
	AnyEnum     = definePlaceholder(3500, "anyenum")
	// AnyCompatible, and the elements of AnyCompatibleArray, stand for the common
	// type of the arguments.
	AnyCompatible      = definePlaceholder(5077, "anycompatible")
	AnyCompatibleArray = definePlaceholder(5078, "anycompatiblearray")
	// AnyRecord stands for any record type, and each use for its own. As a result,
	// it leaves the fields to the caller's column definition list.
	AnyRecord = definePlaceholder(recordOID, "record")
)

func definePlaceholder(oid uint32, name string) *Type {
	return defineString(Type{OID: oid, Name: name, SQLName: name, Size: -1, Category: CategoryPseudo})
}

// IsPlaceholder reports whether t only stands for other types.
func (t *Type) IsPlaceholder() bool { return t.Innermost().Category == CategoryPseudo && t != Void }
