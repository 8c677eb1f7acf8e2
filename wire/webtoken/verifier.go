package webtoken

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// MinSecretLength is in characters.
	MinSecretLength = 32
	// MaxTokenBytes bounds a token.
	MaxTokenBytes = 16 << 10
	// clockSkew is how far ahead of this server's the issuer's clock may be. It does not put off a token's expiry.
	clockSkew = 30 * time.Second
)

// ErrExpired refuses a token, and ends its connections.
var ErrExpired = sqlerr.New(sqlerr.InvalidAuthorization, "the token has expired")

// Config says which tokens are accepted. Without a Secret or Keys, none is.
type Config struct {
	Secret string
	// Keys is the URL or the file of a JSON Web Key Set.
	Keys string
	// Audience and Issuer must match, if they are set.
	Audience, Issuer string
	// Role is for the tokens that name none.
	Role string
}

// Token is what a genuine token says.
type Token struct {
	// Claims is the whole payload, as JSON.
	Claims                string
	Issuer, Subject, Role string
	Expires               time.Time
}

// User tells one person from another. Tokens without a subject are one user only if they claim the same.
func (t *Token) User() string {
	if t.Subject == "" {
		return t.Claims
	}
	return fmt.Sprintf("%q %q", t.Issuer, t.Subject)
}

// Verifier is safe for concurrent use.
type Verifier struct {
	config Config
	clock  clockwork.Clock
	parser *jwt.Parser
	keys   *keySet // may be nil
}

// New returns nil if no tokens are to be accepted.
func New(config Config, clock clockwork.Clock, logger *slog.Logger) (*Verifier, error) {
	switch {
	case config == Config{}:
		return nil, nil
	case config.Secret == "" && config.Keys == "":
		return nil, errors.New("--jwt-audience, --jwt-issuer and --jwt-role need --jwt-keys or EDDY_JWT_SECRET")
	case config.Secret != "" && utf8.RuneCountInString(config.Secret) < MinSecretLength:
		return nil, fmt.Errorf("EDDY_JWT_SECRET must have at least %d characters", MinSecretLength)
	case config.Keys != "" && config.Audience == "":
		return nil, errors.New("--jwt-keys needs --jwt-audience, as a provider's keys also sign the tokens of other applications")
	}
	v := &Verifier{config: config, clock: clock}
	var methods []string
	if config.Secret != "" {
		methods = append(methods, jwt.SigningMethodHS256.Alg())
	}
	if config.Keys != "" {
		methods = append(methods, "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
		var err error
		v.keys, err = openKeySet(config.Keys, clock, logger)
		if err != nil {
			return nil, fmt.Errorf("--jwt-keys: %w", err)
		}
	}
	options := []jwt.ParserOption{
		jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithIssuer(config.Issuer),
		jwt.WithTimeFunc(clock.Now), jwt.WithLeeway(clockSkew), jwt.WithJSONNumber(),
	}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	v.parser = jwt.NewParser(options...)
	return v, nil
}

// IsToken reports whether a text has the form of a JSON Web Token, which a login's token never has.
func IsToken(text string) bool { return strings.Contains(text, ".") }

// DefaultRole returns Config.Role.
func (v *Verifier) DefaultRole() string { return v.config.Role }

// Verify checks a token's signature and claims. It leaves the role to the caller.
func (v *Verifier) Verify(text string) (*Token, error) {
	if len(text) > MaxTokenBytes {
		return nil, errInvalid(fmt.Sprintf("It is longer than %d bytes.", MaxTokenBytes))
	}
	parsed, err := v.parser.Parse(text, v.keyFor)
	if mayBeRotated(parsed, err) && v.keys.reload() {
		parsed, err = v.parser.Parse(text, v.keyFor)
	}
	if err != nil {
		return nil, refusalOf(err)
	}
	if _, has := parsed.Header["crit"]; has {
		return nil, errInvalid("It has critical header parameters, of which none is supported.")
	}
	token, err := v.read(parsed)
	if err != nil {
		return nil, err
	}
	if !v.clock.Now().Before(token.Expires) {
		return nil, ErrExpired
	}
	return token, nil
}

func (v *Verifier) keyFor(token *jwt.Token) (any, error) {
	if token.Method == jwt.SigningMethodHS256 {
		return []byte(v.config.Secret), nil
	}
	keys := v.keys.current()
	if keys == nil {
		return nil, errNoKeys
	}
	return keys.KeyfuncCtx(context.Background())(token)
}

// mayBeRotated reports whether a token may have failed only because its key is newer than those at hand.
func mayBeRotated(token *jwt.Token, err error) bool {
	if token == nil || token.Method == nil || strings.HasPrefix(token.Method.Alg(), "HS") || token.Method == jwt.SigningMethodNone {
		return false
	}
	return errors.Is(err, jwt.ErrTokenUnverifiable) || errors.Is(err, jwt.ErrTokenSignatureInvalid)
}

func (v *Verifier) read(parsed *jwt.Token) (*Token, error) {
	claims := parsed.Claims.(jwt.MapClaims)
	token := &Token{Role: v.config.Role}
	for name, field := range map[string]*string{"iss": &token.Issuer, "sub": &token.Subject, "role": &token.Role} {
		if claims[name] == nil {
			continue
		}
		text, ok := claims[name].(string)
		if !ok {
			return nil, errInvalid(fmt.Sprintf("Its claim %q is not a string.", name))
		}
		*field = text
	}
	expiry, _ := claims.GetExpirationTime() // the parser has checked it
	token.Expires = expiry.Time
	payload, _ := v.parser.DecodeSegment(strings.Split(parsed.Raw, ".")[1]) // the parser has decoded it
	var err error
	token.Claims, err = Claims(payload)
	if err != nil {
		return nil, errInvalid(fmt.Sprintf("Its claims are not jsonb: %v.", err))
	}
	return token, nil
}

// Claims returns a payload as jsonb writes it. That has each name once, so all who read it agree on the claims.
func Claims(payload json.RawMessage) (string, error) {
	if err := types.CheckText(string(payload)); err != nil {
		return "", err
	}
	value, err := types.JSONB.Parse(nil, string(payload))
	if err != nil {
		return "", err
	}
	return types.JSONB.Text(nil, value), nil
}

func errInvalid(detail string) error {
	return sqlerr.New(sqlerr.InvalidAuthorization, "the token is not valid").WithDetail("%s", detail)
}

// refusalOf says what is wrong with a token, but not what would be right.
func refusalOf(err error) error {
	switch {
	case errors.Is(err, errNoKeys):
		return errNoKeys
	case errors.Is(err, jwt.ErrTokenMalformed):
		return errInvalid("It is not a JSON Web Token.")
	case errors.Is(err, jwt.ErrTokenUnverifiable), errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return errInvalid("It is not signed with a key and an algorithm that the server accepts.")
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return errInvalid("It is for another audience.")
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return errInvalid("It is from another issuer.")
	case errors.Is(err, jwt.ErrTokenExpired):
		return ErrExpired
	}
	return errInvalid(fmt.Sprintf("The %v.", err))
}
