package deparse

// form says how tightly an expression's text holds together.
type form uint8

const (
	atom           form = iota // never needs brackets
	additive                   // + and -
	multiplicative             // *, / and %
	operation                  // any other operator, a test or a subquery: bare only under AND, OR and NOT
	negation
	conjunction
	disjunction
	loose // always in brackets within another
)

// phrase is a written expression.
type phrase struct {
	text string
	form form
}

// compound returns a phrase that has brackets of its own, unless the text is pretty.
func (w *Writer) compound(f form, text string) phrase {
	return phrase{w.enclosed(text), f}
}

func (w *Writer) enclosed(text string) string {
	if w.Pretty {
		return text
	}
	return "(" + text + ")"
}

// within writes an operand of an expression of the outer form.
func (w *Writer) within(outer form, isFirst bool, p phrase) string {
	bare := p.form == atom
	switch outer {
	case additive, multiplicative:
		bare = bare || p.form == outer && isFirst || p.form == multiplicative && outer == additive
	case negation:
		bare = p.form <= operation
	case conjunction, disjunction:
		bare = p.form <= outer
	}
	if bare || !w.Pretty {
		return p.text
	}
	return "(" + p.text + ")"
}

func (w *Writer) operand(p phrase) string { return w.within(loose, true, p) }

// logic writes AND or OR.
func (w *Writer) logic(f form, parts ...phrase) phrase {
	separator := map[form]string{conjunction: " AND ", disjunction: " OR "}[f]
	return w.compound(f, join(parts, separator, func(p phrase) string { return w.within(f, false, p) }))
}

func (w *Writer) not(p phrase) phrase {
	return w.compound(negation, "NOT "+w.within(negation, true, p))
}
