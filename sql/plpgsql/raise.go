package plpgsql

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

var (
	levels       = []string{"debug", "log", "info", "notice", "warning", "exception"}
	raiseOptions = []string{"errcode", "message", "detail", "hint", "column", "constraint", "datatype", "table", "schema"}

	// currentItems are what GET DIAGNOSTICS can read, and stackedItems what GET STACKED DIAGNOSTICS can.
	currentItems = []string{"ROW_COUNT", "PG_CONTEXT"}
	stackedItems = []string{
		"RETURNED_SQLSTATE", "MESSAGE_TEXT", "PG_EXCEPTION_DETAIL", "PG_EXCEPTION_HINT", "PG_EXCEPTION_CONTEXT",
		"COLUMN_NAME", "CONSTRAINT_NAME", "PG_DATATYPE_NAME", "TABLE_NAME", "SCHEMA_NAME",
	}
)

// raise reads what follows RAISE.
func (p *bodyParser) raise() *Raise {
	raise := &Raise{Level: Exception}
	if p.at(";") {
		return raise
	}
	if p.at(levels...) {
		raise.Level = Level(p.advance().Name())
	}
	switch {
	case p.peek().IsString():
		raise.Format = splitFormat(must(p.advance().StringValue()))
		if p.accept(",") {
			raise.Arguments = p.expressions(";", "using")
		}
	case p.accept("sqlstate"):
		raise.Condition = p.sqlState()
	case !p.at("using"):
		raise.Condition = p.name()
		must(codesNamed(raise.Condition))
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		raise.Options = append(raise.Options, p.raiseOption())
	}
	switch wanted := max(len(raise.Format)-1, 0); {
	case !p.at(";"):
		p.fail("syntax error")
	case len(raise.Arguments) > wanted:
		sqlerr.Abort(sqlerr.New(sqlerr.SyntaxError, "too many parameters specified for RAISE"))
	case len(raise.Arguments) < wanted:
		sqlerr.Abort(sqlerr.New(sqlerr.SyntaxError, "too few parameters specified for RAISE"))
	}
	return raise
}

// splitFormat cuts a format at each %. A doubled one stands for itself.
func splitFormat(format string) []string {
	var pieces []string
	var piece strings.Builder
	for i := 0; i < len(format); i++ {
		switch {
		case strings.HasPrefix(format[i:], "%%"):
			piece.WriteByte('%')
			i++
		case format[i] == '%':
			pieces = append(pieces, piece.String())
			piece.Reset()
		default:
			piece.WriteByte(format[i])
		}
	}
	return append(pieces, piece.String())
}

func (p *bodyParser) raiseOption() RaiseOption {
	if !p.at(raiseOptions...) {
		p.fail("unrecognized RAISE statement option")
	}
	name := strings.ToUpper(p.advance().Text())
	if !p.accept("=", ":=") {
		p.fail("syntax error, expected \"=\"")
	}
	return RaiseOption{Name: name, Value: p.expression(";", ",")}
}

// assert reads what follows ASSERT.
func (p *bodyParser) assert() *Assert {
	assert := &Assert{Condition: p.expression(";", ",")}
	if p.accept(",") {
		assert.Message = p.expression(";")
	}
	return assert
}

// diagnostics reads what follows GET, and returns the statement with its name.
func (p *bodyParser) diagnostics(keyword parser.Token) (string, Action) {
	statement := &Diagnostics{Stacked: p.at("stacked")}
	name, area, allowed := "GET DIAGNOSTICS", "CURRENT", currentItems
	if statement.Stacked {
		name, area, allowed = "GET STACKED DIAGNOSTICS", "STACKED", append(slices.Clip(stackedItems), "PG_CONTEXT")
	}
	p.accept("stacked", "current")
	p.expect("diagnostics")
	for more := true; more; more = p.accept(",") {
		statement.Targets = append(statement.Targets, p.scalarTarget())
		if !p.accept("=", ":=") {
			p.fail("syntax error")
		}
		if !p.at(currentItems...) && !p.at(stackedItems...) {
			p.fail("unrecognized GET DIAGNOSTICS item")
		}
		item := strings.ToUpper(p.advance().Text())
		if !slices.Contains(allowed, item) {
			refuse(keyword, sqlerr.SyntaxError, "diagnostics item %s is not allowed in GET %s DIAGNOSTICS", item, area)
		}
		statement.Items = append(statement.Items, item)
	}
	return name, statement
}
