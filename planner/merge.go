package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

var mergePrivileges = map[pg.CmdType]schema.Privileges{
	pg.CmdType_CMD_INSERT: schema.Insert, pg.CmdType_CMD_UPDATE: schema.Update, pg.CmdType_CMD_DELETE: schema.Delete,
	pg.CmdType_CMD_NOTHING: schema.Select,
}

func (b *binder) merge(stmt *pg.MergeStmt) (plan.Statement, error) {
	scan, target, err := b.writeTarget(stmt.Relation, merging)
	if err != nil {
		return nil, err
	}
	b.exposeKeys(scan)
	source, err := b.fromItem(&scope{outer: target.outer}, stmt.SourceRelation)
	if err != nil {
		return nil, err
	}
	both := *target
	both.namespace, err = target.join(source.namespace)
	if err != nil {
		return nil, err
	}
	on, err := b.condition(both.in("JOIN conditions"), stmt.JoinCondition, "JOIN/ON")
	if err != nil {
		return nil, err
	}
	join := &plan.Join{Kind: plan.LeftJoin, Left: source.node, Right: scan, On: on.Conjuncts()}
	merge := &plan.Merge{Rows: b.optimizeRows(&plan.Lock{Input: join, Target: scan, Mode: lock.ForNoKeyUpdate, Recheck: on.Conjuncts()})}
	for _, node := range stmt.MergeWhenClauses {
		clause, s := node.GetMergeWhenClause(), &both
		if !clause.Matched {
			s = &scope{outer: target.outer, namespace: source.namespace}
		}
		if slices.ContainsFunc(merge.Whens, func(w plan.MergeWhen) bool { return w.Matched == clause.Matched && w.Condition == nil }) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		when, err := b.mergeWhen(clause, scan, s)
		if err != nil {
			return nil, err
		}
		b.needAlong(target.relations[0].route, mergePrivileges[clause.CommandType])
		merge.Whens = append(merge.Whens, when)
	}
	b.plan.Tag = "MERGE"
	return merge, nil
}

func (b *binder) mergeWhen(clause *pg.MergeWhenClause, scan *plan.Scan, s *scope) (plan.MergeWhen, error) {
	condition, err := b.condition(s.in("MERGE WHEN conditions"), clause.Condition, "WHEN")
	when := plan.MergeWhen{Matched: clause.Matched, Condition: condition.Conjuncts(), Skip: clause.CommandType == pg.CmdType_CMD_NOTHING}
	switch {
	case err != nil:
	case clause.CommandType == pg.CmdType_CMD_UPDATE:
		when.Set, err = b.assignments(scan, s, clause.TargetList)
	case clause.CommandType == pg.CmdType_CMD_INSERT:
		var targets insertTargets
		targets, err = b.newInsertTargets(scan.Table, clause.TargetList)
		if err != nil {
			return when, err
		}
		targets.override = clause.Override
		when.Set, err = b.insertRow(s.in("VALUES"), targets, clause.Values)
		if err == nil {
			when.Set, err = b.withDefaults(targets, when.Set)
		}
	}
	return when, err
}
