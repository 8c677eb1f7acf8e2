package plpgsql

import (
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// loop reads a loop of any kind, and returns it with its name.
func (p *bodyParser) loop(label string) (string, Action) {
	p.openScope(label, true)
	defer p.closeScope()
	switch {
	case p.accept("for"):
		return p.forLoop()
	case p.accept("foreach"):
		return "FOREACH over array", p.foreach()
	case p.accept("while"):
		condition := p.expression("loop")
		return "WHILE", &While{Condition: condition, Loop: p.loopBody()}
	}
	return "LOOP", &While{Loop: p.loopBody()}
}

// loopBody reads from LOOP to END LOOP, in the loop's own scope.
func (p *bodyParser) loopBody() Loop {
	scope := p.names.scope
	p.expect("loop")
	body := p.statements()
	p.expect("end", "loop")
	p.endLabel(scope.label)
	return Loop{Scope: scope, Body: body}
}

// forLoop reads what follows FOR. Whether the names before IN are old variables or a new one shows only after it.
func (p *bodyParser) forLoop() (string, Action) {
	start := p.position
	first := p.peek()
	name := strings.Join(p.dottedName(), ".")
	isList := p.at(",")
	for p.accept(",") {
		p.dottedName()
	}
	p.expect("in")
	if v, _ := p.peekVariable(); v != nil && v.Type == types.RefCursor {
		if isList {
			refuse(first, sqlerr.SyntaxError, "cursor FOR loop must have only one target variable")
		}
		return "FOR over cursor", p.forCursor(name)
	}
	if !p.at("execute") && p.atRange() {
		if isList {
			refuse(first, sqlerr.SyntaxError, "integer FOR loop must have only one target variable")
		}
		return "FOR with integer loop variable", p.forRange(name)
	}
	if p.at("reverse") {
		refuse(p.peek(), sqlerr.SyntaxError, "cannot specify REVERSE in query FOR loop")
	}
	loop := &ForQuery{Targets: p.loopTargets(start)}
	loop.Query = p.query("loop")
	endings := p.endings
	loop.Loop = p.loopBody()
	loop.MayCommit = p.endings > endings
	if loop.Query.Dynamic {
		return "FOR over EXECUTE statement", loop
	}
	return "FOR over SELECT rows", loop
}

// atRange reports whether .. comes before LOOP.
func (p *bodyParser) atRange() bool {
	ahead := *p
	ahead.skipTo("expression", "loop", "..")
	return ahead.at("..")
}

// loopTargets goes back to read the variables of a loop over rows, and IN.
func (p *bodyParser) loopTargets(start int) []Target {
	p.position = start
	if v, following := p.peekVariable(); v == nil && following == p.ahead(1) && following.Is("in") {
		code := sqlerr.SyntaxError
		if p.ahead(2).Is("execute") {
			code = sqlerr.DatatypeMismatch
		}
		refuse(p.peek(), code, "loop variable of loop over rows must be a record variable or list of scalar variables")
	}
	targets := p.targets()
	p.expect("in")
	return targets
}

func (p *bodyParser) forRange(name string) *ForRange {
	loop := &ForRange{Reverse: p.accept("reverse")}
	loop.From = p.expression("..")
	p.expect("..")
	loop.To = p.expression("loop", "by")
	if p.accept("by") {
		loop.Step = p.expression("loop")
	}
	loop.Variable = p.declare(name, types.Int4)
	loop.Loop = p.loopBody()
	return loop
}

func (p *bodyParser) forCursor(name string) *ForCursor {
	tok := p.peek()
	v := p.cursorVariable()
	if v.Cursor == nil {
		refuse(tok, sqlerr.SyntaxError, "cursor FOR loop must use a bound cursor variable")
	}
	loop := &ForCursor{Open: p.openBound(v)}
	loop.Record = p.declare(name, types.AnyRecord)
	loop.Loop = p.loopBody()
	return loop
}

func (p *bodyParser) foreach() *Foreach {
	if v, following := p.peekVariable(); v == nil && following == p.ahead(1) && !following.Is(",") {
		refuse(p.peek(), sqlerr.SyntaxError, "loop variable of FOREACH must be a known variable or list of variables")
	}
	loop := &Foreach{Targets: p.targets()}
	if p.accept("slice") {
		slice, err := strconv.Atoi(p.peek().Text())
		if err != nil {
			p.fail("syntax error")
		}
		p.advance()
		loop.Slice = slice
	}
	p.expect("in", "array")
	loop.Array = p.expression("loop")
	loop.Loop = p.loopBody()
	return loop
}

// exit reads what follows EXIT or CONTINUE.
func (p *bodyParser) exit(keyword parser.Token) *Exit {
	exit := &Exit{Continue: keyword.Is("continue")}
	if p.atName() {
		exit.Scope = p.labelledScope(exit.Continue)
	} else {
		exit.Scope = p.enclosing(func(s *Scope) bool { return s.isLoop })
	}
	switch {
	case exit.Scope == nil && exit.Continue:
		refuse(keyword, sqlerr.SyntaxError, "CONTINUE cannot be used outside a loop")
	case exit.Scope == nil:
		refuse(keyword, sqlerr.SyntaxError, "EXIT cannot be used outside a loop, unless it has a label")
	case p.accept("when"):
		exit.Condition = p.expression(";")
	}
	return exit
}

func (p *bodyParser) labelledScope(mustBeLoop bool) *Scope {
	tok := p.advance()
	label := tok.Name()
	scope := p.enclosing(func(s *Scope) bool { return s.label == label })
	if scope == nil {
		refuse(tok, sqlerr.SyntaxError, "there is no label \"%s\" attached to any block or loop enclosing this statement", label)
	} else if mustBeLoop && !scope.isLoop {
		refuse(tok, sqlerr.SyntaxError, "block label \"%s\" cannot be used in CONTINUE", label)
	}
	return scope
}

// enclosing returns the innermost scope that passes a test, or nil.
func (p *bodyParser) enclosing(test func(*Scope) bool) *Scope {
	scope := p.names.scope
	for scope != nil && !test(scope) {
		scope = scope.outer
	}
	return scope
}
