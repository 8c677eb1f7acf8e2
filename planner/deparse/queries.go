package deparse

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// query writes a SELECT. Unless names is nil, they replace its own. If they are not visible,
// a column without a name is left so.
func (w *Writer) query(stmt *pg.SelectStmt, names []string, visible bool) string {
	defer func(indent int, open []*Source, bare *Source) { w.indent, w.open, w.bare = indent, open, bare }(w.indent, w.open, w.bare)
	w.bare = nil
	w.nameSources(stmt.FromClause, false)
	text := w.with(stmt.WithClause)
	var targets []target
	switch {
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		text += w.setOperation(stmt, names, visible)
	case stmt.ValuesLists != nil:
		w.indent += queryIndent
		text += w.values(stmt, names)
	default:
		w.indent += queryIndent
		targets = w.targets(stmt)
		text += w.selection(stmt, targets, names, visible)
	}
	if stmt.SortClause != nil {
		text += w.clause(1, " ORDER BY ") + w.sortKeys(stmt.SortClause, w.term(targets))
	}
	return text + w.limits(stmt) + join(stmt.LockingClause, "", w.locking)
}

// target is a column of a select list: a node's, or else one of those that a * stands for.
type target struct {
	node *pg.Node
	text string
	// implied is the name that it has without AS, if that is certain.
	implied string
	// known is the name by which the text knows a relation's column.
	known string
}

func (w *Writer) targets(stmt *pg.SelectStmt) (targets []target) {
	for _, item := range stmt.TargetList {
		node := item.GetResTarget().Val
		if ref := node.GetColumnRef(); w.isColumns(ref) {
			columns := w.Columns[ref]
			for _, c := range columns {
				t := target{text: w.column(c), implied: strings.Trim(c.Name, `"`)}
				if c.Source != nil && c.Ordinal >= 0 {
					t.implied = w.columnName(c)
					t.known = c.Source.Known[c.Ordinal]
				} else if c.Source != nil && c.Name == "" { // so that it is not expanded
					row := w.typeOf(node)
					t.text = strings.TrimSuffix(t.text, when(!nameable(row), ".*"))
					if nameable(row) {
						t.text += "::" + w.typeName(row)
					}
				}
				targets = append(targets, t)
			}
		} else if path := node.GetAIndirection().GetIndirection(); path != nil && path[len(path)-1].GetAStar() != nil {
			record := w.indirection(node.GetAIndirection().Arg, path[:len(path)-1])
			for _, field := range w.Fields[node] {
				targets = append(targets, target{text: record + "." + quote(field)})
			}
		} else {
			targets = append(targets, target{node: node})
		}
	}
	return targets
}

// term returns the writer of an item of ORDER BY, GROUP BY or DISTINCT ON.
func (w *Writer) term(targets []target) func(*pg.Node) string {
	return func(node *pg.Node) string {
		switch i, named := w.Terms[node]; {
		case !named && targets == nil && node.GetColumnRef() != nil:
			return join(node.GetColumnRef().Fields, ".", quotedWord)
		case !named:
			return w.key(node)
		case targets == nil:
			return strconv.Itoa(i + 1)
		case targets[i].node == nil:
			return targets[i].text
		default:
			return w.key(targets[i].node)
		}
	}
}

func (w *Writer) selection(stmt *pg.SelectStmt, targets []target, names []string, visible bool) string {
	text := when(!w.flat, " ") + "SELECT" + when(stmt.DistinctClause != nil, " DISTINCT")
	if stmt.DistinctClause != nil && stmt.DistinctClause[0].GetNode() != nil {
		text += " ON (" + join(stmt.DistinctClause, ", ", w.term(targets)) + ")"
	}
	for i, t := range targets {
		output := w.Outputs[stmt][i]
		if names != nil {
			output.Name = names[i]
		}
		if t.node != nil {
			t.text = w.unconverted(t.node, plain(output.Type)).text
			t.implied = when(!visible, "?column?")
		}
		text += w.listItem(i, t.text) + when(output.Name != t.implied, " AS "+quote(output.Name))
	}
	text += w.from(" FROM ", stmt.FromClause) + w.where(stmt.WhereClause)
	if stmt.GroupClause != nil {
		text += w.clause(1, " GROUP BY ") + when(stmt.GroupDistinct, "DISTINCT ") + w.groups(stmt.GroupClause, targets)
	}
	if stmt.HavingClause != nil {
		text += w.clause(0, " HAVING ") + w.condition(stmt.HavingClause).text
	}
	return text + when(stmt.WindowClause != nil, w.clause(1, " WINDOW ")) + join(stmt.WindowClause, ", ", func(node *pg.Node) string {
		return quote(node.GetWindowDef().Name) + " AS " + w.window(node.GetWindowDef())
	})
}

