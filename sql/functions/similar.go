package functions

import (
	"strings"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// SIMILAR TO is ~ with a rewritten pattern.
func addSimilarTo(r *Registry) {
	text := types.Text
	r.Add(
		pure("similar_to_escape", takes(text, text), text, binaryValue(similarToRegex)),
		pure("similar_to_escape", takes(text), text, func(_ *Context, args []types.Value) (types.Value, error) {
			return similarToRegex(args[0], types.NewString(`\`))
		}),
		Function{Name: "similar_escape", Args: takes(text, text), Result: text, CalledOnNull: true, Scalar: similarEscape},
		localized(forRegex, func(locale ctype.Locale) Function {
			return pure("substring", takes(text, text, text), text, substringBySimilar(locale))
		}),
	)
}

// similarEscape takes NULL for the usual escape character.
func similarEscape(_ *Context, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	if args[1].IsNull() {
		return similarToRegex(args[0], types.NewString(`\`))
	}
	return similarToRegex(args[0], args[1])
}

func substringBySimilar(locale ctype.Locale) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		pattern, err := similarToRegex(args[1], args[2])
		if err != nil {
			return types.Null, err
		}
		call, err := regexSignature{locale: locale}.read(ctx, []types.Value{args[0], pattern})
		if err != nil {
			return types.Null, err
		}
		return call.firstGroup()
	}
}

var similarSyntax = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

func similarToRegex(pattern, escape types.Value) (types.Value, error) {
	if afterFirstCharacter(escape.Str()) != "" {
		return types.Null, errInvalidEscapeString
	}
	// The part before the first separator takes as little as it can, and that between them as much.
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	var out strings.Builder
	var brackets bracketTracker
	escaped := false
	for _, r := range pattern.Str() {
		switch {
		case escaped && r == '"' && brackets.depth == 0:
			if len(separators) == 0 {
				return types.Null, sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			out.WriteString(separators[0])
			separators = separators[1:]
			escaped = false
		case escaped:
			out.WriteString(`\` + string(r))
			escaped = false
			brackets.hasMember = true
		case string(r) == escape.Str():
			escaped = true
		case similarSyntax[r] != "" && (brackets.depth == 0 || r == '\\'):
			out.WriteString(similarSyntax[r])
			brackets.pass(r)
		default:
			out.WriteRune(r)
			brackets.pass(r)
		}
	}
	return sized("^(?:" + out.String() + ")$")
}

// bracketTracker follows bracket expressions, in which ] is a member if it comes first.
type bracketTracker struct {
	depth              int
	negated, hasMember bool
}

func (b *bracketTracker) pass(r rune) {
	switch {
	case r == '[':
		*b = bracketTracker{depth: b.depth + 1, hasMember: b.depth > 0}
	case b.depth == 0:
	case r == ']' && b.hasMember:
		b.depth--
	case r == '^' && !b.negated:
		b.negated = true
	default:
		b.hasMember = true
	}
}
