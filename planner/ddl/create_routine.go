package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// routineDefiner plans the statements about functions and procedures.
type routineDefiner struct{ *definer }

func invalidRoutine(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, format, args...)
}

func (d *routineDefiner) createRoutine(stmt *pg.CreateFunctionStmt) error {
	routine := &schema.Routine{Kind: schema.Function, Volatility: schema.Volatile, Parallel: "u", Cost: defaultCost}
	d.Plan.Tag = "CREATE FUNCTION"
	if stmt.IsProcedure {
		routine.Kind = schema.Procedure
		d.Plan.Tag = "CREATE PROCEDURE"
	}
	var err error
	routine.Name, err = d.placeRoutine(stmt.Funcname)
	if err != nil {
		return err
	}
	options, err := routineOptionsOf(routine, stmt.Options)
	if err != nil {
		return err
	}
	if err := setLanguage(routine, options, stmt); err != nil {
		return err
	}
	if err := d.setSignature(routine, stmt); err != nil {
		return err
	}
	if routine.ReturnsSet {
		routine.Rows = defaultRows
	}
	if err := d.applyOptions(routine, options); err != nil {
		return err
	}
	if err := d.setBody(routine, options, stmt); err != nil {
		return err
	}
	if err := d.checkResultIsDecided(routine); err != nil {
		return err
	}
	if err := d.storeRoutine(routine, stmt.Replace); err != nil {
		return err
	}
	return checkPseudoTypes(routine)
}

// placeRoutine returns the full name of a new routine.
func (d *routineDefiner) placeRoutine(parts []*pg.Node) (schema.Name, error) {
	name, err := d.Names.RoutineName(syntax.Words(parts))
	if err != nil {
		return name, err
	}
	return d.placeNew(&pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: -1}, false)
}

func setLanguage(routine *schema.Routine, options routineOptions, stmt *pg.CreateFunctionStmt) error {
	option := options.byName["language"]
	if option == nil && stmt.SqlBody != nil {
		routine.Language = schema.LanguageSQL
		return nil
	}
	if option == nil {
		return invalidRoutine("no language specified")
	}
	routine.Language = syntax.OptionText(option)
	return checkLanguage(routine.Language)
}

// checkLanguage refuses a language in which no body can be written.
func checkLanguage(name string) error {
	if name == schema.LanguageSQL || name == schema.LanguagePLpgSQL {
		return nil
	}
	if slices.Contains(postgresLanguages, name) {
		return sqlerr.Unsupported("language %s", name)
	}
	return sqlerr.New(sqlerr.UndefinedObject, "language \"%s\" does not exist", name)
}

// postgresLanguages are the others that PostgreSQL comes with.
var postgresLanguages = []string{"c", "internal", "plperl", "plperlu", "plpython3u", "pltcl", "pltclu"}

func (d *routineDefiner) setBody(routine *schema.Routine, options routineOptions, stmt *pg.CreateFunctionStmt) error {
	option := options.byName["as"]
	switch {
	case option != nil && stmt.SqlBody != nil:
		return invalidRoutine("duplicate function body specified")
	case stmt.SqlBody != nil:
		return d.setStandardBody(routine, stmt)
	case option == nil:
		return invalidRoutine("no function body specified")
	}
	items := syntax.Words(option.Arg.GetList().Items)
	if len(items) > 1 {
		return invalidRoutine("only one AS item needed for language \"%s\"", routine.Language)
	}
	routine.Body = items[0]
	return nil
}

// setStandardBody binds RETURN or BEGIN ATOMIC, apart from this plan, which neither needs nor writes what the body does.
func (d *routineDefiner) setStandardBody(routine *schema.Routine, stmt *pg.CreateFunctionStmt) error {
	if routine.Language != schema.LanguageSQL {
		return invalidRoutine("inline SQL function body only valid for language SQL")
	}
	if slices.ContainsFunc(routine.Inputs(), func(input schema.DeclaredType) bool { return input.Type.Family() != nil }) {
		return invalidRoutine("SQL function with unquoted function body cannot have polymorphic arguments")
	}
	if err := checkPseudoTypes(routine); err != nil {
		return err
	}
	b := bind.New(d.Request)
	b.Env.ClockRead = false
	b.Transitions = nil // which the routine would outlive
	b.Plan.Params = nil
	if err := b.PreferSchemaError(b.StandardBody(build.DeclaredSQLBody(routine), syntax.StandardBody(stmt))); err != nil {
		return err
	}
	text, err := b.Capture()
	if err != nil {
		return err
	}
	for _, id := range text.DependsOn() {
		object := d.Catalog.Object(id)
		if object != nil && object.Head().Temporary() && !routine.Temporary() {
			return sqlerr.Unsupported("the temporary %s in the body of a routine that is not temporary", d.describeObject(object))
		}
	}
	for _, held := range b.Plan.Locks {
		d.Lock(d.Catalog.Object(held.Table), held.Mode)
	}
	routine.Standard = &text
	routine.IsReturn = stmt.SqlBody.GetReturnStmt() != nil
	return nil
}

