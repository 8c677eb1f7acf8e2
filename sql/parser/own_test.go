package parser

import (
	"reflect"
	"strings"
	"testing"
)

func number(text string, offset int) Arg { return Arg{Kind: ArgNumber, Text: text, Offset: offset} }
func quoted(text string, offset int) Arg { return Arg{Kind: ArgString, Text: text, Offset: offset} }
func param(n, offset int) Arg            { return Arg{Kind: ArgParam, Param: n, Offset: offset} }

var ownTrees = map[string]Tree{
	"FETCH SUBSCRIPTION 1": &FetchSubscription{Target: Target{ID: number("1", 19)}},
	"fetch subscription group 'g' after 0x10 limit 1_0 wait '5s' as rows": &FetchSubscription{
		Target: Target{Group: quoted("g", 25)}, After: number("16", 35), Limit: number("10", 46), Wait: quoted("5s", 55), Form: FormRows},
	"FETCH SUBSCRIPTION $1 WAIT $3 AFTER $2 AS CHANGES": &FetchSubscription{
		Target: Target{ID: param(1, 19)}, Wait: param(3, 27), After: param(2, 36), Form: FormChanges},
	"FETCH SUBSCRIPTION '7' WAIT INTERVAL 2 SECONDS AS DIFFS": &FetchSubscription{
		Target: Target{ID: quoted("7", 19)}, Wait: quoted("2 second", 28), Form: FormDiffs},
	"FETCH SUBSCRIPTION 1 WAIT INTERVAL '2' MINUTE": &FetchSubscription{Target: Target{ID: number("1", 19)}, Wait: quoted("2 minute", 26)},
	"UNSUBSCRIBE /**/ -1":                           &Unsubscribe{Target: Target{ID: number("-1", 17)}},
	"UNSUBSCRIBE IF EXISTS GROUP $1":                &Unsubscribe{Target: Target{Group: param(1, 28)}, IfExists: true},
	"SCHEDULE 'a' EVERY 60 SECONDS AS 'x ''y'''": &Schedule{
		Name: quoted("a", 9), Trigger: Every, Count: number("60", 19), Unit: "second", Body: quoted("x 'y'", 33)},
	"SCHEDULE OR REPLACE $1 ONCE AFTER $2 AS $q$a;'b$q$": &Schedule{
		OrReplace: true, Name: param(1, 20), Trigger: OnceAfter, Count: param(2, 34), Unit: "second", Body: quoted("a;'b", 40)},
	`SCHEDULE 'a' ONCE AFTER 1.5 hour AS E'x\n'`: &Schedule{
		Name: quoted("a", 9), Trigger: OnceAfter, Count: number("1.5", 24), Unit: "hour", Body: quoted("x\n", 36)},
	"SCHEDULE 'a' CRON '@daily' TIME ZONE 'UTC' AS 'x'\n'y'": &Schedule{
		Name: quoted("a", 9), Trigger: Cron, Spec: quoted("@daily", 18), Zone: quoted("UTC", 37), Body: quoted("xy", 46)},
	`SCHEDULE 'a' ON CHANGE OF T, s."U", U&"\0041" AS N'x'`: &Schedule{
		Name: quoted("a", 9), Trigger: OnChange, Tables: []Name{{"", "t", 26}, {"s", "U", 29}, {"", "A", 36}}, Body: quoted("x", 49)},
	"ALTER SCHEDULE 'a' PAUSE":         &AlterSchedule{Name: quoted("a", 15), Action: Pause},
	"ALTER SCHEDULE 'a' RESUME":        &AlterSchedule{Name: quoted("a", 15), Action: Resume},
	"ALTER SCHEDULE $1 RUN NOW":        &AlterSchedule{Name: param(1, 15), Action: RunNow},
	"UNSCHEDULE U&'!0041' UESCAPE '!'": &Unschedule{Name: quoted("A", 11)},
	"UNSCHEDULE IF EXISTS $$$$":        &Unschedule{Name: quoted("", 21), IfExists: true},
}

func TestOwnStatements(t *testing.T) {
	for sql, want := range ownTrees {
		if got, err := splitOne(t, sql).Parse(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\n got %+v, error %v\nwant %+v", sql, got, err, want)
		}
	}
}

