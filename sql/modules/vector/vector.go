package vector

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxDimensions bounds a vector's length.
const MaxDimensions = 16000

const itemSize = 4

// Type is held as a string of its items' bits, in network order.
var Type = typed.Type[[]float32]{Get: unpack, Put: pack}.Define(types.Type{
	OID: 4922, ArrayOID: 4923, Name: "vector", Ordered: true, Order: types.OrderBy(asArray),
	Layout: types.Layout{Length: -1, Align: 'i', Storage: 'e'},
	Modifiers: &types.Modifiers{
		Pack:   packModifier,
		Format: func(modifier types.Modifier) string { return fmt.Sprintf("vector(%d)", modifier) },
		Apply:  applyModifier,
	},
}, typed.Forms[[]float32]{Parse: parse, Format: format, Decode: decode, Encode: encode})

func itemAt(packed string, i int) float32 {
	bits := packed[i*itemSize : (i+1)*itemSize]
	return math.Float32frombits(uint32(bits[0])<<24 | uint32(bits[1])<<16 | uint32(bits[2])<<8 | uint32(bits[3]))
}

func unpack(v types.Value) []float32 {
	packed := v.Str()
	items := make([]float32, len(packed)/itemSize)
	for i := range items {
		items[i] = itemAt(packed, i)
	}
	return items
}

func pack(items []float32) types.Value {
	checkLength(len(items))
	for _, item := range items {
		if math.IsNaN(float64(item)) {
			typed.Fail(sqlerr.DataException, "NaN not allowed in vector")
		}
		if math.IsInf(float64(item), 0) {
			typed.Fail(sqlerr.DataException, "infinite value not allowed in vector")
		}
	}
	return types.NewString(string(appendItems(nil, items)))
}

func checkLength(length int) {
	if length < 1 {
		typed.Fail(sqlerr.DataException, "vector must have at least 1 dimension")
	}
	if length > MaxDimensions {
		typed.Fail(sqlerr.ProgramLimitExceeded, "vector cannot have more than %d dimensions", MaxDimensions)
	}
}

func appendItems(dst []byte, items []float32) []byte {
	for _, item := range items {
		dst = binary.BigEndian.AppendUint32(dst, math.Float32bits(item))
	}
	return dst
}

func asArray(v types.Value) types.Value {
	return types.NewArray(typed.Map(unpack(v), func(item float32) types.Value { return types.NewFloat(float64(item)) }))
}

func packModifier(args []int32) (types.Modifier, error) {
	if len(args) != 1 || args[0] < 1 || args[0] > MaxDimensions {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "dimensions for type vector must be one number from 1 to %d", MaxDimensions)
	}
	return types.Modifier(args[0]), nil
}

func applyModifier(v types.Value, modifier types.Modifier, _ bool) (types.Value, error) {
	if length := len(v.Str()) / itemSize; length != int(modifier) {
		return types.Null, sqlerr.New(sqlerr.DataException, "expected %d dimensions, not %d", modifier, length)
	}
	return v, nil
}

func parse(_ *types.Env, text string) (items []float32) {
	malformed := func() {
		typed.Fail(sqlerr.InvalidTextRepresentation, "invalid input syntax for type vector: \"%s\"", text)
	}
	list, opens := strings.CutPrefix(strings.Trim(text, typed.Blanks), "[")
	list, closes := strings.CutSuffix(list, "]")
	if !opens || !closes {
		malformed()
	}
	if strings.Trim(list, typed.Blanks) == "" {
		return nil
	}
	checkLength(strings.Count(list, ",") + 1)
	for written := range strings.SplitSeq(list, ",") {
		item, err := strconv.ParseFloat(strings.Trim(written, typed.Blanks), 32)
		if errors.Is(err, strconv.ErrRange) {
			typed.Fail(sqlerr.NumericValueOutOfRange, "\"%s\" is out of range for type vector", written)
		}
		if err != nil {
			malformed()
		}
		items = append(items, float32(item))
	}
	return items
}

func format(_ *types.Env, items []float32) string {
	exact := types.NewEnv(nil)
	write := func(item float32) string { return types.Float4.Text(&exact, types.NewFloat(float64(item))) }
	return "[" + strings.Join(typed.Map(items, write), ",") + "]"
}

func decode(r *typed.Reader) []float32 {
	length := int(r.Uint16())
	if unused := r.Uint16(); unused != 0 {
		typed.Fail(sqlerr.DataException, "expected unused to be 0, not %d", unused)
	}
	return unpack(types.NewString(string(r.Bytes(length * itemSize))))
}

func encode(dst []byte, items []float32) []byte {
	return appendItems(typed.AppendInt32(dst, len(items)<<16), items)
}
