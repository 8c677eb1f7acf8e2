package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Body writes the statements of a routine's RETURN or BEGIN ATOMIC.
func (w *Writer) Body(routine *schema.Routine, statements []*pg.Node) (string, error) {
	w.routine = routine
	if routine.IsReturn {
		w.startStatement()
		w.flat = true
		return w.finish(w.statement(statements[0], false))
	}
	w.indent = 1
	text := "BEGIN ATOMIC\n"
	for _, node := range statements {
		w.startStatement()
		text += when(node.GetReturnStmt() != nil, " ") + w.statement(node, false) + ";\n"
	}
	return w.finish(text + "END")
}

// input writes one of the routine's, counted from 1. Where a column might hide it, it has the routine's name before its own.
func (w *Writer) input(number int) string {
	name := w.routine.InputParameters()[number-1].Name
	if name == "" {
		return "$" + strconv.Itoa(number)
	}
	return when(len(w.open) > 0, quote(w.routine.Name.Name)+".") + quote(name)
}

// statement writes a query or a write. visible is as for query.
func (w *Writer) statement(node *pg.Node, visible bool) string {
	if stmt := node.GetSelectStmt(); stmt != nil {
		return w.query(stmt, nil, visible)
	}
	if stmt := node.GetReturnStmt(); stmt != nil {
		return "RETURN " + w.unconverted(stmt.Returnval, plain(types.Text)).text
	}
	defer func(indent int, open []*Source) { w.indent, w.open = indent, open }(w.indent, w.open)
	with := w.with(syntax.WithClauseOf(node))
	w.indent += queryIndent
	switch n := node.Node.(type) {
	case *pg.Node_InsertStmt:
		return with + w.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return with + w.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return with + w.delete(n.DeleteStmt)
	}
	return with + w.merge(node.GetMergeStmt())
}

// writeTarget names the relation of a write, and then the others that it reads.
func (w *Writer) writeTarget(node *pg.RangeVar, beforeAlias string, others ...*pg.Node) (*Source, string) {
	source := w.Targets[node]
	item := &pg.Node{Node: &pg.Node_RangeVar{RangeVar: node}}
	w.Sources[item] = source
	w.nameSources(append([]*pg.Node{item}, others...), false)
	name := w.names[source]
	return source, when(!node.Inh, "ONLY ") + w.relationName(source.Object) +
		when(name != source.Object.Head().Name.Name, beforeAlias+quote(name))
}

// assigned writes a column that is assigned to, and returns the type of what it takes, if that is known.
func (w *Writer) assigned(source *Source, target *pg.ResTarget) (string, Type) {
	ordinal := slices.Index(source.Known, target.Name)
	w.Assigned = append(w.Assigned, Column{Source: source, Ordinal: ordinal})
	column := schema.ColumnsOf(source.Object)[ordinal]
	if target.Indirection != nil {
		return w.path(quote(column.Name), target.Indirection), Type{}
	}
	return quote(column.Name), plain(column.Type.Type)
}

// filled writes the columns that an INSERT of some width fills, and returns their types.
func (w *Writer) filled(source *Source, named []*pg.Node, width int) (string, []Type) {
	names, wanted := make([]string, width), make([]Type, width)
	for i := range width {
		target := &pg.ResTarget{}
		if named != nil {
			target = named[i].GetResTarget()
		} else {
			target.Name = source.Known[i]
		}
		names[i], wanted[i] = w.assigned(source, target)
	}
	return "(" + strings.Join(names, ", ") + ")", wanted
}

// valueRow writes the values for columns of some types.
func (w *Writer) valueRow(items []*pg.Node, wanted []Type, separator string) string {
	var texts []string
	for i, t := range w.targets(syntax.SelectOf(items)) {
		if t.node != nil {
			t.text = w.unconverted(t.node, wanted[i]).text
		}
		texts = append(texts, t.text)
	}
	return "(" + strings.Join(texts, separator) + ")"
}

