package regex

import (
	"strings"

	"github.com/eddydb/eddy/sql/ctype"
)

// Options are the locale, and what the flag letters set.
type Options struct {
	Locale     ctype.Locale
	IgnoreCase bool
	// newlineStops keeps . and [^x] from matching a newline.
	newlineStops bool
	// newlineAnchors lets ^ and $ match at one.
	newlineAnchors bool
	// expanded ignores white space and comments.
	expanded bool
	// dialect is the letter b, e or q, or 0 for the advanced syntax.
	dialect rune
}

// Set applies one flag, and reports whether there is such a flag.
func (o *Options) Set(letter rune) bool {
	switch letter {
	case 'b', 'e', 'q':
		o.dialect = letter
	case 'c', 'i':
		o.IgnoreCase = letter == 'i'
	case 'm', 'n', 'p', 's', 'w':
		o.newlineStops = strings.ContainsRune("mnp", letter)
		o.newlineAnchors = strings.ContainsRune("mnw", letter)
	case 't', 'x':
		o.expanded = letter == 'x'
	default:
		return false
	}
	return true
}

// embeddedOptions reads what may open a pattern: a *** prefix, and flags in (?...).
func (p *parser) embeddedOptions() error {
	if p.dialect == 'q' || p.skip("***=") {
		p.dialect = 'q'
		return nil
	}
	if p.skip("***:") {
		p.dialect = 0
	}
	if len(p.rest) < 3 || !strings.HasPrefix(p.rest, "(?") || !asciiLetters.has(rune(p.rest[2])) {
		return nil
	}
	for p.skip("(?"); !p.skip(")"); {
		if !p.Set(p.next()) {
			return invalid("invalid embedded option")
		}
	}
	return nil
}
