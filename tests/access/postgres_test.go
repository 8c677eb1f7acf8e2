//go:build full

package access

import (
	"flag"
	"os"
	"os/exec"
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
	if out, err := exec.CommandContext(t.Context(), "psql", "-XAtw", "-c", "SELECT current_user", url).CombinedOutput(); err != nil || string(out) != "postgres\n" {
		t.Fatalf("got %q, %v", out, err)
	}
}
