package storage

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// logPolicy says which changes are logged, and who may read them, in the commits from one catalog to another.
// For most commits those are the same, and they share a policy.
type logPolicy struct {
	before, after *schema.Catalog
	// captures is after, but for the captures that the commit postpones.
	captures *schema.Catalog
	tables   map[origin]*loggedTable
}

// loggedTable is how the changes with one origin are logged.
type loggedTable struct {
	*schema.Table
	// notify is the captures that cover it and then the log itself, or nil if it is not
	// logged. Commits share it.
	notify []schema.ID
	// layout describes its rows, and former the old rows of a conversion.
	layout, former digest
	// unstored has the layouts, until a commit has stored them.
	unstored []Write
	// uncapturedAt is the Event of the last UncapturedChange that has been stored for it, or -1.
	uncapturedAt int64
}

func newLogPolicy(before, after *schema.Catalog, postponed []schema.Change) *logPolicy {
	return &logPolicy{before: before, after: after, captures: withPostponed(after, postponed), tables: map[origin]*loggedTable{}}
}

func (t *loggedTable) captured() bool { return t.notify != nil }

func (p *logPolicy) table(from origin) *loggedTable {
	if known := p.tables[from]; known != nil {
		return known
	}
	t := &loggedTable{Table: from.table, notify: capturesOf(p.captures, from.table), uncapturedAt: -1}
	p.tables[from] = t
	if !t.captured() {
		return t
	}
	t.notify = slices.Clip(append(t.notify, schema.Changes.ID))
	readers := p.readers(from)
	t.layout = t.addLayout(from.table, readers)
	t.former = t.layout
	if from.former != nil {
		t.former = t.addLayout(from.former, readers)
	}
	return t
}

func (t *loggedTable) addLayout(table *schema.Table, readers []schema.ID) digest {
	id, encoded := encodeLayout(table, readers)
	if len(t.unstored) == 0 || id != t.layout {
		t.unstored = append(t.unstored, Write{Key: layoutKey(table.Database, id), Value: encoded})
	}
	return id
}

// readers lists the roles that may read a table after the commit, and already could when the change
// was made. So a transaction can delete rows and then grant, and the grantee sees nothing of them.
func (p *logPolicy) readers(from origin) []schema.ID {
	table := from.table
	mayRead := func(catalog *schema.Catalog, role *schema.Role) bool {
		return catalog.RightsOf(role.ID, table.Database).RequireRead(table) == nil
	}
	alreadyCould := func(role *schema.Role) bool {
		if p.before.Object(table.ID) != nil && mayRead(p.before, role) {
			return true
		}
		if from.catalog == nil || !mayRead(from.catalog, role) {
			return false
		}
		return from.former == nil || from.catalog.RightsOf(role.ID, table.Database).Held(from.former)&schema.Select != 0
	}
	var readers []schema.ID
	for _, role := range p.after.Roles() {
		if mayRead(p.after, role) && alreadyCould(role) {
			readers = append(readers, role.ID)
		}
	}
	return readers
}
