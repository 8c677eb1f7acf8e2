package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
)

func (w *Writer) expr(node *pg.Node) phrase {
	defer func(outer bool) { w.keepsDomains = outer }(w.keepsDomains)
	w.keepsDomains = node.GetTypeCast() == nil && w.typeOf(node).Domain != 0
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return w.bareConstant(node)
	case *pg.Node_TypeCast:
		return w.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return w.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return w.boolean(n.BoolExpr)
	case *pg.Node_NullTest:
		return w.compound(operation, w.operand(w.expr(n.NullTest.Arg))+" "+spelled(n.NullTest.Nulltesttype.String()))
	case *pg.Node_BooleanTest:
		return w.compound(operation, w.operand(w.condition(n.BooleanTest.Arg))+" "+spelled(n.BooleanTest.Booltesttype.String()))
	case *pg.Node_CollateClause:
		return w.collated(w.unconverted(n.CollateClause.Arg, plain(types.Text)), n.CollateClause)
	case *pg.Node_JsonIsPredicate:
		return w.jsonTest(n.JsonIsPredicate)
	case *pg.Node_SubLink:
		return phrase{w.subquery(n.SubLink), operation}
	case *pg.Node_AArrayExpr:
		return w.array(n.AArrayExpr, w.typeOf(node).Type)
	case *pg.Node_FuncCall:
		return phrase{w.call(node), atom}
	}
	if text := w.atom(node); text != "" {
		return phrase{text, atom}
	}
	return w.verbatim(node)
}

// atom returns "" for a node of another kind.
func (w *Writer) atom(node *pg.Node) string {
	t := w.typeOf(node).Type
	switch n := node.Node.(type) {
	case *pg.Node_ColumnRef:
		if text, ok := w.rowCall(n.ColumnRef); ok {
			return text
		}
		return join(w.Columns[n.ColumnRef], ", ", w.column)
	case *pg.Node_ParamRef:
		return w.input(int(n.ParamRef.Number))
	case *pg.Node_SetToDefault:
		return "DEFAULT"
	case *pg.Node_RowExpr:
		return w.row(n.RowExpr.Args, nil)
	case *pg.Node_AIndirection:
		return w.indirection(n.AIndirection.Arg, n.AIndirection.Indirection)
	case *pg.Node_CaseExpr:
		return w.branches(n.CaseExpr, t)
	case *pg.Node_CoalesceExpr:
		return "COALESCE(" + w.allConverted(n.CoalesceExpr.Args, t) + ")"
	case *pg.Node_MinMaxExpr:
		return strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_") + "(" + w.allConverted(n.MinMaxExpr.Args, t) + ")"
	case *pg.Node_GroupingFunc:
		return "GROUPING(" + w.allConverted(n.GroupingFunc.Args, nil) + ")"
	case *pg.Node_NamedArgExpr:
		return quote(n.NamedArgExpr.Name) + " => " + w.expr(n.NamedArgExpr.Arg).text
	case *pg.Node_SqlvalueFunction:
		keyword, precise := strings.CutSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")
		return keyword + when(precise, "("+strconv.Itoa(int(n.SqlvalueFunction.Typmod))+")")
	}
	return w.jsonConstructor(node)
}

// spelled turns the name of a constant, such as IS_NOT_NULL, into its words.
func spelled(name string) string { return strings.ReplaceAll(name, "_", " ") }

func (w *Writer) allConverted(nodes []*pg.Node, t *types.Type) string {
	return join(nodes, ", ", func(node *pg.Node) string { return w.converted(node, t).text })
}

func (w *Writer) condition(node *pg.Node) phrase { return w.unconverted(node, plain(types.Bool)) }

func (w *Writer) boolean(e *pg.BoolExpr) phrase {
	parts := make([]phrase, len(e.Args))
	for i, arg := range e.Args {
		parts[i] = w.condition(arg)
	}
	switch e.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return w.logic(conjunction, parts...)
	case pg.BoolExprType_OR_EXPR:
		return w.logic(disjunction, parts...)
	}
	return w.not(parts[0])
}

func (w *Writer) column(c Column) string {
	switch {
	case c.Input > 0 && c.Name != "":
		return "(" + w.input(c.Input) + ")." + quote(c.Name)
	case c.Input > 0:
		return w.input(c.Input)
	case c.Source == nil:
		return c.Name
	case c.Ordinal >= 0:
		return w.prefix(c.Source) + quote(w.columnName(c))
	case c.Name != "":
		return w.prefix(c.Source) + c.Name
	}
	return w.qualifier(c.Source) + "*"
}

