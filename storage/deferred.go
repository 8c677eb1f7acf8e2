package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// checkOverhead estimates what a DeferredCheck takes beyond its Size.
const checkOverhead = 512

// deferral is the constraint checks that a transaction has put off.
type deferral struct {
	checks []DeferredCheck
	// modes holds what SET CONSTRAINTS has said, by name, with "" for all. It is copied on write.
	modes map[string]bool
}

// DeferredCheck is a check of one constraint that may wait for the commit.
type DeferredCheck struct {
	Constraint string
	// Table is the one whose rows were written.
	Table schema.ID
	// Initially is whether the constraint is deferred until SET CONSTRAINTS says otherwise.
	Initially bool
	// Size is the memory that Run keeps, if that is much.
	Size int
	Run  func(context.Context) error
}

func (c *DeferredCheck) size() int { return c.Size + checkOverhead }

// Defers reports whether Check would keep a check for later.
func (tx *Tx) Defers(check DeferredCheck) bool {
	for _, name := range [...]string{check.Constraint, ""} {
		if deferred, said := tx.deferral.modes[name]; said {
			return deferred
		}
	}
	return check.Initially
}

// Check runs a deferrable check, or keeps it for later if it is deferred.
func (tx *Tx) Check(ctx context.Context, check DeferredCheck) error {
	if !tx.Defers(check) {
		return check.Run(ctx)
	}
	if tx.Restricted {
		return sqlerr.Denied("cannot fire deferred trigger within security-restricted operation")
	}
	tx.deferral.checks = append(tx.deferral.checks, check)
	return tx.Reserve(check.size())
}

// SetConstraints defers the named constraints, or all if there are no names, or
// checks them from now on at once, starting with what is overdue.
func (tx *Tx) SetConstraints(ctx context.Context, names []string, deferred bool) error {
	modes := map[string]bool{"": deferred}
	if names != nil {
		clear(modes)
		maps.Copy(modes, tx.deferral.modes)
		for _, name := range names {
			modes[name] = deferred
		}
	}
	waiting := slices.Clone(tx.deferral.checks)
	tx.deferral = deferral{modes: modes}
	for _, check := range waiting {
		tx.pinned -= check.size()
		if err := tx.Check(ctx, check); err != nil {
			return err
		}
	}
	tx.settleAccounts()
	return nil
}

// HasDeferred reports whether any check of what was written to a table is still waiting.
func (tx *Tx) HasDeferred(table schema.ID) bool {
	return slices.ContainsFunc(tx.deferral.checks, func(check DeferredCheck) bool { return check.Table == table })
}

// CheckDeferred runs the checks that are still waiting. Commit does too, but cannot be cancelled.
func (tx *Tx) CheckDeferred(ctx context.Context) error {
	for len(tx.deferral.checks) > 0 { // a trigger may add more
		waiting := tx.deferral.checks
		tx.deferral.checks = nil
		for _, check := range waiting {
			if err := check.Run(ctx); err != nil {
				return err
			}
			tx.Unreserve(check.size())
		}
	}
	return nil
}
