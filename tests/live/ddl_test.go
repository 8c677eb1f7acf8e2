package live_test

import (
	"fmt"
	"testing"
)

const userTypes = `CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN small AS int; CREATE DOMAIN tiny AS small;
	CREATE TYPE pair AS (a tiny, b int); CREATE VIEW typed AS SELECT n::tiny FROM item`

func TestDDLOnOtherObjectsDoesNotRunAQuery(t *testing.T) {
	f := start(t, itemTable+"; "+userTypes)
	queries := []string{
		"SELECT n FROM item",
		"SELECT n, 'sad'::mood FROM item",
		"SELECT n::tiny, (n, 1)::pair FROM item",
		"SELECT n FROM item WHERE 'item'::regclass::oid > 0",
		"TABLE typed",
	}
	for _, query := range queries {
		f.MustExec("SUBSCRIBE " + query)
	}
	builtin := f.Value("SUBSCRIBE SELECT name FROM eddy.tasks")
	other := f.connect()
	other.MustExec("CREATE TEMP TABLE item (n int)")
	other.MustExec("DROP TABLE item")
	f.fetch(builtin)
	f.ExpectRows("SELECT runs FROM eddy.subscriptions WHERE id = "+builtin, "1")
	for _, ddl := range []string{
		"CREATE TABLE other (m mood)",
		"CREATE TYPE color AS ENUM ('red')",
		"CREATE ROLE somebody",
		"CREATE SCHEMA elsewhere",
		"GRANT SELECT ON other TO somebody",
		"DROP TABLE other",
	} {
		other.MustExec(ddl)
	}
	f.MustExec(bump)
	for i := range queries {
		f.expectWork(fmt.Sprint(i+1), "incremental|1|1")
	}
}

func TestDDLOnATypeBeneathANamedOneRunsAQuery(t *testing.T) {
	for _, query := range []string{"SELECT n::tiny FROM item", "SELECT (n, 1)::pair FROM item", "TABLE typed"} {
		f := start(t, itemTable+"; "+userTypes)
		f.MustExec("SUBSCRIBE (snapshot = off) " + query)
		f.MustExec("ALTER DOMAIN small ADD CONSTRAINT positive CHECK (VALUE > 0)")
		f.ExpectError("23514", "FETCH SUBSCRIPTION 1")
		f.MustExec("ALTER DOMAIN small DROP CONSTRAINT positive")
		f.expect("1")
	}
}

func TestQueryRecoversWhenADroppedTypeIsMadeAgain(t *testing.T) {
	f := start(t, itemTable+"; CREATE DOMAIN small AS int")
	f.MustExec("SUBSCRIBE (snapshot = off) SELECT n::small FROM item")
	f.MustExec("DROP DOMAIN small")
	f.ExpectError("42704", "FETCH SUBSCRIPTION 1")
	f.MustExec("CREATE DOMAIN small AS int")
	f.expect("1")
	f.MustExec("ALTER DOMAIN small ADD CHECK (VALUE > 0)")
	f.ExpectError("23514", "FETCH SUBSCRIPTION 1")
}
