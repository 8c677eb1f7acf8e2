package sql

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/eddydb/eddy/tests/harness"
)

func TestAnyInfersAnArrayAndUsesAnIndex(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t (id bigint PRIMARY KEY, name varchar(9))")
	conn.ExpectRows("EXPLAIN SELECT * FROM t WHERE id = ANY ('{1,2}')", "Index Scan using t_pkey on t (id =)")
	described, err := conn.Prepare(t.Context(), "", "SELECT * FROM t WHERE id = ANY ($1) AND name <> ALL ($2)")
	if err != nil {
		t.Fatal(err)
	}
	if want := []uint32{pgtype.Int8ArrayOID, pgtype.TextArrayOID}; !slices.Equal(described.ParamOIDs, want) {
		t.Errorf("got parameters %v, want %v", described.ParamOIDs, want)
	}
}
