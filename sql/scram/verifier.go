package scram

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/stringprep"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// Iterations is PostgreSQL's default, for a password that is given in the clear.
	Iterations = 4096
	// MaxIterations bounds those of a verifier that a client has made.
	MaxIterations = 1 << 20

	saltSize = 16
)

// Verifier is what is stored of a password. It cannot be used to log in.
type Verifier struct {
	iterations                 int
	salt, storedKey, serverKey []byte
}

var (
	encoding     = base64.StdEncoding
	verifierForm = regexp.MustCompile(`^SCRAM-SHA-256\$([1-9][0-9]*):([^$]+)\$([^:]+):(.+)$`)
	md5Form      = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// New returns a password's verifier, with a fresh salt.
func New(password string) Verifier {
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // never fails
	return derive(password, salt, Iterations)
}

// Decoy returns a verifier that no password matches. A client cannot tell it from a real
// one, as it has the same salt whenever it is made of the same secret and name.
func Decoy(secret []byte, name string) Verifier {
	return Verifier{iterations: Iterations, salt: sign(secret, name)[:saltSize]}
}

func derive(password string, salt []byte, iterations int) Verifier {
	if prepared, err := stringprep.SASLprep.Prepare(password); err == nil && prepared != "" { // or else its bytes count, as in PostgreSQL
		password = prepared
	}
	salted, _ := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size) // fails only for a key of absurd length
	stored := sha256.Sum256(sign(salted, "Client Key"))
	return Verifier{iterations, salt, stored[:], sign(salted, "Server Key")}
}

func sign(key []byte, message string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

// Parse undoes Text.
func Parse(text string) (v Verifier, ok bool) {
	parts := verifierForm.FindStringSubmatch(text)
	if parts == nil {
		return v, false
	}
	var err error
	v.iterations, err = strconv.Atoi(parts[1])
	for i, field := range []*[]byte{&v.salt, &v.storedKey, &v.serverKey} {
		if err == nil {
			*field, err = encoding.DecodeString(parts[2+i])
		}
	}
	return v, err == nil && len(v.storedKey) == sha256.Size && len(v.serverKey) == sha256.Size
}

// Text returns the form in which the verifier is stored.
func (v Verifier) Text() string {
	encode := encoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", v.iterations, encode(v.salt), encode(v.storedKey), encode(v.serverKey))
}

// Matches checks a password that came in the clear.
func (v Verifier) Matches(password string) bool {
	return hmac.Equal(derive(password, v.salt, v.iterations).storedKey, v.storedKey)
}

// VerifierFor returns what to store for a password, or for a verifier that a client has
// made of one. For an empty password that is nothing.
func VerifierFor(given string) (string, error) {
	switch v, isVerifier := Parse(given); {
	case md5Form.MatchString(given):
		return "", sqlerr.Unsupported("a password hashed with MD5").WithHint("Give the password itself, or its SCRAM-SHA-256 verifier.")
	case isVerifier && v.iterations > MaxIterations:
		return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "a verifier can have at most %d iterations", MaxIterations)
	case given == "" || isVerifier && v.Matches(""):
		return "", nil
	case isVerifier:
		return given, nil
	}
	return New(given).Text(), nil
}
