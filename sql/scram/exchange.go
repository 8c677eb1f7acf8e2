package scram

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The mechanisms. The second ties the exchange to a TLS channel.
const (
	Mechanism      = "SCRAM-SHA-256"
	BoundMechanism = "SCRAM-SHA-256-PLUS"
)

// ErrMismatch is the error for a proof that was made with another password.
var ErrMismatch = errors.New("the password does not match")

var (
	// The name in a first message is ignored: the caller has picked the verifier.
	firstForm = regexp.MustCompile(`^((n|y|p=tls-server-end-point),,)(n=[^,]*,r=([\x21-\x2b\x2d-\x7e]+)(?:,.*)?)$`)
	finalForm = regexp.MustCompile(`^(c=([^,]*),r=([^,]*)(?:,.*)?),p=([^,]*)$`)

	errMalformed = sqlerr.New(sqlerr.ProtocolViolation, "malformed SCRAM message")
)

// Exchange is the server's side of one attempt to log in.
type Exchange struct {
	Verifier Verifier
	// Channel is the hash of the server's certificate, or nil if no binding is on offer.
	Channel []byte

	binding, nonce, transcript string
}

// Mechanisms lists those on offer, the best first.
func (e *Exchange) Mechanisms() []string {
	if e.Channel != nil {
		return []string{BoundMechanism, Mechanism}
	}
	return []string{Mechanism}
}

// Challenge answers the client's first message.
func (e *Exchange) Challenge(mechanism, first string) (string, error) {
	parts, bound := firstForm.FindStringSubmatch(first), mechanism == BoundMechanism && e.Channel != nil
	switch {
	case !bound && mechanism != Mechanism:
		return "", sqlerr.New(sqlerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	case parts == nil || bound != (parts[2][0] == 'p'):
		return "", errMalformed
	case parts[2] == "y" && e.Channel != nil: // someone on the way has removed the offer
		return "", sqlerr.New(sqlerr.InvalidAuthorization, "SCRAM channel binding negotiation error")
	}
	binding := []byte(parts[1])
	if bound {
		binding = append(binding, e.Channel...)
	}
	e.binding = encoding.EncodeToString(binding)
	e.nonce = parts[4] + rand.Text()
	challenge := fmt.Sprintf("r=%s,s=%s,i=%d", e.nonce, encoding.EncodeToString(e.Verifier.salt), e.Verifier.iterations)
	e.transcript = parts[3] + "," + challenge
	return challenge, nil
}

// Verify checks the client's final message, and returns the server's own proof.
func (e *Exchange) Verify(final string) (string, error) {
	parts := finalForm.FindStringSubmatch(final)
	if parts == nil || e.nonce == "" || parts[3] != e.nonce {
		return "", errMalformed
	}
	if parts[2] != e.binding {
		return "", sqlerr.New(sqlerr.InvalidAuthorization, "SCRAM channel binding check failed")
	}
	key, err := encoding.DecodeString(parts[4])
	if err != nil || len(key) != sha256.Size {
		return "", errMalformed
	}
	transcript := e.transcript + "," + parts[1]
	subtle.XORBytes(key, key, sign(e.Verifier.storedKey, transcript))
	if stored := sha256.Sum256(key); !hmac.Equal(stored[:], e.Verifier.storedKey) {
		return "", ErrMismatch
	}
	return "v=" + encoding.EncodeToString(sign(e.Verifier.serverKey, transcript)), nil
}
