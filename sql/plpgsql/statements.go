package plpgsql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// statements reads a list of them, up to a word that belongs to the statement around it.
func (p *bodyParser) statements() []Statement {
	p.depth++
	if p.depth > MaxNesting {
		refuse(p.peek(), sqlerr.StatementTooComplex, "statements are nested more than %d deep", MaxNesting)
	}
	p.function.Depth = max(p.function.Depth, p.depth)
	var list []Statement
	for p.atAssignment() || !p.at("end", "else", "elsif", "elseif", "when", "exception") {
		if !p.accept("null") {
			list = append(list, p.statement())
		}
		p.expect(";")
	}
	p.depth--
	return list
}

// statement reads one, without its semicolon.
func (p *bodyParser) statement() Statement {
	label := p.optionalLabel()
	if p.at("declare", "begin") {
		return p.block(label)
	}
	s := Statement{Line: p.line()}
	switch {
	case label != "" || p.at("loop", "while", "for", "foreach"):
		s.Name, s.Action = p.loop(label)
	case p.atAssignment():
		s.Name, s.Action = "assignment", p.assignment()
	default:
		s.Name, s.Action = p.command()
	}
	return s
}

// command reads a statement that is known by its first word, and returns it with its name.
func (p *bodyParser) command() (string, Action) {
	first := p.peek()
	word := strings.ToUpper(first.Text())
	switch {
	case p.accept("if"):
		return word, p.ifStatement()
	case p.accept("case"):
		return word, p.caseStatement()
	case p.accept("exit", "continue"):
		return word, p.exit(first)
	case p.accept("return"):
		return p.returnStatement(first)
	case p.accept("raise"):
		return word, p.raise()
	case p.accept("assert"):
		return word, p.assert()
	case p.accept("get"):
		return p.diagnostics(first)
	case p.accept("execute"):
		return word, p.execute()
	case p.at("perform"):
		return word, p.perform()
	case p.at("call", "do"):
		p.endings++
		return word, &Call{p.newStatement(p.skipTo("statement", ";"))}
	case p.accept("commit", "rollback"):
		p.endings++
		return word, &EndTransaction{Commit: first.Is("commit"), Chain: p.chain()}
	case p.accept("open"):
		return word, p.open()
	case p.accept("fetch", "move"):
		return word, p.fetch(first)
	case p.accept("close"):
		return word, &Close{p.cursorVariable()}
	case !p.atName():
		p.fail("syntax error")
	}
	return "SQL statement", p.sqlStatement()
}

func (p *bodyParser) chain() bool {
	if !p.accept("and") {
		return false
	}
	no := p.accept("no")
	p.expect("chain")
	return !no
}

// atAssignment reports whether a name comes next that can only be the target of one.
func (p *bodyParser) atAssignment() bool {
	return p.atName() && slices.ContainsFunc([]string{":=", "=", "[", "."}, p.ahead(1).Is)
}

func (p *bodyParser) assignment() *Assign {
	start := p.position
	offset := p.peek().Start()
	v, fields, used := p.assignable()
	assign := &Assign{Target: Target{Variable: v}, Names: used}
	switch {
	case p.at("[") || len(fields) > 1:
		if len(fields) == 0 {
			assign.Index = p.peekIndex()
		}
		p.position = start
		assign.Path = p.expression(":=", "=")
	case len(fields) == 1:
		assign.Field = fields[0]
	}
	if !p.accept(":=", "=") {
		p.fail("syntax error")
	}
	valueOffset := p.peek().Start()
	assign.Value = p.expression(";")
	assign.Value.Offset = valueOffset - offset
	for _, part := range []*SQL{assign.Path, assign.Value} {
		if part != nil {
			part.Kind = KindAssignment
			part.Text = p.textSince(start)
		}
	}
	return assign
}

// peekIndex returns the subscript in the brackets that come next, unless it is a slice or the path goes on.
func (p *bodyParser) peekIndex() *SQL {
	ahead := *p
	ahead.expect("[")
	if ahead.at(":") {
		return nil
	}
	text, offset := ahead.skipTo("expression", "]", ":")
	if !ahead.accept("]") || !ahead.at(":=", "=") {
		return nil
	}
	return p.newExpression(text, offset)
}

func (p *bodyParser) branch(condition *SQL) Branch {
	p.expect("then")
	return Branch{Condition: condition, Body: p.statements()}
}

func (p *bodyParser) ifStatement() *If {
	statement := &If{}
	for more := true; more; more = p.accept("elsif", "elseif") {
		statement.Branches = append(statement.Branches, p.branch(p.expression("then")))
	}
	if p.accept("else") {
		statement.Else = p.statements()
	}
	p.expect("end", "if")
	return statement
}

func (p *bodyParser) caseStatement() *Case {
	statement := &Case{}
	if !p.at("when") {
		statement.Subject = p.expression("when")
		statement.Variable = p.declare("__Case__Variable_"+strconv.Itoa(len(p.function.Variables))+"__", types.Any)
	}
	for p.accept("when") {
		text, offset := p.skipTo("expression", "then")
		if statement.Subject != nil {
			test := parser.QuoteIdentifier(statement.Variable.Name) + " IN ("
			text = test + text + ")"
			offset = max(offset-len(test), 0)
		}
		statement.Branches = append(statement.Branches, p.branch(p.newExpression(text, offset)))
	}
	if p.accept("else") {
		statement.HasElse = true
		statement.Else = p.statements()
	}
	p.expect("end", "case")
	return statement
}

func (p *bodyParser) returnStatement(keyword parser.Token) (string, Action) {
	routine := p.signature.Routine
	if p.at("next", "query") && !routine.ReturnsSet {
		refuse(keyword, sqlerr.DatatypeMismatch, "cannot use RETURN %s in a non-SETOF function", strings.ToUpper(p.peek().Text()))
	}
	if p.accept("query") {
		return "RETURN QUERY", &ReturnQuery{p.query(";")}
	}
	statement := &Return{Next: p.accept("next")}
	name := "RETURN"
	if statement.Next {
		name = "RETURN NEXT"
	}
	if refusal := p.refusalOfValue(name); refusal == nil {
		statement.Variable = p.onlyVariable()
		statement.Value = p.expression(";")
	} else if !p.at(";") {
		sqlerr.Abort(refusal.At(p.peek().Start()))
	}
	return name, statement
}

// onlyVariable returns the variable that is all the rest of a statement, or nil.
func (p *bodyParser) onlyVariable() *Variable {
	if v, following := p.peekVariable(); following.Is(";") {
		return v
	}
	return nil
}

// refusalOfValue says why a RETURN or a RETURN NEXT cannot have a value. It returns nil if that must have one.
func (p *bodyParser) refusalOfValue(statement string) *sqlerr.Error {
	routine := p.signature.Routine
	switch {
	case statement == "RETURN" && routine.ReturnsSet:
		return sqlerr.New(sqlerr.DatatypeMismatch, "RETURN cannot have a parameter in function returning set").
			WithHint("Use RETURN NEXT or RETURN QUERY.")
	case p.function.Outputs != nil:
		return sqlerr.New(sqlerr.DatatypeMismatch, "%s cannot have a parameter in function with OUT parameters", statement)
	case statement != "RETURN" || p.signature.Result.Type != types.Void:
		return nil
	case routine.Kind == schema.Procedure:
		return sqlerr.New(sqlerr.SyntaxError, "RETURN cannot have a parameter in a procedure")
	}
	return sqlerr.New(sqlerr.DatatypeMismatch, "RETURN cannot have a parameter in function returning void")
}
