package parser

// nestedLevels is the cost of a bracket or CASE: a subquery puts several
// nodes between one expression and the next.
const nestedLevels = 3

// scope measures the inside of one bracket or CASE. A set operation's arms
// hold joins, joins hold expressions, and an expression is a chain of
// operators over operands. Each chain is taken to lie wholly above its
// deepest part, so the measure can be too high but never too low.
type scope struct {
	isCase bool
	// bracket is the index of the nearest scope that is not a CASE.
	bracket int

	setOperations, deepestArm int
	joins, deepestExpression  int
	operators, deepestOperand int
	// betweens counts the BETWEENs that still wait for their AND.
	betweens int
}

func (s *scope) endExpression() {
	s.deepestExpression = max(s.deepestExpression, s.operators+s.deepestOperand)
	s.operators = 0
	s.deepestOperand = 0
	s.betweens = 0
}

func (s *scope) endArm() {
	s.endExpression()
	s.deepestArm = max(s.deepestArm, s.joins+s.deepestExpression)
	s.joins = 0
	s.deepestExpression = 0
}

func (s *scope) depth() int {
	expression := max(s.deepestExpression, s.operators+s.deepestOperand)
	return s.setOperations + max(s.deepestArm, s.joins+expression)
}

// depthGauge bounds the depth of a tree from its tokens. Since keywords can
// also be names, only a word that cannot be one within an expression may end
// a chain.
type depthGauge struct{ scopes []scope }

// checkDepth refuses a statement whose tree could be too deep for pg_query.
func checkDepth(text string) error {
	limit := int(min(MaxDepth, MaxDepthTimesBytes/int64(len(text)+1)))
	gauge := depthGauge{scopes: make([]scope, 1, 8)}
	l := lexer{text: text}
	var previous token
	for tok := l.next(); tok.kind != tokenEnd; previous, tok = tok, l.next() {
		switch {
		case tok.kind == tokenOperator:
			gauge.top().operators++
		case tok.kind == tokenPunctuation:
			gauge.punctuation(tok.symbol())
		case tok.kind == tokenWord && previous.symbol() != '.':
			gauge.word(tok.text)
		}
		if (len(gauge.scopes)-1)*nestedLevels+gauge.top().depth() > limit {
			return tooDeep(limit).At(tok.start)
		}
	}
	for len(gauge.scopes) > 1 {
		gauge.pop()
	}
	if gauge.top().depth() > limit {
		return tooDeep(limit)
	}
	return nil
}

func (g *depthGauge) top() *scope { return &g.scopes[len(g.scopes)-1] }

func (g *depthGauge) pop() {
	depth := g.top().depth() + nestedLevels
	g.scopes = g.scopes[:len(g.scopes)-1]
	g.top().deepestOperand = max(g.top().deepestOperand, depth)
}

// leaveCases is for tokens that cannot stand directly inside a CASE. Any that
// is still open was a column label.
func (g *depthGauge) leaveCases() *scope {
	for g.top().isCase {
		g.pop()
	}
	return g.top()
}

func (g *depthGauge) punctuation(symbol byte) {
	switch symbol {
	case '[':
		g.top().operators++
		fallthrough
	case '(':
		g.scopes = append(g.scopes, scope{bracket: len(g.scopes)})
	case ')', ']':
		g.leaveCases()
		if len(g.scopes) > 1 {
			g.pop()
		}
	case ',', ';':
		g.leaveCases().endExpression()
	}
}

func (g *depthGauge) word(word string) {
	var folded [len("intersect")]byte
	if len(word) > len(folded) {
		return
	}
	top := g.top()
	switch string(appendLower(folded[:0], word)) {
	case "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "escape",
		"overlaps", "collate", "at", "operator":
		top.operators++
	case "between":
		top.operators++
		top.betweens++
	case "and":
		if top.betweens > 0 {
			top.betweens--
		} else {
			top.endExpression()
		}
	case "or", "when", "then", "else":
		top.endExpression()
	case "case":
		g.scopes = append(g.scopes, scope{isCase: true, bracket: top.bracket})
	case "end":
		if top.isCase {
			g.pop()
		}
	case "join":
		g.scopes[top.bracket].joins++
	case "union", "intersect", "except":
		query := g.leaveCases()
		query.endArm()
		query.setOperations++
	}
}
