package parser

import (
	"maps"
	"slices"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func FuzzParse(f *testing.F) {
	for _, sql := range slices.Sorted(maps.Keys(ownTrees)) {
		f.Add(sql)
	}
	for _, expression := range expressions {
		f.Add(expression)
		f.Add("SELECT " + expression + " FROM t; -- x")
	}
	f.Add("SUBSCRIBE (ttl = interval 1 day) SELECT $a$;$a$, 'x' --\n'y', 1..2, a<-+1, 0b1_0 /* /**/ */")
	f.Fuzz(func(t *testing.T, sql string) {
		if err := firstError(sql); err != nil {
			if e := sqlerr.From(err); e.Code == sqlerr.InternalError || e.Position > len(sql)+1 {
				t.Fatal(describe(err))
			}
		}
		statements, _ := Split(sql)
		for _, statement := range statements {
			checkTokensMatchPostgreSQL(t, rewriteStatement("", statement.Text).text)
			checkShapeDecidesTree(t, statement)
		}
		if node, err := ParseExpression(sql); err == nil {
			if _, err := FormatExpression(node); sqlerr.Is(err, sqlerr.InternalError) {
				t.Fatal(err)
			}
		}
	})
}

// The depth limit relies on both scanners cutting text in the same places.
func checkTokensMatchPostgreSQL(t *testing.T, text string) {
	scanned, err := pg.Scan(text)
	if err != nil {
		return // it also checks escapes, which the lexer leaves to it
	}
	var got, want []int
	for _, tok := range scanned.GetTokens() {
		want = append(want, int(tok.GetStart()))
	}
	l := lexer{text: text}
	for tok := l.next(); tok.kind != tokenEnd; tok = l.next() {
		got = append(got, tok.start)
		if tok.kind == tokenSpecialString && strings.EqualFold(tok.text[:1], "n") { // N'' is two tokens there
			got = append(got, tok.start+1)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q: tokens start at %v, want %v", text, got, want)
	}
}

// checkShapeDecidesTree compares a statement with one written from its shape.
func checkShapeDecidesTree(t *testing.T, statement *Statement) {
	tree, ok := skeleton(statement)
	if !ok || statement.Shape == "" {
		return
	}
	literals := strings.NewReplacer("\x000", "7", "\x001", "7000000000", "\x002", "7.5", "\x003", "'z'")
	twin := splitOne(t, " "+literals.Replace(statement.Shape))
	if twin.Shape != statement.Shape && twin.Shape != "" {
		t.Fatalf("%q has shape %q, want %q", twin.Text, twin.Shape, statement.Shape)
	}
	if twinTree, ok := skeleton(twin); twin.Shape != "" && (!ok || !sameMeaning(tree, twinTree)) {
		t.Fatalf("%q and %q have one shape and different trees", statement.Text, twin.Text)
	}
}
