package engine

import (
	"slices"

	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// checkNotInUse refuses to alter, empty or drop a table that a portal or an outer statement uses, or whose rows have yet to be checked.
func checkNotInUse(f *frame, define *plan.Define) error {
	for _, table := range define.Idle {
		isUser := func(running *frame) bool { return running.Locks(table.ID) }
		var reason string
		switch {
		case f.session.Portals.Reads(table.ID), slices.ContainsFunc(f.session.running, isUser):
			reason = activeQueries
		case f.tx.HasDeferred(table.ID):
			reason = "it has pending trigger events"
		default:
			continue
		}
		return sqlerr.New(sqlerr.ObjectInUse, "cannot %s \"%s\" because %s", define.Verb, table.Name.Name, reason)
	}
	return nil
}

const activeQueries = "it is being used by active queries in this session"

// checkOuterStatements refuses a statement in a routine that would break one of those around it. An outer write keeps to the
// definitions that it began with, and outer DDL to the rows.
func checkOuterStatements(f *frame) error {
	for _, outer := range f.session.running {
		if table := conflictOf(f.program.Plan, outer.program.Plan); table != nil {
			return sqlerr.New(sqlerr.ObjectInUse, "cannot %s \"%s\" because %s", f.program.Tag, table.Name.Name, activeQueries)
		}
	}
	return nil
}

// conflictOf returns a table on which two statements conflict, or nil.
func conflictOf(inner, outer *plan.Plan) *schema.Table {
	for _, table := range plan.RedefinedBy(inner) {
		isAffected := func(other *schema.Table) bool {
			isParent := func(key schema.ForeignKey) bool { return key.Parent == other.ID }
			return other.Name == table.Name || slices.ContainsFunc(table.ForeignKeys, isParent)
		}
		if slices.ContainsFunc(plan.WrittenBy(outer), isAffected) || slices.ContainsFunc(plan.RedefinedBy(outer), isAffected) {
			return table
		}
	}
	if outer.Tag == "TRUNCATE TABLE" { // whose triggers fire before it and after it
		return nil
	}
	for _, table := range plan.RedefinedBy(outer) {
		if slices.ContainsFunc(plan.WrittenBy(inner), func(other *schema.Table) bool { return other.Name == table.Name }) {
			return table
		}
	}
	return nil
}

// finishDDL does the part of a statement that lies outside the catalog, or that needs the new catalog.
func finishDDL(f *frame) error {
	switch statement := f.program.Statement.(type) {
	case *plan.Define:
		return validateRoutines(f, statement)
	case *plan.CreateSchema:
		return createElements(f, statement)
	case *plan.DropRoles:
		return commands.DropRoles(f.command(), statement)
	case *plan.DropOwned:
		return commands.DropOwned(f.command(), statement)
	}
	return nil
}

// createElements runs the statements inside a CREATE SCHEMA, as its owner.
func createElements(f *frame, statement *plan.CreateSchema) error {
	s := f.session
	as := Nesting{Role: statement.Owner, SearchPath: slices.Concat([]string{statement.Name}, s.settings.Identity().SearchPath)}
	for _, element := range statement.Elements {
		if err := s.runNestedSQL(f.call.Cancel, element.SQL, as, f.client); err != nil {
			return sqlerr.From(err).Shifted(element.Offset)
		}
	}
	return nil
}

// evaluate implements planner.Request.Evaluate.
func (s *Session) evaluate(request *planner.Request, p *plan.Plan, e *plan.Expr) (types.Value, error) {
	view := s.txn.Current.LatestView()
	defer view.Close()
	ctx := &functions.Context{
		Env: *request.Env, Cancel: request.Cancel, Catalog: request.Catalog, Database: request.Database,
		SearchPath: request.SearchPath, Rights: request.Rights, SessionUser: request.Rights.Role,
		Routines: s.engine.Executor.RoutinesOver(view),
	}
	program := &executor.Program{Plan: p}
	return program.Evaluate(e, executor.Inputs{Context: ctx, Memory: s.memory, Literals: request.Statement.Literals})
}
