package parser

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/sql/sqlerr"
)

var expressions = []string{
	"1", "-1.5e3", "NULL", `'it''s \'`, `E'a\nb'`, "''", "B'01'", `"Odd ""name"""."select"`, "$1",
	"1 - (2 - 3)", "(1 + 2) * 3", "-(a + 1)", "- (- a)", "(-1)::text", "-1::int", "2 ^ (-1)", "(a || b)::varchar(3)",
	"(a AND b) IS NULL", "NOT (a OR b)", "(NOT a) = b", "(a = b) IS NOT TRUE", "(a IS NULL) IS DISTINCT FROM (b OR c)",
	"(a OR b) IN (c, d)", "a BETWEEN (b AND c) AND d", "(a OR b) LIKE 'x' ESCAPE '!'", "(a || b) COLLATE \"C\"",
	"a = ANY (ARRAY[1, 2])", "(ARRAY[1, 2])[1]", "(a + b) AT TIME ZONE 'UTC'", "a AND (b AND c)",
	"CASE a WHEN 1 THEN 'x' ELSE 'y' END", "coalesce(a, nullif(b, 0))", "nextval('s'::regclass)", "current_timestamp(3)",
	"now() - interval 30 day", "interval '1' hour", "date '2020-01-01'", "extract(year FROM now())", "'a'::char", `'a'::"char"`,
	"substring(a FROM 1 FOR 2)", "trim(BOTH 'x' FROM a)", "position('a' IN b)", "'{}'::json -> 'a' ->> 0",
	"CAST(1 AS numeric(10, 2))", "'1'::timestamp(3) with time zone", "1::double precision", "true::text", "1 -- note",
}

func TestExpressionsSurviveFormatting(t *testing.T) {
	for _, text := range append([]string{strings.Repeat("1+", 200) + "1"}, expressions...) {
		node, err := ParseExpression(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		before := proto.Clone(node)
		formatted, err := FormatExpression(node)
		if err != nil || !proto.Equal(node, before) {
			t.Errorf("%q: error %v, or the tree was changed", text, err)
			continue
		}
		if again, err := ParseExpression(formatted); err != nil || !sameMeaning(node, again) {
			t.Errorf("%q came back as %q, error %v", text, formatted, err)
		}
	}
}

func TestOnlyOneExpressionIsAccepted(t *testing.T) {
	for _, text := range []string{
		"", "-- a", "1;", "1; SELECT 2", "1, 2", "1 a", "1 ORDER BY 1", "1 LIMIT 1", "1 UNION SELECT", "1 GROUP BY ()", "'a",
	} {
		if _, err := ParseExpression(text); !sqlerr.Is(err, sqlerr.SyntaxError) {
			t.Errorf("%q: got %s", text, describe(err))
		}
	}
}

func TestExpressionPositions(t *testing.T) {
	if node, err := ParseExpression(" a + b"); err != nil || node.GetAExpr().GetLocation() != 3 {
		t.Errorf("got %v, error %v", node, err)
	}
	if _, err := ParseExpression("a + )"); describe(err) != `42601@5 syntax error at or near ")"` {
		t.Errorf("got %s", describe(err))
	}
}

func TestDeepExpressionsAreRefused(t *testing.T) {
	if _, err := ParseExpression(strings.Repeat("1+", 200_000) + "1"); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
		t.Errorf("parsing: got %s", describe(err))
	}
	node, err := ParseExpression(strings.Repeat("1+", MaxFormatDepth) + "1")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := FormatExpression(node); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
		t.Errorf("formatting: got %s", describe(err))
	}
}
