package jsonpath

import (
	"math"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/regex"
)

// Path is a parsed path. It is immutable.
type Path struct {
	strict bool
	root   *node
}

type kind uint8

const (
	// A chain starts with one of these.
	literal kind = iota
	root
	current
	last
	variable
	arithmetic
	sign
	// These are predicates.
	comparison
	logical
	not
	isUnknown
	exists
	startsWith
	likeRegex
	// These follow another.
	key
	anyKey
	anyElement
	subscripts
	descendants
	filter
	method
)

// node is a step of a chain, each of whose results goes through next.
type node struct {
	kind kind
	// text is a literal's JSON, a name, or an operator.
	text string
	// args has the operands. For subscripts it has pairs, of which the second may be nil.
	args []*node
	next *node
	// from and to are the levels of descendants.
	from, to int
	// pattern, with its flags, is that of likeRegex.
	pattern *regex.Pattern
	flags   string
}

// lastLevel stands for the word last in the levels of descendants.
const lastLevel = math.MaxInt32

func (n *node) isPredicate() bool { return n.kind >= comparison && n.kind <= likeRegex }

var operatorPriorities = map[string]int{"||": 0, "&&": 1, "+": 3, "-": 3, "*": 4, "/": 4, "%": 4}

func (n *node) priority() int {
	switch n.kind {
	case logical, arithmetic:
		return operatorPriorities[n.text]
	case comparison, startsWith:
		return 2
	case sign:
		return 5
	}
	return 6
}

func (p *Path) text() string {
	var text []byte
	if p.strict {
		text = []byte("strict ")
	}
	return string(p.root.appendChain(text, true))
}

// appendChain writes an operation in brackets if asked to, or if steps follow.
func (n *node) appendChain(dst []byte, brackets bool) []byte {
	isNumber := n.kind == literal && jsondoc.Of(n.text).Kind() == jsondoc.Number
	isOperation := n.priority() < 6 || n.kind == likeRegex
	if isOperation && brackets || n.next != nil && (isOperation || isNumber || n.isPredicate()) {
		dst = append(n.appendStep(append(dst, '(')), ')')
	} else {
		dst = n.appendStep(dst)
	}
	for step := n.next; step != nil; step = step.next {
		dst = step.appendStep(dst)
	}
	return dst
}

func (n *node) appendStep(dst []byte) []byte {
	operand := func(dst []byte, i int) []byte {
		return n.args[i].appendChain(dst, n.args[i].priority() <= n.priority())
	}
	enclosed := func(opening, closing string) []byte {
		return append(n.args[0].appendChain(append(dst, opening...), false), closing...)
	}
	switch n.kind {
	case variable:
		return jsondoc.AppendQuoted(append(dst, '$'), n.text)
	case key:
		return jsondoc.AppendQuoted(append(dst, '.'), n.text)
	case arithmetic, comparison, logical, startsWith:
		return operand(append(operand(dst, 0), " "+n.text+" "...), 1)
	case sign:
		return operand(append(dst, n.text...), 0)
	case not:
		return enclosed("!(", ")")
	case isUnknown:
		return enclosed("(", ") is unknown")
	case exists:
		return enclosed("exists (", ")")
	case filter:
		return enclosed("?(", ")")
	case likeRegex:
		dst = jsondoc.AppendQuoted(append(operand(dst, 0), " like_regex "...), n.text)
		if n.flags != "" {
			dst = jsondoc.AppendQuoted(append(dst, " flag "...), n.flags)
		}
		return dst
	case method:
		if n.args != nil {
			return enclosed("."+n.text+"(", ")")
		}
		return append(dst, "."+n.text+"()"...)
	case subscripts:
		return n.appendSubscripts(dst)
	case descendants:
		return append(dst, ".**"+n.levels()...)
	}
	return append(dst, n.text...)
}

func (n *node) appendSubscripts(dst []byte) []byte {
	separator := byte('[')
	for pair := range slices.Chunk(n.args, 2) {
		dst = pair[0].appendChain(append(dst, separator), false)
		if pair[1] != nil {
			dst = pair[1].appendChain(append(dst, " to "...), false)
		}
		separator = ','
	}
	return append(dst, ']')
}

func (n *node) levels() string {
	level := func(number int) string {
		if number == lastLevel {
			return "last"
		}
		return strconv.Itoa(number)
	}
	switch {
	case n.from == 0 && n.to == lastLevel:
		return ""
	case n.from == n.to:
		return "{" + level(n.from) + "}"
	}
	return "{" + level(n.from) + " to " + level(n.to) + "}"
}
