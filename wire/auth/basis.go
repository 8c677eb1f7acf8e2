package auth

import (
	"net/netip"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Basis is what a login rests on. It lets a login be checked again without its password.
type Basis struct {
	Role schema.ID
	// Verifier is that of the password that was given, or empty if none was asked for.
	Verifier string
}

// BasisOf returns the basis of a login that a role has just made.
func BasisOf(role *schema.Role) Basis { return Basis{Role: role.ID, Verifier: role.Verifier} }

// Check returns an error if the same login, from an address, would now be refused.
func (b Basis) Check(catalog *schema.Catalog, now time.Time, from netip.Addr) error {
	role := catalog.RoleByID(b.Role)
	if role == nil {
		return sqlerr.New(sqlerr.InvalidAuthorization, "the role has been dropped")
	}
	name := role.Name.Name
	switch {
	case !role.Login:
		return errNoLogin(name)
	case role.Verifier != b.Verifier:
		return sqlerr.New(sqlerr.InvalidAuthorization, "the password of role \"%s\" has changed", name)
	case b.Verifier == "" && !trusts(catalog, from):
		return sqlerr.New(sqlerr.InvalidAuthorization, "role \"%s\" now needs a password", name)
	case b.Verifier != "" && role.Expired(now):
		return sqlerr.New(sqlerr.InvalidAuthorization, "the password of role \"%s\" has expired", name)
	}
	return nil
}

// TimeLeft returns how long it is until the password expires, but no more than limit.
func (b Basis) TimeLeft(catalog *schema.Catalog, now time.Time, limit time.Duration) time.Duration {
	role := catalog.RoleByID(b.Role)
	if role == nil || b.Verifier == "" || !role.Expired(now.Add(limit)) {
		return limit
	}
	lastMoment := types.NewInt(*role.ValidUntil).Time()
	return lastMoment.Sub(now) + time.Microsecond
}
