package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire"
	"github.com/eddydb/eddy/wire/auth"
	"github.com/eddydb/eddy/wire/webtoken"
)

// credentials are a user and a password, or a token. Without any, the user is the superuser, unless JSON Web Tokens are accepted.
type credentials struct {
	User     string `json:"user"`
	Password string `json:"password"`
	Token    string `json:"token"`
}

// credentialsOf reads the Authorization header.
func credentialsOf(r *http.Request) (c credentials, err error) {
	var basic bool
	switch scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); {
	case scheme == "":
	case strings.EqualFold(scheme, "Bearer") && value != "":
		c.Token = value
	default:
		c.User, c.Password, basic = r.BasicAuth()
		if !basic {
			err = sqlerr.New(sqlerr.InvalidAuthorization, "the Authorization header is neither Basic nor Bearer")
		}
	}
	return c, err
}

// postedCredentials reads the Authorization header, and over that the body.
func postedCredentials(r *http.Request) (credentials, error) {
	given, err := credentialsOf(r)
	if err != nil {
		return given, err
	}
	err = readJSON(r.Body, wire.MaxStartupSize, &given)
	return given, err
}

// authenticate is identify on a node that is up to date with its cluster.
func (s *Server) authenticate(r *http.Request, given credentials) (identity, error) {
	if err := s.engine.Store.AwaitCurrent(r.Context()); err != nil {
		return identity{}, err
	}
	return s.identify(r, given)
}

// identify returns who a request has shown itself to be, by given or else by its header.
func (s *Server) identify(r *http.Request, given credentials) (who identity, err error) {
	if given == (credentials{}) {
		given, err = credentialsOf(r)
		if err != nil {
			return who, err
		}
	}
	switch {
	case webtoken.IsToken(given.Token):
		return s.checkWebToken(r, given.Token)
	case given.Token != "":
		return s.checkToken(r, given.Token)
	case s.verifier != nil && given.Password == "":
		return who, errNeedsCredentials
	}
	who, err = s.checkPassword(r, cmp.Or(given.User, schema.Superuser), given.Password)
	if err == nil && s.verifier != nil && who.Verifier == "" { // which any password would have let in
		return identity{}, errNeedsCredentials
	}
	return who, err
}

var errNeedsCredentials = sqlerr.New(sqlerr.InvalidAuthorization, "the request needs a token or a password").
	WithHint("A server that accepts JSON Web Tokens lets no role in over HTTP that has no password. For postgres, set EDDY_PASSWORD.")

func (s *Server) checkWebToken(r *http.Request, text string) (identity, error) {
	from := socketOf(r.Context()).peer()
	who, err := s.verifyWebToken(text)
	if err != nil {
		s.engine.Logger.Info("a token was refused", "from", from, "cause", err, "detail", sqlerr.From(err).Detail)
	}
	who.from = from.Addr()
	return who, err
}

func (s *Server) verifyWebToken(text string) (identity, error) {
	if s.verifier == nil {
		return identity{}, errBadToken.WithHint("The server accepts JSON Web Tokens only with EDDY_JWT_SECRET or --jwt-keys.")
	}
	token, err := s.verifier.Verify(text)
	if err != nil {
		return identity{}, err
	}
	if token.Role == "" {
		return identity{}, sqlerr.Denied("the token names no role").WithHint("Give it a claim \"role\", or set --jwt-role.")
	}
	catalog := s.engine.Store.Catalog()
	role := catalog.Role(token.Role)
	if role == nil {
		return identity{}, errNotForTokens(token.Role)
	}
	if err := checkTokenMayName(catalog, role.ID); err != nil {
		return identity{}, err
	}
	return identity{Basis: auth.Basis{Role: role.ID}, jwt: token}, nil
}

func (s *Server) checkPassword(r *http.Request, user, password string) (identity, error) {
	from := socketOf(r.Context()).peer()
	attempt := auth.Begin(s.engine.Store.Catalog(), s.engine.Clock.Now(), user, from.Addr())
	matched := attempt.Matches(password)
	if password != "" { // which is never a role's, and so is no guess
		if err := s.throttle.Await(r.Context(), attempt, matched); err != nil {
			return identity{}, err
		}
	}
	role, err := attempt.Conclude(matched)
	if err != nil {
		s.engine.Logger.Info("a login was refused", "user", attempt.LoggedName(), "from", from)
		return identity{}, err
	}
	return identity{Basis: auth.BasisOf(role), from: from.Addr()}, nil
}

func (s *Server) checkToken(r *http.Request, token string) (identity, error) {
	from := socketOf(r.Context()).peer()
	catalog, now := s.engine.Store.Catalog(), s.engine.Clock.Now()
	claim, role, err := s.tokens.read(token, catalog)
	if err == nil {
		err = cmp.Or(s.tokens.check(claim, now), auth.BasisOf(role).Check(catalog, now, from.Addr()))
	}
	if err != nil {
		s.engine.Logger.Info("a token was refused", "from", from)
		return identity{}, err
	}
	return identity{Basis: auth.BasisOf(role), from: from.Addr(), token: &claim}, nil
}

// serveLogin exchanges a password for a token.
func (s *Server) serveLogin(w http.ResponseWriter, r *http.Request) error {
	given, err := postedCredentials(r)
	if err != nil {
		return err
	}
	if given.Token != "" { // or one token would be good for ever
		return sqlerr.New(sqlerr.InvalidAuthorization, "a token cannot be exchanged for another")
	}
	who, err := s.authenticate(r, given)
	if err != nil {
		return err
	}
	token, claim := s.tokens.issue(who.Basis, s.engine.Clock.Now())
	reply(w, http.StatusOK, map[string]any{"token": token, "expires_at": claim.expires().UTC()})
	return nil
}

// serveLogout ends a token, and the connections that have logged in with it. It asks only that the
// token be genuine, so it also works for a role that is locked out, and on a node that is cut off.
func (s *Server) serveLogout(w http.ResponseWriter, r *http.Request) error {
	given, err := postedCredentials(r)
	if err != nil {
		return err
	}
	if given.Token == "" {
		return errMalformed("a logout needs the token that is to end")
	}
	if webtoken.IsToken(given.Token) {
		return sqlerr.Unsupported("logging out a JSON Web Token").WithHint("It lasts until its exp.")
	}
	claim, _, err := s.tokens.read(given.Token, s.engine.Store.Catalog())
	if err != nil {
		return err
	}
	s.tokens.end(claim)
	s.admissions.reviewRole(claim.Role)
	w.WriteHeader(http.StatusNoContent)
	return nil
}
