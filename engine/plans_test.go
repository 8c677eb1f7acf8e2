package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/engine/plancache"
	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// randomDDL has statements that change what probes mean. Many fail in any one state. In each, # stands for 1 or 2, and @ for a schema.
var randomDDL = []string{
	"CREATE SCHEMA front", "DROP SCHEMA front CASCADE", "ALTER SCHEMA front RENAME TO back", "ALTER SCHEMA back RENAME TO front",
	"CREATE TYPE @.mood AS ENUM ('sad', 'ok')", "ALTER TYPE mood ADD VALUE 'glad#' BEFORE 'ok'", "DROP TYPE mood CASCADE",
	"ALTER TYPE mood RENAME VALUE 'sad' TO 'low'", "ALTER TYPE mood RENAME VALUE 'low' TO 'sad'",
	"CREATE TYPE pair AS (a int, b int)", "ALTER TYPE pair ADD ATTRIBUTE c# int", "ALTER TYPE pair DROP ATTRIBUTE c#",
	"CREATE DOMAIN @.small AS int", "ALTER DOMAIN small ADD CONSTRAINT c CHECK (VALUE < 3)", "ALTER DOMAIN small DROP CONSTRAINT c",
	"CREATE TABLE @.t# (id int PRIMARY KEY, n int); INSERT INTO @.t# VALUES (1, 1), (2, 2)",
	"CREATE TABLE @.t# (id int PRIMARY KEY, n small DEFAULT 2); INSERT INTO @.t# VALUES (1, 2), (2, 1)",
	"CREATE TEMP TABLE t# (id serial PRIMARY KEY, n int)", "DROP TABLE t# CASCADE", "ALTER TABLE t# SET SCHEMA @",
	"ALTER TABLE t1 RENAME TO t2", "ALTER TABLE t2 RENAME TO t1", "ALTER TABLE t# ALTER n SET DEFAULT #",
	"ALTER TABLE t# ADD m mood DEFAULT 'ok'", "ALTER TABLE t# ADD p pair DEFAULT NULL", "ALTER TABLE t# DROP m", "ALTER TABLE t# DROP p",
	"ALTER TABLE t2 ADD CONSTRAINT k FOREIGN KEY (n) REFERENCES t1 ON DELETE CASCADE", "ALTER TABLE t2 DROP CONSTRAINT k",
	"ALTER TABLE t2 ADD CONSTRAINT k FOREIGN KEY (n) REFERENCES t1 ON DELETE SET NULL DEFERRABLE",
	"CREATE UNIQUE INDEX i ON t# (n)", "DROP INDEX i", "COMMENT ON TABLE t# IS '@'",
	"CREATE OR REPLACE VIEW v AS SELECT id, n + # AS n FROM t#", "DROP VIEW v",
	"CREATE ROLE r1", "ALTER ROLE r1 RENAME TO r2", "DROP OWNED BY r#; DROP ROLE r#",
	"GRANT SELECT ON t# TO r#", "REVOKE SELECT ON t# FROM r#", "ALTER VIEW v OWNER TO r#",
}

var probes = []string{
	"SELECT * FROM t1 ORDER BY id", "SELECT t2 FROM t2 WHERE n = 2 ORDER BY id", "SELECT * FROM v ORDER BY id",
	"SELECT enum_range(NULL::mood)", "SELECT 'sad'::mood", "SELECT 5::small", "SELECT ROW(1, 2)::pair", "SELECT 't1'::regclass::oid",
	"INSERT INTO t2 (id) VALUES (3) RETURNING *", "INSERT INTO t1 VALUES (4, 7) RETURNING *",
	"INSERT INTO t1 VALUES (5, 1) ON CONFLICT (n) DO NOTHING RETURNING id",
	"DELETE FROM t1 WHERE id = 1; SELECT * FROM t2 ORDER BY id", "SET CONSTRAINTS k DEFERRED",
	"SET LOCAL ROLE r1; SELECT count(*) FROM t1",
}

// outcome returns the rows of some statements, and their error.
func (s *testSession) outcome(sql string) (lines []string) {
	s.client.onRow = func(row string) { lines = append(lines, row) }
	if err := s.Query(sql); err != nil {
		s.Fail()
		lines = append(lines, err.Error())
	}
	return lines
}

func (s *testSession) probe(sql string) []string {
	defer s.outcome("ROLLBACK")
	return s.outcome("BEGIN; " + sql)
}

