package types

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Relations translates between the names of objects, as written in SQL, and their OIDs.
// The kind of object is given as one of RegTypes.
type Relations interface {
	ObjectOID(kind *Type, written string) (int64, error)
	// ObjectName returns "" if there is none.
	ObjectName(kind *Type, oid int64) string
}

// The types of an OID that is written as the name of its object.
var (
	RegClass     = defineReg(2205, "regclass")
	RegType      = defineReg(2206, "regtype")
	RegProc      = defineReg(24, "regproc")
	RegProcedure = defineReg(2202, "regprocedure")
	RegNamespace = defineReg(4089, "regnamespace")
	RegRole      = defineReg(4096, "regrole")
	RegCollation = defineReg(4191, "regcollation")

	RegTypes = []*Type{RegClass, RegType, RegProc, RegProcedure, RegNamespace, RegRole, RegCollation}
)

// NamesObjects reports whether the text of t's values depends on the catalog.
func (t *Type) NamesObjects() bool { return t.Innermost().namesObjects }

const noObject = "-"

func defineReg(oid uint32, name string) (t *Type) {
	text := func(env *Env, v Value) string {
		return cmp.Or(objectName(env, t, v.Int()), strconv.FormatInt(v.Int(), 10))
	}
	return define(Type{
		OID: oid, Name: name, SQLName: name, Size: 4, Category: CategoryNumeric, Ordered: true, namesObjects: true,
		Parse:        func(env *Env, text string) (Value, error) { return parseObjectName(env, t, text) },
		AppendText:   func(env *Env, dst []byte, v Value) []byte { return append(dst, text(env, v)...) },
		DecodeBinary: OID.DecodeBinary,
		AppendBinary: OID.AppendBinary,
		AppendJSON:   func(env *Env, dst []byte, v Value) []byte { return AppendJSONString(dst, text(env, v)) },
	})
}

func parseObjectName(env *Env, kind *Type, text string) (Value, error) {
	switch {
	case text == noObject:
		return NewInt(0), nil
	case text != "" && strings.Trim(text, "0123456789") == "":
		return parseOID(env, text)
	case env.Relations == nil:
		return Null, sqlerr.Unsupported("a %s name in a constraint, an index or a generated column", kind.Name)
	}
	oid, err := env.Relations.ObjectOID(kind, text)
	return NewInt(oid), err
}

func objectName(env *Env, kind *Type, oid int64) string {
	if oid == 0 {
		return noObject
	}
	if kind.Name == "regtype" {
		if t := ByOID(uint32(oid)); t != nil {
			return t.SQLName
		}
		if name, known := NameOfMissing(uint32(oid)); known {
			return name
		}
	}
	if env.Relations == nil {
		return ""
	}
	return env.Relations.ObjectName(kind, oid)
}

// NameOfOID returns the name of a type as it is written in SQL, or "".
func NameOfOID(env *Env, oid int64) string { return objectName(env, RegType, oid) }
