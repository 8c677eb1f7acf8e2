//go:build full

package access

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

var rewrite = flag.Bool("rewrite", false, "record the scripts' outcomes from PostgreSQL")

func TestRecordings(t *testing.T) {
	server := harness.StartPostgres(t)
	admin := server.Connect(t)
	forEachScript(t, func(t *testing.T, path string) {
		got := play(t, server, path, pgx.QueryExecModeSimpleProtocol)
		if !*rewrite {
			compare(t, path, got)
		} else if err := os.WriteFile(path, []byte(strings.Join(got, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		admin.MustExec("DROP DATABASE shop WITH (FORCE)")
		for _, role := range admin.Rows("SELECT quote_ident(rolname) FROM pg_roles WHERE oid >= 16384") {
			admin.MustExec("DROP ROLE " + role[0])
		}
	})
}

func TestPsqlBindsTheChannel(t *testing.T) {
	_, url := startWithTLS(t)
	out, err := exec.CommandContext(t.Context(), "psql", "-XAtw", "-c", "SELECT current_user", url).CombinedOutput()
	if err != nil || string(out) != "postgres\n" {
		t.Fatalf("got %q, %v", out, err)
	}
}

// What psql and pg_dump show of roles and grants is the same on both servers.
func TestToolsShowPrivileges(t *testing.T) {
	var outputs []string
	for _, server := range []harness.Endpoint{harness.StartPostgres(t), harness.StartEddy(t).Endpoint} {
		admin := server.Connect(t)
		admin.MustExec(`CREATE USER seller CREATEDB; CREATE ROLE buyers ROLE seller; GRANT CREATE ON SCHEMA public TO seller;
			CREATE SCHEMA stall AUTHORIZATION seller CREATE TABLE goods (id serial) CREATE VIEW offers WITH (security_invoker = true) AS
				SELECT id FROM goods;
			GRANT USAGE ON SCHEMA stall TO PUBLIC; GRANT SELECT ON stall.offers TO buyers WITH GRANT OPTION;
			REVOKE TRUNCATE ON stall.goods FROM seller;
			GRANT USAGE ON stall.goods_id_seq TO buyers; ALTER DEFAULT PRIVILEGES FOR ROLE seller IN SCHEMA stall GRANT SELECT
				ON TABLES TO buyers`)
		psql := exec.CommandContext(t.Context(), "psql", "-X", "-c", `\du seller|buyers`, "-c", `\dp stall.*`, "-c", `\ddp`, "-c",
			`\dn+ stall`, server.URL())
		shown, psqlErr := psql.CombinedOutput()
		dumped, dumpErr := exec.CommandContext(t.Context(), "pg_dump", "--schema-only", server.URL()).CombinedOutput()
		if err := errors.Join(psqlErr, dumpErr); err != nil {
			t.Fatalf("%v\n%s%s", err, shown, dumped)
		}
		outputs = append(outputs, string(shown)+strings.Join(aboutAccess.FindAllString(string(dumped), -1), "\n"))
		admin.MustExec("DROP OWNED BY buyers; DROP OWNED BY seller; DROP ROLE seller, buyers")
	}
	if outputs[0] != outputs[1] || !strings.Contains(outputs[0], "WITH GRANT OPTION;") {
		t.Errorf("PostgreSQL:\n%s\nEddy:\n%s", outputs[0], outputs[1])
	}
}

var aboutAccess = regexp.MustCompile(`(?m)^.*(GRANT|REVOKE|OWNER TO|security_).*$`)
