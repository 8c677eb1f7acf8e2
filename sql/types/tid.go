package types

import "github.com/eddydb/eddy/sql/sqlerr"

// ErrTIDAsValue refuses any use of a ctid but telling rows apart.
var ErrTIDAsValue = sqlerr.Unsupported("reading or writing the value of a ctid").
	WithHint("A ctid can only be compared with another in the same statement.")

// TID is the type of ctid, which holds the key of a row. That is no place on a page, so
// it has no text or binary form, and the planner keeps it from wherever one is needed.
var TID = Define(Type{
	OID: 27, ArrayOID: 1010, Name: "tid", Size: -1, Ordered: true,
	Layout: Layout{Length: 6, Align: 's', Storage: 'p'}, RoutinePrefix: "tid",
	Parse:        func(*Env, string) (Value, error) { return Null, ErrTIDAsValue },
	DecodeBinary: func([]byte) (Value, error) { return Null, ErrTIDAsValue },
})
