package parser

import (
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func TestQuoteIdentifier(t *testing.T) {
	for name, want := range map[string]string{
		"a_1": "a_1", "name": "name", "": `""`, "1a": `"1a"`, "aBc": `"aBc"`, "a b": `"a b"`, `a"b`: `"a""b"`, "é": `"é"`, "a$": `"a$"`,
		"select": `"select"`, "null": `"null"`, "int": `"int"`, "left": `"left"`, "current_user": `"current_user"`,
	} {
		if got := QuoteIdentifier(name); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}

func TestQuotedTextStaysText(t *testing.T) {
	for _, text := range []string{"a", "'; DROP TABLE t; --", `\'`, `"."`, "é\n'x'", "$$", "/*", "interval 1 day"} {
		if node, err := ParseExpression(QuoteLiteral(text)); node.GetAConst().GetSval().GetSval() != text {
			t.Errorf("literal %q: got %v, error %v", text, node, err)
		}
		node, err := ParseExpression(QuoteIdentifier(text))
		if fields := node.GetColumnRef().GetFields(); len(fields) != 1 || fields[0].GetString_().GetSval() != text {
			t.Errorf("identifier %q: got %v, error %v", text, node, err)
		}
	}
}

func TestSplitIdentifiers(t *testing.T) {
	for text, want := range map[string][]string{
		" ":                     nil,
		`"$user", Public`:       {"$user", "public"},
		` "a,""B" ,É-x `:        {`a,"B`, "É-x"},
		strings.Repeat("é", 40): {strings.Repeat("é", 31)},
	} {
		if got, err := SplitIdentifiers(text, ','); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, error %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"a,", ",a", "a,,b", "a b", `"a`, `"a"b`} {
		if got, err := SplitIdentifiers(text, ','); !sqlerr.Is(err, sqlerr.InvalidName) {
			t.Errorf("%q: got %q, error %v", text, got, err)
		}
	}
}
