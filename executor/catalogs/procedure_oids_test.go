package catalogs

import (
	"slices"
	"testing"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func allProcedures() []*functions.Function {
	return append(functions.Builtin().Extend(AddFunctions).All(), supportRoutines()...)
}

func TestProceduresHaveDistinctOIDs(t *testing.T) {
	list := allProcedures()
	owners := map[schema.ID]*functions.Function{}
	for i, oid := range assignOIDs(list) {
		if other := owners[oid]; other != nil {
			t.Errorf("%q and %q have one OID: add the newer to the end of procedures.txt", other.Signature(), list[i].Signature())
		}
		if firstCast <= oid && oid < 1<<31 {
			t.Errorf("%q has the OID %d, which a cast or an object may have", list[i].Signature(), oid)
		}
		owners[oid] = list[i]
	}
}

func TestProceduresKeepTheirOIDs(t *testing.T) {
	list := append(allProcedures(), &functions.Function{Name: "older", Args: []*types.Type{types.Text}})
	before := assignOIDs(list)
	after := assignOIDs(slices.Insert(list, 0, &functions.Function{Name: "newer"}))
	if !slices.Equal(before, after[1:]) {
		t.Error("a new function has changed the OID of another")
	}
}
