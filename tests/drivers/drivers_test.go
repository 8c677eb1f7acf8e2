//go:build full

package drivers

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestGo(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	build(t, "go", "go", "build", "-o", bin, "./...")
	for _, driver := range []string{"pgx", "pq", "gorm"} {
		onEachTarget(t, driver, "go", filepath.Join(bin, driver))
	}
}

func TestPython(t *testing.T) {
	t.Parallel()
	for _, driver := range []string{"psycopg2", "psycopg3", "asyncpg", "sqlalchemy", "django"} {
		// Only Debian's own interpreter sees Debian's packages.
		onEachTarget(t, driver, "python", "/usr/bin/python3", "-B", "with_"+driver+".py")
	}
}

func TestNode(t *testing.T) {
	t.Parallel()
	for _, driver := range []string{"pg", "postgres", "knex", "drizzle", "typeorm", "sequelize", "kysely", "pg-boss"} {
		onEachTarget(t, driver, "node", "node", "with-"+driver+".js")
	}
}

func TestPrisma(t *testing.T) {
	t.Parallel()
	onEachTarget(t, "prisma", "node", "node", "with-prisma.js")
}

func TestRuby(t *testing.T) {
	t.Parallel()
	onEachTarget(t, "activerecord", "ruby", "/usr/bin/ruby", "with_active_record.rb")
}

func TestPgTAP(t *testing.T) {
	t.Parallel()
	// The shell takes the argument, which psql would read as a database's name.
	onEachTarget(t, "pgtap", "pgtap", "sh", "-c", "psql --no-psqlrc --quiet --file=with_pgtap.sql")
}

func TestJava(t *testing.T) {
	t.Parallel()
	classes := t.TempDir()
	path := classes
	for _, jar := range []string{"postgresql", "HikariCP", "slf4j-api", "slf4j-nop"} {
		path += ":/usr/share/java/" + jar + ".jar"
	}
	build(t, "java", "javac", "-cp", path, "-d", classes, "WithJdbc.java")
	onEachTarget(t, "jdbc", "java", "java", "-cp", path, "WithJdbc")
}

func build(t *testing.T, dir string, command ...string) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func onEachTarget(t *testing.T, driver, dir string, command ...string) {
	for _, target := range targets {
		t.Run(driver+"/"+target.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
			defer cancel()
			cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{target.name})...)
			cmd.Dir, cmd.Env, cmd.Stderr = dir, target.start(t), t.Output()
			if out, err := cmd.Output(); err != nil || !strings.HasSuffix(string(out), "ok\n") {
				t.Errorf("%s: error %v, output:\n%s", cmd, err, out)
			}
		})
	}
}
