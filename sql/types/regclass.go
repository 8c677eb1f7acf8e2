package types

import (
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Relations translates between the names of relations and types, as written in SQL, and their OIDs.
type Relations interface {
	RelationOID(written string) (int64, error)
	// RelationName returns "" if there is none.
	RelationName(oid int64) string
	TypeOID(written string) (int64, error)
	// UserTypeName returns "" if there is none.
	UserTypeName(oid int64) string
}

// RegClass is an OID that is written as the name of its relation.
var RegClass = define(Type{
	OID: 2205, Name: "regclass", SQLName: "regclass", Size: 4, Category: CategoryNumeric, Ordered: true,
	Parse:        parseRegClass,
	AppendText:   func(env *Env, dst []byte, v Value) []byte { return append(dst, regClassText(env, v)...) },
	DecodeBinary: OID.DecodeBinary,
	AppendBinary: OID.AppendBinary,
	AppendJSON:   func(env *Env, dst []byte, v Value) []byte { return AppendJSONString(dst, regClassText(env, v)) },
})

const noObject = "-"

func parseRegClass(env *Env, text string) (Value, error) {
	switch {
	case text == noObject:
		return NewInt(0), nil
	case text != "" && strings.Trim(text, "0123456789") == "":
		return parseOID(env, text)
	case env.Relations == nil:
		return Null, sqlerr.Unsupported("a regclass name in a constraint, an index or a generated column")
	}
	oid, err := env.Relations.RelationOID(text)
	return NewInt(oid), err
}

func regClassText(env *Env, v Value) string {
	if v.Int() == 0 {
		return noObject
	} else if env.Relations != nil {
		if name := env.Relations.RelationName(v.Int()); name != "" {
			return name
		}
	}
	return strconv.FormatInt(v.Int(), 10)
}
