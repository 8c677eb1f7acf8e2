package tests

import (
	"maps"
	"path"
	"slices"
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
	for _, file := range goFiles(t) {
		if file.isTest() {
			continue
		}
		for _, spec := range file.Imports {
			imports = append(imports, sourceImport{file.path, strings.Trim(spec.Path.Value, `"`)})
		}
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

func TestWireHasOnlyProtocols(t *testing.T) {
	for _, i := range sourceImports(t) {
		pkg := strings.TrimPrefix(i.imported, module)
		runsStatements := within(pkg, "executor") || within(pkg, "planner") && pkg != "planner/plan" || pkg == "engine/commands"
		if within(i.file, "wire") && runsStatements {
			t.Errorf("%s imports %s, and should go through engine", i.file, pkg)
		}
	}
}
