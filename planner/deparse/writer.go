package deparse

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Writer writes one tree.
type Writer struct {
	*Facts
	// Context decides which names need their schema, and how values are written.
	Context *functions.Context
	// Pretty leaves out the brackets that precedence makes needless.
	Pretty bool

	// Assigned gains the columns that each write assigns to.
	Assigned []Column

	// routine is the one whose body is being written, if any.
	routine *schema.Routine
	// bare is the source, if any, whose columns must be written without its name.
	bare *Source
	// flat has everything written on one line.
	flat   bool
	indent int
	// keepsDomains is set while the parts of an expression that has their domain are written.
	keepsDomains bool
	// names has what each source is called, and open holds those of the enclosing queries.
	names map[*Source]string
	open  []*Source
	// queryNames are those of the WITH queries so far.
	queryNames []string
	// keepsNames holds the sources whose columns go by their Known names.
	keepsNames map[*Source]bool
	// listsColumns holds those of them whose alias must list the names.
	listsColumns map[*Source]bool
	err          error
}

// Expression writes an expression that is assigned to a t, unless that is the zero Type.
// The cast to it does not show, but its brackets do.
func (w *Writer) Expression(node *pg.Node, t Type) (string, error) {
	p, own := w.unconverted(node, plain(t.Type)), w.typeOf(node)
	if t.Type != nil && (own.Type != t.Type || t.Modifier != types.NoModifier && own.Modifier != t.Modifier) {
		return w.finish(w.operand(p))
	}
	return w.finish(p.text)
}

// RowCondition writes a condition over a row of a table, whose columns need its name only within a subquery.
func (w *Writer) RowCondition(table *pg.RangeVar, node *pg.Node) (string, error) {
	w.startStatement()
	w.bare, _ = w.writeTarget(table, "")
	return w.Expression(node, plain(types.Bool))
}

// Query writes a SELECT whose columns have these names.
func (w *Writer) Query(stmt *pg.SelectStmt, names []string) (string, error) {
	w.startStatement()
	return w.finish(w.query(stmt, names, true))
}

func (w *Writer) startStatement() {
	w.names = map[*Source]string{}
	w.keepsNames = map[*Source]bool{}
	w.listsColumns = map[*Source]bool{}
	w.queryNames = nil
}

// lineBreak takes the spaces before it away. No SQL text holds its first byte.
const lineBreak = "\x00\n"

var lineEnds = regexp.MustCompile(" *\x00")

// The line breaks that flat text leaves out, or turns into a space.
var afterBracket, betweenWords = regexp.MustCompile("\\(\x00\n *"), regexp.MustCompile("( *\x00\n *)+")

func (w *Writer) finish(text string) (string, error) {
	if w.flat {
		return betweenWords.ReplaceAllString(afterBracket.ReplaceAllString(text, "("), " "), w.err
	}
	return lineEnds.ReplaceAllString(text, ""), w.err
}

// The steps of indentation, and the depth from which they shrink.
const queryIndent, partIndent, indentLimit = 8, 4, 40

// line starts a line, at an offset from the present indentation.
func (w *Writer) line(offset int) string {
	depth := max(0, w.indent+min(offset, 0))
	if depth >= indentLimit {
		depth = (depth - indentLimit) / partIndent % indentLimit
	}
	return lineBreak + strings.Repeat(" ", depth+max(offset, 0))
}

// clause starts a line with a keyword of the query that is being written.
func (w *Writer) clause(offset int, keyword string) string {
	return w.line(-queryIndent) + strings.Repeat(" ", offset) + keyword
}

func join[T any](items []T, separator string, write func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return strings.Join(texts, separator)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

var quote = parser.QuoteIdentifier

func word(node *pg.Node) string { return node.GetString_().GetSval() }

func quotedWord(node *pg.Node) string { return quote(word(node)) }

func lastWord(nodes []*pg.Node) string { return word(nodes[len(nodes)-1]) }

// nameList writes names in brackets, or nothing if there are none.
func nameList(names []*pg.Node) string {
	return when(len(names) > 0, "("+join(names, ", ", quotedWord)+")")
}
