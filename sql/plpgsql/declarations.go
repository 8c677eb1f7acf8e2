package plpgsql

import (
	"strings"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// declarations reads a DECLARE section, and returns the variables that its block must initialize.
func (p *bodyParser) declarations() []*Variable {
	var variables []*Variable
	for !p.at("begin") {
		if p.accept("declare") {
			continue
		}
		if p.at("<<") {
			refuse(p.peek(), sqlerr.SyntaxError, "block label must be placed before DECLARE, not after")
		}
		line := p.line()
		name := p.newName()
		if p.accept("alias") {
			p.alias(name)
			continue
		}
		var v *Variable
		if p.at("cursor", "scroll", "no") {
			v = p.cursorDeclaration(name)
		} else {
			v = p.variableDeclaration(name)
		}
		v.Line = line
		p.addName(name, v)
		variables = append(variables, v)
	}
	return variables
}

// newName reads the name of a variable that is being declared.
func (p *bodyParser) newName() string {
	tok := p.peek()
	name := p.name()
	if _, taken := p.names.scope.names[name]; taken {
		sqlerr.Abort(tok.Blame("duplicate declaration"))
	}
	if outer, _ := p.names.Find([]string{name}); outer != nil {
		shadowing := sqlerr.New(sqlerr.DuplicateAlias, "variable \"%s\" shadows a previously defined variable", name).At(tok.Start())
		if p.function.RefuseShadowing {
			sqlerr.Abort(shadowing)
		}
		if p.function.WarnOfShadowing {
			p.function.Warnings = append(p.function.Warnings, shadowing)
		}
	}
	return name
}

func (p *bodyParser) alias(name string) {
	p.expect("for")
	tok := p.peek()
	parts := p.dottedName()
	v, used := p.names.Find(parts)
	if used != len(parts) {
		refuse(tok, sqlerr.UndefinedObject, "variable \"%s\" does not exist", strings.Join(parts, "."))
	}
	p.expect(";")
	p.addName(name, v)
}

func (p *bodyParser) variableDeclaration(name string) *Variable {
	constant := p.accept("constant")
	v := p.typedVariable(name)
	v.Constant = constant
	collate := p.peek()
	if p.accept("collate") {
		collation, err := p.types.Collation(p.dottedName(), v.Type)
		if err != nil {
			sqlerr.Abort(sqlerr.From(err).At(collate.Start()))
		}
		v.Collation = collation
	}
	not := p.peek()
	if p.accept("not") {
		p.expect("null")
		v.NotNull = true
	}
	if p.accept(":=", "=", "default") {
		v.Default = p.expression(";")
	}
	p.expect(";")
	if v.NotNull && v.Default == nil {
		refuse(not, sqlerr.NullValueNotAllowed, "variable \"%s\" must have a default value, since it's declared NOT NULL", name)
	}
	return v
}

// typedVariable reads a type, and returns a variable of it.
func (p *bodyParser) typedVariable(name string) *Variable {
	t := p.dataType()
	if t.Type != types.AnyRecord && (t.Type.Innermost().Category == types.CategoryPseudo || t.Type == types.Unknown) {
		sqlerr.Abort(sqlerr.New(sqlerr.FeatureNotSupported, "variable \"%s\" has pseudo-type %s", name, t.Type))
	}
	return p.newVariable(name, t)
}

func (p *bodyParser) dataType() schema.ValueType {
	start := p.position
	if p.atName() {
		name := p.dottedName()
		if p.at("%") && (p.ahead(1).Is("type") || p.ahead(1).Is("rowtype")) {
			p.advance()
			return p.copiedType(name, p.advance().Is("rowtype"))
		}
	}
	depth := 0
	for !p.at(";", "collate", "not", "=", ":=", "default") && (depth > 0 || !p.at(",", ")")) {
		switch {
		case p.peek().AtEnd() && depth > 0:
			p.fail("mismatched parentheses")
		case p.peek().AtEnd():
			p.fail("incomplete data type declaration")
		case p.at("("):
			depth++
		case p.at(")"):
			depth--
		}
		p.advance()
	}
	if p.position == start {
		p.fail("missing data type declaration")
	}
	t, err := p.types.Named(p.textSince(start))
	if err != nil {
		sqlerr.Abort(sqlerr.From(err).At(0).Shifted(p.tokens[start].Start()))
	}
	return t
}

// copiedType returns name%TYPE or name%ROWTYPE.
func (p *bodyParser) copiedType(name []string, ofRow bool) schema.ValueType {
	if ofRow {
		return must(p.types.OfRow(name))
	}
	if v, used := p.names.Find(name); used == len(name) {
		return v.ValueType
	}
	if len(name) == 1 {
		sqlerr.Abort(sqlerr.New(sqlerr.UndefinedObject, "variable \"%s\" does not exist", name[0]))
	}
	return must(p.types.OfColumn(name))
}
