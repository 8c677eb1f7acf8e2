package engine

import (
	"slices"

	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// checkNotInUse refuses to alter, empty or drop a table that a portal reads, or whose rows have yet to be checked.
func checkNotInUse(f *frame, define *plan.Define) error {
	for _, table := range define.Idle {
		reason := ""
		switch {
		case f.session.Portals.Reads(table.ID):
			reason = "it is being used by active queries in this session"
		case f.tx.HasDeferred(table.ID):
			reason = "it has pending trigger events"
		default:
			continue
		}
		return sqlerr.New(sqlerr.ObjectInUse, "cannot %s \"%s\" because %s", define.Verb, table.Name.Name, reason)
	}
	return nil
}

// finishDDL does the part of a statement that lies outside the catalog, or that needs the new catalog.
func finishDDL(f *frame) error {
	switch p := f.program; {
	case p.Elements != nil:
		return createElements(f, p.Elements)
	case p.Departure != nil:
		return commands.DropOwned(f.command(), p.Departure)
	}
	return nil
}

// createElements runs the statements inside a CREATE SCHEMA, as its owner.
func createElements(f *frame, elements *plan.SchemaElements) error {
	s := f.session
	as := Nesting{Role: elements.Owner, SearchPath: slices.Concat([]string{elements.Schema}, s.settings.Identity().SearchPath)}
	for _, element := range elements.Statements {
		if err := s.runNestedSQL(f.call.Cancel, element.SQL, as, f.client); err != nil {
			return sqlerr.From(err).Shifted(element.Offset)
		}
	}
	return nil
}
