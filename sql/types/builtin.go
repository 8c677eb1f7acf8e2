package types

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// builtin is one table for the process, because a stored definition names its types and is decoded without a catalog.
var builtin = newTable(
	Bool,
	Int2, Int4, Int8, Float4, Float8, Numeric,
	Text, Varchar, Bpchar, Name, Char, Bytea,
	Date, Time, TimeTZ, Timestamp, TimestampTZ, Interval,
	JSON, JSONB, UUID, RefCursor,
	OID, XID, ACLItem, NodeTree, Int2Vector, OIDVector,
	RegClass, RegType, RegProc, RegProcedure, RegOper, RegOperator, RegNamespace, RegRole, RegCollation,
	Unknown, Void, Trigger,
	Any, AnyElement, AnyArray, AnyNonArray, AnyEnum, AnyCompatible, AnyCompatibleArray, AnyCompatibleNonArray, AnyRecord,
)

type table struct {
	byOID  map[uint32]*Type
	byName map[string]*Type
}

func newTable(list ...*Type) table {
	all := table{byOID: map[uint32]*Type{}, byName: map[string]*Type{}}
	for _, t := range list {
		all.add(t)
	}
	return all
}

// add panics at a mistake in a definition, which would otherwise show only when a value is sent or stored.
func (all table) add(t *Type) {
	switch {
	case t.OID == 0 || t.Name == "" || t.RoutinePrefix == "":
		panic(fmt.Sprintf("type %q needs an OID and a name, and must come from Define", t.Name))
	case t.Parse == nil || t.AppendText == nil || t.DecodeBinary == nil || t.AppendBinary == nil:
		panic(fmt.Sprintf("type %q needs Parse, AppendText, DecodeBinary and AppendBinary", t.Name))
	case all.byOID[t.OID] != nil || all.byName[t.Name] != nil:
		panic(fmt.Sprintf("type %q has the name or the OID of another", t.Name))
	}
	all.byOID[t.OID] = t
	all.byName[t.Name] = t
	if t.Array != nil {
		all.add(t.Array)
	}
}

// AddBuiltin makes a type and its array known to the process. It is for start-up: nothing may be looking up types meanwhile.
func AddBuiltin(t *Type) { builtin.add(t) }

// ByOID returns a built-in type, or nil.
func ByOID(oid uint32) *Type { return builtin.byOID[oid] }

// ByName returns the built-in type with a pg_type name, or nil. It finds none of an extension's.
func ByName(name string) *Type {
	if t := builtin.byName[name]; t != nil && t.Extension == "" {
		return t
	}
	return nil
}

// OfExtension is ByName for the types of extensions.
func OfExtension(name string) *Type {
	if t := builtin.byName[name]; t != nil && t.Extension != "" {
		return t
	}
	return nil
}

// Builtin returns the built-in types and their arrays, in order of OID.
func Builtin() []*Type {
	return slices.SortedFunc(maps.Values(builtin.byOID), func(a, b *Type) int { return cmp.Compare(a.OID, b.OID) })
}
