package collation

import (
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/ctype"
)

// Rules say how a collation treats text. The zero value is C.UTF-8.
type Rules struct {
	Ctype ctype.Locale
	// Order is a language tag with only the keywords that have an effect. It is empty for the order of bytes.
	Order string
	// Nondeterministic makes strings equal if Order does not tell them apart. Otherwise their bytes decide.
	Nondeterministic bool
}

const nondeterministic = "nondeterministic"

// String returns the form in which rules are stored.
func (r Rules) String() string {
	text := strconv.Itoa(int(r.Ctype)) + " " + r.Order
	if r.Nondeterministic {
		text += " " + nondeterministic
	}
	return text
}

// ReadRules takes only what String has written.
func ReadRules(text string) Rules {
	number, rest, _ := strings.Cut(text, " ")
	order, rest, _ := strings.Cut(rest, " ")
	locale, _ := strconv.Atoi(number)
	return Rules{Ctype: ctype.Locale(locale), Order: order, Nondeterministic: rest == nondeterministic}
}