var overridings = map[pg.OverridingKind]string{
	pg.OverridingKind_OVERRIDING_USER_VALUE:   " OVERRIDING USER VALUE",
	pg.OverridingKind_OVERRIDING_SYSTEM_VALUE: " OVERRIDING SYSTEM VALUE",
}

func (w *Writer) insert(stmt *pg.InsertStmt) string {
	source, name := w.writeTarget(stmt.Relation, " AS ")
	rows := " DEFAULT VALUES"
	if query := stmt.SelectStmt.GetSelectStmt(); query != nil {
		rows = w.inserted(source, stmt, query)
	}
	return " INSERT INTO " + name + rows + w.onConflict(source, stmt.OnConflictClause) + w.returningList(stmt.ReturningList)
}

func (w *Writer) inserted(source *Source, stmt *pg.InsertStmt, query *pg.SelectStmt) string {
	override := overridings[stmt.Override]
	if query.ValuesLists == nil || syntax.RefuseOtherFields(query, "values_lists", "limit_option", "op") != nil {
		columns, _ := w.filled(source, stmt.Cols, len(w.Outputs[query]))
		return " " + columns + override + " " + w.query(query, nil, false)
	}
	first := query.ValuesLists[0].GetList().Items
	columns, wanted := w.filled(source, stmt.Cols, len(w.targets(syntax.SelectOf(first))))
	if len(query.ValuesLists) == 1 {
		return " " + columns + override + w.clause(2, "VALUES ") + w.valueRow(first, wanted, ", ")
	}
	return " " + columns + override + " VALUES " + join(query.ValuesLists, ", ", func(list *pg.Node) string {
		return w.valueRow(list.GetList().Items, wanted, ",")
	})
}

func (w *Writer) onConflict(source *Source, clause *pg.OnConflictClause) string {
	if clause == nil {
		return ""
	}
	text := " ON CONFLICT"
	if infer := clause.Infer; infer.GetConname() != "" {
		text += " ON CONSTRAINT " + quote(infer.Conname)
	} else if infer != nil {
		w.bare = source
		text += "(" + join(infer.IndexElems, ", ", func(node *pg.Node) string { return w.conflictKey(source, node.GetIndexElem()) }) + ")"
		text += w.where(infer.WhereClause)
		w.bare = nil
	}
	if clause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		return text + " DO NOTHING"
	}
	return text + " DO UPDATE" + w.assignments(source, clause.TargetList) + w.where(clause.WhereClause)
}

func (w *Writer) conflictKey(source *Source, key *pg.IndexElem) string {
	if key.Expr != nil {
		return "(" + w.expr(key.Expr).text + ")"
	}
	name, _ := w.assigned(source, &pg.ResTarget{Name: key.Name})
	return name
}

func (w *Writer) assignments(source *Source, list []*pg.Node) string {
	var texts, group []string
	for _, node := range list {
		target := node.GetResTarget()
		name, t := w.assigned(source, target)
		multiple := target.Val.GetMultiAssignRef()
		if multiple == nil {
			texts = append(texts, name+" = "+w.unconverted(target.Val, t).text)
			continue
		}
		group = append(group, name)
		if multiple.Colno < multiple.Ncolumns {
			continue
		}
		texts = append(texts, "("+strings.Join(group, ", ")+") = "+w.multipleValues(source, list, node))
		group = nil
	}
	return " SET " + strings.Join(texts, ", ")
}

