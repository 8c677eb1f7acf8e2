package types

import (
	"errors"
	"math"
	"strconv"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// OID is the type of object identifiers: unsigned, of 32 bits.
var OID = Define(Type{
	OID: 26, ArrayOID: 1028, Name: "oid", Size: 4, RoutinePrefix: "oid",
	Category: CategoryNumeric, Preferred: true, Ordered: true,
	Parse:      parseOID,
	AppendText: func(_ *Env, dst []byte, v Value) []byte { return strconv.AppendInt(dst, v.Int(), 10) },
	DecodeBinary: func(data []byte) (Value, error) {
		n, err := decodeBigEndian(data, 4)
		return NewInt(int64(uint32(n))), err
	},
	AppendBinary: func(dst []byte, v Value) []byte { return appendBigEndian(dst, v.Int(), 4) },
	AppendJSON: func(_ *Env, dst []byte, v Value) []byte {
		return AppendJSONString(dst, strconv.FormatInt(v.Int(), 10))
	},
})

// parseOID reads a negative integer as the OID with the same bits.
func parseOID(_ *Env, text string) (Value, error) {
	n, err := strconv.ParseInt(trimBlanks(text), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return Null, InvalidInput("oid", text)
	case n < math.MinInt32 || n > math.MaxUint32:
		return Null, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type oid`, text)
	}
	return NewInt(int64(uint32(n))), nil
}
