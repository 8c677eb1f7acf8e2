package tests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// goFile is a parsed file, whose path is relative to the project's root.
type goFile struct {
	*ast.File
	path      string
	positions *token.FileSet
}

func (f goFile) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }

func goFiles(t *testing.T) (files []goFile) {
	positions := token.NewFileSet()
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") {
			return nil
		}
		parsed, err := parser.ParseFile(positions, path.Join("..", name), nil, parser.ParseComments|parser.SkipObjectResolution)
		files = append(files, goFile{File: parsed, path: name, positions: positions})
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files, error %v", len(files), err)
	}
	return files
}

func TestEveryPackageHasADocFile(t *testing.T) {
	documented := map[string]bool{}
	for _, file := range goFiles(t) {
		folder, name := path.Split(file.path)
		documented[folder] = documented[folder] || name == "doc.go" && file.Doc != nil
	}
	for folder, found := range documented {
		isSample := strings.Contains(folder, "/examples/") || strings.HasPrefix(folder, "tests/drivers/go/")
		if !found && !isSample {
			t.Errorf("%s has no doc.go", folder)
		}
	}
}

func TestIfHeadersHoldOnlyWhatTheyTest(t *testing.T) {
	for _, file := range goFiles(t) {
		for node := range ast.Preorder(file.File) {
			if statement, ok := node.(*ast.IfStmt); ok && hidesAStep(statement) {
				t.Errorf("%s: the header of this if hides a step", file.positions.Position(statement.Pos()))
			}
		}
	}
}

// hidesAStep allows one expression whose results are declared for the if, of which it tests one, or are all tested.
func hidesAStep(statement *ast.IfStmt) bool {
	if statement.Init == nil {
		return false
	}
	assignment, ok := statement.Init.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) != 1 {
		return true
	}
	tested := map[string]bool{}
	for node := range ast.Preorder(statement.Cond) {
		if name, ok := node.(*ast.Ident); ok {
			tested[name.Name] = true
		}
	}
	testsAny := false
	for _, target := range assignment.Lhs {
		name, ok := target.(*ast.Ident)
		if !ok || assignment.Tok != token.DEFINE && name.Name != "_" && !tested[name.Name] {
			return true
		}
		testsAny = testsAny || tested[name.Name]
	}
	return !testsAny
}
