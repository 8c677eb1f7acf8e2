package types

import "github.com/eddydb/eddy/sql/sqlerr"

// ErrTIDAsValue refuses any use of a ctid but telling rows apart.
var ErrTIDAsValue = sqlerr.Unsupported("reading or writing the value of a ctid").WithHint("A ctid can only be compared with another in the same statement.")

// TID is the type of ctid, which holds the key of a row. That is no place on a page, so
// it has no text or binary form, and the planner keeps it from wherever one is needed.
var TID = func() *Type {
	t := &Type{
		OID: 27, Name: "tid", SQLName: "tid", Size: -1, Category: CategoryUser, Ordered: true,
		Parse:        func(*Env, string) (Value, error) { return Null, ErrTIDAsValue },
		DecodeBinary: func([]byte) (Value, error) { return Null, ErrTIDAsValue },
	}
	t.AddArray(arrayOIDs[t.OID])
	return t
}()
