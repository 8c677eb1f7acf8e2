package catalogs

import (
	goflag "flag" // this package has a flag of its own
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/functions"
)

var rewrite = goflag.Bool("rewrite", false, "add new functions to procedures.txt")

func TestProceduresKeepTheirOIDs(t *testing.T) {
	oids, unlisted := assignOIDs(append(functions.All(), supportRoutines()...))
	if last := slices.Max(oids); last >= firstCast {
		t.Errorf("the functions' OIDs reach %d, where the casts' begin at %d", last, firstCast)
	}
	if len(unlisted) == 0 {
		return
	}
	if !*rewrite {
		t.Fatalf("procedures.txt lacks %q: run this test with -rewrite", unlisted)
	}
	if err := os.WriteFile("procedures.txt", []byte(procedureRoster+strings.Join(unlisted, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}
