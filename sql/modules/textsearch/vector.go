package textsearch

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// PostgreSQL's limits.
const (
	MaxLexemeBytes = 2046
	MaxVectorBytes = 1<<20 - 1
	// Later positions count as MaxPosition, and those after the first MaxPositions are dropped.
	MaxPosition, MaxPositions = 1<<14 - 1, 256
)

// position is a word's number, with its weight in the top two bits: 0 for D, and 3 for A.
type position uint16

func positionOf(number, weight int) position { return position(weight<<14 | min(number, MaxPosition)) }

func (p position) number() int { return int(p & MaxPosition) }
func (p position) weight() int { return int(p >> 14) }

// weightNamed returns -1 for a letter that is none.
func weightNamed(letter byte) int { return strings.IndexByte("dcba", letter|' ') }

// Vector is a document's lexemes in order of their bytes, each as in the binary form: the text, a zero, a count, and the positions.
type Vector string

// Entry is a lexeme of a Vector.
type Entry struct {
	Lexeme string
	packed string
}

// Entries yields the lexemes in order.
func (v Vector) Entries(yield func(Entry) bool) {
	for rest := string(v); rest != ""; {
		end := strings.IndexByte(rest, 0)
		next := end + 3 + 2*(int(rest[end+1])<<8|int(rest[end+2]))
		if !yield(Entry{rest[:end], rest[end+3 : next]}) {
			return
		}
		rest = rest[next:]
	}
}

func (v Vector) length() (count int) {
	for range v.Entries {
		count++
	}
	return count
}

func (e Entry) positions() []position {
	positions := make([]position, len(e.packed)/2)
	for i := range positions {
		positions[i] = position(e.packed[2*i])<<8 | position(e.packed[2*i+1])
	}
	return positions
}

// lexemes is a Vector that is being made.
type lexemes map[string][]position

func (v Vector) lexemes() lexemes {
	all := lexemes{}
	for e := range v.Entries {
		all[e.Lexeme] = e.positions()
	}
	return all
}

// vector keeps the heaviest of positions that have one number.
func (l lexemes) vector() Vector {
	var packed []byte
	for _, lexeme := range slices.Sorted(maps.Keys(l)) {
		positions := l[lexeme]
		slices.SortFunc(positions, func(a, b position) int { return cmp.Or(a.number()-b.number(), b.weight()-a.weight()) })
		positions = slices.CompactFunc(positions, func(a, b position) bool { return a.number() == b.number() })
		positions = positions[:min(len(positions), MaxPositions)]
		packed = binary.BigEndian.AppendUint16(append(append(packed, lexeme...), 0), uint16(len(positions)))
		for _, p := range positions {
			packed = binary.BigEndian.AppendUint16(packed, uint16(p))
		}
	}
	if len(packed) > MaxVectorBytes {
		typed.Fail(sqlerr.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", len(packed), MaxVectorBytes)
	}
	return Vector(packed)
}

// VectorType is tsvector.
var VectorType = typed.Type[Vector]{
	Get: func(v types.Value) Vector { return Vector(v.Str()) },
	Put: func(v Vector) types.Value { return types.NewString(string(v)) },
}.Define(types.Type{OID: 3614, ArrayOID: 3643, Name: "tsvector", Ordered: true, RoutinePrefix: "tsvector"}, typed.Forms[Vector]{
	Parse:  func(_ *types.Env, text string) Vector { return parseVector(text) },
	Format: func(_ *types.Env, v Vector) string { return v.text() },
	Decode: decodeVector,
	Encode: func(dst []byte, v Vector) []byte { return append(typed.AppendInt32(dst, v.length()), v...) },
})

func decodeVector(r *typed.Reader) Vector {
	all := lexemes{}
	for range r.Count() {
		lexeme := checkLexeme(r.Terminated())
		positions := all[lexeme]
		for range r.Uint16() {
			positions = append(positions, position(r.Uint16()))
		}
		all[lexeme] = positions
	}
	return all.vector()
}

func checkLexeme(lexeme string) string {
	if len(lexeme) > MaxLexemeBytes {
		typed.Fail(sqlerr.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", len(lexeme), MaxLexemeBytes)
	}
	return lexeme
}

func parseVector(text string) Vector {
	s := &scanner{kind: "tsvector", text: text, rest: text}
	all := lexemes{}
	for s.skipBlanks(); s.rest != ""; s.skipBlanks() {
		lexeme := checkLexeme(s.lexeme(":"))
		positions := all[lexeme]
		for more := s.accept(":"); more; more = s.accept(",") {
			positions = append(positions, s.position())
		}
		all[lexeme] = positions
	}
	return all.vector()
}

func (s *scanner) position() position {
	number, ok := s.number()
	if !ok {
		s.fail()
	}
	if number == 0 {
		typed.Fail(sqlerr.SyntaxError, "wrong position info in tsvector: \"%s\"", s.text)
	}
	weight := 0
	for weight == 0 && s.rest != "" && (s.rest[0] == '*' || weightNamed(s.rest[0]) >= 0) { // as D may be followed by another
		if s.accept("*") {
			weight = weightNamed('A')
		} else {
			weight = weightNamed(s.next())
		}
	}
	if s.rest != "" && s.rest[0] != ',' && !typed.IsBlank(s.rest[0]) {
		s.fail()
	}
	return positionOf(number, weight)
}

var lexemeEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`)

func quoted(lexeme string) string { return "'" + lexemeEscapes.Replace(lexeme) + "'" }

func (v Vector) text() string {
	var words []string
	for e := range v.Entries {
		word, separator := quoted(e.Lexeme), ":"
		for _, p := range e.positions() {
			word += separator + strconv.Itoa(p.number()) + [...]string{"", "C", "B", "A"}[p.weight()]
			separator = ","
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// concatenate moves the second's positions past those of the first.
func concatenate(first, second Vector) Vector {
	all, last := first.lexemes(), 0
	for _, positions := range all {
		for _, p := range positions {
			last = max(last, p.number())
		}
	}
	for e := range second.Entries {
		moved := typed.Map(e.positions(), func(p position) position { return positionOf(p.number()+last, p.weight()) })
		all[e.Lexeme] = append(all[e.Lexeme], moved...)
	}
	return all.vector()
}

// edited returns a vector with other positions, and without the lexemes that edit does not keep.
func (v Vector) edited(edit func(Entry) (_ []position, keep bool)) Vector {
	all := lexemes{}
	for e := range v.Entries {
		if positions, keep := edit(e); keep {
			all[e.Lexeme] = positions
		}
	}
	return all.vector()
}
