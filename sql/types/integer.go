package types

import (
	"strconv"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The integer types.
var (
	Int2 = defineInteger(21, 1005, "int2", "smallint", 2)
	Int4 = defineInteger(23, 1007, "int4", "integer", 4)
	Int8 = defineInteger(20, 1016, "int8", "bigint", 8)
)

func defineInteger(oid, arrayOID uint32, name, sqlName string, size int) *Type {
	appendText := func(_ *Env, dst []byte, v Value) []byte { return strconv.AppendInt(dst, v.Int(), 10) }
	return Define(Type{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName, Size: int16(size), RoutinePrefix: name,
		Category: CategoryNumeric, Ordered: true,
		Parse:      func(_ *Env, text string) (Value, error) { return parseInteger(text, sqlName, 8*size) },
		AppendText: appendText,
		DecodeBinary: func(data []byte) (Value, error) {
			n, err := decodeBigEndian(data, size)
			return NewInt(n), err
		},
		AppendBinary: func(dst []byte, v Value) []byte { return appendBigEndian(dst, v.Int(), size) },
		AppendJSON:   appendText,
	})
}

func parseInteger(text, typeName string, bits int) (Value, error) {
	if n, err := strconv.ParseInt(text, 10, bits); err == nil {
		return NewInt(n), nil
	}
	unsigned, negative := cutSign(trimBlanks(text))
	unsigned, base := cutRadix(unsigned)
	digits, ok := plainDigits(unsigned, base)
	if !ok {
		return Null, InvalidInput(typeName, text)
	}
	if negative {
		digits = "-" + digits
	}
	n, err := strconv.ParseInt(digits, base, bits)
	if err != nil {
		return Null, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, typeName)
	}
	return NewInt(n), nil
}
