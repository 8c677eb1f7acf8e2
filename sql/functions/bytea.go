package functions

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math/bits"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addByteaFunctions(r *Registry) {
	bytea := types.Bytea
	integer := types.Int4
	bigint := types.Int8
	one, two := takes(bytea), takes(bytea, bytea)
	r.AddComparisons(bytea)
	r.AddAs(pure("length", one, integer, measuring(byteCount)), "octet_length")
	r.AddAs(pure("substr", takes(bytea, integer), bytea, substringOf(splitAtByte)), "substring")
	r.AddAs(pure("substr", takes(bytea, integer, integer), bytea, substringOf(splitAtByte)), "substring")
	r.Add(
		pure("||", two, bytea, binaryValue(joinTwo)),
		pure("bit_length", one, integer, bitLength),
		pure("bit_count", one, bigint, measuring(countSetBits)),
		pure("position", two, integer, func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewInt(int64(strings.Index(args[0].Str(), args[1].Str()) + 1)), nil
		}),
		pure("btrim", two, bytea, trimBytes(true, true)),
		pure("ltrim", two, bytea, trimBytes(true, false)),
		pure("rtrim", two, bytea, trimBytes(false, true)),
		pure("get_byte", takes(bytea, integer), integer, getBits(8)),
		pure("get_bit", takes(bytea, bigint), integer, getBits(1)),
		pure("set_byte", takes(bytea, integer, integer), bytea, setBits(8)),
		pure("set_bit", takes(bytea, bigint, integer), bytea, setBits(1)),
		pure("md5", one, types.Text, rewriting(md5InHex)),
		Function{
			Name: "string_agg", Args: two, Result: bytea, CalledOnNull: true,
			Aggregate: func() Accumulator { return new(stringAggregate) },
		},
	)
	for name, start := range map[string]func() hash.Hash{
		"sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	} {
		r.Add(pure(name, one, bytea, rewriting(func(s string) string {
			digest := start()
			digest.Write([]byte(s))
			return string(digest.Sum(nil))
		})))
	}
}

func md5InHex(s string) string {
	sum := md5.Sum([]byte(s))
	return hex.EncodeToString(sum[:])
}

func splitAtByte(s string, n int64) (before, after string) {
	n = min(max(n, 0), int64(len(s)))
	return s[:n], s[n:]
}

func countSetBits(s string) (count int) {
	for _, c := range []byte(s) {
		count += bits.OnesCount8(c)
	}
	return count
}

func trimBytes(left, right bool) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		var unwanted [256]bool
		for _, c := range []byte(args[1].Str()) {
			unwanted[c] = true
		}
		s := args[0].Str()
		for left && s != "" && unwanted[s[0]] {
			s = s[1:]
		}
		for right && s != "" && unwanted[s[len(s)-1]] {
			s = s[:len(s)-1]
		}
		return partOf(args[0], s), nil
	}
}

// locateBits finds the field that args name in a bytea made of fields of one width.
func locateBits(args []types.Value, width int64) (offset, shift int64, mask byte, err error) {
	index, count := args[1].Int(), int64(len(args[0].Str()))*8/width
	if index < 0 || index >= count {
		return 0, 0, 0, sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", index, count-1)
	}
	shift = index * width % 8
	return index * width / 8, shift, byte(0xff) >> (8 - width) << shift, nil
}

func getBits(width int64) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		offset, shift, mask, err := locateBits(args, width)
		if err != nil {
			return types.Null, err
		}
		return types.NewInt(int64(args[0].Str()[offset] & mask >> shift)), nil
	}
}

func setBits(width int64) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		offset, shift, mask, err := locateBits(args, width)
		if err != nil {
			return types.Null, err
		}
		if width == 1 && args[2].Int()&^1 != 0 {
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
		}
		data := []byte(args[0].Str())
		data[offset] = data[offset]&^mask | byte(args[2].Int())<<shift
		return types.NewString(string(data)), nil
	}
}
