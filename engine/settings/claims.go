package settings

import (
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// isClaim reports whether a setting says what a token claims. Beside request.jwt.claims, policies that
// were written for PostgREST read request.jwt.claim.sub and its kin, and give those precedence.
func isClaim(name string) bool { return strings.HasPrefix(strings.ToLower(name), "request.jwt.") }

// IsFixedByToken reports whether a setting is one that a token's holder cannot change.
func IsFixedByToken(name string) bool { return IsRole(name) || isClaim(name) }

// ErrFixedByToken refuses a change of such a setting.
func ErrFixedByToken(name string) error {
	return sqlerr.Denied("permission denied to set parameter \"%s\"", name).
		WithDetail("The role and the claims of this session are those of its token.")
}

// LockIdentity makes the role that logged in the current one and gives the session a token's claims, as JSON.
// From then on no statement can change either. It must precede KeepAsInitial, so that RESET keeps them.
func (s *State) LockIdentity(claims string) error {
	s.BecomeUser()
	s.locked = true
	return s.change(functions.ClaimsSetting, claims, false)
}

// TokenRole returns the role of a session whose identity is locked, and otherwise 0.
func (s *State) TokenRole() schema.ID {
	if !s.locked {
		return 0
	}
	return s.owner.User.ID
}
