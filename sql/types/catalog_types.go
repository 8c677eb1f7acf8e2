package types

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The arrays of one dimension that start at 0, have no NULL, and are written between spaces.
var (
	Int2Vector = defineVector(22, "int2vector", Int2, NaturalOrder, "array_ops")
	OIDVector  = defineVector(30, "oidvector", OID, OrderBy(lengthThenItems), "oidvector_ops")
)

// NodeTree is pg_node_tree. A value says which stored expression it stands for.
var NodeTree = defineOutputOnly(Type{OID: 194, Name: "pg_node_tree", Category: CategoryInternal, OwnCollation: DefaultCollation})

// IsVector reports whether t is Int2Vector or OIDVector.
func (t *Type) IsVector() bool { return t.Element != nil && t.Element.Array != t }

// NewVector returns an Int2Vector or an OIDVector, and takes ownership of items.
func NewVector(items []Value) Value {
	if len(items) == 0 {
		return NewArray(nil)
	}
	return NewList(List{Items: items, Dims: []Dimension{{Length: int32(len(items))}}})
}

// lengthThenItems is the sort key of an oidvector: as in PostgreSQL, the shorter comes first.
func lengthThenItems(v Value) Value {
	length := NewInt(int64(len(v.List().Items)))
	return NewRecord([]Value{length, v})
}

func defineVector(oid uint32, name string, element *Type, order Order, class string) *Type {
	t := *element.Array
	t.OID = oid
	t.Name = name
	t.SQLName = name
	t.Order = order
	t.naturalKeys = true // as in data format 1
	t.OperatorClass = class
	t.Layout = Layout{Length: -1, Align: 'i', Storage: 'p'}
	t.RoutinePrefix = name
	t.Parse = func(env *Env, text string) (_ Value, err error) {
		words := strings.Fields(text)
		items := make([]Value, len(words))
		for i := 0; err == nil && i < len(words); i++ {
			items[i], err = element.Parse(env, words[i])
		}
		return NewVector(items), err
	}
	t.DecodeBinary = func(data []byte) (Value, error) {
		v, err := element.Array.DecodeBinary(data)
		if err != nil {
			return Null, err
		}
		if l := v.List(); len(l.Dims) > 1 || len(l.Dims) == 1 && l.Dims[0].Lower != 0 || slices.ContainsFunc(l.Items, Value.IsNull) {
			return Null, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid %s data", name)
		}
		return v, nil
	}
	t.AppendText = func(env *Env, dst []byte, v Value) []byte {
		for i, item := range v.List().Items {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = element.AppendText(env, dst, item)
		}
		return dst
	}
	return &t
}

// defineOutputOnly completes a type whose values are strings that only the server makes.
func defineOutputOnly(t Type) *Type {
	refusal := sqlerr.New(sqlerr.FeatureNotSupported, "cannot accept a value of type %s", t.Name)
	t.Ordered = true
	t.OperatorClass = "text_ops"
	t.Parse = func(*Env, string) (Value, error) { return Null, refusal }
	t.DecodeBinary = func([]byte) (Value, error) { return Null, refusal }
	t.AppendText = appendVerbatim
	t.AppendBinary = appendBytes
	return Define(t)
}

// StandIns are the types that Eddy has only for catalogs' columns that are always NULL. No name
// in SQL finds them, but a view or a copy of a catalog stores them.
var StandIns = []*Type{
	standIn(2277, "anyarray"), standIn(3361, "pg_ndistinct"),
	standIn(3402, "pg_dependencies"), standIn(5017, "pg_mcv_list"), standIn(1<<31|2619, "_pg_statistic"),
}

func standIn(oid uint32, name string) *Type { return defineOutputOnly(Type{OID: oid, Name: name}) }

// StandIn returns the one of StandIns with a name, or nil. It gives way to a real type of that name.
func StandIn(name string) *Type {
	if t := ByName(name); t != nil && !t.IsPlaceholder() {
		return nil
	}
	if i := slices.IndexFunc(StandIns, func(t *Type) bool { return t.Name == name }); i >= 0 {
		return StandIns[i]
	}
	return nil
}
