package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
)

func aliasOf(node *pg.Node) *pg.Alias {
	return cmp.Or(
		node.GetRangeVar().GetAlias(),
		node.GetRangeSubselect().GetAlias(),
		node.GetRangeFunction().GetAlias(),
		node.GetJoinExpr().GetAlias(),
	)
}

// nameSources gives each source of a query a name that no enclosing query uses. Under a
// join that knows columns by their names alone, they keep those that the text knew.
func (w *Writer) nameSources(items []*pg.Node, byName bool) {
	for _, item := range items {
		if sample := item.GetRangeTableSample(); sample != nil {
			item = sample.Relation
		}
		if j := item.GetJoinExpr(); j != nil {
			w.nameSources([]*pg.Node{j.Larg, j.Rarg}, byName || len(w.Merged[j]) > 0 || j.Alias != nil)
		}
		source := w.Sources[item]
		if source == nil {
			continue
		}
		base := cmp.Or(source.Name, "unnamed_subquery")
		if source.Object != nil && aliasOf(item) == nil {
			base = source.Object.Head().Name.Name
		}
		name := freeName(base, func(name string) bool {
			return slices.ContainsFunc(w.open, func(other *Source) bool { return w.names[other] == name })
		})
		w.names[source], w.open = name, append(slices.Clip(w.open), source)
		w.listsColumns[source] = source.tellColumnsApart() || aliasOf(item).GetColnames() != nil
		w.keepsNames[source] = byName || w.listsColumns[source]
	}
}

const maxName = 63

// freeName returns base, with a number after it if it is taken.
func freeName(base string, taken func(string) bool) string {
	name := base
	for n := 1; taken(name); n++ {
		suffix := "_" + strconv.Itoa(n)
		name = strings.ToValidUTF8(base[:min(len(base), maxName-len(suffix))], "") + suffix
	}
	return name
}

// tellColumnsApart renames each column that has an earlier one's name, which a * could
// reach and a name cannot. It reports whether there was any.
func (s *Source) tellColumnsApart() (renamed bool) {
	for i, name := range s.Known {
		if slices.Contains(s.Known[:i], name) {
			s.Known[i] = freeName(name, func(name string) bool { return slices.Contains(s.Known, name) })
			renamed = true
		}
	}
	return renamed
}

// nameOf returns what the innermost source that the text knows by a name is now called.
func (w *Writer) nameOf(known string) string {
	for _, source := range slices.Backward(w.open) {
		if source.Name == known {
			return w.names[source]
		}
	}
	return known
}

func (w *Writer) source(node *pg.Node) string {
	source := w.Sources[node]
	listsColumns := w.listsColumns[source]
	var text, implied string
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		text = quote(n.RangeVar.Relname)
		implied = n.RangeVar.Relname
		if source.Object != nil {
			text = when(!n.RangeVar.Inh, "ONLY ") + w.relationName(source.Object)
			implied = source.Object.Head().Name.Name
			listsColumns = w.keepsNames[source] && !slices.Equal(source.Known, source.Current) || listsColumns
		}
	case *pg.Node_RangeTableSample:
		return w.sample(n.RangeTableSample)
	case *pg.Node_RangeSubselect:
		text = when(n.RangeSubselect.Lateral, "LATERAL ") + "(" + w.query(n.RangeSubselect.Subquery.GetSelectStmt(), nil, true) + ")"
	case *pg.Node_RangeFunction:
		text = w.functions(n.RangeFunction)
		listsColumns = true
		if n.RangeFunction.Coldeflist != nil {
			return text + " " + quote(w.names[source]) + w.definitions(n.RangeFunction.Coldeflist)
		}
	case *pg.Node_JoinExpr:
		text = w.joined(n.JoinExpr)
		if source == nil {
			return w.enclosed(text)
		}
		text = "(" + text + ")"
	}
	if listsColumns {
		return text + " " + quote(w.names[source]) + "(" + join(source.Known, ", ", quote) + ")"
	}
	return text + when(w.names[source] != implied, " "+quote(w.names[source]))
}

func (w *Writer) sample(clause *pg.RangeTableSample) string {
	method, _ := syntax.BuiltinName(clause.Method)
	text := w.source(clause.Relation) + " TABLESAMPLE " + method + " (" + w.expr(clause.Args[0]).text + ")"
	if clause.Repeatable != nil {
		text += " REPEATABLE (" + w.expr(clause.Repeatable).text + ")"
	}
	return text
}

// relationName adds the schema where a WITH query might hide the relation.
func (w *Writer) relationName(object schema.Object) string {
	head := object.Head()
	if slices.Contains(w.queryNames, head.Name.Name) {
		return quote(head.Schema) + "." + quote(head.Name.Name)
	}
	return w.Context.RelationName(int64(head.ID))
}

var joinKeywords = map[pg.JoinType]string{pg.JoinType_JOIN_LEFT: " LEFT", pg.JoinType_JOIN_RIGHT: " RIGHT", pg.JoinType_JOIN_FULL: " FULL"}

func (w *Writer) joined(j *pg.JoinExpr) string {
	merged := w.Merged[j]
	crosses := j.Jointype == pg.JoinType_JOIN_INNER && j.Quals == nil && len(merged) == 0
	text := w.source(j.Larg) + w.clause(partIndent, joinKeywords[j.Jointype]+when(crosses, " CROSS")+" JOIN ")
	right := w.source(j.Rarg)
	if w.Pretty && j.Rarg.GetJoinExpr() != nil && w.Sources[j.Rarg] == nil {
		text += "(" + right + ")"
	} else {
		text += right
	}
	switch {
	case j.JoinUsingAlias != nil:
		return text + " USING (" + join(merged, ", ", quote) + ") AS " + quote(j.JoinUsingAlias.Aliasname)
	case len(merged) > 0:
		return text + " USING (" + join(merged, ", ", quote) + ")"
	case j.Quals != nil:
		return text + " ON " + w.enclosed(w.condition(j.Quals).text)
	}
	return text + when(!crosses, " ON TRUE")
}

func (w *Writer) functions(item *pg.RangeFunction) string {
	lateral := item.Lateral
	text := join(item.Functions, ", ", func(entry *pg.Node) string {
		call, columns := entry.GetList().Items[0], entry.GetList().Items[1].GetList().GetItems()
		lateral = lateral || readsColumns(call)
		written := w.expr(call).text
		if cast := call.GetTypeCast(); cast != nil {
			written = "CAST(" + written + " AS " + w.typeName(w.Types[cast.TypeName]) + ")"
		}
		return written + when(columns != nil, " AS "+w.definitions(columns))
	})
	first := item.Functions[0].GetList().Items
	switch args, isUnnest := strings.CutPrefix(text, "unnest("); {
	case len(item.Functions) > 1 || first[1].GetList() != nil:
		text = "ROWS FROM(" + text + ")"
	case isUnnest && len(first[0].GetFuncCall().GetArgs()) > 1: // which is syntax, and no function
		text = "UNNEST(" + args
	}
	return when(lateral, "LATERAL ") + text + when(item.Ordinality, " WITH ORDINALITY")
}

func (w *Writer) definitions(columns []*pg.Node) string {
	return "(" + join(columns, ", ", func(node *pg.Node) string {
		return quote(node.GetColumnDef().Colname) + " " + w.typeName(w.Types[node.GetColumnDef().TypeName])
	}) + ")"
}
