//go:build full

package clients

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestEachLibrarysOwnTests(t *testing.T) {
	t.Parallel()
	for library, command := range map[string][]string{
		"go":     {"go", "test", "-tags", "full", "-count=1", "."},
		"python": {python, "-B", "-m", "unittest", "tests/test_asyncio.py"},
		"rust":   {"cargo", "test", "--offline", "--lib", "--target-dir", "target"},
	} {
		env := []string{"DATABASE_URL=" + harness.StartProcess(t).URL()}
		if _, err := runIn(library, env, command...); err != nil {
			t.Error(err)
		}
	}
}

func TestGoLibraryNeedsNeitherCgoNorTheServer(t *testing.T) {
	const format = "{{if not .Standard}}{{.ImportPath}} {{len .CgoFiles}}{{end}}"
	packages, err := exec.Command("go", "-C", folder("go"), "list", "-deps", "-f", format, ".").Output()
	must(t, err)
	for listed := range strings.Lines(string(packages)) {
		if !strings.HasSuffix(listed, " 0\n") || strings.Contains(listed, "eddydb") && !strings.Contains(listed, "clients/go") {
			t.Errorf("it needs %s", listed)
		}
	}
}

func TestExamplesRun(t *testing.T) {
	inEachScene(t, func(t *testing.T, s *scene) {
		expect := func(output *bufio.Scanner, pattern string) {
			t.Helper()
			output.Scan()
			if !regexp.MustCompile(pattern).MatchString(output.Text()) {
				t.Fatalf("an example printed %q, want %s", output.Text(), pattern)
			}
		}
		_, _, output := s.start(t, s.url(), "live")
		live := bufio.NewScanner(output)
		expect(live, "^0 pending")
		_, _, output = s.start(t, s.url(), "changes")
		s.awaitSubscriptions(2)
		s.insert(42)
		expect(live, "^1 pending.*42")
		expect(bufio.NewScanner(output), "^[Ii]nsert.*42.*pending")
	})
}

func TestManualQuotesTheExamples(t *testing.T) {
	manual, err := os.ReadFile("../../docs/clients.md")
	must(t, err)
	words := func(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }
	for library, pattern := range map[string]string{"go": "*/*.go", "python": "*.py", "rust": "*.rs"} {
		files, err := filepath.Glob(filepath.Join(folder(library), "examples", pattern))
		must(t, err)
		var examples string
		for _, file := range files {
			source, err := os.ReadFile(file)
			must(t, err)
			examples += words(source)
		}
		blocks := regexp.MustCompile("(?s)```"+library+"\n(.*?)```").FindAllSubmatch(manual, -1)
		if len(blocks) == 0 {
			t.Errorf("the manual has no example in %s", library)
		}
		for _, block := range blocks {
			if !strings.Contains(examples, words(block[1])) {
				t.Errorf("this is in none of %v:\n%s", files, block[1])
			}
		}
	}
}
