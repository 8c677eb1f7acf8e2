package program

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const wantedTypes = `// Written by "eddy types" from the schema api. Do not edit.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json }

export interface Api {
  queries: {
    "a b": { args: Record<string, never>; row: { "a b": Json | null } }
    issues: { args: { project: number | null; since?: string | null }; row: { id: string; state: "open" | "\"no\"" | null } }
    split: { args: { n: number | string | null }; row: { half: string | null; column2: boolean | null } }
  }
  calls: {
    "a b": { args: Record<string, never>; result: Json | null }
    close: { args: { id: number | null }; result: null } | { args: { ids: number[] | null }; result: Array<number | null> }
    issues: { args: { project: number | null; since?: string | null }; result: Array<{ id: string; state: "open" | "\"no\"" | null }> }
    split: { args: { n: number | string | null }; result: { half: string | null; column2: boolean | null } | null }
  }
}
`

func TestTypesDescribeTheAPI(t *testing.T) {
	t.Parallel()
	eddy := harness.StartEddy(t)
	expectCommand(t, 1, "no schema api", "types", "--server", eddy.URL())
	eddy.Connect(t).MustExec(`
		CREATE SCHEMA api; CREATE ROLE member;
		CREATE TYPE state AS ENUM ('open', '"no"'); CREATE DOMAIN key AS int;
		CREATE TABLE issues (id bigint PRIMARY KEY, state state);
		CREATE FUNCTION api.issues(project key, since timestamptz DEFAULT NULL) RETURNS SETOF issues STABLE LANGUAGE sql AS 'TABLE issues';
		CREATE FUNCTION api.close(id int) RETURNS void LANGUAGE sql AS '';
		CREATE FUNCTION api.close(ids int[]) RETURNS SETOF int LANGUAGE sql AS 'SELECT 1';
		CREATE FUNCTION api.split(n numeric, OUT half numeric, OUT bool) IMMUTABLE LANGUAGE sql AS 'SELECT n / 2, true';
		CREATE FUNCTION api."a b"() RETURNS jsonb STABLE RETURN '1'::jsonb;
		CREATE FUNCTION api.unnamed(int) RETURNS int RETURN 1;
		CREATE FUNCTION api.private() RETURNS int RETURN 1; REVOKE ALL ON FUNCTION api.private FROM PUBLIC;
		CREATE PROCEDURE api.procedure() LANGUAGE sql AS ''`)
	expectCommand(t, 0, "private: { args", "types", "--server", eddy.URL())
	expectCommand(t, 1, `role "nobody" does not exist`, "types", "--server", eddy.URL(), "--role", "nobody")
	file := filepath.Join(t.TempDir(), "api.ts")
	expectCommand(t, 0, "", "types", "--server", eddy.URL(), "--role", "member", "--to", file)
	got, err := os.ReadFile(file)
	if err != nil || string(got) != wantedTypes {
		t.Errorf("got %s, %v", got, err)
	}
}
