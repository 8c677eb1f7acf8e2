package plpgsql

import (
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// skipTo reads SQL up to the first of some words and symbols that is outside brackets, and returns it with its offset.
func (p *bodyParser) skipTo(what string, ends ...string) (text string, offset int) {
	start := p.position
	for depth := 0; depth > 0 || !p.at(ends...); p.advance() {
		isOver := p.peek().AtEnd() || p.at(";")
		switch {
		case p.at("(", "["):
			depth++
		case depth == 0 && p.at(")", "]"), depth > 0 && isOver:
			p.fail("mismatched parentheses")
		case p.at(")", "]"):
			depth--
		case isOver:
			refuse(p.peek(), sqlerr.SyntaxError, "missing \"%s\" at end of SQL %s", strings.ToUpper(ends[0]), what)
		}
	}
	if p.position == start {
		if what == "expression" {
			p.fail("missing expression")
		}
		p.fail("missing SQL statement")
	}
	return p.textSince(start), p.tokens[start].Start()
}

// newSQL numbers SQL that starts at an offset in the body.
func (p *bodyParser) newSQL(kind SQLKind, parsed *parser.Statement, offset int) *SQL {
	if p.function.CheckSyntax {
		if _, err := parsed.Parse(); err != nil {
			sqlerr.Abort(sqlerr.From(err).Shifted(offset))
		}
	}
	p.function.Queries++
	return &SQL{ID: p.function.Queries - 1, Parsed: parsed, Kind: kind, Text: parsed.Text, Names: p.names}
}

func (p *bodyParser) newExpression(text string, offset int) *SQL {
	return p.newSQL(KindExpression, parser.EmbeddedSelect(text), offset)
}

func (p *bodyParser) newStatement(text string, offset int) *SQL {
	return p.newSQL(KindStatement, parser.Embedded(text), offset)
}

// expression reads one, up to the first of some words and symbols. The first is named if all are missing.
func (p *bodyParser) expression(ends ...string) *SQL {
	return p.newExpression(p.skipTo("expression", ends...))
}

// query reads a statement up to end or, after EXECUTE, an expression and its USING.
func (p *bodyParser) query(end string) Query {
	if !p.accept("execute") {
		return Query{SQL: p.newStatement(p.skipTo("statement", end))}
	}
	query := Query{SQL: p.expression(end, "using"), Dynamic: true}
	if p.accept("using") {
		query.Using = p.expressions(end)
	}
	return query
}

// expressions reads a list with commas.
func (p *bodyParser) expressions(ends ...string) []*SQL {
	ends = append(ends, ",")
	var list []*SQL
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expression(ends...))
	}
	return list
}

// execute reads what follows EXECUTE, whose INTO and USING may come in either order.
func (p *bodyParser) execute() *Run {
	run := &Run{Query: Query{SQL: p.expression(";", "into", "using"), Dynamic: true}}
	for !p.at(";") {
		switch {
		case run.Targets == nil && p.accept("into"):
			run.Into = p.into()
		case run.Using == nil && p.accept("using"):
			run.Using = p.expressions(";", "into")
		default:
			p.fail("syntax error")
		}
	}
	return run
}

// sqlStatement reads a statement of SQL. Its INTO clause is blanked, so that offsets stay what they are in the body.
func (p *bodyParser) sqlStatement() *Run {
	start := p.position
	offset := p.peek().Start()
	run := &Run{}
	var intoStart, intoEnd int
	nest := statementNesting{mayHaveBody: p.definesRoutine()}
	for previous := p.peek(); !p.at(";") || nest.isOpen(); {
		if p.peek().AtEnd() {
			p.fail("unexpected end of function definition")
		}
		isClause := p.at("into") && !previous.Is("insert") && !previous.Is("merge") && !p.tokens[start].Is("import")
		if isClause && run.Targets != nil {
			p.fail("INTO specified more than once")
		}
		previous = p.advance()
		nest.advance(previous)
		if isClause {
			intoStart = previous.Start() - offset
			run.Into = p.into()
			intoEnd = p.tokens[p.position-1].End() - offset
		}
	}
	text := p.textSince(start)
	text = text[:intoStart] + strings.Repeat(" ", intoEnd-intoStart) + text[intoEnd:]
	run.SQL = p.newStatement(strings.TrimRight(text, " \t\n\r\f"), offset)
	return run
}