// multipleValues writes the right side of SET (a, b) = ..., given the last of its targets. Each has a copy of that side,
// of which the binder has looked only at what that target takes.
func (w *Writer) multipleValues(source *Source, list []*pg.Node, last *pg.Node) string {
	multiple := last.GetResTarget().Val.GetMultiAssignRef()
	items := multiple.Source.GetRowExpr().GetArgs()
	if items == nil {
		return w.subquery(multiple.Source.GetSubLink())
	}
	if slices.ContainsFunc(items, syntax.EndsInStar) {
		return "ROW" + w.valueRow(items, make([]Type, multiple.Ncolumns), ", ")
	}
	end := slices.Index(list, last) + 1
	return "ROW(" + join(list[end-len(items):end], ", ", func(node *pg.Node) string {
		own := node.GetResTarget().Val.GetMultiAssignRef()
		_, t := w.assigned(source, node.GetResTarget())
		return w.unconverted(own.Source.GetRowExpr().Args[own.Colno-1], t).text
	}) + ")"
}

func (w *Writer) where(condition *pg.Node) string {
	if condition == nil {
		return ""
	}
	return w.clause(1, " WHERE ") + w.condition(condition).text
}

func (w *Writer) from(keyword string, items []*pg.Node) (text string) {
	for i, item := range items {
		if i == 0 {
			text += w.clause(2, keyword) + w.source(item)
		} else {
			text += w.listItem(i, w.source(item))
		}
	}
	return text
}

func (w *Writer) returningList(list []*pg.Node) (text string) {
	if list == nil {
		return ""
	}
	position := 0
	for _, item := range list {
		for _, t := range w.targets(&pg.SelectStmt{TargetList: []*pg.Node{item}}) {
			if t.node != nil {
				t.text = w.unconverted(t.node, plain(types.Text)).text
			}
			name := cmp.Or(item.GetResTarget().Name, t.known)
			text += w.listItem(position, t.text) + when(name != "" && name != t.implied, " AS "+quote(name))
			position++
		}
	}
	return w.clause(1, " RETURNING") + text
}

func (w *Writer) update(stmt *pg.UpdateStmt) string {
	source, name := w.writeTarget(stmt.Relation, " ", stmt.FromClause...)
	return " UPDATE " + name + w.assignments(source, stmt.TargetList) + w.from(" FROM ", stmt.FromClause) +
		w.where(stmt.WhereClause) + w.returningList(stmt.ReturningList)
}

func (w *Writer) delete(stmt *pg.DeleteStmt) string {
	_, name := w.writeTarget(stmt.Relation, " ", stmt.UsingClause...)
	return " DELETE FROM " + name + w.from(" USING ", stmt.UsingClause) + w.where(stmt.WhereClause) + w.returningList(stmt.ReturningList)
}

func (w *Writer) merge(stmt *pg.MergeStmt) string {
	source, name := w.writeTarget(stmt.Relation, " ", stmt.SourceRelation)
	text := " MERGE INTO " + name + w.from(" USING ", []*pg.Node{stmt.SourceRelation})
	text += w.clause(2, " ON ") + w.condition(stmt.JoinCondition).text
	for _, node := range stmt.MergeWhenClauses {
		clause := node.GetMergeWhenClause()
		text += w.clause(2, " WHEN ") + when(!clause.Matched, "NOT ") + "MATCHED"
		if clause.Condition != nil {
			text += w.clause(3, " AND ") + w.condition(clause.Condition).text
		}
		text += w.clause(3, " THEN ") + w.mergeAction(source, clause)
	}
	return text
}

func (w *Writer) mergeAction(source *Source, clause *pg.MergeWhenClause) string {
	switch {
	case clause.CommandType == pg.CmdType_CMD_UPDATE:
		return "UPDATE" + w.assignments(source, clause.TargetList)
	case clause.CommandType == pg.CmdType_CMD_DELETE:
		return "DELETE"
	case clause.CommandType == pg.CmdType_CMD_NOTHING:
		return "DO NOTHING"
	case clause.Values == nil:
		return "INSERT DEFAULT VALUES"
	}
	columns, wanted := w.filled(source, clause.TargetList, len(clause.Values))
	return "INSERT " + columns + overridings[clause.Override] + w.clause(4, " VALUES ") + w.valueRow(clause.Values, wanted, ", ")
}
