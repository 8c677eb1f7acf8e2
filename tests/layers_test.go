package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/eddydb/eddy/"

// layers gives each top-level folder its height. A folder may import itself and lower ones.
var layers = map[string]int{
	"tests":         9,
	"cmd":           8,
	"server":        7,
	"wire":          6,
	"engine":        5,
	"subscriptions": 4,
	"scheduler":     4,
	"executor":      3,
	"planner":       2,
	"storage":       1,
	"sql":           0,
	"clients":       0,
}

// sourceImport is one import of one file that is not a test.
type sourceImport struct{ file, imported string }

func sourceImports(t *testing.T) []sourceImport {
	var imports []sourceImport
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && file != "." && (entry.Name() == "testdata" || entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			if err != nil {
				return err
			}
			imports = append(imports, sourceImport{file, imported})
		}
		return nil
	})
	if err != nil || len(imports) == 0 {
		t.Fatalf("found %d imports, error %v", len(imports), err)
	}
	return imports
}

func topFolder(file string) string {
	folder, _, _ := strings.Cut(file, "/")
	return folder
}

func within(pkg, root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") }

func TestImportsPointDown(t *testing.T) {
	for _, i := range sourceImports(t) {
		from := topFolder(i.file)
		height, placed := layers[from]
		if !placed {
			t.Fatalf("%s is in no layer", i.file)
		}
		if pkg, ours := strings.CutPrefix(i.imported, module); ours {
			if to := topFolder(pkg); to != from && layers[to] >= height {
				t.Errorf("%s imports %s, which is not below %s", i.file, pkg, from)
			}
		}
	}
}

func TestDependenciesStayBehindOnePackage(t *testing.T) {
	const fileSystem = "github.com/cockroachdb/pebble/vfs" // a parameter of the whole server
	imports := sourceImports(t)
	for _, dependency := range []string{
		"github.com/cockroachdb/pebble",
		"github.com/jackc/pgproto3/v2",
		"github.com/robfig/cron/v3",
	} {
		importers := map[string]bool{}
		for _, i := range imports {
			if within(i.imported, dependency) && !within(i.imported, fileSystem) {
				importers[path.Dir(i.file)] = true
			}
		}
		if len(importers) != 1 {
			t.Errorf("%s is imported by %v, want one package", dependency, slices.Sorted(maps.Keys(importers)))
		}
	}
}

func TestParseTreesStopAtThePlanner(t *testing.T) {
	for _, i := range sourceImports(t) {
		if within(i.imported, "github.com/pganalyze/pg_query_go/v5") && !within(i.file, "sql/parser") && !within(i.file, "planner") {
			t.Errorf("%s imports %s", i.file, i.imported)
		}
	}
}
