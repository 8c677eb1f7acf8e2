package catalogs

import (
	_ "embed" // for procedures.txt
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// procedureRoster has a line for each function and operator that there has ever been, in order of OID.
// A table may hold a regproc, so lines are only ever added, at the end: TestProceduresKeepTheirOIDs does so with -rewrite.
//
//go:embed procedures.txt
var procedureRoster string

// rosterLine identifies a function in procedureRoster.
func rosterLine(f *functions.Function) string {
	words := []string{f.Name}
	for _, t := range f.Args {
		words = append(words, t.Name)
	}
	return strings.Join(words, " ")
}

// assignOIDs returns the OID of each function, and the lines that the roster lacks. Those are numbered after it.
func assignOIDs(list []*functions.Function) (oids []schema.ID, unlisted []string) {
	listed, next := map[string][]schema.ID{}, firstProcedure
	for line := range strings.Lines(procedureRoster) {
		line = strings.TrimSpace(line)
		listed[line] = append(listed[line], next)
		next++
	}
	for _, f := range list {
		line := rosterLine(f)
		if len(listed[line]) == 0 {
			unlisted = append(unlisted, line)
			listed[line] = []schema.ID{next}
			next++
		}
		oids = append(oids, listed[line][0])
		listed[line] = listed[line][1:]
	}
	return oids, unlisted
}
