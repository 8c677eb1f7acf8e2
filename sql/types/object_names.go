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
	RegClass     = defineReg(2205, 2210, "regclass")
	RegType      = defineReg(2206, 2211, "regtype")
	RegProc      = defineReg(24, 1008, "regproc")
	RegProcedure = defineReg(2202, 2207, "regprocedure")
	RegOper      = defineReg(2203, 2208, "regoper")
	RegOperator  = defineReg(2204, 2209, "regoperator")
	RegNamespace = defineReg(4089, 4090, "regnamespace")
	RegRole      = defineReg(4096, 4097, "regrole")
	RegCollation = defineReg(4191, 4192, "regcollation")

	RegTypes = []*Type{RegClass, RegType, RegProc, RegProcedure, RegOper, RegOperator, RegNamespace, RegRole, RegCollation}
)

// NamesObjects reports whether the text of t's values depends on the catalog.
func (t *Type) NamesObjects() bool { return t.Innermost().namesObjects }

const noObject = "-"

func defineReg(oid, arrayOID uint32, name string) (t *Type) {
	text := func(env *Env, v Value) string {
		return cmp.Or(objectName(env, t, v.Int()), strconv.FormatInt(v.Int(), 10))
	}
	return Define(Type{
		OID: oid, ArrayOID: arrayOID, Name: name, Size: 4, Category: CategoryNumeric, RoutinePrefix: name,
		Ordered: true, OperatorClass: "oid_ops", namesObjects: true,
		Parse:        func(env *Env, text string) (Value, error) { return parseObjectName(env, t, text) },
		AppendText:   func(env *Env, dst []byte, v Value) []byte { return append(dst, text(env, v)...) },
		DecodeBinary: OID.DecodeBinary,
		AppendBinary: OID.AppendBinary,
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
		if name := builtinNames.typeName(env, uint32(oid)); name != "" {
			return name
		}
	}
	if env.Relations == nil {
		return ""
	}
	return env.Relations.ObjectName(kind, oid)
}

// builtinNames is an interface because regtype is in the table that it reads, which Go would refuse as an initialization cycle.
var builtinNames interface {
	typeName(env *Env, oid uint32) string
} = builtinNamer{}

type builtinNamer struct{}

// typeName returns "" unless Eddy or PostgreSQL has a built-in type with the OID. An extension's is left to the catalog, if one is at hand.
func (builtinNamer) typeName(env *Env, oid uint32) string {
	if t := ByOID(oid); t != nil && (t.Extension == "" || env.Relations == nil) {
		return t.SQLName
	}
	name, _ := NameOfMissing(oid)
	return name
}

// NameOfOID returns the name of a type as it is written in SQL, or "".
func NameOfOID(env *Env, oid int64) string { return objectName(env, RegType, oid) }