func TestSubscribe(t *testing.T) {
	for _, c := range []struct {
		head, query string
		want        Subscribe
	}{
		{"SUBSCRIBE ", "SELECT * FROM t WHERE a = $1 AND b = 2", Subscribe{}},
		{"explain subscribe /**/", "WITH a AS (SELECT) TABLE a", Subscribe{Explain: true}},
		{"SUBSCRIBE ", "(SELECT 1) UNION (SELECT 2)", Subscribe{}},
		{"SUBSCRIBE (snapshot OFF, group = 'g', ttl interval 1 day, name $1, tick) ", "((VALUES (1)))", Subscribe{Options: []Option{
			{"snapshot", Arg{Kind: ArgWord, Text: "off", Offset: 20}, 11}, {"group", quoted("g", 33), 25},
			{"ttl", quoted("1 day", 42), 38}, {"name", param(1, 63), 58}, {"tick", Arg{}, 67},
		}}},
	} {
		c.want.Query = splitOne(t, c.query)
		c.want.Query.Offset = len(c.head)
		if got, err := splitOne(t, c.head+c.query).Parse(); !reflect.DeepEqual(got, &c.want) {
			t.Errorf("%q:\n got %+v, error %v\nwant %+v", c.head+c.query, got, err, c.want)
		}
	}
}

func TestOwnStatementErrors(t *testing.T) {
	checkErrors(t, map[string]string{
		"SUBSCRIBE":                                  `42601@10 syntax error at end of input`,
		"SUBSCRIBE ;":                                `42601@11 syntax error at or near ";"`,
		"SUBSCRIBE () SELECT 1":                      `42601@12 syntax error at or near ")"`,
		"SUBSCRIBE (a 1 2) SELECT 1":                 `42601@16 syntax error at or near "2"`,
		"SUBSCRIBE SUBSCRIBE SELECT 1":               `42601@11 syntax error at or near "SUBSCRIBE"`,
		"COPY (SUBSCRIBE SELECT 1) TO STDOUT CSV":    `0A000@37 an option of COPY (SUBSCRIBE ...) is not supported`,
		"COPY (SUBSCRIBE SELECT (1) TO STDOUT":       `42601@37 syntax error at end of input`,
		"COPY (SUBSCRIBE) TO STDOUT":                 `42601@16 syntax error at or near ")"`,
		"SUBSCRIBE TO t AFTER":                       `42601@21 syntax error at end of input`,
		"DISABLE CDC WITH (capacity = 1)":            `42601@13 syntax error at or near "WITH"`,
		"SUBSCRIBE (ttl interval '1.5' day) TABLE t": `0A000@31 a unit after anything but a whole number in this clause is not supported`,
		"FETCH SUBSCRIPTION x":                       `42601@20 syntax error at or near "x"`,
		"FETCH SUBSCRIPTION $0":                      `42P02@20 there is no parameter $0`,
		"FETCH SUBSCRIPTION 1 LIMIT 1 limit 2":       `42601@30 multiple LIMIT clauses not allowed`,
		"FETCH SUBSCRIPTION 1 WAIT 5":                `42601@27 syntax error at or near "5"`,
		"FETCH SUBSCRIPTION 1 AS JSON":               `42601@25 syntax error at or near "JSON"`,
		"UNSUBSCRIBE 0x10000000000000000":            `22003@13 number is out of range`,
		"UNSUBSCRIBE IF 1":                           `42601@16 syntax error at or near "1"`,
		"SELECT 1; UNSUBSCRIBE 1 2":                  `42601@25 syntax error at or near "2"`,
		"SCHEDULE a EVERY 1 DAY AS 'x'":              `42601@10 syntax error at or near "a"`,
		"SCHEDULE 'a' EVERY 1 WEEK AS 'x'":           `42601@22 syntax error at or near "WEEK"`,
		"SCHEDULE 'a' EVERY 1 DAY":                   `42601@25 syntax error at end of input`,
		"SCHEDULE 'a' ON CHANGE OF AS 'x'":           `42601@27 syntax error at or near "AS"`,
		"SCHEDULE 'a' CRON 'b' TIME 'UTC' AS 'x'":    `42601@28 syntax error at or near "'UTC'"`,
		"ALTER SCHEDULE 'a' RUN":                     `42601@23 syntax error at end of input`,
		`UNSCHEDULE U&'\zz'`:                         `42601@15 invalid Unicode escape`,
	})
}

func TestNoNewReservedWords(t *testing.T) {
	for _, word := range strings.Fields(`subscribe subscription unsubscribe schedule unschedule sink cdc every once cron
		change changes diffs wait pause resume run now`) {
		for _, sql := range []string{
			"CREATE TABLE @ (@ int)", "SELECT @, 1 @ FROM @ @", "ALTER TABLE @ DROP @", "EXPLAIN TABLE @",
			"COPY @ (@) TO STDOUT", "DECLARE @ CURSOR FOR SELECT", "FETCH @", "FETCH 1 FROM @", "CLOSE @",
		} {
			standardTree(t, strings.ReplaceAll(sql, "@", word))
		}
		if got := QuoteIdentifier(word); got != word {
			t.Errorf("%s is quoted as %s", word, got)
		}
	}
}
