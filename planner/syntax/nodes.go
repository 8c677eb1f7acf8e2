package syntax

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// BuiltinName returns the last part of a name, and whether it may be in pg_catalog.
func BuiltinName(nodes []*pg.Node) (name string, builtin bool) {
	parts := Words(nodes)
	return parts[len(parts)-1], len(parts) == 1 || len(parts) == 2 && parts[0] == schema.PGCatalog
}

// IntoClause returns the INTO of a SELECT, or nil. A set operation has it on the far left.
func IntoClause(stmt *pg.SelectStmt) *pg.IntoClause { return Leftmost(stmt).GetIntoClause() }

// Leftmost returns the first SELECT in a set operation, or the statement itself.
func Leftmost(stmt *pg.SelectStmt) *pg.SelectStmt {
	for stmt.GetLarg() != nil {
		stmt = stmt.Larg
	}
	return stmt
}

// Unplaced removes the position from an error, which may be nil.
func Unplaced(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.From(err).Unplaced()
}

// LastField returns the name of the last field on a path, if it has one.
func LastField(path []*pg.Node) string {
	for _, node := range slices.Backward(path) {
		if field := node.GetString_(); field != nil {
			return field.Sval
		}
	}
	return ""
}

// NumberType returns a number in decimal, with the narrowest type that holds it.
func NumberType(text string) (string, *types.Type) {
	text, base := strings.ReplaceAll(text, "_", ""), 10
	if strings.ContainsAny(text, "xXoObB") {
		base = 0
	}
	n, err := strconv.ParseInt(text, base, 64)
	switch {
	case err != nil:
		return text, types.Numeric
	case n < math.MinInt32 || n > math.MaxInt32:
		return strconv.FormatInt(n, 10), types.Int8
	}
	return strconv.FormatInt(n, 10), types.Int4
}

// NullsFirst reports whether a sort key puts nulls first.
func NullsFirst(nulls pg.SortByNulls, descending bool) bool {
	return nulls == pg.SortByNulls_SORTBY_NULLS_FIRST || descending && nulls != pg.SortByNulls_SORTBY_NULLS_LAST
}

// Placed gives an error a position, unless it is nil or has one.
func Placed[Offset int | int32](err error, offset Offset) error {
	if err == nil {
		return nil
	}
	return sqlerr.From(err).At(int(offset))
}

// Each binds every item of a list.
func Each[From, To any](items []From, bind func(From) (To, error)) ([]To, error) {
	bound := make([]To, len(items))
	for i, item := range items {
		var err error
		bound[i], err = bind(item)
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// Words returns a list of String nodes, such as the parts of a name.
func Words(nodes []*pg.Node) []string {
	list := make([]string, len(nodes))
	for i, node := range nodes {
		list[i] = node.GetString_().GetSval()
	}
	return list
}

// IsQueryOrWrite reports whether a statement is a SELECT without INTO, an INSERT, an UPDATE, a DELETE or a MERGE.
func IsQueryOrWrite(node *pg.Node) bool {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return IntoClause(n.SelectStmt) == nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return true
	}
	return false
}

// EndsInStar reports whether a node stands for a list of columns, where a list may have one.
func EndsInStar(node *pg.Node) bool {
	steps := node.GetAIndirection().GetIndirection()
	return IsStar(node.GetColumnRef()) || len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil
}

// Comparisons of row constructors are restated field by field, as SQL defines them.

// IsRow reports whether a node is a row constructor.
func IsRow(node *pg.Node) bool { return node.GetRowExpr() != nil }

// IsStar reports whether a reference, which may be nil, ends in *.
func IsStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// ConstantText returns a number or a string as text.
func ConstantText(c *pg.A_Const) string {
	switch {
	case c.GetIval() != nil:
		return strconv.Itoa(int(c.GetIval().Ival))
	case c.GetFval() != nil:
		return c.GetFval().Fval
	}
	return c.GetSval().GetSval()
}

// Content returns the one message that a Node wraps.
func Content(node *pg.Node) protoreflect.Message {
	message := node.ProtoReflect()
	return message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message()
}

// LocationOf returns a node's offset in its statement, or -1.
func LocationOf(node *pg.Node) int { return LocationIn(Content(node)) }

// LocationIn is LocationOf for the message that a node wraps.
func LocationIn(message protoreflect.Message) int {
	if field := message.Descriptor().Fields().ByName("location"); field != nil && field.Kind() == protoreflect.Int32Kind {
		return int(message.Get(field).Int())
	}
	return -1
}

// WithClauseOf returns a statement's WITH clause, or nil.
func WithClauseOf(node *pg.Node) *pg.WithClause {
	if stmt, ok := Content(node).Interface().(interface{ GetWithClause() *pg.WithClause }); ok {
		return stmt.GetWithClause()
	}
	return nil
}
