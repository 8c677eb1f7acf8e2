package textsearch

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// queryParser reads the syntax of tsquery.
type queryParser struct {
	scanner
	// expand returns what stands for an operand as it was written.
	expand func(Query) *Query
	depth  int
}

func parseQuery(text string, expand func(Query) *Query) *Query {
	p := &queryParser{scanner: scanner{kind: "tsquery", text: text, rest: text}, expand: expand}
	p.skipBlanks()
	if p.rest == "" {
		return nil
	}
	q := p.expression(Or)
	if p.rest != "" {
		p.fail()
	}
	return q
}

// expression reads operations of some priority, and those that bind more tightly.
func (p *queryParser) expression(operator Operator) *Query {
	operand := p.primary
	switch operator {
	case Or:
		operand = func() *Query { return p.expression(And) }
	case And:
		operand = func() *Query { return p.expression(Phrase) }
	}
	q := operand()
	for distance, found := p.operator(operator); found; distance, found = p.operator(operator) {
		q = combine(operator, q, operand(), distance)
	}
	return q
}

func (p *queryParser) operator(operator Operator) (distance int, found bool) {
	p.skipBlanks()
	switch {
	case operator == Or:
		return 0, p.accept("|")
	case operator == And:
		return 0, p.accept("&")
	case p.accept("<->"):
		return 1, true
	case !p.accept("<"):
		return 0, false
	}
	distance, found = p.number()
	if !found || !p.accept(">") {
		p.fail()
	}
	return checkDistance(distance), true
}

func checkDistance(distance int) int {
	if distance < 0 || distance > maxDistance {
		const message = "distance in phrase operator must be an integer value between zero and %d inclusive"
		typed.Fail(sqlerr.InvalidParameterValue, message, maxDistance)
	}
	return distance
}

func (p *queryParser) primary() *Query {
	p.depth++
	defer func() { p.depth-- }()
	p.skipBlanks()
	switch {
	case p.depth > MaxQueryDepth:
		typed.Fail(sqlerr.StatementTooComplex, "tsquery is nested more than %d levels deep", MaxQueryDepth)
	case p.rest == "":
		typed.Fail(sqlerr.SyntaxError, "no operand in tsquery: \"%s\"", p.text)
	case p.accept("!"):
		return negate(p.primary())
	case p.accept("("):
		q := p.expression(Or)
		if !p.accept(")") {
			p.fail()
		}
		return q
	case strings.IndexByte(queryPunctuation, p.rest[0]) >= 0:
		p.fail()
	}
	return p.operand()
}

const queryPunctuation = "!&|()<:"

func (p *queryParser) operand() *Query {
	operand := Query{Lexeme: checkLexeme(p.lexeme(queryPunctuation))}
	for modified := p.accept(":"); modified && p.rest != ""; {
		switch {
		case p.accept("*"):
			operand.Prefix = true
		case weightNamed(p.rest[0]) >= 0:
			operand.weights |= 1 << weightNamed(p.next())
		default:
			modified = false
		}
	}
	return p.expand(operand)
}

// words joins the lexemes of an operand's text, which all get its weights. It has a stop word at least.
func (c *Configuration) words(operator Operator, operand Query) *Query {
	var q *Query
	last := 0
	for lexeme, number := range c.lexemes(operand.Lexeme) {
		operand.Lexeme = lexeme
		distance := 0
		if operator == Phrase {
			distance = min(number-last, math.MaxInt16)
		}
		q = join(operator, q, new(operand), distance)
		last = number
	}
	return cmp.Or(q, &Query{})
}

func finished(q *Query) *Query {
	q, _, _ = q.withoutStopWords()
	return q
}

func (c *Configuration) toQuery(text string) *Query {
	return finished(parseQuery(text, func(operand Query) *Query { return c.words(Phrase, operand) }))
}

func (c *Configuration) plainQuery(text string) *Query {
	return finished(c.words(And, Query{Lexeme: text}))
}
func (c *Configuration) phraseQuery(text string) *Query {
	return finished(c.words(Phrase, Query{Lexeme: text}))
}

// webTerm matches the minus signs before a term, and then a quoted phrase or a word.
var webTerm = regexp.MustCompile(`((?:-[\s!&|()<]*)*)(?:"([^"]*)"?|([^-\s!&|()<:"][^\s!&|()<:"]*))`)

// webQuery reads what people type into a search box, in which nothing is an error.
func (c *Configuration) webQuery(text string) *Query {
	var alternatives, all *Query
	terms := webTerm.FindAllStringSubmatch(text, MaxQueryNodes)
	for i, term := range terms {
		if all != nil && i < len(terms)-1 && strings.EqualFold(term[0], "or") {
			alternatives = join(Or, alternatives, all, 0)
			all = nil
			continue
		}
		q := c.words(Phrase, Query{Lexeme: term[2] + term[3]})
		for range strings.Count(term[1], "-") {
			q = negate(q)
		}
		all = join(And, all, q, 0)
	}
	return finished(join(Or, alternatives, all, 0))
}
