package changes

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Verdict says whether a role may see an event. It must have been able to read the table
// when the change was made, and still be. For a dropped table, its last grants count.
type Verdict uint8

// The verdicts.
const (
	Visible Verdict = iota
	// Doubtful is for an event of format 1, which recorded grants but not memberships. The role
	// may read the table, and could then if it was already a member of the groups that it is now.
	Doubtful
	// GrantedSince is for a role that may read the table, but could not then.
	GrantedSince
	// RevokedSince is for a role that could read the table then, but may not now.
	RevokedSince
	// NeverGranted is for a role that could not then, and may not now.
	NeverGranted
)

// Audience judges events for one role. It is not for concurrent use.
type Audience struct {
	Rights *schema.Rights
	// View is the one in which the events are read.
	View *storage.View

	// TestOf returns the policies of a table that hides rows from the role.
	TestOf func(*schema.Table) (RowTest, error)

	verdicts map[*storage.Layout]Verdict
	screens  map[*storage.Layout]rowScreen
}

// Judge returns the verdict on an event by the role's privileges. Screen must follow, for the policies.
func (a *Audience) Judge(e *storage.Event) (Verdict, error) {
	if a.Rights.Superuser {
		return Visible, nil
	}
	if verdict, known := a.verdicts[e.Table]; known {
		return verdict, nil
	}
	mayRead, err := a.mayRead(e.Table)
	if err != nil {
		return NeverGranted, err
	}
	verdict := a.verdictThen(e.Table)
	switch {
	case mayRead:
	case verdict == GrantedSince:
		verdict = NeverGranted
	default:
		verdict = RevokedSince
	}
	if a.verdicts == nil {
		a.verdicts = map[*storage.Layout]Verdict{}
	}
	a.verdicts[e.Table] = verdict
	return verdict, nil
}

// mayRead reports whether the role may read a table as things are now.
func (a *Audience) mayRead(layout *storage.Layout) (bool, error) {
	table, _, err := a.tableOf(layout)
	return err == nil && a.Rights.RequireRead(table) == nil, err
}

// tableOf returns the table of a layout as it is now. Of one that has been dropped, that is only its name and its last grants.
func (a *Audience) tableOf(layout *storage.Layout) (_ *schema.Table, exists bool, _ error) {
	if table, exists := a.View.Catalog.Object(layout.ID).(*schema.Table); exists {
		return table, true, nil
	}
	access, err := a.View.LastGrants(layout)
	return &schema.Table{Header: layout.Header, Access: access}, false, err
}

// verdictThen is the verdict for a role that may read the table now.
func (a *Audience) verdictThen(layout *storage.Layout) Verdict {
	if layout.Readers != nil {
		if _, listed := slices.BinarySearch(layout.Readers, a.Rights.ID); listed {
			return Visible
		}
		return GrantedSince
	}
	table := &schema.Table{Header: layout.Header, Access: layout.Access}
	for _, grant := range schema.EffectiveACL(table) {
		if grant.Privileges&schema.Select != 0 && (grant.Grantee == a.Rights.ID || grant.Grantee == schema.Everyone) {
			return Visible
		}
	}
	if a.Rights.Held(table)&schema.Select != 0 {
		return Doubtful
	}
	return GrantedSince
}
