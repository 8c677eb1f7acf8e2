package catalogs

import (
	_ "embed" // for procedures.txt
	"hash/crc32"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// procedureRoster fixes the OIDs of the functions and operators in it, by their lines. A table may hold
// a regproc, so no line may move. A new function needs none.
//
//go:embed procedures.txt
var procedureRoster string

// assignOIDs returns the OID of each function. One that the roster lacks has a hash of its signature,
// which stays the same whatever else is added, and is above the ID of any object.
func assignOIDs(list []*functions.Function) []schema.ID {
	listed := map[string][]schema.ID{}
	next := firstProcedure
	for line := range strings.Lines(procedureRoster) {
		line = strings.TrimSpace(line)
		listed[line] = append(listed[line], next)
		next++
	}
	oids := make([]schema.ID, len(list))
	for i, f := range list {
		line := f.Signature()
		if f.Extension != "" {
			line += " of " + f.Extension
		}
		if len(listed[line]) == 0 {
			oids[i] = schema.ID(crc32.ChecksumIEEE([]byte(line)) | 1<<31)
			continue
		}
		oids[i] = listed[line][0]
		listed[line] = listed[line][1:]
	}
	return oids
}
