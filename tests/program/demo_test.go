package program

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestDemo(t *testing.T) { tryDemo(t, harness.Binary(t)) }

// tryDemo runs "eddy demo" as a newcomer would: with nothing else installed, and joining in.
func tryDemo(t *testing.T, binary string) {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	demo, dir := exec.CommandContext(ctx, binary, "demo"), t.TempDir()
	demo.Dir, demo.Stderr = dir, t.Output()
	demo.Env = []string{"TMPDIR=" + dir, "EDDY_LISTEN=another server's", "PGDATABASE=another"}
	output, err := demo.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	} else if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(output)
	await := func(pattern string) []string {
		t.Helper()
		for wanted := regexp.MustCompile(pattern); lines.Scan(); {
			if match := wanted.FindStringSubmatch(lines.Text()); match != nil {
				return match
			}
		}
		t.Fatalf("the demo ended (%v) without printing %s", demo.Wait(), pattern)
		return nil
	}
	page, err := http.Get(await(`Console: +(http://127\.0\.0\.1:\d+/)$`)[1])
	if err != nil {
		t.Fatal(err)
	}
	page.Body.Close()
	if page.StatusCode != http.StatusOK || !strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
		t.Errorf("the console gives %s, as %s", page.Status, page.Header.Get("Content-Type"))
	}
	port := await(`psql -h 127\.0\.0\.1 -p (\d+) -U postgres`)[1]
	await(`\+ Coffee beans +\d+ +\d+\.\d0$`)
	await(`^ *\d+  - \w`) // an order of the shop's own

	visitor := harness.Endpoint{Addr: "127.0.0.1:" + port, Database: "postgres"}.Connect(t)
	visitor.MustExec("INSERT INTO products VALUES (6, 'Samovar', 100); INSERT INTO orders (product_id, quantity) VALUES (6, 3)")
	await(`\+ Samovar +1 +300\.00$`)
	visitor.ExpectRows("SELECT mode FROM eddy.subscriptions", "incremental")
	visitor.MustExec("ALTER SCHEDULE 'ship orders' RUN NOW; ALTER SCHEDULE 'forget old orders' RUN NOW")
	visitor.AwaitRows("SELECT count(*) FROM eddy.tasks WHERE run_count > 0 AND last_error IS NULL", "3")
	visitor.MustExec("DROP TABLE orders")
	await("The query is failing: .*orders")

	if err := demo.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	} else if err := demo.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v (%v)", left, err)
	}
}
