package types

import (
	"encoding/json"
	"fmt"
	"strings"
)

// NamedRecord returns the one type with this identity and these fields: a version of a
// composite type, or of a relation's row type.
func NamedRecord(oid, arrayOID uint32, name, sqlName string, fields []Field) *Type {
	return internRecord(fmt.Appendf(nil, "%d,%d%q%q", oid, arrayOID, name, sqlName), fields, func() *Type {
		return newRecordType(oid, arrayOID, name, sqlName, fields)
	})
}

// IsComposite reports whether t is a record type with a name, or an array of one.
func (t *Type) IsComposite() bool {
	return t != nil && t.Innermost().IsRecord() && !t.Innermost().IsAnonymous()
}

// IsUserDefined reports whether the OID of t, or of its elements, is the ID of an object in the catalog.
func (t *Type) IsUserDefined() bool { return t.IsEnum() || t.IsComposite() }

// storedComposite is the form of a Ref to a composite type, after compositePrefix.
type storedComposite struct {
	OID      uint32  `json:"oid"`
	ArrayOID uint32  `json:"array_oid"`
	IsArray  bool    `json:"is_array,omitempty"`
	Name     string  `json:"name"`
	Fields   []Field `json:"fields"`
}

const compositePrefix = "composite "

func storeComposite(t *Type) ([]byte, error) {
	record := t.Innermost()
	stored, err := json.Marshal(storedComposite{record.OID, record.Array.OID, t != record, record.Name, record.Fields})
	return append([]byte(compositePrefix), stored...), err
}

// loadComposite reads what storeComposite wrote, or returns nil for anything else.
func loadComposite(text string) *Type {
	var stored storedComposite
	if text, ok := strings.CutPrefix(text, compositePrefix); !ok || json.Unmarshal([]byte(text), &stored) != nil {
		return nil
	}
	record := NamedRecord(stored.OID, stored.ArrayOID, stored.Name, stored.Name, stored.Fields)
	if stored.IsArray {
		return record.Array
	}
	return record
}
