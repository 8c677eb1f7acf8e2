package functions

import (
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addLike(r *Registry) {
	addMatchOperator(r, "~~", forLike, func(ctype.Locale) matcher { return matchLike })
	addMatchOperator(r, "~~*", forILike, likeIgnoringCase)
	text, bytea := types.Text, types.Bytea
	r.Add(
		pure("like_escape", takes(text, text), text, likeEscape(types.SplitAtCharacter)),
		pure("like_escape", takes(bytea, bytea), bytea, likeEscape(splitAtByte)),
		pure("~~", takes(bytea, bytea), types.Bool, matchLikeBytes(false)),
		pure("!~~", takes(bytea, bytea), types.Bool, matchLikeBytes(true)),
	)
	for name, symbol := range map[string]string{"like": "~~", "notlike": "!~~"} {
		for _, operator := range r.overloadsOf(symbol) {
			if operator.Args[0] != types.Bpchar {
				r.Add(collatedFor(forLike, pure(name, operator.Args, types.Bool, operator.Scalar)))
			}
		}
	}
}

// matcher tests a text against a pattern.
type matcher func(ctx *Context, s, pattern string) (bool, error)

// addMatchOperator adds an operator and its negation.
func addMatchOperator(r *Registry, symbol string, use CollationUse, matcherFor func(ctype.Locale) matcher) {
	for _, name := range []string{symbol, "!" + symbol} {
		for _, subject := range takes(types.Text, types.Bpchar) { // whose trailing spaces count here
			build := func(locale ctype.Locale) Function {
				return pure(name, takes(subject, types.Text), types.Bool, matching(matcherFor(locale), name != symbol))
			}
			if symbol == "~~" { // LIKE is the same in every locale
				r.Add(collatedFor(use, build(ctype.Unicode)))
			} else {
				r.Add(localized(use, build))
			}
		}
	}
}

func matching(match matcher, negated bool) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		matched, err := match(ctx, args[0].Str(), args[1].Str())
		return types.NewBool(matched != negated), err
	}
}

func likeIgnoringCase(locale ctype.Locale) matcher {
	return func(ctx *Context, s, pattern string) (bool, error) {
		return matchLike(ctx, locale.Lower(s), locale.Lower(pattern))
	}
}

var errTrailingLikeEscape = sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")

// matchLike only ever goes back to the latest %, since an earlier one can gain
// nothing by taking more. That bounds its steps by the product of the lengths.
func matchLike(ctx *Context, s, pattern string) (bool, error) {
	var retryText, retryPattern string
	for step := 0; s != ""; step++ {
		if err := ctx.pollCancel(step); err != nil {
			return false, err
		}
		switch {
		case pattern == "":
		case pattern == "%":
			return true, nil
		case pattern == `\`:
			return false, errTrailingLikeEscape
		case pattern[0] == '%':
			pattern = pattern[1:]
			retryText = s
			retryPattern = pattern
			continue
		case pattern[0] == '_':
			s = afterFirstCharacter(s)
			pattern = pattern[1:]
			continue
		default:
			if literal := strings.TrimPrefix(pattern, `\`); literal[0] == s[0] {
				s = s[1:]
				pattern = literal[1:]
				continue
			}
		}
		if retryPattern == "" {
			return false, nil
		}
		retryText = skipToPossibleMatch(afterFirstCharacter(retryText), retryPattern[0])
		s = retryText
		pattern = retryPattern
	}
	return strings.TrimLeft(pattern, "%") == "", nil
}

func afterFirstCharacter(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[size:]
}

func skipToPossibleMatch(s string, firstOfPattern byte) string {
	if firstOfPattern == '_' || firstOfPattern == '\\' {
		return s
	}
	if at := strings.IndexByte(s, firstOfPattern); at >= 0 {
		return s[at:]
	}
	return ""
}

// matchLikeBytes reads each byte as a character.
func matchLikeBytes(negated bool) Scalar {
	widen := func(v types.Value) string {
		var text strings.Builder
		for _, c := range []byte(v.Str()) {
			text.WriteRune(rune(c))
		}
		return text.String()
	}
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		matched, err := matchLike(ctx, widen(args[0]), widen(args[1]))
		return types.NewBool(matched != negated), err
	}
}

var errInvalidEscapeString = sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").
	WithHint("Escape string must be empty or one character.")

// likeEscape turns a pattern with its own escape character, or none, into one
// that uses the backslash.
func likeEscape(split splitter) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		escape, excess := split(args[1].Str(), 1)
		if excess != "" {
			return types.Null, errInvalidEscapeString
		}
		var rewritten strings.Builder
		escaped := false
		for c, rest := split(args[0].Str(), 1); c != ""; c, rest = split(rest, 1) {
			switch {
			case escaped:
				escaped = false
			case c == escape:
				c = `\`
				escaped = true
			case c == `\`:
				rewritten.WriteString(c)
			}
			rewritten.WriteString(c)
		}
		return sized(rewritten.String())
	}
}
