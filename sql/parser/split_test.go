package parser

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	const routine = "CREATE OR REPLACE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; SELECT 2 end; END"
	for sql, want := range map[string][]string{
		"":                                  nil,
		" ;; -- a; b\n /* ; */":             nil,
		"a; b;;c":                           {"a", "b", "c"},
		"\uFEFFa;\r\nb\r\n":                 {"a", "b"},
		"/* x /* ; */ ; */ a -- ;\r b; --":  {"a -- ;\r b"},
		`a ';''' ";"""; é`:                  {`a ';''' ";"""`, "é"},
		`a '\'; b E'\';'; c`:                {`a '\'`, `b E'\';'`, "c"},
		"a E'x'\n'\\';'; b":                 {"a E'x'\n'\\';'", "b"},
		"a $$;$$; b $x$ $$; $y$ $x$; c":     {"a $$;$$", "b $x$ $$; $y$ $x$", "c"},
		"a$$; b$$":                          {"a$$", "b$$"},
		"a +-- ;\n 1; b */* ; */ 2":         {"a +-- ;\n 1", "b */* ; */ 2"},
		"CREATE RULE r DO (a; b); c":        {"CREATE RULE r DO (a; b)", "c"},
		routine + "; b":                     {routine, "b"},
		"SELECT begin atomic; BEGIN; END;":  {"SELECT begin atomic", "BEGIN", "END"},
		"UNSCHEDULE 'a;b'; UNSUBSCRIBE 1 ;": {"UNSCHEDULE 'a;b'", "UNSUBSCRIBE 1"},
	} {
		statements, err := Split(sql)
		var got []string
		for _, s := range statements {
			got = append(got, s.Text)
			if sql[s.Offset:s.Offset+len(s.Text)] != s.Text {
				t.Errorf("%q: %q is not at offset %d", sql, s.Text, s.Offset)
			}
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, error %v; want %q", sql, got, err, want)
		}
	}
}

func TestParams(t *testing.T) {
	for sql, want := range map[string]int{
		"SELECT $2, $10, $1":                 10,
		"SELECT '$1', $$ $2 $$, a$3 -- $4":   0,
		"SUBSCRIBE (ttl $3) SELECT $1":       3,
		"SELECT $65535":                      MaxParams,
		"SCHEDULE $1 EVERY 1 DAY AS 'x($2)'": 1,
	} {
		if got := splitOne(t, sql).Params; got != want {
			t.Errorf("%q: got %d, want %d", sql, got, want)
		}
	}
}

func TestErrorsAndTheirPositions(t *testing.T) {
	checkErrors(t, map[string]string{
		"SELECT 1; SELECT 'a":       `42601@18 unterminated quoted string at or near "'a"`,
		`SELECT "a`:                 `42601@8 unterminated quoted identifier at or near ""a"`,
		`SELECT ""`:                 `42601@8 zero-length delimited identifier at or near """"`,
		"SELECT $a$ $b$":            `42601@8 unterminated dollar-quoted string at or near "$a$ $b$"`,
		"SELECT /* /* */":           `42601@8 unterminated /* comment at or near "/* /* */"`,
		"SELECT 12a":                `42601@8 trailing junk after numeric literal at or near "12a"`,
		"SELECT 0x":                 `42601@8 invalid hexadecimal integer at or near "0x"`,
		"SELECT $1a":                `42601@8 trailing junk after parameter at or near "$1a"`,
		"SELECT $65536":             `54000@8 parameter number is over the limit of 65535`,
		"SELECT '\xff'":             `22021@9 invalid byte sequence for encoding "UTF8": 0xff`,
		"SELECT 1\x00":              `22021@9 invalid byte sequence for encoding "UTF8": 0x00`,
		"SELECT 1; SELECT 'é' 'é'":  `42601@23 syntax error at or near "'é'"`,
		"SELECT /* é */ FROM FROM":  `42601@22 syntax error at or near "FROM"`,
		"SELECT 1 +":                `42601@11 syntax error at end of input`,
		"SELECT 1 +; SELECT 2":      `42601@11 syntax error at or near ";"`,
		"SELECT 1 + /**/ ;":         `42601@17 syntax error at or near ";"`,
		"SELECT (1; SELECT 2":       `42601@10 syntax error at or near ";"`,
		"SELECT 1 1":                `42601@10 syntax error at or near "1"`,
		"SELECT 1 'not supported'":  `42601@10 syntax error at or near "'not supported'"`,
		"SELECT 1::float(99)":       `22023@17 precision for type float must be less than 54 bits`,
		"SELECT interval 1 day, , ": `42601@24 syntax error at or near ","`,
		"DROP TABLE interval 1 day": `42601@21 syntax error at or near "1"`,
	})
}
