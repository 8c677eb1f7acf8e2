package sql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// conditions writes random conditions over the columns of sampleColumns.
type conditions struct{ *rand.Rand }

const sampleColumns = "a int, b bigint, s varchar(5), f boolean"

func (g conditions) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g conditions) number() string {
	return g.pick("0", "1", "2", "3", "1", "2", "1 + 1", "2::bigint", "'1'::int", "NULL::int")
}

func (g conditions) atom() string {
	subject, comparison := g.pick("a", "a", "a", "b", "a + 1", "coalesce(a, 0)"), g.pick("=", "<>", "<", "<=", ">", ">=")
	text, negation := g.pick("'x'", "'y'", "'xy'"), g.pick("", "", "NOT ")
	return g.pick(
		fmt.Sprint(subject, " ", comparison, " ", g.number()),
		fmt.Sprint(g.number(), " ", comparison, " ", subject),
		fmt.Sprint(g.pick("a ", "b "), comparison, g.pick(" a", " b")),
		fmt.Sprintf("%s %sIN (%s, %s)", subject, negation, g.number(), g.number()),
		fmt.Sprintf("%s %sBETWEEN %s AND %s", subject, negation, g.number(), g.number()),
		fmt.Sprintf("a %s %s (%s::int[])", comparison, g.pick("ANY", "ALL"), g.pick("'{}'", "'{1}'", "'{1,2}'", "'{2,NULL}'",
			"ARRAY[a, 1]", "NULL")),
		fmt.Sprintf("%s IS %sNULL", g.pick(subject, "s", "f"), negation),
		fmt.Sprintf("a IS %sDISTINCT FROM %s", negation, g.number()),
		fmt.Sprint(g.pick("s ", "s::text ", "s::varchar(1) "), comparison, " ", text),
		fmt.Sprintf("s %sLIKE %s", negation, g.pick("'x%'", "'_'")),
		g.pick("f", "f = true", "f <> true", "false = f", "f IS TRUE", "f IS NOT FALSE"),
	)
}

func (g conditions) condition(depth int) string {
	if depth == 0 {
		return g.atom()
	}
	switch g.IntN(5) {
	case 0:
		return "(" + g.condition(depth-1) + " AND " + g.condition(depth-1) + ")"
	case 1:
		return "(" + g.condition(depth-1) + " OR " + g.condition(depth-1) + ")"
	case 2:
		return "NOT (" + g.condition(depth-1) + ")"
	}
	return g.atom()
}

// predicates is the number of partial indexes that prepareProofs makes.
const predicates = 12

// prepareProofs makes a table with a partial unique index on each of k0, k1, ..., and returns their predicates.
func prepareProofs(conn *harness.Conn, g conditions) []string {
	var required, keys, indexes []string
	for i := range predicates {
		required = append(required, g.condition(2))
		keys = append(keys, fmt.Sprintf("k%d int", i))
		indexes = append(indexes, fmt.Sprintf("CREATE UNIQUE INDEX ON target (k%d) WHERE %s", i, required[i]))
	}
	conn.MustExec(fmt.Sprintf("CREATE TABLE target (%s, %s); %s", sampleColumns, strings.Join(keys, ", "), strings.Join(indexes, "; ")))
	return required
}

// proves asks, through a conflict target, whether a condition implies the predicate of an index.
func proves(t *testing.T, conn *harness.Conn, known string, index int) bool {
	_, err := conn.Try(fmt.Sprintf("INSERT INTO target SELECT WHERE false ON CONFLICT (k%d) WHERE %s DO NOTHING", index, known))
	if err != nil && harness.SQLState(err) != "42P10" {
		t.Fatalf("%s: %v", known, err)
	}
	return err == nil
}

func TestProvedImplicationsHoldForAllRows(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	g := conditions{rand.New(rand.NewPCG(1, 2))}
	required := prepareProofs(conn, g)
	conn.MustExec(`CREATE TABLE sample (` + sampleColumns + `);
		INSERT INTO sample SELECT * FROM unnest('{-1,0,1,2,3,4,NULL}'::int[]) a, unnest('{0,1,2,4,NULL}'::int[]) b,
			unnest('{"",x,xy,y,NULL}'::text[]) s, unnest('{t,f,NULL}'::boolean[]) f`)
	proved := 0
	for range 1000 {
		known, index := g.condition(2), g.IntN(predicates)
		if !proves(t, conn, known, index) {
			continue
		}
		proved++
		rows := conn.Rows(fmt.Sprintf("SELECT * FROM sample WHERE (%s) AND (%s) IS NOT TRUE LIMIT 1", known, required[index]))
		if len(rows) > 0 {
			t.Errorf("%s does not imply %s: see the row %v", known, required[index], rows[0])
		}
	}
	if proved < 50 {
		t.Errorf("only %d implications were proved", proved)
	}
	for i, predicate := range required {
		if !proves(t, conn, predicate, i) {
			t.Errorf("%s does not imply itself", predicate)
		}
	}
}

func TestPartialIndexesServeWhatImpliesThem(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE job (id int PRIMARY KEY, k int, size int, state varchar(9), mail varchar(30));
		CREATE INDEX waiting ON job (k) WHERE state IN ('new', 'busy');
		CREATE INDEX large ON job (k) WHERE size > 100;
		CREATE INDEX by_mail ON job (lower((mail)::text)) WHERE mail IS NOT NULL`)
	for where, index := range map[string]string{
		"k = 1 AND state = 'new'":                   "waiting",
		"k = 1 AND state = ANY ('{busy,new}')":      "waiting",
		"k = 1 AND (state = 'new' OR 'busy'=state)": "waiting",
		"k = 1 AND NOT size < 50 + 51":              "large",
		"k = 1 AND size BETWEEN 200 AND 300":        "large",
		"lower(mail) = 'a'":                         "by_mail",
	} {
		if got := planOf(conn, "SELECT * FROM job WHERE "+where); !strings.HasPrefix(got, "Index Scan using "+index) {
			t.Errorf("%s: got %s, want %s", where, got, index)
		}
	}
	for _, where := range []string{
		"k = 1 AND state IN ('new', 'done')", "k = 1 AND size >= 100", "k = 1 AND (size > 200 OR state = 'done')",
	} {
		expectPlan(t, conn, "SELECT * FROM job WHERE "+where, "Seq Scan on job")
	}
}

// The driver sends the parameters in a Bind message, to one prepared statement.
func TestConflictTargetFollowsEachBind(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE cart (owner int, state text, n int DEFAULT 0);
		CREATE UNIQUE INDEX ON cart (owner) WHERE state = 'open'`)
	const put = "INSERT INTO cart VALUES ($1, $2) ON CONFLICT (owner) WHERE state = $2 DO UPDATE SET n = cart.n + 1"
	for range 10 {
		conn.MustExec(put, 1, "open")
		conn.ExpectError("42P10", put, 1, "paid")
	}
	conn.ExpectRows("SELECT n FROM cart", "9")
}
