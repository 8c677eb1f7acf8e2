package terms

import (
	"encoding/binary"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/jsonpath"
	"github.com/eddydb/eddy/sql/types"
)

// JSONBPaths gives a document a term for each scalar in it: a hash of the scalar and of the keys that lead to it.
// Arrays on the way do not count, as neither @> nor a lax path tells their positions apart.
func JSONBPaths(Column) Strategy { return document{} }

// JSONB is JSONBPaths with a term for each name that the ? operator finds.
func JSONB(Column) Strategy { return document{hasNames: true} }

type document struct{ hasNames bool }

// The first bytes of terms.
const nameTag, valueTag = 'n', 'v'

func appendName(dst []byte, name string) []byte {
	return append(append(append(dst, nameTag), name...), 0)
}

// pathHash is the 64-bit FNV-1a hash of the steps into a document so far.
type pathHash uint64

const rootHash pathHash = 14695981039346656037

func (h pathHash) then(step string) pathHash {
	const prime = 1099511628211
	for i := range len(step) {
		h = (h ^ pathHash(step[i])) * prime
	}
	return h * prime // a zero byte ends the step
}

func (h pathHash) appendTerm(dst []byte, scalar jsondoc.Value) []byte {
	return binary.BigEndian.AppendUint64(append(dst, valueTag), uint64(h.then(scalar.Plain())))
}

// eachScalar emits the term of each scalar in v, which is at the end of the path.
func (h pathHash) eachScalar(prefix []byte, v jsondoc.Value, emit func([]byte)) {
	switch v.Kind() {
	case jsondoc.Object:
		for key, part := range v.Members() {
			h.then(key.Unquoted()).eachScalar(prefix, part, emit)
		}
	case jsondoc.Array:
		for element := range v.Elements() {
			h.eachScalar(prefix, element, emit)
		}
	default:
		emit(h.appendTerm(prefix, v))
	}
}

func (d document) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	whole := v.Document().Outlined()
	rootHash.eachScalar(prefix, whole, emit)
	if !d.hasNames {
		return
	}
	for name := range whole.Names {
		emit(appendName(prefix, name))
	}
}

func (d document) Serves(operator string, _ *types.Type) bool {
	return isAmong(operator, "@>", "@?", "@@") || d.hasNames && isAmong(operator, "?", "?|", "?&")
}

func (d document) Query(_ *functions.Context, test Test) Query {
	switch test.Operator {
	case "@>":
		return d.containing(test.Operand.Document().Outlined())
	case "@?":
		return meeting(jsonpath.Type.Get(test.Operand).ToExist())
	case "@@":
		return meeting(jsonpath.Type.Get(test.Operand).ToMatch())
	}
	return withNames(test)
}

func (d document) containing(pattern jsondoc.Value) Query {
	var required []Query
	rootHash.eachScalar(nil, pattern, func(term []byte) { required = append(required, withTerm(term)) })
	if required == nil && d.hasNames {
		for name := range pattern.Names {
			required = append(required, withTerm(appendName(nil, name)))
		}
	}
	return AllOf(required...).Lossy()
}

// withNames serves ?, ?| and ?&. The last two ignore NULLs.
func withNames(test Test) Query {
	if test.Operator == "?" {
		return withTerm(appendName(nil, test.Operand.Str()))
	}
	var names []Query
	for _, name := range test.Operand.List().Items {
		if !name.IsNull() {
			names = append(names, withTerm(appendName(nil, name.Str())))
		}
	}
	if test.Operator == "?|" {
		return AnyOf(names...)
	}
	return AllOf(names...)
}

func meeting(need jsonpath.Need) Query {
	switch {
	case need.Scalar.Exists():
		hash := rootHash
		for _, key := range need.Keys {
			hash = hash.then(key)
		}
		return withTerm(hash.appendTerm(nil, need.Scalar)).Lossy()
	case need.Any:
		return AnyOf(each(need.Parts, meeting)...)
	}
	return AllOf(each(need.Parts, meeting)...).Lossy()
}
