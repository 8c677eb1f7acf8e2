package parser

import (
	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// walk visits the messages of a tree, children first, with their depth.
func walk(message protoreflect.Message, depth int, visit func(message protoreflect.Message, depth int)) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message(), depth+1, visit)
			}
		default:
			walk(value.Message(), depth+1, visit)
		}
		return true
	})
	visit(message, depth)
}

// TableNames counts the table names in a tree that have no schema.
func TableNames(tree proto.Message) map[string]int {
	counts := map[string]int{}
	walk(tree.ProtoReflect(), 0, func(message protoreflect.Message, _ int) {
		if name, ok := message.Interface().(*pg.RangeVar); ok && name.Schemaname == "" {
			counts[name.Relname]++
		}
	})
	return counts
}

// Visit calls visit for each message of a tree, children first.
func Visit(tree proto.Message, visit func(proto.Message)) {
	walk(tree.ProtoReflect(), 0, func(message protoreflect.Message, _ int) { visit(message.Interface()) })
}

// mapLocations replaces each location in a tree, the unknown -1 included.
func mapLocations(tree proto.Message, convert func(location int) int) {
	walk(tree.ProtoReflect(), 0, func(message protoreflect.Message, _ int) {
		if field := message.Descriptor().Fields().ByName("location"); field != nil && field.Kind() == protoreflect.Int32Kind {
			message.Set(field, protoreflect.ValueOfInt32(int32(convert(int(message.Get(field).Int())))))
		}
	})
}

func messageDepth(tree proto.Message) (deepest int) {
	walk(tree.ProtoReflect(), 1, func(_ protoreflect.Message, depth int) { deepest = max(deepest, depth) })
	return deepest
}

// withoutLocations returns a copy that is equal to that of any tree with the
// same meaning.
func withoutLocations(tree proto.Message) proto.Message {
	tree = proto.Clone(tree)
	mapLocations(tree, func(int) int { return 0 })
	return tree
}

// ColumnNames returns the last word of each name of a column in a tree.
func ColumnNames(tree *pg.Node) map[string]bool {
	names := map[string]bool{}
	Visit(tree, func(message proto.Message) {
		if ref, ok := message.(*pg.ColumnRef); ok {
			names[ref.Fields[len(ref.Fields)-1].GetString_().GetSval()] = true
		}
	})
	return names
}
