package interpreter

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Function is a body that is compiled for one signature.
type Function struct {
	*plpgsql.Function
	routine *schema.Routine
	// label names it in an error's context.
	label string
	// statements has the SQL by its ID, and targets the variables by slot. Both are filled in as they are needed.
	statements []*spi.Statement
	targets    []*target
	// inputs has the slot of each argument.
	inputs  []int
	result  *spi.Target
	fetched spi.RowTypeCache
	// These are for the values that statements take, such as a condition.
	boolean, integer *spi.Target

	// reads and searchPath are what the types of its variables depend on.
	reads      *schema.Reads
	searchPath []string
}

// Purpose says why a body is compiled.
type Purpose uint8

// The purposes.
const (
	// Calling leaves the SQL in the body unchecked until it runs.
	Calling Purpose = iota
	// Validating makes the checks of plpgsql.extra_warnings too.
	Validating
	// Inline is for DO.
	Inline
)

// Compile parses a body. Unless it is for Calling, an error may have a position in the body.
func Compile(c *spi.Call, signature spi.Signature, purpose Purpose) (*Function, error) {
	routine := signature.Routine
	request := c.Host().Request(parser.Embedded(""))
	f := &Function{routine: routine, label: routine.Name.Name, result: signature.ResultTarget(), searchPath: request.SearchPath}
	if purpose != Inline {
		f.label = request.Catalog.RoutineLabel(routine, request.SearchPath)
	}
	request.Catalog, f.reads = request.Catalog.Record()
	defer f.reads.Stop()

	options := optionsFor(c.Host().Settings().PLpgSQL, purpose)
	parsed, line, err := plpgsql.Parse(plpgsql.Signature{Routine: routine, Parameters: signature.Parameters, Result: signature.Result},
		declaredTypes{request, signature.Collation}, options)
	if err != nil {
		return nil, compileError(sqlerr.From(err), routine, line, purpose)
	}
	for _, warning := range parsed.Warnings {
		if err := c.Host().Notice(settings.Warning, warning.InQuery(routine.Body)); err != nil {
			return nil, err
		}
	}
	f.Function = parsed
	for slot, parameter := range routine.Parameters {
		if parameter.Mode.IsInput() {
			f.inputs = append(f.inputs, slot)
		}
	}
	f.statements = make([]*spi.Statement, parsed.Queries)
	f.targets = make([]*target, len(parsed.Variables))
	f.boolean = spi.NewTarget(types.Bool)
	f.integer = spi.NewTarget(types.Int4)
	return f, nil
}

func optionsFor(values settings.PLpgSQL, purpose Purpose) plpgsql.Options {
	return plpgsql.Options{
		Conflict:          values.VariableConflict,
		PrintStrictParams: values.PrintStrictParams,
		CheckSyntax:       purpose != Calling,
		WarnOfShadowing:   purpose == Validating && values.ExtraWarnings&settings.ShadowedVariables != 0,
		RefuseShadowing:   purpose == Validating && values.ExtraErrors&settings.ShadowedVariables != 0,
	}
}

func compileError(err *sqlerr.Error, routine *schema.Routine, line int, purpose Purpose) error {
	if err.Position > 0 && purpose != Calling {
		return err
	}
	placed := err.InQuery(routine.Body)
	placed.Context = fmt.Sprintf("compilation of PL/pgSQL function \"%s\" near line %d", routine.Name.Name, line)
	return placed
}

// HoldsIn reports whether the body would be compiled alike in a context.
func (f *Function) HoldsIn(ctx *functions.Context) bool {
	return f.reads.HoldIn(ctx.Catalog) && spi.SamePath(f.searchPath, ctx.SearchPath)
}

// declaredTypes implements plpgsql.Types.
type declaredTypes struct {
	request planner.Request
	// ofCall is the Collation of the Signature.
	ofCall types.Collation
}

func (d declaredTypes) Named(text string) (schema.ValueType, error) {
	d.request.Statement = parser.Embedded(text)
	return d.collated(planner.NamedType(d.request))
}

func (d declaredTypes) collated(t schema.ValueType, err error) (schema.ValueType, error) {
	if err == nil && t.Type.Collation() != "" {
		t.Collation = cmp.Or(d.ofCall, t.Collation)
	}
	return t, err
}

func (d declaredTypes) OfColumn(name []string) (schema.ValueType, error) {
	return d.collated(planner.ColumnType(d.request, name))
}

func (d declaredTypes) OfRow(name []string) (schema.ValueType, error) {
	return planner.RowType(d.request, name)
}

func (d declaredTypes) Collation(name []string, t *types.Type) (types.Collation, error) {
	return planner.NamedCollation(d.request, name, t)
}

var conflicts = map[string]planner.Conflict{
	"error": planner.RefuseConflict, "use_variable": planner.UseVariable, "use_column": planner.UseColumn,
}

// statement returns the one Statement of some SQL in the body, which keeps its plan.
func (f *Function) statement(sql *plpgsql.SQL) *spi.Statement {
	if s := f.statements[sql.ID]; s != nil {
		return s
	}
	return f.newStatement(sql)
}

func (f *Function) newStatement(sql *plpgsql.SQL) *spi.Statement {
	f.statements[sql.ID] = &spi.Statement{
		Parsed: sql.Parsed, Kind: string(sql.Kind), Text: sql.Text, Offset: sql.Offset,
		Scope: scope{sql.Names}, Body: planner.Body{Conflict: conflicts[f.Conflict]},
	}
	return f.statements[sql.ID]
}

// scope implements spi.Scope.
type scope struct{ names plpgsql.Names }

func (s scope) Find(name []string, typeOf func(slot int) *types.Type) (*planner.Variable, error) {
	v, used := s.names.Find(name)
	if v == nil || len(name) > used+1 {
		return nil, nil
	}
	found := &planner.Variable{Slot: v.Slot, ValueType: v.ValueType, Field: -1}
	if v.IsDynamic() {
		found.Type = typeOf(v.Slot)
	}
	isWhole := used == len(name)
	switch {
	case found.Type == nil && isWhole:
		found.Type = types.RecordOf(nil)
	case found.Type == nil:
		return nil, errUnassigned(v)
	case !isWhole && name[used] != "":
		found.Field = fieldNamed(found.Type, name[used])
		if found.Field < 0 && name[used] == "tableoid" && (v.Name == "new" || v.Name == "old") {
			return s.Find([]string{"tg_relid"}, typeOf)
		}
		if found.Field < 0 {
			return nil, errNoField(v, name[used])
		}
	}
	return found, nil
}

// fieldNamed returns the position of a record's field, or -1.
func fieldNamed(record *types.Type, name string) int {
	return slices.IndexFunc(record.Fields, func(field types.Field) bool { return field.Name == name })
}

func errUnassigned(v *plpgsql.Variable) error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "record \"%s\" is not assigned yet", v.Name).
		WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

func errNoField(v *plpgsql.Variable, name string) error {
	return sqlerr.New(sqlerr.UndefinedColumn, "record \"%s\" has no field \"%s\"", v.Name, name)
}
