package jsonpath

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/regex"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxSteps bounds a path's steps and operators, and so the depth to which it is nested.
const MaxSteps = 10_000

type pathParser struct {
	scanner
	steps int
	// filters and brackets count those that are open.
	filters, brackets int
}

func parse(text string) *Path {
	p := &pathParser{scanner: scanner{rest: text}}
	p.advance()
	if p.kind == endOfInput {
		sqlerr.Abort(types.InvalidInput("jsonpath", text))
	}
	path := &Path{strict: p.accept("strict")}
	if !path.strict {
		p.accept("lax")
	}
	path.root = p.expression(0)
	p.next(endOfInput)
	return path
}

func (p *pathParser) count() {
	p.steps++
	if p.steps > MaxSteps {
		typed.Fail(sqlerr.StatementTooComplex, "jsonpath has more than %d steps", MaxSteps)
	}
}

// predicate and value refuse an operand of the other sort.
func (p *pathParser) predicate(n *node) *node {
	if !n.isPredicate() || n.next != nil {
		p.fail()
	}
	return n
}

func (p *pathParser) value(n *node) *node {
	if n.isPredicate() && n.next == nil {
		p.fail()
	}
	return n
}

// expression reads the operators from some priority up.
func (p *pathParser) expression(least int) *node {
	left := p.unary()
	for {
		n := p.operator()
		if n == nil || min(n.priority(), n.testPriority()) < least {
			return left
		}
		p.advance()
		left = p.operation(n, left)
	}
}

// testPriority is that of like_regex as it is read, which is not that with which it is written.
func (n *node) testPriority() int {
	if n.kind == likeRegex {
		return 2
	}
	return n.priority()
}

// operator returns the node for the next token, or nil if that is no operator.
func (p *pathParser) operator() *node {
	text := strings.ToLower(p.text)
	priority, isKnown := operatorPriorities[text]
	switch {
	case p.kind != symbolToken && p.kind != wordToken:
		return nil
	case isKnown && priority < 2:
		return &node{kind: logical, text: text}
	case isKnown:
		return &node{kind: arithmetic, text: text}
	case text == "starts":
		return &node{kind: startsWith, text: "starts with"}
	case text == "like_regex":
		return &node{kind: likeRegex}
	case text == "<>":
		return &node{kind: comparison, text: "!="}
	case comparisons[text] != 0:
		return &node{kind: comparison, text: text}
	}
	return nil
}

func (p *pathParser) operation(n, left *node) *node {
	switch n.kind {
	case logical:
		n.args = []*node{p.predicate(left), p.predicate(p.expression(n.priority() + 1))}
	case startsWith:
		p.expect("with")
		if p.kind != stringToken && p.kind != variableToken {
			p.fail()
		}
		n.args = []*node{p.value(left), p.primary()}
	case likeRegex:
		p.count()
		n.args = []*node{p.value(left)}
		n.text = p.next(stringToken)
		flags := ""
		if p.accept("flag") {
			flags = p.next(stringToken)
		}
		n.compile(flags)
	default:
		n.args = []*node{p.value(left), p.value(p.expression(n.priority() + 1))}
	}
	return n
}

