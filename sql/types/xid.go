package types

// XID is a transaction's number, cut to 32 bits. It has equality but no order.
var XID = Define(Type{
	OID: 28, ArrayOID: 1011, Name: "xid", Size: 4, RoutinePrefix: "xid",
	Parse: parseOID, AppendText: OID.AppendText, DecodeBinary: OID.DecodeBinary, AppendBinary: OID.AppendBinary,
})
