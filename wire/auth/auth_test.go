package auth

import (
	"net/netip"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/scram"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func TestOnlyLoopbackGetsInWithoutAPassword(t *testing.T) {
	alice := schema.NewRole(schema.FirstUserID, "alice")
	alice.Login = true
	alice.SetVerifier(scram.New("key").Text())
	catalog := schema.NewCatalog(append(schema.Initial(), alice)...)
	for address, trusted := range map[string]bool{
		"127.0.0.1": true, "::1": true, "::ffff:127.0.0.1": true, "192.0.2.1": false, "::ffff:192.0.2.1": false, "2001:db8::1": false,
	} {
		expect := func(user, password string, admitted bool) {
			attempt := Begin(catalog, time.Now(), user, netip.MustParseAddr(address))
			role, err := attempt.Conclude(attempt.Matches(password))
			if admitted && (err != nil || role.Name.Name != user) || !admitted && !sqlerr.Is(err, sqlerr.InvalidPassword) {
				t.Errorf("%s with %q from %s: got %v", user, password, address, err)
			}
		}
		expect("postgres", "", trusted)
		expect("alice", "key", true)
		expect("alice", "", false)
		expect("nobody", "", false)
	}
}