// afterRandomDDL calls check after each statement that has succeeded.
func afterRandomDDL(s *testSession, seed uint64, check func(ddl string)) {
	random := rand.New(rand.NewPCG(seed, 0))
	s.expect("SET search_path = front, public")
	for range 300 {
		fill := strings.NewReplacer("#", fmt.Sprint(1+random.IntN(2)), "@", []string{"front", "public"}[random.IntN(2)])
		ddl := fill.Replace(randomDDL[random.IntN(len(randomDDL))])
		if s.outcome(ddl) == nil {
			check(ddl)
		}
	}
}

func TestCachedPlanGivesWhatAFreshOneGives(t *testing.T) {
	for seed := range uint64(2) {
		s := openTestSession(t)
		cache := s.engine.plans
		var plannedAfresh, plannedForCache int64
		afterRandomDDL(s, seed, func(ddl string) {
			for _, sql := range probes {
				before := cache.Planned()
				got := s.probe(sql)
				plannedForCache += cache.Planned() - before

				s.engine.plans = plancache.New(s.engine.Executor)
				want := s.probe(sql)
				plannedAfresh += s.engine.plans.Planned()
				s.engine.plans = cache
				if !slices.Equal(got, want) {
					t.Fatalf("seed %d, after %s: %s gave %q, and %q when planned afresh", seed, ddl, sql, got, want)
				}
			}
		})
		if plannedForCache > plannedAfresh/2 {
			t.Errorf("seed %d: %d of %d statements were planned again", seed, plannedForCache, plannedAfresh)
		}
	}
}

func TestUnrelatedDDLPlansNothingAgain(t *testing.T) {
	s := openTestSession(t)
	other, err := s.engine.Open(t.Context(), Login{Role: schema.SuperuserID, Database: schema.DefaultDatabaseName}, &rowClient{})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	s.expect("CREATE TABLE t (id int PRIMARY KEY)")
	queries := "DELETE FROM t WHERE id = 1; SELECT relname FROM pg_class WHERE oid = 't'::regclass"
	s.expect(queries, "t")
	for ddl, want := range map[string]int64{
		"CREATE TEMP TABLE t (id serial PRIMARY KEY); DROP TABLE t; CREATE TEMP TABLE u (a int)": 0,
		"CREATE TABLE public.unrelated (a int); CREATE ROLE r; CREATE TYPE e AS ENUM ('a')":      0,
		"ALTER TABLE public.t ADD note text":                                                     2,
	} {
		if err := other.Query(ddl); err != nil {
			t.Fatal(err)
		}
		before := s.engine.plans.Planned()
		s.expect(queries, "t")
		if got := s.engine.plans.Planned() - before; got != want {
			t.Errorf("after %s: made %d plans, want %d", ddl, got, want)
		}
	}
}

// systemRows returns the rows that DDL can change, from each table's last index.
func systemRows(t *testing.T, catalog *schema.Catalog) (rows [][]types.Value) {
	ctx := &functions.Context{Catalog: catalog, Database: schema.DefaultDatabase}
	for _, name := range strings.Fields("class attribute attrdef constraint depend description enum index namespace type authid") {
		table := catalog.Lookup(schema.Name{Schema: schema.PGCatalog, Name: "pg_" + name}).(*schema.Table)
		definition := &table.Indexes[len(table.Indexes)-1]
		index, err := catalogs.IndexOf(ctx, table, definition)
		if err != nil {
			t.Fatal(err)
		}
		_ = index.Scan(storage.IDSpan(table.Database, definition.ID), false, func(row []types.Value) error {
			rows = append(rows, row)
			return nil
		})
	}
	return rows
}

func TestKeptCatalogRowsAreThoseComputedAfresh(t *testing.T) {
	type state struct {
		ddl     string
		catalog *schema.Catalog
		rows    [][]types.Value
	}
	var states []state
	s := openTestSession(t)
	afterRandomDDL(s, 1, func(ddl string) {
		catalog := s.engine.Store.Catalog()
		states = append(states, state{ddl, catalog, systemRows(t, catalog)})
	})
	sameRow := func(a, b []types.Value) bool {
		return slices.EqualFunc(a, b, func(x, y types.Value) bool {
			return x.IsNull() == y.IsNull() && (x.IsNull() || types.NaturalOrder.Compare(x, y) == 0)
		})
	}
	for _, kept := range states {
		var objects []schema.Object
		for object := range kept.catalog.Objects() {
			if !schema.IsSystem(object.Head().Schema) {
				object = schema.Copy(object) // which no kept row is known to belong to
			}
			objects = append(objects, object)
		}
		if !slices.EqualFunc(kept.rows, systemRows(t, schema.NewCatalog(objects...)), sameRow) {
			t.Fatalf("the rows differ after %s", kept.ddl)
		}
	}
}
