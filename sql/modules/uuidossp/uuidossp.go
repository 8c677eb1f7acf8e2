package uuidossp

import (
	"crypto/rand"

	"github.com/google/uuid"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

var id = typed.Type[uuid.UUID]{
	Type: types.UUID,
	Get:  func(v types.Value) uuid.UUID { return uuid.UUID([]byte(v.Str())) },
	Put:  func(id uuid.UUID) types.Value { return types.NewString(string(id[:])) },
}

// Add adds the functions.
func Add(r *functions.Registry) {
	constant := func(name string, value uuid.UUID) functions.Function {
		return typed.Nullary(name, id, func() uuid.UUID { return value })
	}
	hashed := func(name string, hash func(uuid.UUID, []byte) uuid.UUID) functions.Function {
		return typed.Binary(name, id, typed.Text, id, func(namespace uuid.UUID, text string) uuid.UUID {
			return hash(namespace, []byte(text))
		})
	}
	r.Add(
		constant("uuid_nil", uuid.Nil),
		constant("uuid_ns_dns", uuid.NameSpaceDNS),
		constant("uuid_ns_url", uuid.NameSpaceURL),
		constant("uuid_ns_oid", uuid.NameSpaceOID),
		constant("uuid_ns_x500", uuid.NameSpaceX500),
		hashed("uuid_generate_v3", uuid.NewMD5),
		hashed("uuid_generate_v5", uuid.NewSHA1),
		typed.With(functions.Volatile, typed.Nullary("uuid_generate_v1", id, timeBased)),
		typed.With(functions.Volatile, typed.Nullary("uuid_generate_v1mc", id, timeBased)),
		typed.With(functions.Volatile, typed.Nullary("uuid_generate_v4", id, uuid.New)),
	)
}

// timeBased has a random multicast node in place of the machine's address, which it would otherwise give away.
func timeBased() uuid.UUID {
	const multicastAndLocal = 0x03
	made := typed.Must(uuid.NewUUID())
	node := made[10:]
	typed.Must(rand.Read(node))
	node[0] |= multicastAndLocal
	return made
}
