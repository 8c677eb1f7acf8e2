package grammar

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	goparser "go/parser"
	"go/token"
	gotypes "go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// fold lets a field's name in the grammar match its name in Go.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// findings is what the type checker finds in the packages that plan statements.
type findings struct {
	// reads holds "type.field", folded, for each field that they read, itself or through a getter.
	reads map[string]bool
	// strings holds their string constants, but for those in the tables that are under test.
	strings map[string]bool
	// statements holds the statements of PostgreSQL's that they tell apart.
	statements []string
	parser     *gotypes.Package
}

// planningPackages leaves out deparse, which reads fields only to write them out.
var planningPackages = []string{"..", ".", "../syntax", "../reloptions", "../bind/...", "../ddl", "../utility", "../inspect"}

// listedPackage is what go list says of a package.
type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	DepOnly                 bool
}

func listPackages() (packages []listedPackage, _ error) {
	args := append([]string{"list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles,DepOnly"}, planningPackages...)
	listed, err := exec.Command("go", args...).Output()
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(listed))
	for decoder.More() {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

var checkedSource = sync.OnceValues(func() (*findings, error) {
	packages, err := listPackages()
	if err != nil {
		return nil, err
	}
	exports := map[string]string{}
	for _, p := range packages {
		exports[p.ImportPath] = p.Export
	}
	fileSet := token.NewFileSet()
	imports := importer.ForCompiler(fileSet, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	s := &findings{reads: map[string]bool{}, strings: map[string]bool{}}
	for _, p := range packages {
		if p.DepOnly {
			continue
		}
		if err := s.check(p, fileSet, imports); err != nil {
			return nil, err
		}
	}
	s.parser, err = imports.Import("github.com/eddydb/eddy/sql/parser")
	return s, err
})

func (s *findings) check(p listedPackage, fileSet *token.FileSet, imports gotypes.Importer) error {
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := goparser.ParseFile(fileSet, filepath.Join(p.Dir, name), nil, 0)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	info := &gotypes.Info{Selections: map[*ast.SelectorExpr]*gotypes.Selection{}}
	config := gotypes.Config{Importer: imports}
	if _, err := config.Check(p.ImportPath, fileSet, files, info); err != nil {
		return err
	}
	for i, file := range files {
		if p.GoFiles[i] != "grammar.go" {
			s.note(file, info)
		}
	}
	return nil
}

func (s *findings) note(file *ast.File, info *gotypes.Info) {
	written := map[ast.Expr]bool{}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				written[target] = true
			}
		case *ast.BasicLit:
			text := strings.Trim(n.Value, `"`)
			s.strings[text] = true
			for word := range strings.FieldsSeq(text) {
				for _, synonym := range strings.Split(word, "/")[1:] {
					s.strings[synonym] = true
				}
			}
		case *ast.SelectorExpr:
			for _, prefix := range []string{"Node_", "Get"} {
				kind, isNode := strings.CutPrefix(n.Sel.Name, prefix)
				kind = strings.Replace(kind, "Tsconfiguration", "TSConfiguration", 1) // as its message is named
				if isNode && descriptorOf(kind) != nil && strings.HasSuffix(kind, "Stmt") {
					s.statements = append(s.statements, kind)
				}
			}
			if selection := info.Selections[n]; selection != nil && !written[n] {
				s.reads[fold(ownerOf(selection)+"."+strings.TrimPrefix(n.Sel.Name, "Get"))] = true
			}
		}
	}
}

// ownerOf returns the name of the type that declares what is selected, which may be an embedded one.
// It is empty for an interface literal, through which any node's getter can be called.
func ownerOf(selection *gotypes.Selection) string {
	pointee := func(t gotypes.Type) gotypes.Type {
		if pointer, ok := t.(*gotypes.Pointer); ok {
			return pointer.Elem()
		}
		return t
	}
	owner, path := pointee(selection.Recv()), selection.Index()
	for _, i := range path[:len(path)-1] {
		owner = pointee(owner.Underlying().(*gotypes.Struct).Field(i).Type())
	}
	if named, ok := owner.(*gotypes.Named); ok {
		// A oneof's member, such as A_Const_Sval.Sval, is a field of its message.
		return strings.TrimSuffix(named.Obj().Name(), "_"+selection.Obj().Name())
	}
	if gotypes.IsInterface(owner) {
		return ""
	}
	return "struct"
}

