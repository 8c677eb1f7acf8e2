package auth

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/scram"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Attempt is one client's attempt to log in.
type Attempt struct {
	// Verifier is what the client must match, or nil if it is not asked for a password.
	Verifier *scram.Verifier

	user string
	from netip.Addr
	role *schema.Role // nil if there is none
}

// Protected reports whether the superuser has a password.
func Protected(catalog *schema.Catalog) bool {
	return catalog.RoleByID(schema.SuperuserID).Verifier != ""
}

// trusts reports whether a role without a password gets in from an address.
func trusts(catalog *schema.Catalog, from netip.Addr) bool {
	return from.Unmap().IsLoopback() && !Protected(catalog)
}

// Begin starts an attempt by a user at an address.
func Begin(catalog *schema.Catalog, now time.Time, user string, from netip.Addr) Attempt {
	a := Attempt{user: user, from: from, role: catalog.Role(user)}
	if trusts(catalog, from) {
		// A missing role is only admitted to while no role has a password to guess.
		if a.role != nil && a.role.Verifier == "" || a.role == nil && pepper(catalog) == nil {
			return a
		}
	}
	a.Verifier = new(scram.Decoy(pepper(catalog), user))
	if a.role != nil && !a.role.Expired(now) {
		if stored, ok := scram.Parse(a.role.Verifier); ok {
			a.Verifier = &stored
		}
	}
	return a
}

func pepper(catalog *schema.Catalog) []byte {
	if first := catalog.RoleByID(schema.SuperuserID).Pepper; first != nil {
		return first
	}
	roles := catalog.Roles()
	if i := slices.IndexFunc(roles, func(role *schema.Role) bool { return role.Pepper != nil }); i >= 0 {
		return roles[i].Pepper
	}
	return nil
}

// Conclude returns the role that has logged in, given whether the client matched Verifier.
func (a Attempt) Conclude(matched bool) (*schema.Role, error) {
	switch {
	case a.Verifier != nil && !matched:
		return nil, sqlerr.New(sqlerr.InvalidPassword, "password authentication failed for user \"%s\"", a.user)
	case a.role == nil:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, "role \"%s\" does not exist", a.user).
			WithHint("Connect as \"%s\".", schema.Superuser)
	case !a.role.Login:
		return nil, errNoLogin(a.user)
	}
	return a.role, nil
}

func errNoLogin(user string) error {
	return sqlerr.New(sqlerr.InvalidAuthorization, "role \"%s\" is not permitted to log in", user)
}

// Matches is for a protocol that carries the password itself.
func (a Attempt) Matches(password string) bool {
	return a.Verifier != nil && a.Verifier.Matches(password)
}

// LoggedName returns the user's name if it is a role's. Any other may be a password typed in the wrong place.
func (a Attempt) LoggedName() string {
	if a.role == nil {
		return "(unknown)"
	}
	return a.user
}

// SetSuperuserPassword makes sure that the superuser can log in with a password. It must
// precede any session, and commits nothing if that is so already.
func SetSuperuserPassword(store *storage.Store, password string) error {
	role := schema.Copy(store.Catalog().RoleByID(schema.SuperuserID))
	stored, ok := scram.Parse(role.Verifier)
	if ok && (role.Verifier == password || stored.Matches(password)) && role.Login && role.ValidUntil == nil {
		return nil
	}
	verifier, err := scram.VerifierFor(password)
	if err != nil {
		return err
	}
	role.SetVerifier(verifier)
	role.Login = true
	role.ValidUntil = nil
	return store.Update(func(tx *storage.Tx) error { return tx.Define(context.Background(), role) })
}
