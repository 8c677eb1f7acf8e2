package predicate

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Arbiters returns the positions of the unique indexes that have just the keys of a conflict
// target, and hold every row that its WHERE admits. It fails if there is none.
func (p *Prover) Arbiters(target *plan.ConflictTarget) ([]int, error) {
	var arbiters []int
	for _, index := range target.Candidates {
		sameKeys := p.covers(index.Keys, target.Keys, p.suits) && p.covers(target.Keys, index.Keys, p.Same)
		if !sameKeys || !p.Implies(target.Where, index.Where) {
			continue
		}
		if index.Deferrable {
			return nil, plan.ErrDeferrableArbiter()
		}
		arbiters = append(arbiters, index.Position)
	}
	if arbiters == nil {
		const message = "there is no unique or exclusion constraint matching the ON CONFLICT specification"
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, message)
	}
	return arbiters, nil
}

// covers reports whether each of wanted is among keys.
func (p *Prover) covers(keys, wanted []*plan.Expr, same func(key, e *plan.Expr) bool) bool {
	for _, e := range wanted {
		if !slices.ContainsFunc(keys, func(key *plan.Expr) bool { return same(key, e) }) {
			return false
		}
	}
	return true
}

// suits is Same, but for a key of the target that is written with COLLATE, which the index's must then have too.
func (p *Prover) suits(key, target *plan.Expr) bool {
	wanted := plan.CollationOf(target)
	return p.Same(key, target) && (!wanted.Explicit || wanted.Name.Identity() == plan.CollationOf(key).Name.Identity())
}
