package textsearch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Limits on a query.
const (
	MaxQueryNodes = 32_767
	MaxQueryDepth = 1000
	maxDistance   = 1 << 14
)

// Operator is the kind of a query's node. The numbers are those of the binary form.
type Operator byte

// The kinds.
const (
	Operand Operator = iota
	Not
	And
	Or
	Phrase
)

// Query is a node of a tsquery. The empty query is nil. It is immutable.
type Query struct {
	Operator Operator
	// Left is nil for Not.
	Left, Right *Query
	distance    int
	// Lexeme is "" in an Operand that stands for a stop word, until withoutStopWords.
	Lexeme string
	Prefix bool
	// weights has a bit for each that it asks for, or none.
	weights byte
	// size counts the nodes below it.
	size int
}

func combine(operator Operator, left, right *Query, distance int) *Query {
	q := &Query{Operator: operator, Left: left, Right: right, distance: distance, size: left.nodes() + right.nodes()}
	if q.size >= MaxQueryNodes {
		typed.Fail(sqlerr.ProgramLimitExceeded, "tsquery is too large")
	}
	return q
}

// join is combine for queries that may be empty.
func join(operator Operator, left, right *Query, distance int) *Query {
	if left == nil || right == nil {
		return cmp.Or(left, right)
	}
	return combine(operator, left, right, distance)
}

func negate(q *Query) *Query {
	if q == nil {
		return nil
	}
	return combine(Not, nil, q, 0)
}

func (q *Query) nodes() int {
	if q == nil {
		return 0
	}
	return 1 + q.size
}

func (q *Query) appendOperands(operands []*Query) []*Query {
	if q == nil {
		return operands
	}
	if q.Operator == Operand {
		return append(operands, q)
	}
	return q.Right.appendOperands(q.Left.appendOperands(operands))
}

// QueryType is tsquery. It is held in its binary form.
var QueryType = typed.Parsed(
	func(held string) *Query { return decodeQuery(typed.NewReader([]byte(held))) },
	func(q *Query) string { return string(encodeQuery(nil, q)) },
).Define(types.Type{OID: 3615, ArrayOID: 3645, Name: "tsquery", Ordered: true, RoutinePrefix: "tsquery"}, typed.Forms[*Query]{
	Parse: func(_ *types.Env, text string) *Query {
		return parseQuery(text, func(operand Query) *Query { return &operand })
	},
	Format: func(_ *types.Env, q *Query) string { return string(q.appendText(nil, 0)) },
	Decode: decodeQuery,
	Encode: encodeQuery,
})

func encodeQuery(dst []byte, q *Query) []byte {
	return q.appendBinary(typed.AppendInt32(dst, q.nodes()))
}

// The bytes that start a node in the binary form.
const operandTag, operatorTag = 1, 2

func (q *Query) appendBinary(dst []byte) []byte {
	switch {
	case q == nil:
		return dst
	case q.Operator == Operand:
		dst = append(dst, operandTag, q.weights, 0)
		if q.Prefix {
			dst[len(dst)-1] = 1
		}
		return append(append(dst, q.Lexeme...), 0)
	}
	dst = append(dst, operatorTag, byte(q.Operator))
	if q.Operator == Phrase {
		dst = binary.BigEndian.AppendUint16(dst, uint16(q.distance))
	}
	return q.Left.appendBinary(q.Right.appendBinary(dst))
}

func decodeQuery(r *typed.Reader) *Query {
	left := min(r.Count(), MaxQueryNodes)
	var decode func() *Query
	decode = func() *Query {
		left--
		tag, detail := r.Byte(), r.Byte()
		operator := Operator(detail)
		if left < 0 || tag != operandTag && (tag != operatorTag || operator < Not || operator > Phrase) {
			typed.Fail(sqlerr.InvalidBinaryRepresentation, "malformed tsquery")
		}
		if tag == operandTag {
			return &Query{weights: detail & 0xf, Prefix: r.Byte() != 0, Lexeme: checkLexeme(r.Terminated())}
		}
		distance := 0
		if operator == Phrase {
			distance = int(r.Uint16())
		}
		right := decode()
		if operator == Not {
			return negate(right)
		}
		return combine(operator, decode(), right, distance)
	}
	if left == 0 {
		return nil
	}
	return decode()
}

var priorities = [...]int{Or: 1, And: 2, Phrase: 3, Not: 4, Operand: 5}

