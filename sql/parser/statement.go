package parser

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Statement is one statement of a query string, lexed but not yet parsed.
type Statement struct {
	// Text runs from the first token to the last, without the semicolon.
	Text string
	// Offset is that of Text in the string given to Split.
	Offset int
	// Shape is the plan cache's key. Statements of one Shape parse to the same
	// tree but for its locations and the values of their Literals. It is ""
	// for Eddy's own statements and for those too long to be worth caching.
	Shape string
	// Literals are the constants lifted out of Shape, in text order. The
	// grammar consumes a few, as in float(24): one that has no A_Const at its
	// Offset or Minus may decide the tree, or whether there is one.
	Literals []Literal
	// Params is the highest $n.
	Params int

	own       *ownStatement // nil in PostgreSQL's grammar
	semicolon int           // its offset from the start of Text, or 0 if there is none
	prefix    string        // what the grammar reads before Text
	tree      Tree
	err       error
}

// Parse returns the statement's tree. Its locations and an error's position
// count bytes of Text. Parse is memoised, and not for concurrent use.
func (s *Statement) Parse() (Tree, error) {
	if s.tree == nil && s.err == nil {
		tree, err := s.parse()
		if err != nil {
			s.err = s.blameSemicolon(sqlerr.From(err))
		} else {
			s.tree = tree
		}
	}
	return s.tree, s.err
}

func (s *Statement) parse() (Tree, error) {
	if s.own != nil {
		return s.own.parseStatement(s.Text)
	}
	node, err := parseStandard(s.prefix, s.Text)
	return &Standard{Node: node}, err
}

// blameSemicolon words an early end as the client sees it: Text has lost the
// semicolon that cut it short.
func (s *Statement) blameSemicolon(err *sqlerr.Error) *sqlerr.Error {
	if message, ok := strings.CutSuffix(err.Message, " "+atEndOfInput); ok && s.semicolon > 0 {
		return errorNear(message, ";", s.semicolon)
	}
	return err
}

// AfterKeyword returns the offset in Text that follows the first use of a reserved word.
func (s *Statement) AfterKeyword(word string) int {
	c := newCursor(s.Text)
	for !c.atEnd() && !c.tok.is(word) {
		c.advance()
	}
	return c.tok.end()
}
