package functions

import (
	"crypto/rand"

	"github.com/eddydb/eddy/sql/types"
)

func addUUIDFunctions(r *Registry) {
	r.AddComparisons(types.UUID)
	r.Add(Function{Name: "gen_random_uuid", Result: types.UUID, Volatility: Volatile, Scalar: randomUUID})
}

// randomUUID makes one of version 4.
func randomUUID(*Context, []types.Value) (types.Value, error) {
	var id [types.UUIDSize]byte
	_, err := rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return types.NewString(string(id[:])), err
}
