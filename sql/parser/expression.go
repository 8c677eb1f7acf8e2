package parser

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// expressionPrefix makes a statement of an expression. Unlike a select list, a
// WHERE clause takes no label and no second item.
const expressionPrefix = "SELECT WHERE "

func selectWhere(expression *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		WhereClause: expression,
		LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
		Op:          pg.SetOperation_SETOP_NONE,
	}}}
}

// ParseExpression parses one expression, such as a stored column default.
// Locations and error positions count bytes of text.
func ParseExpression(text string) (*pg.Node, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	s := splitter{lexer: lexer{text: text}}
	statement, err := s.nextStatement()
	if err != nil {
		return nil, err
	}
	if statement != nil && statement.semicolon == 0 {
		node, err := parseStandard(expressionPrefix, text)
		if err != nil {
			return nil, err
		}
		query := node.GetSelectStmt()
		expression := query.GetWhereClause()
		query.WhereClause = nil
		if proto.Equal(node, selectWhere(nil)) {
			return expression, nil
		}
	}
	return nil, sqlerr.New(sqlerr.SyntaxError, "expected a single expression")
}

// FormatExpression returns text that ParseExpression turns back into node, or
// an error. It leaves node unchanged.
func FormatExpression(node *pg.Node) (string, error) {
	if node.GetNode() == nil {
		return "", sqlerr.New(sqlerr.InternalError, "no expression to format")
	}
	// pg_query's deparser leaves out some brackets that the meaning depends
	// on, as in (a AND b) IS NULL, so its text is trusted only once read back.
	text, ok, err := deparse(node, node)
	if !ok && err == nil {
		text, ok, err = deparse(bracketOperands(node), node)
	}
	if !ok && err == nil {
		return "", sqlerr.Unsupported("storing the expression %s", text)
	}
	return text, err
}

// deparse writes node, and reports whether the text means what want does.
func deparse(node, want *pg.Node) (text string, faithful bool, err error) {
	if messageDepth(node) > MaxFormatDepth {
		return "", false, sqlerr.New(sqlerr.StatementTooComplex, "expression is nested too deeply to be stored")
	}
	text, err = pg.Deparse(&pg.ParseResult{Stmts: []*pg.RawStmt{{Stmt: selectWhere(node)}}})
	if err != nil {
		return "", false, sqlerr.Unsupported("storing this expression").WithDetail("%v.", err)
	}
	text = strings.TrimPrefix(text, expressionPrefix)
	parsed, unreadable := ParseExpression(text)
	return text, unreadable == nil && proto.Equal(withoutLocations(parsed), withoutLocations(want)), nil
}

// bracketOperands returns a copy of tree with every compound operand in an
// implicit row of one field, which the deparser writes as plain brackets.
func bracketOperands(tree *pg.Node) *pg.Node {
	tree, _ = proto.Clone(tree).(*pg.Node)
	walk(tree.ProtoReflect(), 0, func(message protoreflect.Message, _ int) {
		parent, _ := message.Interface().(*pg.Node)
		for _, operand := range operands(parent) {
			if isCompound(operand) || parent.GetAIndirection() != nil {
				operand.Node = &pg.Node_RowExpr{RowExpr: &pg.RowExpr{
					Args:      []*pg.Node{{Node: operand.GetNode()}},
					RowFormat: pg.CoercionForm_COERCE_IMPLICIT_CAST,
				}}
			}
		}
	})
	return tree
}

// operands returns the children that an operator's syntax does not enclose.
func operands(node *pg.Node) []*pg.Node {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr:
		left, right := n.AExpr.GetLexpr(), n.AExpr.GetRexpr()
		if n.AExpr.GetKind() == pg.A_Expr_Kind_AEXPR_SIMILAR { // the pattern is inside a call
			return append([]*pg.Node{left}, right.GetFuncCall().GetArgs()...)
		}
		return append([]*pg.Node{left, right}, right.GetList().GetItems()...)
	case *pg.Node_BoolExpr:
		return n.BoolExpr.GetArgs()
	case *pg.Node_NullTest:
		return []*pg.Node{n.NullTest.GetArg()}
	case *pg.Node_BooleanTest:
		return []*pg.Node{n.BooleanTest.GetArg()}
	case *pg.Node_TypeCast:
		return []*pg.Node{n.TypeCast.GetArg()}
	case *pg.Node_CollateClause:
		return []*pg.Node{n.CollateClause.GetArg()}
	case *pg.Node_AIndirection:
		return []*pg.Node{n.AIndirection.GetArg()}
	case *pg.Node_SubLink:
		return []*pg.Node{n.SubLink.GetTestexpr()}
	case *pg.Node_FuncCall:
		if n.FuncCall.GetFuncformat() == pg.CoercionForm_COERCE_SQL_SYNTAX {
			return n.FuncCall.GetArgs()
		}
	}
	return nil
}

func isCompound(node *pg.Node) bool {
	if constant := node.GetAConst(); constant != nil {
		return constant.GetIval().GetIval() < 0 || strings.HasPrefix(constant.GetFval().GetFval(), "-")
	}
	return len(operands(node)) > 0
}
