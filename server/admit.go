package server

import (
	"crypto/subtle"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/scram"
)

// admitsNode asks as much of a node that would join a cluster without a secret as of a client that would
// log in as the superuser. The founder's own password counts, as it stores none until the others have joined.
func (c Config) admitsNode(catalog *schema.Catalog, password string) bool {
	if c.Password != "" && subtle.ConstantTimeCompare([]byte(c.Password), []byte(password)) == 1 {
		return true
	}
	verifier, protected := scram.Parse(catalog.RoleByID(schema.SuperuserID).Verifier)
	if !protected {
		return c.Password == ""
	}
	return verifier.Matches(password)
}
