package deparse

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/types"
)

// jsonConstructor writes one of SQL/JSON, or returns "" for a node of another kind.
func (w *Writer) jsonConstructor(node *pg.Node) string {
	switch n := node.Node.(type) {
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		pairs := join(c.Exprs, ", ", func(pair *pg.Node) string { return w.jsonPair(pair.GetJsonKeyValue()) })
		return "JSON_OBJECT(" + pairs + objectOptions(c.AbsentOnNull, c.Unique) + w.returning(node, c.Output) + ")"
	case *pg.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		values := join(c.Exprs, ", ", func(value *pg.Node) string { return w.jsonValue(value.GetJsonValueExpr()) })
		return "JSON_ARRAY(" + values + arrayOptions(c.AbsentOnNull) + w.returning(node, c.Output) + ")"
	case *pg.Node_JsonArrayQueryConstructor:
		c := n.JsonArrayQueryConstructor
		return "JSON_ARRAY(" + w.query(c.Query.GetSelectStmt(), nil, false) + jsonFormat(c.Format) + w.returning(node, c.Output) + ")"
	case *pg.Node_JsonObjectAgg:
		c, clauses := n.JsonObjectAgg, n.JsonObjectAgg.Constructor
		return "JSON_OBJECTAGG(" + w.jsonPair(c.Arg) + objectOptions(c.AbsentOnNull, c.Unique) + w.returning(node, clauses.Output) + ")" +
			w.aggregateClauses(clauses.AggFilter, clauses.Over)
	case *pg.Node_JsonArrayAgg:
		c, clauses := n.JsonArrayAgg, n.JsonArrayAgg.Constructor
		return "JSON_ARRAYAGG(" + w.jsonValue(c.Arg) + when(clauses.AggOrder != nil, " ORDER BY "+w.sortKeys(clauses.AggOrder, w.key)) +
			arrayOptions(c.AbsentOnNull) + w.returning(node, clauses.Output) + ")" + w.aggregateClauses(clauses.AggFilter, clauses.Over)
	}
	return ""
}

func (w *Writer) jsonPair(pair *pg.JsonKeyValue) string {
	return w.unconverted(pair.Key, plain(types.Text)).text + " : " + w.jsonValue(pair.Value)
}

func (w *Writer) jsonValue(value *pg.JsonValueExpr) string {
	return w.unconverted(value.RawExpr, plain(types.Text)).text + jsonFormat(value.Format)
}

// jsonFormat leaves out the encoding, as only the default is accepted.
func jsonFormat(format *pg.JsonFormat) string {
	return when(format.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON, " FORMAT JSON")
}

const uniqueKeys = " WITH UNIQUE KEYS"

func objectOptions(absentOnNull, unique bool) string {
	return when(absentOnNull, " ABSENT ON NULL") + when(unique, uniqueKeys)
}

func arrayOptions(absentOnNull bool) string { return when(!absentOnNull, " NULL ON NULL") }

// returning names a constructor's type, also where its output clause was left out.
func (w *Writer) returning(node *pg.Node, output *pg.JsonOutput) string {
	return " RETURNING " + w.typeName(cmp.Or(w.Types[output.GetTypeName()], w.typeOf(node)))
}

func (w *Writer) jsonTest(test *pg.JsonIsPredicate) phrase {
	kind := when(test.ItemType != pg.JsonValueType_JS_TYPE_ANY, " "+strings.TrimPrefix(test.ItemType.String(), "JS_TYPE_"))
	return w.compound(operation, w.operand(w.unconverted(test.Expr, plain(types.Text)))+" IS JSON"+kind+when(test.UniqueKeys, uniqueKeys))
}
