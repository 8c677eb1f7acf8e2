package functions

import (
	"regexp"
	"strings"

	"github.com/eddydb/eddy/sql/types"
)

// PrefixBounds returns two functions of the second argument of f, a test on
// text. Whatever passes the test is at least the first and below the second.
// They are nil unless f is LIKE, ~ or starts_with.
func PrefixBounds(f *Function) (lower, upper *Function) {
	prefixOf := func(prefix string) string { return prefix }
	switch {
	case len(f.Args) != 2 || f.Args[0] != types.Text:
		return nil, nil
	case f.Name == "~~":
		prefixOf = likePrefix
	case f.Name == "~":
		prefixOf = regexPrefix
	case f.Name != "^@" && f.Name != "starts_with":
		return nil, nil
	}
	const afterEveryCharacter = "\xff" // no byte of UTF-8 is as high
	endOf := func(s string) string { return prefixOf(s) + afterEveryCharacter }
	lower = new(pure("prefix_start", takes(types.Text), types.Text, rewriting(prefixOf)))
	upper = new(pure("prefix_end", takes(types.Text), types.Text, rewriting(endOf)))
	return lower, upper
}

// likePrefix returns what a pattern has before its first wildcard.
func likePrefix(pattern string) string {
	var prefix strings.Builder
	for {
		at := strings.IndexAny(pattern, `%_\`)
		switch {
		case at < 0:
			return prefix.String() + pattern
		case pattern[at] != '\\' || at == len(pattern)-1:
			return prefix.String() + pattern[:at]
		}
		prefix.WriteString(pattern[:at])
		prefix.WriteByte(pattern[at+1])
		pattern = pattern[at+2:]
	}
}

// anchoredStart matches a regular expression without alternatives that starts with plain
// characters, alone or in brackets, of which none is optional.
var anchoredStart = regexp.MustCompile(`^\^(?:\((\w+)(?:\.\*)?\)|(\w+))(?:$|[$.\[\\+])[^|]*$`)

// regexPrefix returns something that all of a regular expression's matches start with.
func regexPrefix(pattern string) string {
	if parts := anchoredStart.FindStringSubmatch(pattern); parts != nil {
		return parts[1] + parts[2]
	}
	return ""
}
