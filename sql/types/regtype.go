package types

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// RegType is an OID that is written as the name of its type.
var RegType = define(Type{
	OID: 2206, Name: "regtype", SQLName: "regtype", Size: 4, Category: CategoryNumeric, Ordered: true,
	Parse:        parseRegType,
	AppendText:   func(env *Env, dst []byte, v Value) []byte { return append(dst, regTypeText(env, v)...) },
	DecodeBinary: OID.DecodeBinary,
	AppendBinary: OID.AppendBinary,
	AppendJSON:   func(env *Env, dst []byte, v Value) []byte { return AppendJSONString(dst, regTypeText(env, v)) },
})

// NamesObjects reports whether the text of t's values depends on the catalog.
func (t *Type) NamesObjects() bool { return t.Innermost() == RegClass || t.Innermost() == RegType }

func parseRegType(env *Env, text string) (Value, error) {
	switch {
	case text == noObject:
		return NewInt(0), nil
	case text != "" && strings.Trim(text, "0123456789") == "":
		return parseOID(env, text)
	case env.Relations == nil:
		return Null, sqlerr.Unsupported("a regtype name in a constraint, an index or a generated column")
	}
	oid, err := env.Relations.TypeOID(text)
	return NewInt(oid), err
}

func regTypeText(env *Env, v Value) string {
	return cmp.Or(NameOfOID(env, v.Int()), strconv.FormatInt(v.Int(), 10))
}

// NameOfOID returns the name of a type as it is written in SQL, or "".
func NameOfOID(env *Env, oid int64) string {
	if oid == 0 {
		return noObject
	} else if t := ByOID(uint32(oid)); t != nil {
		return t.SQLName
	} else if name, known := NameOfMissing(uint32(oid)); known || env.Relations == nil {
		return name
	}
	return env.Relations.UserTypeName(oid)
}
