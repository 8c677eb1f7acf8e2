package write

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// access is the way by which a statement reaches the table that it writes, and what it needs on that way.
type access struct {
	*Binder
	// levels go from the relation that the statement names down to the table.
	levels []*level
	// policies are the table's.
	policies *query.Policies
	// isRead is set once the statement reads any of the target's columns.
	isRead bool
}

// level is the table, or one of the views above it.
type level struct {
	path build.PrivilegePath
	// columns has, by position in the table, the column that shows that one here, or 0.
	columns []schema.ColumnID
	// read are the columns that the view above, or else the statement, reads here.
	read []schema.ColumnID
}

// newLevel takes the columns of a relation as expressions over a scan.
func (b *Binder) newLevel(relation schema.Object, columns []scope.Output, scan *plan.Scan) *level {
	l := &level{path: b.names.PathTo(relation), columns: make([]schema.ColumnID, len(scan.Columns))}
	for i, column := range schema.ColumnsOf(relation) {
		if ordinal := baseOrdinal(scan, columns[i]); ordinal >= 0 {
			l.columns[ordinal] = column.ID
		}
	}
	return l
}

// verbPrivileges leaves out MERGE, whose clauses decide.
var verbPrivileges = map[writeVerb]schema.Privileges{
	inserting: schema.Insert, copying: schema.Insert, updating: schema.Update, deleting: schema.Delete,
}

// reach notes what a write needs of its target, and has the target's columns note that they are read.
func (b *Binder) reach(target *scope.Relation, scan *plan.Scan, below []*level, verb writeVerb) (_ *access, err error) {
	a := &access{Binder: b, levels: append([]*level{b.newLevel(target.RowTypeOwner, target.Columns, scan)}, below...)}
	if verb != merging {
		a.need(verbPrivileges[verb])
	}
	if verb != copying {
		a.watch(target)
	}
	a.policies, err = b.queries.PoliciesAt(a.levels[len(a.levels)-1].path)
	return a, err
}

// watch has a relation with the target's columns note that they are read.
func (a *access) watch(r *scope.Relation) {
	r.Watch(func(column schema.ColumnID) { a.noteRead(column) })
	r.OnSystemRead = func() {
		a.NeedAlong(a.levels[0].path, schema.Select)
		a.noteRead()
	}
}

func (a *access) noteRead(columns ...schema.ColumnID) {
	a.isRead = true
	a.NeedOnColumns(a.levels[0].path, schema.Select, columns...)
	for _, l := range a.levels[1:] {
		a.NeedOnColumns(l.path, schema.Select, l.read...)
	}
}

// need has the plan require a privilege at each level, on the columns that have some positions in the table.
func (a *access) need(privilege schema.Privileges, ordinals ...int) {
	for _, l := range a.levels {
		a.NeedOnColumns(l.path, privilege)
		for _, ordinal := range ordinals {
			a.NeedOnColumns(l.path, privilege, l.columns[ordinal])
		}
	}
}

// guard hides the rows that a command may not change. It must follow the binding of all the statement's expressions.
func (a *access) guard(scan *plan.Scan, command schema.Privileges) error {
	if a.isRead {
		return a.policies.Guard(scan, command, schema.Select)
	}
	return a.policies.Guard(scan, command)
}

// checks is Policies.Checks for one command. If the statement reads the row, SELECT must see it too.
// It must follow the binding of all the statement's expressions.
func (a *access) checks(violation query.Violation, command schema.Privileges) (*plan.PolicyChecks, error) {
	requirements := []query.Requirement{{Command: command, IsNew: violation == query.OfNewRow}}
	if a.isRead {
		requirements = append(requirements, query.Requirement{Command: schema.Select})
	}
	return a.policies.Checks(violation, requirements...)
}
