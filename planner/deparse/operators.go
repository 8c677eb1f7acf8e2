package deparse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func (w *Writer) operation(e *pg.A_Expr) phrase {
	symbol := operatorName(e.Name)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		left, _, right := w.operands(symbol, e.Lexpr, e.Rexpr)
		distinct := w.compound(operation, w.operand(left)+" IS DISTINCT FROM "+w.operand(right))
		if e.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT {
			return w.not(distinct)
		}
		return distinct
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		left, _, right := w.operands(symbol, e.Lexpr, e.Rexpr)
		return phrase{"NULLIF(" + left.text + ", " + right.text + ")", atom}
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return w.overArray(symbol, e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, e.Lexpr, e.Rexpr)
	case pg.A_Expr_Kind_AEXPR_IN:
		return w.inList(symbol, e.Lexpr, e.Rexpr.GetList().Items)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return w.between(symbol.Name, e.Lexpr, e.Rexpr.GetList().Items)
	}
	if e.Lexpr == nil {
		prefix := w.operatorOn(symbol, e.Rexpr)
		return w.compound(operation, prefix.written+" "+w.operand(w.asOperand(e.Rexpr, prefix.operands[0])))
	}
	return w.binary(symbol, e.Lexpr, e.Rexpr)
}

var arithmetic = map[string]form{"+": additive, "-": additive, "*": multiplicative, "/": multiplicative, "%": multiplicative}

func (w *Writer) binary(symbol schema.Name, leftNode, rightNode *pg.Node) phrase {
	leftRow, rightRow := leftNode.GetRowExpr().GetArgs(), rightNode.GetRowExpr().GetArgs()
	if len(leftRow) > 0 && len(leftRow) == len(rightRow) && w.typesOf(slices.Concat(leftRow, rightRow)...) != nil {
		return w.rowComparison(symbol.Name, leftRow, rightRow)
	}
	left, written, right := w.operands(symbol, leftNode, rightNode)
	f, isArithmetic := arithmetic[written]
	if !isArithmetic {
		f = operation
	}
	return w.compound(f, w.within(f, true, left)+" "+written+" "+w.within(f, false, right))
}

// rowComparison writes = and <> field by field.
func (w *Writer) rowComparison(symbol string, left, right []*pg.Node) phrase {
	pairs := make([]phrase, len(left))
	lefts := make([]phrase, len(left))
	rights := make([]phrase, len(left))
	for i := range left {
		lefts[i], _, rights[i] = w.operands(bare(symbol), left[i], right[i])
		pairs[i] = w.compound(operation, w.operand(lefts[i])+" "+symbol+" "+w.operand(rights[i]))
	}
	if f, splits := connectives[symbol]; splits {
		return w.logic(f, pairs...)
	}
	text := func(p phrase) string { return p.text }
	return phrase{"(ROW(" + join(lefts, ", ", text) + ") " + symbol + " ROW(" + join(rights, ", ", text) + "))", loose}
}

var connectives = map[string]form{"=": conjunction, "<>": disjunction}

// operands writes the two sides of an operator, and the operator between them.
func (w *Writer) operands(symbol schema.Name, left, right *pg.Node) (phrase, string, phrase) {
	resolved := w.operatorOn(symbol, left, right)
	return w.asOperand(left, resolved.operands[0]), resolved.written, w.asOperand(right, resolved.operands[1])
}

// PostgreSQL has operators between the types of a family, where Eddy widens one operand.
var (
	numberFamilies = [][]*types.Type{{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8}}
	otherFamilies  = [][]*types.Type{{types.Date, types.Timestamp, types.TimestampTZ}, {types.Name, types.Text}}
)

// builtinOperands returns the types that a built-in operator takes its operands as, each nil if it is not known.
func (w *Writer) builtinOperands(symbol string, actual []*types.Type) []*types.Type {
	f, err := w.Functions.ResolveOperator(symbol, actual...)
	if err != nil {
		return make([]*types.Type, len(actual))
	}
	var families [][]*types.Type
	if f.Comparison != 0 {
		families = slices.Concat(numberFamilies, otherFamilies)
	} else if arithmetic[symbol] != atom && symbol != "%" {
		families = numberFamilies
	}
	for i, t := range actual {
		if slices.ContainsFunc(families, func(family []*types.Type) bool {
			return slices.Contains(family, t) && slices.Contains(family, f.Args[i])
		}) {
			f.Args[i] = t
		}
	}
	return f.Args
}