func (w *Writer) prefix(source *Source) string {
	if source == w.bare {
		return ""
	}
	return w.qualifier(source)
}

func (w *Writer) qualifier(source *Source) string {
	return quote(cmp.Or(w.names[source], source.Name)) + "."
}

func (w *Writer) columnName(c Column) string {
	if w.keepsNames[c.Source] {
		return c.Source.Known[c.Ordinal]
	}
	return c.Source.Current[c.Ordinal]
}

// array writes a constructor of type t, which may be nil.
func (w *Writer) array(array *pg.A_ArrayExpr, t *types.Type) phrase {
	items := join(array.Elements, ", ", func(item *pg.Node) string {
		itemType := w.typeOf(item).Type
		switch {
		case t == nil:
			return w.expr(item).text
		case item.GetAArrayExpr() != nil:
			return w.array(item.GetAArrayExpr(), t).text
		case item.GetRowExpr() != nil && t.Element.IsComposite():
			return w.row(item.GetRowExpr().Args, t.Element.Fields) + "::" + w.typeName(plain(t.Element))
		case itemType != nil && itemType.Element != nil:
			return w.converted(item, t).text
		}
		return w.converted(item, t.Element).text
	})
	if items == "" {
		return phrase{"ARRAY[]::" + w.typeName(plain(t)), atom}
	}
	return phrase{"ARRAY[" + items + "]", atom}
}

// row writes a constructor. Its fields may be nil.
func (w *Writer) row(args []*pg.Node, fields []types.Field) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		var t *types.Type
		if len(fields) == len(args) {
			t = fields[i].Type.Type
		}
		texts[i] = w.converted(arg, t).text
	}
	return "ROW(" + strings.Join(texts, ", ") + ")"
}

func (w *Writer) indirection(arg *pg.Node, path []*pg.Node) string {
	text := w.expr(arg).text
	columns := w.Columns[arg.GetColumnRef()]
	if len(columns) == 0 || columns[0].Input > 0 || len(path) == 0 || path[0].GetAIndices() == nil {
		text = "(" + text + ")"
	}
	return w.path(text, path)
}

// path writes the subscripts and the fields that follow some text.
func (w *Writer) path(text string, path []*pg.Node) string {
	index := func(node *pg.Node) string {
		if node == nil {
			return ""
		}
		return w.expr(node).text
	}
	for i, step := range path {
		if call, ok := w.fieldCall(step, text); ok {
			text = when(i < len(path)-1, "(") + call + when(i < len(path)-1, ")")
			continue
		}
		switch indices := step.GetAIndices(); {
		case indices != nil:
			text += "[" + when(indices.IsSlice, index(indices.Lidx)+":") + index(indices.Uidx) + "]"
		case step.GetAStar() != nil:
			text += ".*"
		default:
			text += "." + quotedWord(step)
		}
	}
	return text
}

func (w *Writer) branches(e *pg.CaseExpr, t *types.Type) string {
	text := w.line(0) + "CASE"
	w.indent += partIndent
	if e.Arg != nil {
		text += " " + w.unconverted(e.Arg, plain(types.Text)).text
	}
	for _, node := range e.Args {
		branch, tested := node.GetCaseWhen(), types.Bool
		if e.Arg != nil {
			tested = w.operatorOn(bare("="), e.Arg, branch.Expr).operands[1].Type
		}
		text += w.line(0) + "WHEN " + w.unconverted(branch.Expr, plain(tested)).text + " THEN " + w.converted(branch.Result, t).text
	}
	otherwise := cmp.Or(e.Defresult, &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Isnull: true}}})
	text += w.line(0) + "ELSE " + w.converted(otherwise, t).text
	w.indent -= partIndent
	return text + w.line(0) + "END"
}

// verbatim leaves a node that names nothing to the grammar's own deparser.
func (w *Writer) verbatim(node *pg.Node) phrase {
	text, err := parser.FormatExpression(node)
	w.err = cmp.Or(w.err, err)
	return phrase{text, atom}
}

// readsColumns reports whether an expression mentions any.
func readsColumns(node *pg.Node) (found bool) {
	parser.Visit(node, func(message proto.Message) {
		_, isColumn := message.(*pg.ColumnRef)
		found = found || isColumn
	})
	return found
}

func isRow(nodes ...*pg.Node) bool {
	return slices.ContainsFunc(nodes, func(node *pg.Node) bool { return node.GetRowExpr() != nil })
}
