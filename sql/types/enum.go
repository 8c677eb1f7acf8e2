package types

import (
	"fmt"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Label is one of an enum's values. Its Rank orders it, and never changes.
type Label struct {
	Text string `json:"text"`
	Rank int32  `json:"rank"`
}

// NewEnum returns one version of an enum, with its array type. A value carries its own
// label, so any version can print it, even one without labels.
func NewEnum(oid, arrayOID uint32, name, sqlName string, labels []Label) *Type {
	t := Type{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName, Size: 4, Category: CategoryEnum,
		Ordered: true, OperatorClass: "enum_ops", StableText: true, RoutinePrefix: "enum_",
	}
	byText := make(map[string]Value, len(labels))
	for _, label := range labels {
		byText[label.Text] = NewLabel(label.Text, label.Rank)
		t.Labels = append(t.Labels, byText[label.Text])
	}
	t.Parse = func(_ *Env, text string) (Value, error) {
		if v, ok := byText[text]; ok {
			return v, nil
		}
		return Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input value for enum %s: \"%s\"", sqlName, text)
	}
	t.DecodeBinary = func(data []byte) (Value, error) {
		if err := CheckText(string(data)); err != nil {
			return Null, err
		}
		return t.Parse(nil, string(data))
	}
	t.AppendText = appendVerbatim
	t.AppendBinary = Text.AppendBinary
	t.AppendJSON = Text.AppendJSON
	return Define(t)
}

// IsEnum reports whether t is an enum or an array of one.
func (t *Type) IsEnum() bool { return t != nil && t.Innermost().Category == CategoryEnum }

// Same reports whether two types are one, or versions of one.
func Same(a, b *Type) bool {
	return a == b || a.OID == b.OID && slices.EqualFunc(a.Innermost().Fields, b.Innermost().Fields, func(x, y Field) bool {
		return x.Name == y.Name && x.Modifier == y.Modifier && Same(x.Type.Type, y.Type.Type)
	})
}

// storedEnum is the form of a Ref to an enum: its OID, that of its array, whether the array is meant, and its name.
const storedEnum = "enum %d %d %t %q"

func storeEnum(t *Type) []byte {
	enum := t.Innermost()
	return fmt.Appendf(nil, storedEnum, enum.OID, enum.Array.OID, t != enum, enum.Name)
}

// loadEnum returns a version without labels, or nil for anything that storeEnum did not write.
func loadEnum(stored string) *Type {
	var oid, arrayOID uint32
	var isArray bool
	var name string
	if _, err := fmt.Sscanf(stored, storedEnum, &oid, &arrayOID, &isArray, &name); err != nil {
		return nil
	}
	enum := NewEnum(oid, arrayOID, name, name, nil)
	if isArray {
		return enum.Array
	}
	return enum
}
