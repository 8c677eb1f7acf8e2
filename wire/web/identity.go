package web

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"strconv"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/auth"
	"github.com/eddydb/eddy/wire/webtoken"
)

// identity is who a request has shown itself to be, and how.
type identity struct {
	auth.Basis
	from netip.Addr
	// token is set for a login with one of the server's own, and jwt for one with the application's.
	token *claim
	jwt   *webtoken.Token
	// as is nil unless an administrator is trying out what a user sees.
	as *impersonation
}

type impersonation struct {
	role   schema.ID
	claims string
}

// session returns the role and the claims, which may be empty, of the identity's sessions.
func (who *identity) session() (role schema.ID, claims string) {
	switch {
	case who.as != nil:
		return who.as.role, who.as.claims
	case who.jwt != nil:
		return who.Role, who.jwt.Claims
	}
	return who.Role, ""
}

// user names the owner of idempotency keys.
func (who *identity) user() string {
	if who.jwt != nil {
		return who.jwt.User()
	}
	role, claims := who.session()
	return strconv.FormatUint(uint64(role), 10) + claims
}

// check returns an error if the same login would now be refused, other than for the end of a login's token.
func (who *identity) check(catalog *schema.Catalog, now time.Time) error {
	if who.jwt != nil && !now.Before(who.jwt.Expires) {
		return webtoken.ErrExpired
	}
	if who.jwt != nil {
		return checkTokenMayName(catalog, who.Role)
	}
	if err := who.Check(catalog, now, who.from); err != nil {
		return err
	}
	if who.as != nil {
		return checkMayImpersonate(catalog, who.Role, who.as.role)
	}
	return nil
}

// timeLeft returns how long the login holds if the catalog does not change, but at most TokenLifetime.
func (who *identity) timeLeft(catalog *schema.Catalog, now time.Time) time.Duration {
	limit := TokenLifetime
	if who.token != nil {
		limit = who.token.expires().Sub(now)
	}
	if who.jwt != nil {
		limit = min(limit, who.jwt.Expires.Sub(now))
	}
	return who.TimeLeft(catalog, now, limit)
}

func checkTokenMayName(catalog *schema.Catalog, role schema.ID) error {
	rights := catalog.RightsOf(role, schema.Shared)
	if rights.Superuser || rights.BypassRLS || role == schema.Web || !rights.BelongsTo(schema.Web) {
		return errNotForTokens(rights.Name.Name)
	}
	return nil
}

func errNotForTokens(role string) error {
	return sqlerr.Denied("a token cannot name the role \"%s\"", role).
		WithHint("It must have been granted eddy_web, and have neither SUPERUSER nor BYPASSRLS.")
}

func checkMaySendSQL(catalog *schema.Catalog, role schema.ID) error {
	if !catalog.RightsOf(role, schema.Shared).BelongsTo(schema.WebSQL) {
		return sqlerr.Denied("a token's holder may use only the functions of the schema api").
			WithHint("For queries and tables, grant eddy_web_sql to its role.")
	}
	return nil
}

// checkMayImpersonate asks for more than membership, or any browser with a login's token could choose its own claims.
func checkMayImpersonate(catalog *schema.Catalog, administrator, role schema.ID) error {
	rights := catalog.RightsOf(administrator, schema.Shared)
	if !rights.Administers(role) {
		return sqlerr.Denied("must be a superuser or have the admin option on role \"%s\" to act as it", catalog.NameOfRole(role))
	}
	return nil
}

// persona is whom an administrator asks to act as.
type persona struct {
	Role   string                     `json:"role"`
	Claims map[string]json.RawMessage `json:"claims"`
}

// impersonate gives an administrator's identity a persona, unless that is nil.
func (s *Server) impersonate(who identity, as *persona) (identity, error) {
	if as == nil {
		return who, nil
	}
	if who.jwt != nil {
		return who, sqlerr.Denied("a token's holder cannot act as another user")
	}
	var claimed string
	if raw := as.Claims["role"]; raw != nil && json.Unmarshal(raw, &claimed) != nil {
		return who, errMalformed("the claim \"role\" must be a string")
	}
	name := cmp.Or(as.Role, claimed)
	if name == "" && s.verifier != nil {
		name = s.verifier.DefaultRole()
	}
	if name == "" {
		return who, errMalformed("\"as\" needs a role")
	}
	catalog := s.engine.Store.Catalog()
	role := catalog.Role(name)
	if role == nil {
		return who, schema.UndefinedRole(name)
	}
	who.as = &impersonation{role: role.ID, claims: "{}"}
	err := checkMayImpersonate(catalog, who.Role, role.ID)
	if err == nil && as.Claims != nil {
		payload, _ := json.Marshal(as.Claims) // it has been decoded from JSON
		who.as.claims, err = webtoken.Claims(payload)
	}
	return who, err
}