func (p *bodyParser) definesRoutine() bool {
	kind := p.ahead(1)
	if kind.Is("or") {
		kind = p.ahead(3)
	}
	return p.at("create") && (kind.Is("function") || kind.Is("procedure"))
}

// statementNesting tracks the places where a semicolon does not end a statement: brackets, and a routine's BEGIN ATOMIC.
type statementNesting struct {
	mayHaveBody      bool
	brackets, blocks int
}

func (n *statementNesting) isOpen() bool { return n.brackets > 0 || n.blocks > 0 }

func (n *statementNesting) advance(tok parser.Token) {
	switch {
	case tok.Is("("):
		n.brackets++
	case tok.Is(")"):
		n.brackets = max(n.brackets-1, 0)
	case !n.mayHaveBody || n.brackets > 0:
	case tok.Is("begin"), tok.Is("case"):
		n.blocks++
	case tok.Is("end"):
		n.blocks = max(n.blocks-1, 0)
	}
}

// perform reads PERFORM, which is a SELECT under another name.
func (p *bodyParser) perform() *Perform {
	const keyword = "PERFORM"
	text, offset := p.skipTo("statement", ";")
	return &Perform{p.newStatement("SELECT"+text[len(keyword):], offset+1)}
}

// into reads what follows INTO.
func (p *bodyParser) into() Into {
	strict := p.accept("strict")
	return Into{Strict: strict, Targets: p.targets()}
}

// targets reads one record, or a list of scalars.
func (p *bodyParser) targets() []Target {
	targets := []Target{p.target()}
	if IsRow(targets) && p.at(",") {
		refuse(p.peek(), sqlerr.SyntaxError, "record variable cannot be part of multiple-item INTO list")
	}
	for p.accept(",") {
		targets = append(targets, p.scalarTarget())
	}
	return targets
}

func (p *bodyParser) scalarTarget() Target {
	tok := p.peek()
	target := p.target()
	if IsRow([]Target{target}) {
		refuse(tok, sqlerr.SyntaxError, "\"%s\" is not a scalar variable", target.Name)
	}
	return target
}

// target reads the name of a variable that can be assigned, or of one of its fields.
func (p *bodyParser) target() Target {
	tok := p.peek()
	v, fields, _ := p.assignable()
	switch len(fields) {
	case 0:
		return Target{Variable: v}
	case 1:
	default:
		refuse(tok, sqlerr.SyntaxError, "\"%s.%s\" is not a known variable", v.Name, strings.Join(fields, "."))
	}
	return Target{Variable: v, Field: fields[0]}
}

// assignable is variable for one that is about to be assigned.
func (p *bodyParser) assignable() (v *Variable, fields []string, used int) {
	tok := p.peek()
	v, fields, used = p.variable()
	if v.Constant {
		refuse(tok, sqlerr.ErrorInAssignment, "variable \"%s\" is declared CONSTANT", v.Name)
	}
	return v, fields, used
}

// variable reads a dotted name, of which the first parts must be a variable's. It returns how many, and the rest.
func (p *bodyParser) variable() (v *Variable, fields []string, used int) {
	tok := p.peek()
	name := p.dottedName()
	v, used = p.names.Find(name)
	if v == nil {
		refuse(tok, sqlerr.SyntaxError, "\"%s\" is not a known variable", strings.Join(name, "."))
	}
	return v, name[used:], used
}

// peekVariable returns the variable whose whole name comes next, or nil, and the token after that name.
func (p *bodyParser) peekVariable() (*Variable, parser.Token) {
	ahead := p.reader
	if !ahead.atName() {
		return nil, ahead.peek()
	}
	name := ahead.dottedName()
	v, used := p.names.Find(name)
	if used != len(name) {
		return nil, ahead.peek()
	}
	return v, ahead.peek()
}