func (n *node) compile(flags string) {
	const known = "ismxq"
	if strings.Trim(flags, known) != "" {
		sqlerr.Abort(sqlerr.New(sqlerr.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail("Unrecognized flag character in LIKE_REGEX predicate."))
	}
	has := func(flag rune) bool { return strings.ContainsRune(flags, flag) }
	n.flags = strings.Map(func(flag rune) rune {
		if has(flag) {
			return flag
		}
		return -1
	}, known)
	options := regex.Options{Locale: ctype.Unicode, IgnoreCase: has('i')}
	switch {
	case has('q'):
		options.Set('q')
	case has('x'):
		typed.Fail(sqlerr.FeatureNotSupported, `XQuery "x" flag (expanded regular expressions) is not implemented`)
	case has('s') && has('m'):
		options.Set('w')
	case has('m'):
		options.Set('n')
	case !has('s'):
		options.Set('p')
	}
	n.pattern = typed.Must(regex.Compile(n.text, options))
}

func (p *pathParser) unary() *node {
	p.count()
	symbol := p.text
	switch {
	case p.accept("+"), p.accept("-"):
		operand := p.value(p.unary())
		if operand.kind != literal || operand.next != nil || jsondoc.Of(operand.text).Kind() != jsondoc.Number {
			return &node{kind: sign, text: symbol, args: []*node{operand}}
		}
		if symbol == "-" {
			operand.text = numberItem(decimal.Negate(numberOf(operand.text))).Text
		}
		return operand
	case p.accept("!"):
		if p.text != "(" && !strings.EqualFold(p.text, "exists") {
			p.fail()
		}
		return &node{kind: not, args: []*node{p.predicate(p.primary())}}
	}
	head := p.primary()
	tail := head
	for tail.next != nil {
		tail = tail.next
	}
	for tail.next = p.accessor(); tail.next != nil; tail.next = p.accessor() {
		p.count()
		tail = tail.next
	}
	return head
}

func (p *pathParser) enclosed() *node {
	p.expect("(")
	inner := p.expression(0)
	p.expect(")")
	return inner
}

func (p *pathParser) primary() *node {
	switch {
	case p.kind == stringToken:
		return &node{kind: literal, text: string(jsondoc.AppendQuoted(nil, p.next(stringToken)))}
	case p.kind == numberToken:
		return &node{kind: literal, text: numberItem(numberOf(p.next(numberToken))).Text}
	case p.kind == variableToken:
		return &node{kind: variable, text: p.next(variableToken)}
	case p.kind == wordToken && slices.Contains([]string{"null", "true", "false"}, p.text):
		return &node{kind: literal, text: p.next(wordToken)}
	case p.accept("$"):
		return &node{kind: root, text: "$"}
	case p.accept("@"):
		if p.filters == 0 {
			typed.Fail(sqlerr.SyntaxError, "@ is not allowed in root expressions")
		}
		return &node{kind: current, text: "@"}
	case p.accept("last"):
		if p.brackets == 0 {
			typed.Fail(sqlerr.SyntaxError, "LAST is allowed only in array subscripts")
		}
		return &node{kind: last, text: "last"}
	case p.accept("exists"):
		return &node{kind: exists, args: []*node{p.value(p.enclosed())}}
	}
	inner := p.enclosed()
	if p.accept("is") {
		p.expect("unknown")
		return &node{kind: isUnknown, args: []*node{p.predicate(inner)}}
	}
	return inner
}

// accessor returns nil if none follows.
func (p *pathParser) accessor() *node {
	switch {
	case p.accept("?"):
		p.filters++
		defer func() { p.filters-- }()
		return &node{kind: filter, args: []*node{p.predicate(p.enclosed())}}
	case p.accept("["):
		return p.subscripts()
	case !p.accept("."):
		return nil
	case p.accept("*"):
		return &node{kind: anyKey, text: ".*"}
	case p.accept("**"):
		return p.descendants()
	}
	isWord := p.kind == wordToken
	name := p.next(wordToken, stringToken)
	if !isWord || !slices.Contains(methods, strings.ToLower(name)) || !p.accept("(") {
		return &node{kind: key, text: name}
	}
	n := &node{kind: method, text: strings.ToLower(name)}
	if n.text == "datetime" && p.kind == stringToken {
		n.args = []*node{p.primary()}
	}
	p.expect(")")
	return n
}

func (p *pathParser) subscripts() *node {
	if p.accept("*") {
		p.expect("]")
		return &node{kind: anyElement, text: "[*]"}
	}
	p.brackets++
	n := &node{kind: subscripts}
	for more := true; more; more = p.accept(",") {
		n.args = append(n.args, p.value(p.expression(0)), nil)
		if p.accept("to") {
			n.args[len(n.args)-1] = p.value(p.expression(0))
		}
	}
	p.brackets--
	p.expect("]")
	return n
}

func (p *pathParser) descendants() *node {
	level := func() int {
		if p.accept("last") {
			return lastLevel
		}
		return int(typed.Must(types.Int4.Parse(nil, p.next(numberToken))).Int())
	}
	n := &node{kind: descendants, to: lastLevel}
	if p.accept("{") {
		n.from = level()
		n.to = n.from
		if p.accept("to") {
			n.to = level()
		}
		p.expect("}")
	}
	return n
}
