//go:build full

package differential

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

var (
	statements = flag.Int("statements", 10_000, "how many random statements to compare")
	seed       = flag.Uint64("seed", 1, "the seed of the first schema")
)

const (
	statementsPerSchema = 500
	maxReports          = 25
)

func TestMain(m *testing.M) { harness.Main(m) }

// answer is a statement's SQLSTATE, or else its columns, tag and rows.
type answer struct {
	code, message, head string
	rows                []string
}

func ask(t *testing.T, conn *harness.Conn, sql string, ordered bool) (a answer) {
	reader := conn.PgConn().ExecParams(t.Context(), sql, nil, nil, nil, nil)
	for _, field := range reader.FieldDescriptions() {
		a.head += fmt.Sprint(field.Name, ":", field.DataTypeOID, " ")
	}
	result := reader.Read()
	if result.Err != nil {
		if harness.SQLState(result.Err) == "" {
			t.Fatalf("%s: %v", sql, result.Err)
		}
		return answer{code: harness.SQLState(result.Err), message: result.Err.Error()}
	}
	a.head += result.CommandTag.String()
	for _, row := range result.Rows {
		a.rows = append(a.rows, strings.Join(harness.Cells(row), "|"))
	}
	if !ordered {
		slices.Sort(a.rows)
	}
	return a
}

func (a answer) equals(b answer) bool {
	return a.code == b.code && a.head == b.head && slices.Equal(a.rows, b.rows)
}

func (a answer) String() string { return fmt.Sprintf("%s%s %.600q", a.message, a.head, a.rows) }

type comparison struct {
	*testing.T
	postgres, eddy, unoptimized *harness.Conn
	ran, failed, explained      int
	reports                     int
}

// check compares one statement's answers, and reports whether both succeeded.
func (c *comparison) check(sql string, ordered, readsTables bool, eddies ...*harness.Conn) bool {
	want, succeeded := ask(c.T, c.postgres, sql, ordered), true
	c.ran++
	if want.code != "" {
		c.failed++
	}
	for _, eddy := range eddies {
		got := ask(c.T, eddy, sql, ordered)
		succeeded = succeeded && got.code == "" && want.code == ""
		dataExceptions := !slices.ContainsFunc([]string{got.code, want.code}, func(code string) bool {
			return code != "" &&
				code[:2] != "22"
		})
		switch {
		case got.equals(want):
		case got.code != want.code && dataExceptions && readsTables:
			c.explained++
		default:
			c.Errorf("%s\n PostgreSQL: %v\n       Eddy: %v (optimized: %t)", sql, want, got, eddy == c.eddy)
			c.reports++
			if c.reports == maxReports {
				c.FailNow()
			}
			return false
		}
	}
	return succeeded
}

func (c *comparison) step(g *generator) {
	switch choice := g.IntN(10); {
	case choice < 4:
		c.check("SELECT "+g.expression(pick(g, allKinds), nil, 1+g.IntN(3)), false, false, c.eddy)
	case choice < 8:
		c.check(g.query(nil, g.IntN(3), g.kinds(allKinds)).sql, false, true, c.eddy, c.unoptimized)
	case choice < 9:
		q := g.query(nil, g.IntN(2), g.kinds(keyKinds, "int4"))
		c.check(fmt.Sprintf("SELECT * FROM (%s) q ORDER BY %s", q.sql, g.order(q.columns)), true, true, c.eddy, c.unoptimized)
	default:
		c.onBoth("BEGIN")
		if c.check(g.write(), false, true, c.eddy) {
			c.onBoth("COMMIT")
		} else {
			c.onBoth("ROLLBACK")
		}
	}
}

func (c *comparison) onBoth(sql string) {
	c.postgres.MustExec(sql)
	c.eddy.MustExec(sql)
}

func TestRandomStatements(t *testing.T) {
	server := harness.StartEddy(t)
	c := &comparison{T: t, postgres: harness.StartPostgres(t).Connect(t), eddy: server.Connect(t), unoptimized: server.Connect(t)}
	c.postgres.MustExec("SET jit = off")
	c.unoptimized.MustExec("SET eddy.rewrites = off; SET eddy.indexes = off")
	c.onBoth(routines)
	g := &generator{}
	for schema := *seed; c.ran < *statements; schema++ {
		g.Rand = rand.New(rand.NewPCG(schema, 0))
		zone := "SET TimeZone = '" + pick(g, grammar.literals["zone"]) + "'"
		c.unoptimized.MustExec(zone)
		c.onBoth(strings.Join(append([]string{zone}, g.schema()...), "; "))
		for range statementsPerSchema {
			c.step(g)
		}
	}
	t.Logf("%d statements, of which %d failed on PostgreSQL; %d differences in the order of evaluation", c.ran, c.failed, c.explained)
	if c.failed > c.ran/10 || c.explained > c.ran/50 {
		t.Error("too few statements had results to compare")
	}
}
