package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/auth"
)

const (
	// TokenLifetime is how long a token, and any connection that has logged in with it, lasts.
	TokenLifetime = 12 * time.Hour
	// MaxLogouts bounds the logouts that are remembered one by one for a role.
	MaxLogouts = 100_000
)

var errBadToken = sqlerr.New(sqlerr.InvalidAuthorization, "the token is not valid").
	WithHint("Log in again. A token ends with time, a logout, a change of password or a restart of the server.")

// claim is what a token says. A token is a claim and its signature, so only logouts take any memory.
type claim struct {
	Role schema.ID
	// Serial rises with each token, from 1.
	Serial uint64
	// Expiry is in seconds since 1970.
	Expiry int64
}

func (c claim) expires() time.Time { return time.Unix(c.Expiry, 0) }

// tokens issues and checks the tokens of one run of the server.
type tokens struct {
	key    []byte
	issued atomic.Uint64

	mu      sync.Mutex
	logouts map[schema.ID]*logouts
}

// logouts says which of a role's tokens have been ended: all up to floor, and those in serials, which is sorted.
type logouts struct {
	floor   uint64
	serials []uint64
}

func newTokens() *tokens {
	return &tokens{key: []byte(rand.Text()), logouts: map[schema.ID]*logouts{}}
}

func (t *tokens) issue(basis auth.Basis, now time.Time) (string, claim) {
	c := claim{Role: basis.Role, Serial: t.issued.Add(1), Expiry: now.Add(TokenLifetime).Unix()}
	return t.sign(c, basis), c
}

// sign returns a claim's token. The signature also covers the role's verifier, so the token ends with the password.
func (t *tokens) sign(c claim, basis auth.Basis) string {
	payload, _ := binary.Append(nil, binary.BigEndian, c) // its fields have fixed sizes
	mac := hmac.New(sha256.New, t.key)
	mac.Write(payload)
	mac.Write([]byte(basis.Verifier))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(payload))
}

// read returns the claim and the role of a token whose signature is good. The token may have ended.
func (t *tokens) read(token string, catalog *schema.Catalog) (claim, *schema.Role, error) {
	var c claim
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return c, nil, errBadToken
	}
	if _, err := binary.Decode(data, binary.BigEndian, &c); err != nil {
		return c, nil, errBadToken
	}
	role := catalog.RoleByID(c.Role)
	if role == nil || !hmac.Equal([]byte(token), []byte(t.sign(c, auth.BasisOf(role)))) {
		return c, nil, errBadToken
	}
	return c, role, nil
}

// check returns an error if a token has expired or has been ended.
func (t *tokens) check(c claim, now time.Time) error {
	if !now.Before(c.expires()) {
		return errBadToken
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if ended := t.logouts[c.Role]; ended != nil && ended.include(c.Serial) {
		return errBadToken
	}
	return nil
}

// end ends a token. Past MaxLogouts, the oldest token that was ended takes all of the role's
// earlier ones with it. As a rule those have long expired.
func (t *tokens) end(c claim) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ended := t.logouts[c.Role]
	if ended == nil {
		ended = &logouts{}
		t.logouts[c.Role] = ended
	}
	if ended.include(c.Serial) {
		return
	}
	place, _ := slices.BinarySearch(ended.serials, c.Serial)
	ended.serials = slices.Insert(ended.serials, place, c.Serial)
	if len(ended.serials) > MaxLogouts {
		ended.floor = ended.serials[0]
		ended.serials = ended.serials[1:]
	}
}

func (l *logouts) include(serial uint64) bool {
	_, found := slices.BinarySearch(l.serials, serial)
	return found || serial <= l.floor
}
