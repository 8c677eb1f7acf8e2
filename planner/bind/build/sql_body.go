package build

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// SQLBody is the body of a routine in SQL, for one set of argument types. Its variables are the routine's inputs.
type SQLBody struct {
	Routine *schema.Routine
	// Name is what the body calls the routine.
	Name   string
	inputs []input
}

type input struct {
	name string
	schema.ValueType
}

// NewSQLBody takes a type for each of the routine's parameters.
func NewSQLBody(routine *schema.Routine, parameters []schema.ValueType) *SQLBody {
	b := &SQLBody{Routine: routine, Name: routine.Name.Name}
	for i, parameter := range routine.Parameters {
		if parameter.Mode.IsInput() {
			b.inputs = append(b.inputs, input{parameter.Name, parameters[i]})
		}
	}
	return b
}

// DeclaredSQLBody is NewSQLBody for a routine that is not polymorphic.
func DeclaredSQLBody(routine *schema.Routine) *SQLBody {
	parameters := make([]schema.ValueType, len(routine.Parameters))
	for i, parameter := range routine.Parameters {
		parameters[i] = schema.PlainType(parameter.Type.Type)
		parameters[i].Domain = parameter.Domain
	}
	return NewSQLBody(routine, parameters)
}

// Parse returns the statements. Those of a standard body know the routine by the Name that it was created with.
func (b *SQLBody) Parse() (nodes []*pg.Node, _ error) {
	standard := b.Routine.Standard
	text := b.Routine.Body
	if standard != nil {
		text = standard.Query
	}
	statements, err := parser.Split(text)
	if err != nil {
		return nil, err
	}
	for _, statement := range statements {
		tree, err := statement.Parse()
		if err != nil {
			return nil, err
		}
		ofPostgres, ok := tree.(*parser.Standard)
		if !ok {
			return nil, sqlerr.Unsupported("one of Eddy's own statements here")
		}
		nodes = append(nodes, ofPostgres.Node)
	}
	if standard == nil {
		return nodes, nil
	}
	definition := nodes[0].GetCreateFunctionStmt()
	b.Name = definition.Funcname[len(definition.Funcname)-1].GetString_().Sval
	return syntax.StandardBody(definition), nil
}

// Body returns what a Request needs for one of the statements.
func (b *SQLBody) Body() *Body {
	return &Body{Find: func(name []string) (*Variable, error) { return b.Find(name), nil }, Conflict: UseColumn}
}

// Find returns the input that a name means, or nil. It may have the routine's name before it, and a field's after it.
func (b *SQLBody) Find(name []string) *Variable {
	if len(name) > 1 && name[0] == b.Name {
		if v := b.findInput(name[1:]); v != nil {
			return v
		}
	}
	return b.findInput(name)
}

func (b *SQLBody) findInput(name []string) *Variable {
	slot := slices.IndexFunc(b.inputs, func(in input) bool { return in.name == name[0] })
	if number, ok := strings.CutPrefix(name[0], "$"); ok && slot < 0 {
		slot, _ = strconv.Atoi(number)
		slot--
	}
	if name[0] == "" || slot < 0 || slot >= len(b.inputs) || len(name) > 2 {
		return nil
	}
	v := &Variable{Slot: slot, ValueType: b.inputs[slot].ValueType, Field: -1}
	if len(name) == 1 || name[1] == "" && v.Type.IsRecord() {
		return v
	}
	v.Field = slices.IndexFunc(v.Type.Fields, func(field types.Field) bool { return field.Name == name[1] })
	if v.Field < 0 {
		return nil
	}
	return v
}