// checkPseudoTypes refuses the types that a routine's language cannot handle.
func checkPseudoTypes(routine *schema.Routine) error {
	isSQL := routine.Language == schema.LanguageSQL
	isPseudo := func(t *types.Type) bool { return t.Category == types.CategoryPseudo && t.Family() == nil }
	switch result := routine.Result.Type.Type; {
	case !isPseudo(result) || result == types.AnyRecord || result == types.Void:
	case isSQL:
		return invalidRoutine("SQL functions cannot return type %s", result)
	case result != types.Trigger:
		return sqlerr.New(sqlerr.FeatureNotSupported, "PL/pgSQL functions cannot return type %s", result)
	case len(routine.Inputs()) > 0:
		return invalidRoutine("trigger functions cannot have declared arguments").
			WithHint("The arguments of the trigger can be accessed through TG_NARGS and TG_ARGV instead.")
	}
	for _, parameter := range routine.Parameters {
		switch t := parameter.Type.Type; {
		case !isPseudo(t):
		case isSQL && parameter.Mode.IsInput():
			return invalidRoutine("SQL functions cannot have arguments of type %s", t)
		case !isSQL && t != types.AnyRecord:
			return sqlerr.New(sqlerr.FeatureNotSupported, "PL/pgSQL functions cannot accept type %s", t)
		}
	}
	return nil
}

// storeRoutine creates a routine or, if replace allows, puts it in the place of the one that has its signature.
func (d *routineDefiner) storeRoutine(routine *schema.Routine, replace bool) error {
	for _, id := range routine.DependsOn() {
		if object := d.Catalog.Object(id); object != nil {
			d.Lock(object, lock.AccessShare)
		}
	}
	old := d.sameSignature(routine)
	switch {
	case old == nil:
		d.createObject(routine)
		return nil
	case !replace:
		return sqlerr.New(sqlerr.DuplicateFunction, "function \"%s\" already exists with same argument types", routine.Name.Name)
	case !d.Rights.Owns(old):
		return schema.NotOwner("function", old.Name.Name)
	}
	if err := d.checkReplacement(old, routine); err != nil {
		return err
	}
	routine.ID = old.ID
	routine.Access = old.Access
	routine.Description = old.Description
	d.replaceRoutine(old, routine)
	return nil
}

// sameSignature returns the routine of the catalog that has the name and the inputs of another, or nil.
// The name is locked, so that a transaction that is creating one is waited for.
func (d *routineDefiner) sameSignature(routine *schema.Routine) *schema.Routine {
	d.Plan.Names = append(d.Plan.Names, routine.Name)
	for _, other := range d.Catalog.Routines(routine.Name) {
		if slices.Equal(other.Inputs(), routine.Inputs()) {
			return other
		}
	}
	return nil
}

// checkReplacement refuses a change that the calls in stored text could not follow.
func (d *routineDefiner) checkReplacement(old, routine *schema.Routine) error {
	if old.Kind != routine.Kind {
		kinds := map[schema.RoutineKind]string{
			schema.Function: "a function", schema.Procedure: "a procedure", schema.Aggregate: "an aggregate function",
		}
		return sqlerr.New(sqlerr.WrongObjectType, "cannot change routine kind").WithDetail("\"%s\" is %s.", old.Name.Name, kinds[old.Kind])
	}
	err := incompatibility(old, routine)
	if err == nil {
		return nil
	}
	return err.WithHint("Use DROP %s %s first.", old.Kind.Keyword(), d.Catalog.RoutineLabel(old, d.SearchPath))
}

func incompatibility(old, routine *schema.Routine) *sqlerr.Error {
	switch {
	case old.Result != routine.Result && old.Kind == schema.Procedure:
		return invalidRoutine("cannot change whether a procedure has output parameters")
	case old.Result != routine.Result || old.ReturnsSet != routine.ReturnsSet:
		return invalidRoutine("cannot change return type of existing function")
	case !slices.Equal(resultColumns(old), resultColumns(routine)):
		return invalidRoutine("cannot change return type of existing function").
			WithDetail("Row type defined by OUT parameters is different.")
	}
	inputs := routine.InputParameters()
	for i, was := range old.InputParameters() {
		switch {
		case was.Name != "" && was.Name != inputs[i].Name:
			return invalidRoutine("cannot change name of input parameter \"%s\"", was.Name)
		case was.Default != nil && inputs[i].Default == nil:
			return invalidRoutine("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}

// resultColumns returns the fields of the record that a routine's outputs make, if they make one.
func resultColumns(routine *schema.Routine) (columns []schema.Parameter) {
	for _, parameter := range routine.Parameters {
		if parameter.Mode.IsOutput() && routine.ReturnsOutputs() {
			columns = append(columns, schema.Parameter{DeclaredType: parameter.DeclaredType, Name: parameter.ColumnName(len(columns))})
		}
	}
	return columns
}
