package settings

import "strings"

const claimsSetting = "request.jwt.claims"

// IsClaim reports whether a setting says what a token claims. Beside request.jwt.claims, policies that
// were written for PostgREST read request.jwt.claim.sub and its kin, and give those precedence.
func IsClaim(name string) bool { return strings.HasPrefix(strings.ToLower(name), "request.jwt.") }

// LockIdentity makes the role that logged in the current one and gives the session a token's claims, as JSON.
// From then on no statement can change either. It must precede KeepAsInitial, so that RESET keeps them.
func (s *State) LockIdentity(claims string) error {
	s.BecomeUser()
	s.locked = true
	return s.change(claimsSetting, claims, false)
}

// SharesRole reports whether the current role is a token's, which it is not within another role's SECURITY DEFINER routine.
func (s *State) SharesRole() bool { return s.locked && s.Current.Role == s.owner.User.ID }
