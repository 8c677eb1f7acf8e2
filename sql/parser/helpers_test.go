package parser

import (
	"fmt"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func splitOne(t *testing.T, sql string) *Statement {
	t.Helper()
	statements, err := Split(sql)
	if err != nil || len(statements) != 1 {
		t.Fatalf("Split(%.80q): %d statements, error %v", sql, len(statements), err)
	}
	return statements[0]
}

// firstError returns the first fault in sql, placed relative to sql.
func firstError(sql string) error {
	statements, err := Split(sql)
	for _, statement := range statements {
		if _, err := statement.Parse(); err != nil {
			return sqlerr.From(err).Shifted(statement.Offset)
		}
	}
	return err
}

// describe gives an error as "code@position message".
func describe(err error) string {
	if err == nil {
		return "no error"
	}
	e := sqlerr.From(err)
	return fmt.Sprintf("%s@%d %s", e.Code, e.Position, e.Message)
}

func checkErrors(t *testing.T, cases map[string]string) {
	t.Helper()
	for sql, want := range cases {
		if got := describe(firstError(sql)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func standardTree(t *testing.T, sql string) *pg.Node {
	t.Helper()
	tree, err := splitOne(t, sql).Parse()
	standard, ok := tree.(*Standard)
	if !ok {
		t.Fatalf("%q: got %T, error %v", sql, tree, err)
	}
	return standard.Node
}

func sameMeaning(a, b *pg.Node) bool { return proto.Equal(withoutLocations(a), withoutLocations(b)) }
