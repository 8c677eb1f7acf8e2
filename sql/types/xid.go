package types

import (
	"errors"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// XID is a transaction's number, cut to 32 bits. It has equality but no order.
var XID = Define(Type{
	OID: 28, ArrayOID: 1011, Name: "xid", Size: 4, RoutinePrefix: "xid",
	Parse: func(_ *Env, text string) (Value, error) {
		id, err := ParseTransactionID(text, "xid", 32)
		return NewInt(int64(id)), err
	},
	AppendText: OID.AppendText, DecodeBinary: OID.DecodeBinary, AppendBinary: OID.AppendBinary,
})

// ParseTransactionID reads a number of so many bits as C does: in decimal, octal or hexadecimal, and wrapped around if it is negative.
func ParseTransactionID(text, typeName string, bits int) (uint64, error) {
	digits, negative := strings.CutPrefix(trimBlanks(text), "-")
	id, err := strconv.ParseUint(digits, 0, bits)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, InvalidInput(typeName, text)
	case err != nil:
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, typeName)
	case negative:
		return -id << (64 - bits) >> (64 - bits), nil
	}
	return id, nil
}
