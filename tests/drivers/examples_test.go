//go:build full

package drivers

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const (
	goFrame = `package main
import ("context"; "fmt"; "github.com/jackc/pgx/v5"; "github.com/jackc/pgx/v5/pgxpool")
func main() {
ctx := context.Background()
%spanic(err)
}`
	javaFrame = "import java.sql.*; class Example { public static void main(String[] args) throws Exception {\n%s} }"
)

// examples gives, by a block's language, the command that runs it.
var examples = map[string]func(t *testing.T, code string) []string{
	"python": func(_ *testing.T, code string) []string { return []string{"/usr/bin/python3", "-uc", code} },
	"js":     func(_ *testing.T, code string) []string { return []string{"node", "--input-type=module", "-e", code} },
	"go": func(t *testing.T, code string) []string {
		program := filepath.Join(t.TempDir(), "example")
		build(t, "go", "go", "build", "-o", program, saveSource(t, "main.go", fmt.Sprintf(goFrame, code)))
		return []string{program}
	},
	"java": func(t *testing.T, code string) []string {
		return []string{"java", "-cp", "/usr/share/java/postgresql.jar", saveSource(t, "Example.java", fmt.Sprintf(javaFrame, code))}
	},
}

func saveSource(t *testing.T, name, code string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var codeBlock = regexp.MustCompile("(?ms)^```([a-z]+)\n(.*?)^```")

func TestManualExamples(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/connecting.md")
	blocks := codeBlock.FindAllStringSubmatch(string(page), -1)
	if len(blocks) != len(examples) {
		t.Fatalf("the page has %d examples, want %d: %v", len(blocks), len(examples), err)
	}
	for _, block := range blocks {
		t.Run(block[1], func(t *testing.T) {
			eddy := harness.StartEddy(t)
			conn := eddy.Connect(t)
			conn.MustExec("CREATE TABLE orders (item text, status text); INSERT INTO orders VALUES ('tea', 'pending')")
			expectLine := follow(t, examples[block[1]](t, strings.ReplaceAll(block[2], "127.0.0.1:5433", eddy.Addr)))
			expectLine("snapshot [[tea,pending]] []")
			conn.MustExec("INSERT INTO orders VALUES ('jam', 'pending')")
			expectLine("diff [[jam,pending]] []")
			conn.MustExec("UPDATE orders SET status = 'sent' WHERE item = 'tea'")
			expectLine("diff [] [[tea,pending]]")
		})
	}
}

// punctuation is where the languages differ in how they print a list.
var punctuation = strings.NewReplacer(" ", "", "'", "", `"`, "")

// follow starts a program that runs until the test ends, and returns the check of its next line.
func follow(t *testing.T, command []string) func(want string) {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "node", []string{"PATH=" + os.Getenv("PATH")}, t.Output() // Node.js finds its modules from there
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it has been killed
	})
	if err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(out)
	return func(want string) {
		t.Helper()
		lines.Scan()
		if punctuation.Replace(lines.Text()) != punctuation.Replace(want) {
			t.Fatalf("got %q, want %q", lines.Text(), want)
		}
	}
}
