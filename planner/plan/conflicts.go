package plan

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// ConflictTarget is the keys and the WHERE of an ON CONFLICT, with the indexes that they may mean.
type ConflictTarget struct {
	Keys, Where []*Expr
	Candidates  []UniqueIndex
}

// UniqueIndex is a unique index over the row of a ConflictTarget.
type UniqueIndex struct {
	IndexRule
	// Position is its place among its table's indexes.
	Position   int
	Deferrable bool
}

// ErrDeferrableArbiter refuses an ON CONFLICT that would rest on a key which is checked only later.
func ErrDeferrableArbiter() error {
	const message = "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message)
}

// AllArbiters returns the positions of the indexes that an ON CONFLICT without a target means.
func AllArbiters(table *schema.Table) (arbiters []int, _ error) {
	for i, index := range table.Indexes {
		switch {
		case index.Deferrable:
			return nil, ErrDeferrableArbiter()
		case index.DeclaredUnique() || index.Excludes():
			arbiters = append(arbiters, i)
		}
	}
	return arbiters, nil
}
