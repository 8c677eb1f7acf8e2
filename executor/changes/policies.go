package changes

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// RowTest is a table's SELECT policies, for one role.
type RowTest struct {
	// Reads has the position of each column on which the outcome depends.
	Reads  map[int]bool
	Passes func(row []types.Value) (bool, error)
}

// Screen reports whether the policies of an event's table now let the role see any of it. It turns an update
// of which one row is hidden into the insertion or the deletion of the other.
func (a *Audience) Screen(e *storage.Event) (bool, error) {
	if a.Rights.Superuser || e.Op == storage.Truncate {
		return true, nil
	}
	showsOld, err := a.shows(e.OldTable, e.Old)
	if err != nil {
		return false, err
	}
	showsNew, err := a.shows(e.Table, e.New)
	switch {
	case err != nil:
		return false, err
	case showsNew && !showsOld:
		e.Narrow(storage.Insert)
	case showsOld && !showsNew:
		e.Narrow(storage.Delete)
	}
	return showsOld || showsNew, nil
}

// rowScreen reports whether a role may see a stored row of one layout.
type rowScreen func(stored []byte) (bool, error)

func (a *Audience) shows(layout *storage.Layout, stored []byte) (_ bool, err error) {
	if len(stored) == 0 {
		return false, nil
	}
	screen := a.screens[layout]
	if screen == nil {
		screen, err = a.screenOf(layout)
		if err != nil {
			return false, err
		}
		if a.screens == nil {
			a.screens = map[*storage.Layout]rowScreen{}
		}
		a.screens[layout] = screen
	}
	return screen(stored)
}

func showsAll([]byte) (bool, error) { return true, nil }

func showsNone([]byte) (bool, error) { return false, nil }

// screenOf hides every row that the policies cannot judge: those of a dropped table, and those that lack a column which they read.
func (a *Audience) screenOf(layout *storage.Layout) (rowScreen, error) {
	table, exists, err := a.tableOf(layout)
	switch {
	case err != nil:
		return nil, err
	case !exists && (a.Rights.BoundByPolicies(&table.Access) || a.Rights.BoundByPolicies(&layout.Access)):
		return showsNone, nil
	case !a.Rights.BoundByPolicies(&a.Rights.Current(table).(*schema.Table).Access):
		return showsAll, nil
	}
	test, err := a.TestOf(table)
	if err != nil {
		return nil, err
	}
	logged := schema.Table{Columns: layout.Columns}
	sources := map[int]int{}
	for ordinal := range test.Reads {
		column := table.Columns[ordinal]
		source := logged.Ordinal(column.ID)
		if source < 0 || logged.Columns[source].Type.OID != column.Type.OID {
			return showsNone, nil
		}
		sources[ordinal] = source
	}
	var values []types.Value
	row := make([]types.Value, len(table.Columns))
	return func(stored []byte) (bool, error) {
		values = layout.Decode(values, stored)
		for ordinal, source := range sources {
			row[ordinal] = values[source]
		}
		return test.Passes(row)
	}, nil
}