// appendText writes brackets if the node's priority is below some.
func (q *Query) appendText(dst []byte, least int) []byte {
	if q == nil {
		return dst
	}
	priority := priorities[q.Operator]
	switch {
	case priority < least:
		return append(q.appendText(append(dst, "( "...), 0), " )"...)
	case q.Operator == Operand:
		return q.appendOperand(dst)
	case q.Operator == Not:
		return q.Right.appendText(append(dst, '!'), priority)
	}
	dst = q.Left.appendText(dst, priority)
	switch {
	case q.Operator == And:
		return q.Right.appendText(append(dst, " & "...), priority)
	case q.Operator == Or:
		return q.Right.appendText(append(dst, " | "...), priority)
	case q.distance == 1:
		return q.Right.appendText(append(dst, " <-> "...), priority+1)
	}
	return q.Right.appendText(fmt.Appendf(dst, " <%d> ", q.distance), priority+1)
}

func (q *Query) appendOperand(dst []byte) []byte {
	dst = append(dst, quoted(q.Lexeme)...)
	if q.Prefix || q.weights != 0 {
		dst = append(dst, ':')
	}
	if q.Prefix {
		dst = append(dst, '*')
	}
	for _, letter := range []byte("ABCD") {
		if q.weights&(1<<weightNamed(letter)) != 0 {
			dst = append(dst, letter)
		}
	}
	return dst
}

// withoutStopWords also returns how many positions the dropped words took on either side, by which a phrase around it widens.
func (q *Query) withoutStopWords() (_ *Query, before, after int) {
	switch {
	case q == nil || q.Operator == Operand && q.Lexeme == "":
		return nil, 0, 0
	case q.Operator == Operand:
		return q, 0, 0
	}
	right, beforeRight, after := q.Right.withoutStopWords()
	if q.Operator == Not {
		return negate(right), beforeRight, after
	}
	left, before, afterLeft := q.Left.withoutStopWords()
	isPhrase := q.Operator == Phrase
	switch {
	case left == nil && right == nil && isPhrase:
		return nil, before + q.distance + beforeRight, before + q.distance + beforeRight
	case left == nil && right == nil:
		return nil, max(before, beforeRight), max(before, beforeRight)
	case left == nil && isPhrase:
		return right, before + q.distance + beforeRight, after
	case left == nil:
		return right, beforeRight, after
	case right == nil && isPhrase:
		return left, before, afterLeft + q.distance + after
	case right == nil:
		return left, before, afterLeft
	case isPhrase:
		return combine(Phrase, left, right, min(q.distance+afterLeft+beforeRight, math.MaxInt16)), before, after
	}
	return combine(q.Operator, left, right, 0), 0, 0
}

// Positive returns the part of a query that an index can search for, or nil if a document without any of its lexemes may match.
func (q *Query) Positive() *Query {
	switch {
	case q == nil || q.Operator == Operand:
		return q
	case q.Operator == Not:
		return nil
	}
	left, right := q.Left.Positive(), q.Right.Positive()
	if q.Operator == Or && (left == nil || right == nil) {
		return nil
	}
	return join(q.Operator, left, right, q.distance)
}

// rewritten replaces each part that is the target, also among the terms of a longer AND or OR.
func (q *Query) rewritten(target, substitute *Query) *Query {
	if q == nil || target == nil {
		return q
	}
	terms, wanted := q.terms(q.Operator), target.terms(q.Operator)
	rest := slices.Clone(terms)
	for _, term := range wanted {
		if i := slices.IndexFunc(rest, term.equals); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	var result *Query
	switch {
	case len(rest) == len(terms)-len(wanted):
		result = substitute
	case q.Operator == Operand:
		return q
	case q.Operator == Not:
		return negate(q.Right.rewritten(target, substitute))
	case q.Operator == Phrase:
		return join(Phrase, q.Left.rewritten(target, substitute), q.Right.rewritten(target, substitute), q.distance)
	default:
		rest = terms
	}
	for _, term := range rest {
		result = join(q.Operator, result, term.rewritten(target, substitute), 0)
	}
	return result
}

func (q *Query) equals(other *Query) bool {
	return q.size == other.size && bytes.Equal(q.appendBinary(nil), other.appendBinary(nil))
}

// terms returns what an AND or an OR joins, at any depth.
func (q *Query) terms(operator Operator) (terms []*Query) {
	for pending := []*Query{q}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if next.Operator == operator && (operator == And || operator == Or) {
			pending = append(pending, next.Right, next.Left)
		} else {
			terms = append(terms, next)
		}
	}
	return terms
}

// Weighted reports whether an operand asks for some weights only.
func (q *Query) Weighted() bool { return q.weights != 0 }
