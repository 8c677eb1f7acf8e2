package sql

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/tests/harness"
)

func in(server harness.Endpoint, database string) harness.Endpoint {
	server.Database = database
	return server
}

func TestDatabasesAreSeparateAndDurable(t *testing.T) {
	server := harness.StartEddy(t)
	first := server.Connect(t)
	first.MustExec("CREATE DATABASE shop TEMPLATE template0 ENCODING 'UTF8'")
	first.ExpectError("42P04", "CREATE DATABASE shop")
	first.ExpectError("25001", "SELECT 1; CREATE DATABASE other")
	first.ExpectError("3D000", "DROP DATABASE other")
	first.MustExec("DROP DATABASE IF EXISTS other")
	first.MustExec("CREATE TABLE t AS SELECT 'first' AS s; DROP SCHEMA public CASCADE")
	shop := in(server.Endpoint, "shop").Connect(t)
	shop.MustExec("ENABLE CDC")
	shop.MustExec("CREATE TABLE t AS SELECT $1::text AS s", "shop")
	shop.MustExec("CREATE SCHEMA s; CREATE VIEW s.v AS SELECT * FROM t; COMMENT ON VIEW s.v IS 'kept'")
	shop.ExpectError("55006", "DROP DATABASE shop")

	server.Restart()
	first, shop = server.Connect(t), in(server.Endpoint, "shop").Connect(t)
	first.ExpectError("3F000", "CREATE TABLE t ()")
	first.ExpectRows("SELECT count(*) FROM eddy.changes", "0")
	shop.ExpectRows("SELECT s, current_database(), obj_description('s.v'::regclass) FROM shop.s.v", "shop|shop|kept")
	shop.ExpectRows("SELECT table_name, op, new_row->>'s' FROM eddy.changes", "t|insert|shop")
}

func TestEachDatabaseRunsTasksAndTrimsItsLog(t *testing.T) {
	server := harness.StartEddy(t)
	server.Connect(t).MustExec("CREATE DATABASE shop")
	shop := in(server.Endpoint, "shop").Connect(t)
	shop.MustExec("CREATE TABLE t (s text); ENABLE CDC WITH (capacity = 1)")
	shop.MustExec("SCHEDULE 'fill' EVERY 1 HOUR " +
		"AS 'CREATE TEMP TABLE scratch AS SELECT current_database(); INSERT INTO t SELECT * FROM scratch'")
	for run := 1; run <= 2; run++ {
		shop.MustExec("ALTER SCHEDULE 'fill' RUN NOW")
		shop.AwaitRows("SELECT count(*) FROM t WHERE s = 'shop'", fmt.Sprint(run))
	}
	shop.AwaitRows("SELECT seq FROM eddy.changes", "2")
}

func TestDropDatabaseRemovesAllThatRunsInIt(t *testing.T) {
	fs := vfs.NewMem()
	server := harness.StartEddy(t, harness.WithFS(fs))
	admin := server.Connect(t)
	admin.MustExec("CREATE DATABASE shop")
	shop := in(server.Endpoint, "shop").Connect(t)
	for _, sql := range []string{
		"CREATE TABLE t (id serial)", "INSERT INTO t DEFAULT VALUES", "CREATE TEMP TABLE scratch ()",
		"SUBSCRIBE (name = 'rows') SELECT * FROM t", "SUBSCRIBE TO t", "CREATE SINK out TO 'stdout'",
		"SCHEDULE 'react' ON CHANGE OF t AS 'SELECT 1'", "BEGIN", "INSERT INTO t DEFAULT VALUES",
	} {
		shop.MustExec(sql)
	}
	admin.MustExec("DROP DATABASE shop WITH (FORCE)")
	if _, err := shop.Try("COMMIT"); err == nil {
		t.Error("the session outlived its database")
	}
	if _, err := pgx.Connect(t.Context(), in(server.Endpoint, "shop").URL()); harness.SQLState(err) != "3D000" {
		t.Errorf("connecting to the dropped database: %v", err)
	}
	server.Stop()
	expectNothingStored(t, fs)
}

// expectNothingStored fails on any object, and any data key but the server's own counters.
func expectNothingStored(t *testing.T, fs vfs.FS) {
	store, err := storage.Open(storage.Options{Dir: "data", FS: fs, Clock: clockwork.NewRealClock(), Logger: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	view := store.LatestView()
	for object := range view.Catalog.Objects() {
		if object.Head().ID >= schema.FirstUserID {
			t.Errorf("left over: %#v", object)
		}
	}
	data := storage.Span{
		Start: storage.AppendPrefix(nil, schema.Shared, schema.SubscriptionIDs+1), End: storage.AppendPrefix(nil, math.MaxUint32, 0),
	}
	err = view.Scan(data, false, func(key, _ []byte) error { return fmt.Errorf("left over: key %x", key) })
	view.Close()
	if err := errors.Join(err, store.Close()); err != nil {
		t.Error(err)
	}
}

func TestTemporaryTablesArePrivate(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec("ENABLE CDC")
	a.MustExec("CREATE TABLE t AS SELECT 'shared' AS s")
	a.MustExec("CREATE TEMP TABLE t AS SELECT 'a' AS s")
	a.ExpectRows("SELECT s FROM t", "a")
	b.ExpectRows("SELECT s FROM t", "shared")
	theirs := a.Value("SELECT (current_schemas(true))[1]")
	b.ExpectError("42P01", "SELECT * FROM "+theirs+".t")
	b.MustExec("SET search_path = " + theirs + ", public")
	b.ExpectRows("SELECT s FROM t", "shared")
	b.MustExec("CREATE TEMP TABLE t AS SELECT 'b' AS s")
	b.ExpectRows("SELECT s FROM t", "b")
	b.ExpectRows("SELECT new_row->>'s' FROM eddy.changes", "shared")

	oid := a.Value("SELECT 't'::regclass::oid")
	b.ExpectRows("SELECT "+oid+"::regclass", theirs+".t")
	a.Disconnect()
	b.AwaitRows("SELECT "+oid+"::regclass", oid)
}

func TestDropSeesAViewNewerThanItsSnapshot(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec("CREATE TABLE t (id int)")
	a.MustExec("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	b.MustExec("CREATE VIEW v AS SELECT * FROM t")
	a.ExpectError("40001", "DROP TABLE t")
}

func TestDropSchemaWaitsForATableBeingCreated(t *testing.T) {
	server := harness.StartEddy(t)
	a, b := server.Connect(t), server.Connect(t)
	a.MustExec("CREATE SCHEMA s")
	a.MustExec("BEGIN; CREATE TABLE s.t ()")
	drop := b.StartBlocked("DROP SCHEMA s")
	a.MustExec("COMMIT")
	drop.ExpectError("2BP01")
}

func TestViewsThatDoubleAreRefused(t *testing.T) {
	c := harness.StartEddy(t).Connect(t)
	c.MustExec("CREATE VIEW v0 AS SELECT 1 AS a")
	for n := 1; ; n++ {
		define := fmt.Sprintf("CREATE VIEW v%d AS TABLE v%d UNION TABLE v%[2]d", n, n-1)
		if 2<<n-2 > lookup.MaxViewUses {
			c.ExpectError("54001", define)
			return
		}
		c.MustExec(define)
	}
}