// listItem puts each item but the first on a line of its own.
func (w *Writer) listItem(position int, text string) string {
	if position == 0 {
		return " " + text
	}
	return "," + when(!strings.HasPrefix(text, lineBreak), w.clause(partIndent, "")) + text
}

var groupingKeywords = map[pg.GroupingSetKind]string{
	pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP", pg.GroupingSetKind_GROUPING_SET_CUBE: "CUBE",
}

func (w *Writer) groups(nodes []*pg.Node, targets []target) string {
	return join(nodes, ", ", func(node *pg.Node) string {
		set := node.GetGroupingSet()
		if set.GetKind() == pg.GroupingSetKind_GROUPING_SET_SETS {
			return "GROUPING SETS (" + join(set.Content, ", ", func(item *pg.Node) string {
				text, bare := w.groups([]*pg.Node{item}, targets), item.GetGroupingSet() == nil && !isRow(item)
				return when(bare, "(") + text + when(bare, ")")
			}) + ")"
		}
		if set != nil {
			return groupingKeywords[set.Kind] + "(" + w.groups(set.Content, targets) + ")"
		}
		if row := node.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
			return "(" + w.groups(row.Args, targets) + ")"
		}
		return w.term(targets)(node)
	})
}

func (w *Writer) values(stmt *pg.SelectStmt, names []string) string {
	outputs := w.Outputs[stmt]
	text := " VALUES " + join(stmt.ValuesLists, ", ", func(list *pg.Node) string {
		items := make([]string, len(outputs))
		for i, item := range list.GetList().Items {
			items[i] = w.unconverted(item, plain(outputs[i].Type)).text
		}
		return "(" + strings.Join(items, ",") + ")"
	})
	if names == nil || slices.EqualFunc(names, outputs, func(name string, o Output) bool { return name == o.Name }) {
		return text
	}
	selection := " SELECT"
	for i, name := range names {
		selection += w.listItem(i, `"*VALUES*".`+outputs[i].Name+when(name != outputs[i].Name, " AS "+quote(name)))
	}
	return selection + w.clause(2, " FROM ") + "(" + text[1:] + `) "*VALUES*"`
}

// hasOwnClauses reports whether a side of a set operation has clauses that must stay inside brackets.
func hasOwnClauses(stmt *pg.SelectStmt) bool {
	isLimited := stmt.LimitCount != nil || stmt.LimitOffset != nil
	return stmt.WithClause != nil || stmt.SortClause != nil || stmt.LockingClause != nil || isLimited
}

func (w *Writer) setOperation(stmt *pg.SelectStmt, names []string, visible bool) string {
	side := func(s *pg.SelectStmt, isLeft bool) string {
		start := when(!isLeft, w.line(0))
		switch {
		case hasOwnClauses(s):
			return start + "(" + w.query(s, names, visible && isLeft) + ")"
		case s.Op == pg.SetOperation_SETOP_NONE || isLeft && s.Op == stmt.Op && s.All == stmt.All:
			return start + w.query(s, names, visible && isLeft)
		}
		w.indent += queryIndent
		text := "(" + w.line(0) + w.query(s, names, visible && isLeft)
		w.indent -= queryIndent
		return text + w.line(0) + ")"
	}
	left, gap := side(stmt.Larg, true), w.line(0)
	if strings.HasSuffix(left, gap+")") {
		gap = " "
	}
	return left + gap + strings.TrimPrefix(stmt.Op.String(), "SETOP_") + " " + when(stmt.All, "ALL ") + side(stmt.Rarg, false)
}

