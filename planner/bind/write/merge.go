package write

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

var mergePrivileges = map[pg.CmdType]schema.Privileges{
	pg.CmdType_CMD_INSERT: schema.Insert, pg.CmdType_CMD_UPDATE: schema.Update, pg.CmdType_CMD_DELETE: schema.Delete,
	pg.CmdType_CMD_NOTHING: schema.Select,
}

func (b *Binder) merge(stmt *pg.MergeStmt) (plan.Statement, error) {
	dest, err := b.writeTarget(stmt.Relation, merging)
	if err != nil {
		return nil, err
	}
	scan := dest.scan
	target := dest.scope
	b.ExposeKeys(scan)
	source, err := b.queries.From.Item(&scope.Scope{Outer: target.Outer}, stmt.SourceRelation)
	if err != nil {
		return nil, err
	}
	both := *target
	both.Namespace, err = target.Join(source.Namespace)
	if err != nil {
		return nil, err
	}
	on, err := b.exprs.Condition(both.In("JOIN conditions"), stmt.JoinCondition, "JOIN/ON")
	if err != nil {
		return nil, err
	}
	merge := &plan.Merge{}
	for _, node := range stmt.MergeWhenClauses {
		clause, s := node.GetMergeWhenClause(), &both
		if !clause.Matched {
			s = &scope.Scope{Outer: target.Outer, Namespace: source.Namespace}
		}
		if slices.ContainsFunc(merge.Whens, func(w plan.MergeWhen) bool { return w.Matched == clause.Matched && w.Condition == nil }) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		when, err := b.mergeWhen(clause, dest, s)
		if err != nil {
			return nil, err
		}
		dest.access.need(mergePrivileges[clause.CommandType])
		merge.Whens = append(merge.Whens, when)
	}
	for i, node := range stmt.MergeWhenClauses {
		if err := addMergeChecks(&merge.Whens[i], mergePrivileges[node.GetMergeWhenClause().CommandType], dest.access); err != nil {
			return nil, err
		}
	}
	if err := dest.access.policies.Guard(scan, schema.Select); err != nil {
		return nil, err
	}
	merge.Rows = b.lockTarget(&plan.Join{Kind: plan.LeftJoin, Left: source.Node, Right: scan, On: on.Conjuncts()}, scan, on.Conjuncts())
	b.Plan.Tag = "MERGE"
	return merge, nil
}

// addMergeChecks has an action fail on a row that its command may not change, where an UPDATE or a DELETE would pass over it.
func addMergeChecks(when *plan.MergeWhen, command schema.Privileges, a *access) (err error) {
	if command == schema.Update || command == schema.Delete {
		when.OldRow, err = a.policies.Checks(query.OfMergedRow, query.Requirement{Command: command})
	}
	switch {
	case err != nil:
	case command == schema.Update:
		when.NewRow, err = a.checks(query.OfNewRow, command)
	case command == schema.Insert:
		when.NewRow, err = a.policies.Checks(query.OfNewRow, query.Requirement{Command: command, IsNew: true})
	}
	return err
}

func (b *Binder) mergeWhen(clause *pg.MergeWhenClause, dest destination, s *scope.Scope) (plan.MergeWhen, error) {
	condition, err := b.exprs.Condition(s.In("MERGE WHEN conditions"), clause.Condition, "WHEN")
	when := plan.MergeWhen{Matched: clause.Matched, Condition: condition.Conjuncts(), Skip: clause.CommandType == pg.CmdType_CMD_NOTHING}
	switch {
	case err != nil:
	case clause.CommandType == pg.CmdType_CMD_UPDATE:
		when.Set, err = b.assignments(dest, s, clause.TargetList)
	case clause.CommandType == pg.CmdType_CMD_INSERT:
		when.Set, err = b.mergeInsert(clause, dest, s)
	}
	return when, err
}

func (b *Binder) mergeInsert(clause *pg.MergeWhenClause, dest destination, s *scope.Scope) ([]*plan.Expr, error) {
	named := clause.TargetList
	if named == nil && dest.known.IsBound() {
		named = dest.firstColumns(len(clause.Values))
	}
	named, err := dest.tableTargets(named, inserting)
	if err != nil {
		return nil, err
	}
	targets, err := b.newInsertTargets(dest.scan.Table, named)
	if err != nil {
		return nil, err
	}
	targets.override = clause.Override
	values, err := b.insertRow(s.In("VALUES"), targets, clause.Values)
	if err != nil {
		return nil, err
	}
	dest.access.need(schema.Insert, targets.ordinals[:len(values)]...)
	return b.withDefaults(targets, values)
}
