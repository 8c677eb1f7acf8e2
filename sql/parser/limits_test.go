package parser

import (
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// pattern is SQL in which opener and closer are repeated around core.
type pattern struct{ head, opener, core, closer string }

func (p pattern) times(n int) string {
	return p.head + strings.Repeat(p.opener, n) + p.core + strings.Repeat(p.closer, n)
}

// deepPatterns gives each way to nest, with a depth that must work.
var deepPatterns = map[pattern]int{
	{"SELECT ", "1+", "1", ""}:                            1000,
	{"SELECT ", "t.or||", "1", ""}:                        1000,
	{"SELECT ", "CASE WHEN a OR b THEN 1 END+", "1", ""}:  1000,
	{"SELECT ", "f(a,b) OPERATOR(s.+) ", "1", ""}:         1000,
	{"SELECT ", "NOT ", "a", ""}:                          1000,
	{"SELECT ", "- ", "a", ""}:                            1000,
	{"SELECT ", "", "a", "::int"}:                         1000,
	{"SELECT ", "", "a", " ISNULL"}:                       1000,
	{"SELECT ", "", "a", " COLLATE c"}:                    1000,
	{"SELECT ", "", "a", " AT TIME ZONE z"}:               1000,
	{"SELECT ", "", "a", " BETWEEN 1 AND 2 IS TRUE"}:      500,
	{"", "SELECT 1,2 UNION ALL ", "SELECT 1,2", ""}:       1000,
	{"", "SELECT 1 AS case EXCEPT ", "SELECT 1", ""}:      1000,
	{"SELECT FROM t", "", "", " JOIN t ON a AND b"}:       1000,
	{"SELECT ", "(", "1", ")"}:                            500,
	{"SELECT ", "f(1,", "1", ")"}:                         500,
	{"SELECT ", "(SELECT ", "1", ")"}:                     500,
	{"SELECT ", "ARRAY[", "1", "]"}:                       500,
	{"SELECT ", "(a OR b AND ", "c", ")"}:                 500,
	{"SELECT ", "CASE WHEN a THEN 1 ELSE ", "1", " END"}:  500,
	{"", "WITH a AS (", "SELECT", ") SELECT"}:             500,
	{"SELECT ", "a OR b AND (SELECT ORDER BY ", "1", ")"}: 500,
	{"SELECT ", "interval $1 day+", "1", ""}:              1000,
}

func TestDepthLimit(t *testing.T) {
	for p, works := range deepPatterns {
		if err := firstError(p.times(works)); err != nil {
			t.Errorf("%v, %d times: %v", p, works, err)
		}
		if err := firstError(p.times(200_000)); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
			t.Errorf("%v, 200,000 times: %.80s", p, describe(err))
		}
	}
}

// Whatever the gauge lets through must fit C's stack and protobuf's limit.
func TestDeepestAcceptedStatementsParse(t *testing.T) {
	for p := range deepPatterns {
		accepted, refused := 1, MaxDepth+1
		for accepted+1 < refused {
			if n := (accepted + refused) / 2; checkDepth(rewriteStatement("", p.times(n)).text) == nil {
				accepted = n
			} else {
				refused = n
			}
		}
		if err := firstError(p.times(accepted)); err != nil && !sqlerr.Is(err, sqlerr.StatementTooComplex) {
			t.Errorf("%v, %d times: %.80s", p, accepted, describe(err))
		}
	}
}

func TestFlatListsAreNotDeep(t *testing.T) {
	for _, p := range []pattern{
		{"INSERT INTO t VALUES ", "(-1,'a'::text),", "(1,'a')", ""},
		{"SELECT a IN (", "-1,", "1)", ""},
		{"SELECT ARRAY[", "[1],", "[1]]", ""},
		{"SELECT WHERE ", "a = 1 OR ", "b", ""},
		{"SELECT WHERE ", "a NOT BETWEEN 1 AND 2 AND ", "b", ""},
		{"SELECT CASE ", "WHEN a = 1 THEN -1 ", "END", ""},
		{"", "SELECT 1+1;", "", ""},
	} {
		if err := firstError(p.times(4 * MaxDepth)); err != nil {
			t.Errorf("%v: %v", p, err)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	for _, c := range []struct {
		name, sql string
		code      sqlerr.Code
	}{
		{"bytes", strings.Repeat(" ", MaxQueryBytes+1), sqlerr.ProgramLimitExceeded},
		{"tokens", "SELECT " + strings.Repeat("1,", MaxQueryTokens/2), sqlerr.ProgramLimitExceeded},
		{"long and deep", "SELECT '" + strings.Repeat("x", 8<<20) + "'" + strings.Repeat("||a", 1000), sqlerr.StatementTooComplex},
	} {
		if err := firstError(c.sql); !sqlerr.Is(err, c.code) {
			t.Errorf("%s: got %.80s, want %s", c.name, describe(err), c.code)
		}
	}
}