func (w *Writer) quantified(subject phrase, symbol string, all bool, array phrase) phrase {
	quantifier := " ANY ("
	if all {
		quantifier = " ALL ("
	}
	return w.compound(loose, w.operand(subject)+" "+symbol+quantifier+w.operand(array)+")")
}

func (w *Writer) overArray(symbol schema.Name, all bool, subject, array *pg.Node) phrase {
	resolved := w.operator(symbol, w.typeOf(subject), itemOf(w.typeOf(array)))
	list := w.asOperand(array, arrayOf(resolved.operands[1]))
	if array.GetSubLink() != nil { // without a cast, it would be read as ANY of the query's rows
		list = phrase{list.text + "::" + w.typeName(w.typeOf(array)), atom}
	}
	return w.quantified(w.asOperand(subject, resolved.operands[0]), resolved.written, all, list)
}

// inList writes IN as ANY of an array of the items that read no column, and a comparison for each other.
func (w *Writer) inList(symbol schema.Name, subject *pg.Node, items []*pg.Node) phrase {
	var parts []phrase
	fixed := slices.DeleteFunc(slices.Clone(items), readsColumns)
	if actual := w.typesOf(append([]*pg.Node{subject}, fixed...)...); len(fixed) > 1 && actual != nil && !isRow(subject) {
		if common, err := w.Functions.CommonType("IN", actual); err == nil && common.Array != nil && nameable(plain(common)) {
			resolved := w.operator(symbol, w.typeOf(subject), plain(common))
			array := phrase{"ARRAY[" + w.allConverted(fixed, common) + "]", atom}
			if item := resolved.operands[1].Type; item != nil && item != common {
				array = w.cast(array, common.Array, plain(item.Array))
			}
			parts = append(parts, w.quantified(w.asOperand(subject, resolved.operands[0]), resolved.written, symbol.Name == "<>", array))
			items = slices.DeleteFunc(slices.Clone(items), func(item *pg.Node) bool { return !readsColumns(item) })
		}
	}
	for _, item := range items {
		parts = append(parts, w.binary(symbol, subject, item))
	}
	result := parts[0]
	for _, part := range parts[1:] {
		result = w.logic(map[string]form{"=": disjunction, "<>": conjunction}[symbol.Name], result, part)
	}
	return result
}

func (w *Writer) between(words string, subject *pg.Node, bounds []*pg.Node) phrase {
	inner := conjunction
	outer := disjunction
	above := ">="
	below := "<="
	if strings.HasPrefix(words, "NOT") {
		inner = disjunction
		outer = conjunction
		above = "<"
		below = ">"
	}
	within := func(low, high *pg.Node) phrase {
		return w.logic(inner, w.binary(bare(above), subject, low), w.binary(bare(below), subject, high))
	}
	if strings.HasSuffix(words, "SYMMETRIC") {
		return w.logic(outer, within(bounds[0], bounds[1]), within(bounds[1], bounds[0]))
	}
	return within(bounds[0], bounds[1])
}

func (w *Writer) subquery(link *pg.SubLink) string {
	stmt := link.Subselect.GetSelectStmt()
	query := "(" + w.query(stmt, nil, false) + ")"
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "(EXISTS " + query + ")"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "ARRAY" + query
	case pg.SubLinkType_EXPR_SUBLINK:
		return query
	}
	name := bare("=")
	if link.OperName != nil {
		name = operatorName(link.OperName)
	}
	symbol := name.Name
	var subject string
	if row := link.Testexpr.GetRowExpr(); row != nil {
		subject = strings.TrimPrefix(w.row(row.Args, nil), when(len(row.Args) > 1, "ROW"))
	} else {
		resolved := w.operator(name, w.typeOf(link.Testexpr), plain(w.Outputs[stmt][0].Type))
		symbol = resolved.written
		subject = w.operand(w.asOperand(link.Testexpr, resolved.operands[0]))
	}
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		return "(" + subject + " " + symbol + " ALL " + query + ")"
	}
	if symbol == "=" {
		return "(" + subject + " IN " + query + ")"
	}
	return "(" + subject + " " + symbol + " ANY " + query + ")"
}