func sourceOfPlanner(t *testing.T) *findings {
	s, err := checkedSource()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func descriptorOf(kind string) protoreflect.MessageDescriptor {
	return pg.File_pg_query_proto.Messages().ByName(protoreflect.Name(kind))
}

func TestEveryAcceptedFieldIsRead(t *testing.T) {
	s := sourceOfPlanner(t)
	for kind, spec := range grammar {
		for field := range strings.FieldsSeq(spec.read + " " + spec.inert) {
			if descriptorOf(kind).Fields().ByName(protoreflect.Name(field)) == nil {
				t.Errorf("%s has no field %s", kind, field)
			}
		}
		for field := range strings.FieldsSeq(spec.read) {
			if !s.reads[fold(kind+"."+field)] && !s.reads[fold("."+field)] {
				t.Errorf("%s.%s is accepted and never read", kind, field)
			}
		}
	}
}

func TestEveryAcceptedOptionIsNamed(t *testing.T) {
	// The session takes these as the settings of their names, and FORCE is the only option of its statement.
	// A moving aggregate's are read as the others with a prefix. No extension needs another, so CASCADE has no effect.
	passedOn := strings.Fields(transactionOptionNames + " force mfinalfunc_extra mfinalfunc_modify cascade")
	s := sourceOfPlanner(t)
	for place, options := range optionLists {
		for option := range strings.FieldsSeq(options) {
			if !s.strings[option] && !slices.Contains(passedOn, option) {
				t.Errorf("the option %s in %s is accepted and never named", option, place)
			}
		}
	}
}

func TestEveryPlannedStatementIsInTheGrammar(t *testing.T) {
	planned := sourceOfPlanner(t).statements
	for _, kind := range planned {
		if _, listed := grammar[kind]; !listed {
			t.Errorf("%s is planned, and would then be refused", kind)
		}
	}
	for kind := range grammar {
		if strings.HasSuffix(kind, "Stmt") && kind != "ReplicaIdentityStmt" && !slices.Contains(planned, kind) {
			t.Errorf("%s is accepted and never planned", kind)
		}
	}
}

func TestEveryFieldOfEddysStatementsIsRead(t *testing.T) {
	s := sourceOfPlanner(t)
	scope := s.parser.Scope()
	tree := scope.Lookup("Tree").Type().Underlying().(*gotypes.Interface)
	statements := 0
	for _, name := range scope.Names() {
		declared, isType := scope.Lookup(name).(*gotypes.TypeName)
		if !isType || !gotypes.Implements(gotypes.NewPointer(declared.Type()), tree) {
			continue
		}
		statements++
		for field := range declared.Type().Underlying().(*gotypes.Struct).Fields() {
			if !s.reads[fold(name+"."+field.Name())] {
				t.Errorf("%s.%s is parsed and never read", name, field.Name())
			}
		}
	}
	if statements == 0 {
		t.Error("found no statements")
	}
}

// setField gives a field some value other than its default.
func setField(message protoreflect.Message, field protoreflect.FieldDescriptor) {
	scalars := map[protoreflect.Kind]any{
		protoreflect.BoolKind: true, protoreflect.StringKind: "x", protoreflect.EnumKind: protoreflect.EnumNumber(1),
		protoreflect.Int32Kind: int32(1), protoreflect.Int64Kind: int64(1), protoreflect.Uint32Kind: uint32(1),
	}
	switch {
	case field.IsList():
		message.Mutable(field).List().AppendMutable()
	case field.Message() != nil:
		message.Mutable(field)
	default:
		message.Set(field, protoreflect.ValueOf(scalars[field.Kind()]))
	}
}

// Each kind of node that the parser has is tried, alone and deep in a statement, and so is each of its fields.
func TestAllElseIsRefused(t *testing.T) {
	expectRefused := func(what string, node *pg.Node) {
		nested := &pg.Node{Node: &pg.Node_ExplainStmt{ExplainStmt: &pg.ExplainStmt{Query: pg.MakeListNode([]*pg.Node{node})}}}
		for _, tree := range []*pg.Node{node, nested} {
			if err := Check(tree, nil, true); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
				t.Errorf("%s: got %v", what, err)
			}
		}
	}
	kinds := descriptorOf("Node").Fields()
	for i := range kinds.Len() {
		kind, fields := string(kinds.Get(i).Message().Name()), kinds.Get(i).Message().Fields()
		fresh := func() (*pg.Node, protoreflect.Message) {
			node := &pg.Node{}
			return node, node.ProtoReflect().Mutable(kinds.Get(i)).Message()
		}
		spec, listed := grammar[kind]
		if !listed || kind == "DefElem" { // an option is in no list here
			node, _ := fresh()
			expectRefused(kind, node)
			continue
		}
		accepted := strings.Fields(spec.read + " " + spec.inert + " location")
		for j := range fields.Len() {
			if name := string(fields.Get(j).Name()); !slices.Contains(accepted, name) {
				node, message := fresh()
				setField(message, fields.Get(j))
				expectRefused(kind+"."+name, node)
			}
		}
	}
}
