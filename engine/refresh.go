package engine

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// runAsOwner runs a refresh as its view's owner, who has written the query and its functions. Nothing of theirs
// may outlast it in the session, where it would act with the caller's privileges.
func (f *frame) runAsOwner() (int64, error) {
	owner, err := f.lockOwnerOfView()
	if err != nil {
		return 0, err
	}
	s := f.session
	outside := s.settings.Save()
	wasRestricted := f.tx.Restricted
	defer func() {
		s.settings.Restore(outside)
		f.tx.Restricted = wasRestricted
		f.readSettings()
	}()
	s.settings.FixRole(owner)
	f.tx.Restricted = true
	f.readSettings()
	f.request.Rights = f.call.Rights
	return f.runExecutor()
}

// lockOwnerOfView returns the role that a refresh runs as, which can then no longer change.
func (f *frame) lockOwnerOfView() (schema.ID, error) {
	for {
		refresh := f.program.Statement.(*plan.Refresh)
		if refresh.View == nil {
			return f.call.Rights.ID, nil
		}
		if err := f.tx.LockTable(f.call.Cancel, refresh.View.ID, refresh.Mode); err != nil {
			return 0, err
		}
		catalog := f.tx.Catalog()
		if f.program.HoldsIn(catalog) {
			return refresh.View.OwnerID(), nil
		}
		if err := f.replan(catalog); err != nil {
			return 0, err
		}
	}
}

// checkRestricted refuses, within a refresh, a statement that changes what the session keeps.
func checkRestricted(p *plan.Plan) error {
	switch statement := p.Statement.(type) {
	case plan.DDL:
		if statement.Definition().Temporary {
			return sqlerr.Denied("cannot create temporary table within security-restricted operation")
		}
	case *plan.DeclareCursor:
		if statement.Cursor.Hold {
			return sqlerr.Denied("cannot create a cursor WITH HOLD within security-restricted operation")
		}
	case *plan.Prepare, *plan.Deallocate, *plan.Listen, *plan.Unlisten, *plan.DiscardTemporary, *plan.CloseCursor:
		return sqlerr.Denied("cannot execute %s within security-restricted operation", p.Tag)
	}
	return nil
}
