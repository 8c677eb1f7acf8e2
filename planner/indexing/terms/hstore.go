package terms

import (
	"encoding/binary"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/hstore"
	"github.com/eddydb/eddy/sql/types"
)

// Pairs gives an hstore a term for each key, and one for each key with its value, which is a hash.
func Pairs(Column) Strategy { return pairs{} }

type pairs struct{}

func appendPair(dst []byte, pair hstore.Pair) []byte {
	hash := rootHash.then(pair.Key)
	if !pair.Value.IsNull() {
		hash = hash.then(pair.Value.Str())
	}
	return binary.BigEndian.AppendUint64(append(dst, valueTag), uint64(hash))
}

func (pairs) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	for _, pair := range hstore.Type.Get(v) {
		emit(appendName(prefix, pair.Key))
		emit(appendPair(prefix, pair))
	}
}

func (pairs) Serves(operator string, _ *types.Type) bool {
	return isAmong(operator, "@>", "?", "?|", "?&")
}

func (pairs) Query(_ *functions.Context, test Test) Query {
	if test.Operator != "@>" {
		return withNames(test)
	}
	withPair := func(pair hstore.Pair) Query { return withTerm(appendPair(nil, pair)) }
	return AllOf(each(hstore.Type.Get(test.Operand), withPair)...).Lossy()
}
