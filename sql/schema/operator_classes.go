package schema

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/types"
)

// OperatorClasses are the classes of B-tree keys. Each sorts as its type does anyway.
var OperatorClasses = strings.Fields(`array_ops bool_ops bpchar_ops bpchar_pattern_ops bytea_ops char_ops date_ops enum_ops
	float4_ops float8_ops int2_ops int4_ops int8_ops interval_ops jsonb_ops name_ops numeric_ops oid_ops oidvector_ops record_ops
	text_ops text_pattern_ops time_ops timestamp_ops timestamptz_ops timetz_ops uuid_ops varchar_ops varchar_pattern_ops`)

// DefaultOperatorClass returns the class of a key of type t that names none.
func DefaultOperatorClass(t *types.Type) string {
	switch {
	case t.Element != nil && t != types.OIDVector:
		return "array_ops"
	case t.IsEnum():
		return "enum_ops"
	case t.IsRecord():
		return "record_ops"
	case t.NamesObjects():
		return "oid_ops"
	case t == types.Varchar || !slices.Contains(OperatorClasses, t.Name+"_ops"):
		return "text_ops"
	}
	return t.Name + "_ops"
}

// OperatorClassFits reports whether a class orders a key of type t as its default does.
func OperatorClassFits(class string, t *types.Type) bool {
	class = strings.NewReplacer("_pattern", "", "varchar", "text").Replace(class)
	if class == "text_ops" {
		return t == types.Text || t == types.Varchar
	}
	return class == DefaultOperatorClass(t)
}