func (w *Writer) limits(stmt *pg.SelectStmt) (text string) {
	if stmt.LimitOffset != nil {
		text = w.clause(0, " OFFSET ") + w.expr(stmt.LimitOffset).text
	}
	switch count := stmt.LimitCount; {
	case count == nil:
		return text
	case stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES:
		return text + w.clause(0, " FETCH FIRST ") + "(" + w.expr(count).text + ") ROWS WITH TIES"
	case count.GetAConst().GetIsnull():
		return text + w.clause(0, " LIMIT ALL")
	default:
		return text + w.clause(0, " LIMIT ") + w.expr(count).text
	}
}

var (
	lockStrengths = map[pg.LockClauseStrength]string{
		pg.LockClauseStrength_LCS_FORKEYSHARE: "KEY SHARE", pg.LockClauseStrength_LCS_FORSHARE: "SHARE",
		pg.LockClauseStrength_LCS_FORNOKEYUPDATE: "NO KEY UPDATE", pg.LockClauseStrength_LCS_FORUPDATE: "UPDATE",
	}
	lockPolicies = map[pg.LockWaitPolicy]string{
		pg.LockWaitPolicy_LockWaitSkip:  " SKIP LOCKED",
		pg.LockWaitPolicy_LockWaitError: " NOWAIT",
	}
	materializations = map[pg.CTEMaterialize]string{
		pg.CTEMaterialize_CTEMaterializeAlways: "MATERIALIZED ", pg.CTEMaterialize_CTEMaterializeNever: "NOT MATERIALIZED ",
	}
)

func (w *Writer) locking(node *pg.Node) string {
	clause := node.GetLockingClause()
	of := join(clause.LockedRels, ", ", func(relation *pg.Node) string { return quote(w.nameOf(relation.GetRangeVar().Relname)) })
	return w.clause(0, " FOR "+lockStrengths[clause.Strength]) + when(of != "", " OF "+of) + lockPolicies[clause.WaitPolicy]
}

func (w *Writer) with(clause *pg.WithClause) string {
	if clause == nil {
		return ""
	}
	w.indent += queryIndent
	text := " WITH " + when(clause.Recursive, "RECURSIVE ") + join(clause.Ctes, ", ", func(node *pg.Node) string {
		q := node.GetCommonTableExpr()
		w.queryNames = append(w.queryNames, q.Ctename)
		return quote(q.Ctename) + nameList(q.Aliascolnames) + " AS " + materializations[q.Ctematerialized] +
			"(" + w.line(0) + w.statement(q.Ctequery, true) + w.line(0) + ")" + w.traversal(q.SearchClause, q.CycleClause)
	})
	w.indent -= queryIndent
	return text + w.line(0)
}

func (w *Writer) traversal(search *pg.CTESearchClause, cycle *pg.CTECycleClause) (text string) {
	if search != nil {
		text = " SEARCH " + map[bool]string{true: "BREADTH", false: "DEPTH"}[search.SearchBreadthFirst] + " FIRST BY " +
			join(search.SearchColList, ", ", quotedWord) + " SET " + quote(search.SearchSeqColumn)
	}
	if cycle == nil {
		return text
	}
	marks := " TO " + w.mark(cycle.CycleMarkValue) + " DEFAULT " + w.mark(cycle.CycleMarkDefault)
	return text + " CYCLE " + join(cycle.CycleColList, ", ", quotedWord) + " SET " + quote(cycle.CycleMarkColumn) +
		when(marks != " TO true DEFAULT false", marks) + " USING " + quote(cycle.CyclePathColumn)
}

// mark writes a constant where the grammar takes no :: after it.
func (w *Writer) mark(node *pg.Node) string {
	if cast := node.GetTypeCast(); cast != nil {
		return w.typeName(w.Types[cast.TypeName]) + " " + w.bareConstant(cast.Arg).text
	}
	return w.bareConstant(node).text
}
