package web

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire"
	"github.com/eddydb/eddy/wire/auth"
)

// TokenLifetime is how long a token can be used to log in.
const TokenLifetime = 12 * time.Hour

var errBadToken = sqlerr.New(sqlerr.InvalidAuthorization, "the token is not valid").
	WithHint("Log in again. A token ends with time, a change of password or a restart of the server.")

// credentials are a user and a password, or a token. Without any, the user is the superuser.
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
		if c.User, c.Password, basic = r.BasicAuth(); !basic {
			err = sqlerr.New(sqlerr.InvalidAuthorization, "the Authorization header is neither Basic nor Bearer")
		}
	}
	return c, err
}

// authenticate returns the role that a request has shown itself to be, by given or else by its header.
func (s *Server) authenticate(r *http.Request, given credentials) (role *schema.Role, attempt auth.Attempt, err error) {
	if given == (credentials{}) {
		if given, err = credentialsOf(r); err != nil {
			return nil, attempt, err
		}
	}
	if err := s.backend.Store.AwaitCurrent(r.Context()); err != nil {
		return nil, attempt, err
	}
	from, now := socketOf(r.Context()).peer(), s.backend.Clock.Now()
	begin := func(user string) auth.Attempt { return auth.Begin(s.backend.Store.Catalog(), now, user, from.Addr()) }
	if given.Token == "" {
		attempt = begin(cmp.Or(given.User, schema.Superuser))
		role, err = attempt.ConcludeWith(given.Password)
	} else {
		claim := readToken(given.Token)
		attempt, err = begin(claim.user), errBadToken
		if now.Before(claim.expires) && hmac.Equal([]byte(given.Token), []byte(s.sign(claim, attempt))) {
			role, err = attempt.Conclude(true)
		}
	}
	if err != nil {
		s.backend.Logger.Info("a login was refused", "user", attempt.LoggedName(), "from", from)
	}
	return role, attempt, err
}

// serveLogin exchanges a password for a token.
func (s *Server) serveLogin(w http.ResponseWriter, r *http.Request) error {
	given, err := credentialsOf(r)
	if err == nil {
		err = readJSON(r.Body, wire.MaxStartupSize, &given)
	}
	if err != nil {
		return err
	} else if given.Token != "" { // or one token would be good for ever
		return sqlerr.New(sqlerr.InvalidAuthorization, "a token cannot be exchanged for another")
	}
	role, attempt, err := s.authenticate(r, given)
	if err != nil {
		return err
	}
	claim := claim{user: role.Name.Name, expires: s.backend.Clock.Now().Add(TokenLifetime).Truncate(time.Second)}
	reply(w, http.StatusOK, map[string]any{"token": s.sign(claim, attempt), "expires_at": claim.expires.UTC()})
	return nil
}

// claim is what a token says. The server keeps no list of tokens.
type claim struct {
	user    string
	expires time.Time
}

const expirySize = 8

// sign returns a claim's token: a signature, the expiry and the user. The signature also covers what
// the user had to match, so a token fails wherever and whenever that differs.
func (s *Server) sign(c claim, attempt auth.Attempt) string {
	payload := append(binary.BigEndian.AppendUint64(nil, uint64(c.expires.Unix())), c.user...)
	mac := hmac.New(sha256.New, s.tokenKey[:])
	var verifier [sha256.Size]byte
	if attempt.Verifier != nil {
		verifier = sha256.Sum256([]byte(attempt.Verifier.Text()))
	}
	mac.Write(verifier[:])
	mac.Write(payload)
	return base64.RawURLEncoding.EncodeToString(append(mac.Sum(nil), payload...))
}

// readToken checks nothing. A malformed token has a claim that has expired.
func readToken(token string) claim {
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(data) < sha256.Size+expirySize {
		return claim{}
	}
	payload := data[sha256.Size:]
	return claim{user: string(payload[expirySize:]), expires: time.Unix(int64(binary.BigEndian.Uint64(payload)), 0)}
}
