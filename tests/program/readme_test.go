//go:build full

package program

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

var (
	consoleBlock   = regexp.MustCompile("(?s)```console\n(.*?)```")
	trailingSpaces = regexp.MustCompile(`(?m) +$`)
)

func TestReadmeExample(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	block := consoleBlock.FindSubmatch(readme)
	if block == nil {
		t.Fatal("the README has no console block")
	}
	var typed, want string
	for line := range strings.Lines(string(block[1])) {
		if input, ok := strings.CutPrefix(line, "=> "); ok {
			typed += input
		} else {
			want += line
		}
	}
	psql := exec.CommandContext(t.Context(), "psql", "--no-psqlrc", harness.StartProcess(t).URL())
	psql.Stdin = strings.NewReader(typed)
	out, err := psql.CombinedOutput()
	if got := trailingSpaces.ReplaceAllString(string(out), ""); err != nil || got != want {
		t.Fatalf("psql ended with %v and printed:\n%s\nThe README shows:\n%s", err, got, want)
	}
}
