//go:build full

package sql

import (
	"math/rand/v2"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestWhatPostgresProvesIsProved(t *testing.T) {
	eddy, postgres := harness.StartEddy(t).Connect(t), harness.StartPostgres(t).Connect(t)
	prepareProofs(postgres, conditions{rand.New(rand.NewPCG(3, 4))})
	g := conditions{rand.New(rand.NewPCG(3, 4))}
	required := prepareProofs(eddy, g)
	for range 5000 {
		known, index := g.condition(2), g.IntN(predicates)
		if proves(t, postgres, known, index) && !proves(t, eddy, known, index) {
			t.Errorf("no proof that %s implies %s", known, required[index])
		}
	}
}
