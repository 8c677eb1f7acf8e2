package types

// XID is a transaction's number, cut to 32 bits. It has equality but no order.
var XID = define(Type{
	OID: 28, Name: "xid", SQLName: "xid", Size: 4, Category: CategoryUser,
	Parse: parseOID, AppendText: OID.AppendText, DecodeBinary: OID.DecodeBinary, AppendBinary: OID.AppendBinary, AppendJSON: OID.AppendJSON,
})
