package parser

import (
	"errors"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	pgparser "github.com/pganalyze/pg_query_go/v5/parser"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// messagesPerLevel is more than the nested messages of any one level of depth.
const messagesPerLevel = 8

// parseStandard parses prefix+text, which Split has found to be one statement,
// in PostgreSQL's grammar. Locations and positions are offsets into text.
func parseStandard(prefix, text string) (*pg.Node, error) {
	rewritten := rewriteStatement(prefix, text)
	node, err := runGrammar(rewritten.text)
	if err != nil {
		return nil, restorePosition(sqlerr.From(err), rewritten, text)
	}
	if len(rewritten.edits) > 0 {
		mapLocations(node, func(location int) int {
			original, _ := rewritten.original(location)
			return original
		})
	}
	return node, nil
}

func runGrammar(text string) (*pg.Node, error) {
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	encoded, err := pgparser.ParseToProtobuf(text)
	if failure, ok := errors.AsType[*pgparser.Error](err); ok {
		return nil, grammarError(failure, text)
	}
	var result pg.ParseResult
	if err == nil {
		err = proto.UnmarshalOptions{RecursionLimit: MaxDepth * messagesPerLevel}.Unmarshal(encoded, &result)
	}
	if err != nil {
		return nil, fmt.Errorf("read parse tree: %w", err)
	}
	if len(result.GetStmts()) != 1 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "cannot tell where the statement ends")
	}
	return result.GetStmts()[0].GetStmt(), nil
}

func restorePosition(err *sqlerr.Error, rewritten rewrite, text string) *sqlerr.Error {
	if err.Position == 0 {
		return err
	}
	offset, replaced := rewritten.original(err.Position - 1)
	if replaced && err.Code == sqlerr.SyntaxError {
		l := lexer{text: text, pos: offset}
		return l.next().syntaxError()
	}
	return err.Unplaced().At(offset)
}

// grammarCodes restores the SQLSTATEs that pg_query drops, by a phrase of the
// message. All other errors of the grammar are syntax errors.
var grammarCodes = []struct {
	phrase string
	code   sqlerr.Code
}{
	{"not yet implemented", sqlerr.FeatureNotSupported},
	{"is no longer", sqlerr.FeatureNotSupported},
	{"not supported", sqlerr.FeatureNotSupported},
	{"only supported", sqlerr.FeatureNotSupported},
	{"constraints cannot be marked", sqlerr.FeatureNotSupported},
	{"cannot include schema elements", sqlerr.FeatureNotSupported},
	{"cannot have output arguments", sqlerr.FeatureNotSupported},
	{"with a VARIADIC direct argument", sqlerr.FeatureNotSupported},
	{"current database cannot be changed", sqlerr.FeatureNotSupported},
	{"frame start", sqlerr.WindowingError},
	{"frame end", sqlerr.WindowingError},
	{"role name", sqlerr.ReservedName},
	{"precision for type float", sqlerr.InvalidParameterValue},
	{"column number must be in range", sqlerr.InvalidParameterValue},
	{"unrecognized partitioning strategy", sqlerr.InvalidParameterValue},
	{"for hash partition provided more than once", sqlerr.DuplicateObject},
	{"invalid byte sequence", sqlerr.CharacterNotInRepertoire},
}

func grammarError(failure *pgparser.Error, text string) *sqlerr.Error {
	offset := byteOffset(text, failure.Cursorpos-1)
	// What follows a quote or a colon may be the user's words.
	fixedWords := failure.Message
	if i := strings.IndexAny(fixedWords, `":`); i >= 0 {
		fixedWords = fixedWords[:i]
	}
	if strings.HasPrefix(fixedWords, "memory exhausted") { // the grammar's own stack
		return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").At(offset)
	}
	code := sqlerr.SyntaxError
	for _, known := range grammarCodes {
		if strings.Contains(fixedWords, known.phrase) {
			code = known.code
			break
		}
	}
	return sqlerr.New(code, "%s", strings.ToValidUTF8(failure.Message, "\uFFFD")).At(offset)
}

// byteOffset converts a count of characters. A negative one stays unknown.
func byteOffset(text string, characters int) int {
	if characters < 0 {
		return -1
	}
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}
