package pgcrypto

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/google/uuid"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha3-224": func() hash.Hash { return sha3.New224() }, "sha3-256": func() hash.Hash { return sha3.New256() },
	"sha3-384": func() hash.Hash { return sha3.New384() }, "sha3-512": func() hash.Hash { return sha3.New512() },
}

const missingFunctions = "encrypt decrypt encrypt_iv decrypt_iv armor dearmor pgp_armor_headers pgp_key_id " +
	"pgp_sym_encrypt pgp_sym_encrypt_bytea pgp_sym_decrypt pgp_sym_decrypt_bytea " +
	"pgp_pub_encrypt pgp_pub_encrypt_bytea pgp_pub_decrypt pgp_pub_decrypt_bytea"

// Add adds the functions.
func Add(r *functions.Registry) {
	for _, data := range []typed.Type[string]{typed.Text, typed.Bytea} {
		r.Add(
			typed.Binary("digest", data, typed.Text, typed.Bytea, func(data, name string) string { return sum(hashNamed(name)(), data) }),
			typed.Ternary("hmac", data, data, typed.Text, typed.Bytea, func(data, key, name string) string {
				return sum(hmac.New(hashNamed(name), []byte(key)), data)
			}),
		)
	}
	r.Add(
		typed.Function("crypt", typed.Takes(types.Text, types.Text), typed.Text, crypt),
		volatile(typed.Unary("gen_salt", typed.Text, typed.Text, func(algorithm string) string { return newSalt(algorithm, 0) })),
		volatile(typed.Binary("gen_salt", typed.Text, typed.Int4, typed.Text, newSalt)),
		volatile(typed.Unary("gen_random_bytes", typed.Int4, typed.Bytea, boundedRandomBytes)),
		volatile(typed.Nullary("gen_random_uuid", typed.String(types.UUID), func() string {
			id := uuid.New()
			return string(id[:])
		})),
	)
	for name := range strings.FieldsSeq(missingFunctions) {
		refuse := func(*functions.Function) error { return sqlerr.Unsupported("function %s", name) }
		r.Add(functions.Function{Name: name, Args: typed.Takes(types.Any), Variadic: true, Result: types.Bytea, Specialize: refuse})
	}
}

func volatile(f functions.Function) functions.Function { return typed.With(functions.Volatile, f) }

func hashNamed(name string) func() hash.Hash {
	found := hashes[strings.ToLower(name)]
	if found == nil {
		typed.Fail(sqlerr.InvalidParameterValue, "Cannot use \"%s\": No such hash algorithm", name)
	}
	return found
}

func sum(h hash.Hash, parts ...string) string {
	for _, part := range parts {
		h.Write([]byte(part))
	}
	return string(h.Sum(nil))
}

func boundedRandomBytes(count int64) string {
	const maxRandomBytes = 1024
	if count < 1 || count > maxRandomBytes {
		typed.Fail(sqlerr.ExternalRoutineInvocationException, "Length not in range")
	}
	return string(randomBytes(int(count)))
}

func randomBytes(count int) []byte {
	random := make([]byte, count)
	typed.Must(rand.Read(random))
	return random
}
