package parser

import (
	"slices"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// skeleton returns a statement's tree without the values of its literals. It
// reports false if there is no tree, or the grammar consumed a literal.
func skeleton(s *Statement) (*pg.Node, bool) {
	tree, _ := s.Parse()
	standard, ok := tree.(*Standard)
	if !ok {
		return nil, false
	}
	node, found := proto.Clone(standard.Node).(*pg.Node), map[int]bool{}
	walk(node.ProtoReflect(), 0, func(message protoreflect.Message, _ int) {
		constant, ok := message.Interface().(*pg.A_Const)
		if !ok || constant.GetLocation() < 0 {
			return
		}
		at := int(constant.GetLocation())
		if i := slices.IndexFunc(s.Literals, func(l Literal) bool { return l.Offset == at || l.Minus == at }); i >= 0 {
			constant.Val = nil
			found[i] = true
		}
	})
	return node, len(found) == len(s.Literals)
}

func TestSameShapeSameTree(t *testing.T) {
	for a, b := range map[string]string{
		"SELECT a FROM t WHERE b = 1 AND c = 'x'": "select A\nfrom T /* c */ where b=22 and c='it''s';",
		"SELECT -1, a - 2, a*-3":                  "SELECT - 0, a-5, a * -2147483647",
		"SELECT 1.5, 3000000000":                  "SELECT 99999999999999999999, 9223372036854775807",
		"INSERT INTO t VALUES (1, date '', $1)":   "INSERT INTO t VALUES(2,date'2020-01-01',$1)",
		"SELECT interval 1 day, 5 LIMIT 1":        "SELECT INTERVAL 1 DAY,6 LIMIT 10",
	} {
		x, y := splitOne(t, a), splitOne(t, b)
		xTree, xOK := skeleton(x)
		yTree, yOK := skeleton(y)
		if x.Shape == "" || x.Shape != y.Shape || !xOK || !yOK || !sameMeaning(xTree, yTree) {
			t.Errorf("%q and %q differ: shapes %q and %q", a, b, x.Shape, y.Shape)
		}
	}
}

func TestDifferentShapes(t *testing.T) {
	seen := map[string]string{}
	for _, item := range []string{
		"1", "-1", "2147483648", "2147483649", "9223372036854775808", "1.0", "'1'", "$1", "$2", "0x1", "0x2", "1_0",
		"E'a'", "E'A'", "$$a$$", "$$b$$", "B'0'", "B'1'", "'a' 'b'", "'a'\n'b'", "a", `"A"`, `"a b"`, "a b", "ab", "é", "É",
		"a<=b", "a< =b", "interval 1 day", "interval 2 day", "true", "false", "null",
	} {
		shape := splitOne(t, "SELECT "+item).Shape
		if other, ok := seen[shape]; ok {
			t.Errorf("%q and %q share a shape", item, other)
		}
		seen[shape] = item
	}
}

func TestLiterals(t *testing.T) {
	got := splitOne(t, "  SELECT 7, - 3000000000, 1e3, 'a''b', E'c', -2147483648").Literals
	want := []Literal{
		{LiteralInt4, "7", 7, -1}, {LiteralInt8, "3000000000", 12, 10}, {LiteralNumeric, "1e3", 24, -1}, {LiteralString, "a'b", 29, -1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestConsumedLiteralsHaveNoConstant(t *testing.T) {
	for _, sql := range []string{"SELECT 1::float(24)", "SELECT U&'!0041' UESCAPE '!'", "COMMENT ON TABLE t IS 'a'"} {
		if standardTree(t, sql) == nil {
			t.Fatalf("%q has no tree", sql)
		}
		if _, complete := skeleton(splitOne(t, sql)); complete {
			t.Errorf("%q: every literal appears to be a constant", sql)
		}
	}
}

func TestStatementsWithoutAShape(t *testing.T) {
	for _, sql := range []string{"UNSUBSCRIBE 1", "SELECT 1, '" + strings.Repeat("x", maxShapedBytes) + "'"} {
		if s := splitOne(t, sql); s.Shape != "" || s.Literals != nil {
			t.Errorf("%.20q has shape %q and %d literals", sql, s.Shape, len(s.Literals))
		}
	}
}
