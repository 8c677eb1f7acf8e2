package deparse

import (
	"cmp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

func (w *Writer) typeOf(node *pg.Node) Type {
	if e := w.Exprs[node]; e != nil {
		return Type{e.Type, e.Modifier, e.Domain}
	}
	return Type{}
}

// typesOf returns nil unless the types of all nodes are known.
func (w *Writer) typesOf(nodes ...*pg.Node) []*types.Type {
	list := make([]*types.Type, len(nodes))
	for i, node := range nodes {
		list[i] = w.typeOf(node).Type
		if list[i] == nil {
			return nil
		}
	}
	return list
}

func (w *Writer) typeName(t Type) string {
	return functions.FormatType(&w.Context.Env, int64(cmp.Or(uint32(t.Domain), t.OID)), t.Modifier)
}

// nameable reports whether a cast to t can be written.
func nameable(t Type) bool {
	return t.Type != nil && t.Type != types.Unknown && !t.IsPlaceholder() && !t.Innermost().IsAnonymous()
}

// unconverted writes an expression without the cast that makes it a t. An untyped literal still shows that type.
func (w *Writer) unconverted(node *pg.Node, t Type) phrase {
	constant := node.GetAConst()
	if constant == nil || constant.Val != nil && constant.GetSval() == nil || !nameable(t) {
		return w.expr(node)
	}
	if constant.Val == nil {
		return w.constant(types.Null, t)
	}
	slot := plan.LiteralSlot{Source: -1, Text: constant.GetSval().Sval, Type: t.Type, Modifier: t.Modifier}
	value, err := slot.Read(w.Env, nil)
	if err != nil { // the binder has read it as another type
		return w.expr(node)
	}
	return w.constant(value, t)
}

// converted writes an expression with the implicit cast that makes it a t, which may be nil.
func (w *Writer) converted(node *pg.Node, t *types.Type) phrase {
	if clause := node.GetCollateClause(); clause != nil && t != nil && t.Collation() != "" { // PostgreSQL casts within COLLATE
		return w.collated(w.converted(clause.Arg, t), clause)
	}
	p, from := w.unconverted(node, plain(t)), w.typeOf(node)
	if !nameable(from) || !nameable(plain(t)) || types.Same(from.Type, t) && (from.Domain == 0 || w.keepsDomains) {
		return p
	}
	return w.cast(p, from.Type, plain(t))
}

func (w *Writer) collated(operand phrase, clause *pg.CollateClause) phrase {
	name := w.Context.Catalog.CollationLabel(w.Collations[clause], w.Context.Database, w.Context.SearchPath)
	return w.compound(loose, w.operand(operand)+" COLLATE "+name)
}

func (w *Writer) cast(p phrase, from *types.Type, to Type) phrase {
	text := "(" + p.text + ")"
	if w.Pretty && p.form == atom {
		text = p.text
	}
	cast := phrase{text + "::" + w.typeName(to), atom}
	// PostgreSQL calls a function for a cast within a category but that of strings, and relabels or goes through text otherwise.
	byFunction := from != nil && (from.Category == to.Category && to.Category != types.CategoryString || to.Modifier != types.NoModifier)
	if p.form != atom && !byFunction {
		cast.form = loose
	}
	return cast
}

func (w *Writer) typeCast(cast *pg.TypeCast) phrase {
	to, from := w.Types[cast.TypeName], w.typeOf(cast.Arg)
	base := Type{Type: to.Type, Modifier: to.Modifier}
	if to.Domain != 0 {
		base.Modifier = types.NoModifier
	}
	var p phrase
	switch array := cast.Arg.GetAArrayExpr(); {
	case array != nil && to.Element != nil:
		p = w.array(array, to.Type)
		if to.Modifier == types.NoModifier && to.Domain == 0 {
			return p
		}
	case cast.Arg.GetRowExpr() != nil && to.IsRecord():
		return phrase{w.row(cast.Arg.GetRowExpr().Args, to.Fields) + "::" + w.typeName(to), atom}
	case from.Type == types.Unknown && cast.Arg.GetAConst() != nil:
		p = w.unconverted(cast.Arg, base)
		if to.Domain == 0 {
			return p
		}
	case from == to:
		return w.expr(cast.Arg)
	case from.Type == to.Type && to.Domain == 0 && cast.Arg.GetAConst() != nil:
		return phrase{strings.TrimSuffix(w.expr(cast.Arg).text, "::"+w.typeName(from)) + "::" + w.typeName(to), atom}
	default:
		p = w.expr(cast.Arg)
	}
	return w.cast(p, from.Type, to)
}

// constant writes a value with its type, unless it would be read as one of that anyway.
func (w *Writer) constant(v types.Value, t Type) phrase {
	label := "::" + w.typeName(t)
	if v.IsNull() {
		return phrase{"NULL" + label, atom}
	}
	env := w.Context.Env
	env.ExtraFloatDigits = max(env.ExtraFloatDigits, 1) // so that it reads back exactly
	text := t.Text(&env, v)
	unsigned := text != "" && text[0] >= '0' && text[0] <= '9'
	switch {
	case t.Type == types.Bool:
		return phrase{strconv.FormatBool(v.Bool()), atom}
	case t.Type == types.Int4 && unsigned:
		return phrase{text, atom}
	case t.Type == types.Numeric && unsigned && strings.Contains(text, "."):
		return phrase{text + when(t.Modifier != types.NoModifier, label), atom}
	}
	return phrase{literal(text) + label, atom}
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// bareConstant writes a constant whose context gives it no type.
func (w *Writer) bareConstant(node *pg.Node) phrase {
	if e := w.Exprs[node]; e != nil && e.Type != types.Unknown {
		return w.constant(e.Value, plain(e.Type))
	}
	if written := node.GetAConst().GetSval(); written != nil {
		return phrase{literal(written.Sval), atom}
	}
	if node.GetAConst().GetIsnull() {
		return phrase{"NULL::unknown", atom}
	}
	return w.verbatim(node)
}
