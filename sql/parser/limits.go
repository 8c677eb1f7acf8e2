package parser

import "github.com/eddydb/eddy/sql/sqlerr"

// Limits on one query string, refused with 54000.
const (
	// MaxQueryBytes bounds its length.
	MaxQueryBytes = 64 << 20
	// MaxQueryTokens bounds the memory of its trees, which in the densest
	// lists take about 330 bytes a token while they are being parsed.
	MaxQueryTokens = 5_000_000
)

// Limits on the nesting of one statement, refused with 54001.
const (
	// MaxDepth bounds the depth of a tree, as estimated from its tokens. An
	// operator, join or set operation is one level; a bracket or CASE is
	// three. It leaves C room on a 2 MiB stack, a quarter of the usual size.
	MaxDepth = 2500
	// MaxDepthTimesBytes lowers MaxDepth for statements of over 1.6 MiB,
	// because pg_query copies each subtree once for every level above it.
	MaxDepthTimesBytes int64 = 1 << 32
	// MaxFormatDepth bounds the nesting of messages, two to an operator, in a
	// tree given to FormatExpression. Each takes about 1 KiB of C's stack.
	MaxFormatDepth = 1500
)

// MaxParams is the highest $n: the protocol counts parameters in 16 bits.
const MaxParams = 65535

const (
	// maxShapedBytes is the length past which a statement gets no shape.
	maxShapedBytes = 16 << 10
	// maxIdentifierBytes is the length to which PostgreSQL cuts a name.
	maxIdentifierBytes = 63
)

func tooDeep(limit int) *sqlerr.Error {
	return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").
		WithDetail("The limit for this statement is %d levels of operators, brackets, joins and set operations.", limit).
		WithHint("Lists with commas, AND or OR do not count as nesting.")
}
