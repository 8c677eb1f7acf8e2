package build

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// Operators and casts are often applied without being written, so a definition's text cannot name them. It keeps
// a list of those that it uses instead, and sees no others when it is bound again.

// textUses is what the text being bound sees and has used of users' operators and casts.
type textUses struct {
	// isStored and visible are as in a functions.OperatorScope.
	isStored   bool
	visible    []schema.ID
	extensions []*schema.Extension

	used    []schema.Object
	choices []operatorChoice
}

// operatorChoice is one use of an operator. chosen is nil for a built-in one.
type operatorChoice struct {
	name   schema.Name
	call   functions.Call
	chosen *schema.Operator
}

// EnterText starts on stored text within the one being bound, until leave is called. At first it sees no operator or cast.
func (b *Builder) EnterText() (leave func()) {
	uses, registry := b.uses, b.Functions
	b.ForgetUses()
	b.SeeOnly(nil)
	return func() {
		b.uses = uses
		b.Functions = registry
	}
}

// ContinueText puts a new builder within the text that another is binding.
func (b *Builder) ContinueText(other *Builder) {
	b.uses = textUses{isStored: other.uses.isStored, visible: other.uses.visible, extensions: other.uses.extensions}
	b.Functions = other.Functions
	b.sessionEnv = other.sessionEnv
	b.sessionPath = other.sessionPath
}

// SeeSession has the text read as if the session had just sent it.
func (b *Builder) SeeSession() {
	b.Env = b.sessionEnv
	b.SearchPath = b.sessionPath
	b.SeeAll()
}

// SeeAll lets the text use any cast or extension, and the operators that its search path finds.
func (b *Builder) SeeAll() {
	b.uses.isStored = false
	b.uses.extensions = b.Catalog.Extensions(b.Database)
	b.Functions = functions.Builtin().WithExtensions(b.uses.extensions).WithCasts(b.Catalog, b.Catalog.Casts(b.Database))
}

// SeeOnly lets the text use only the operators, casts and extensions among some objects.
func (b *Builder) SeeOnly(ids []schema.ID) {
	b.uses.isStored = true
	b.uses.visible = ids
	b.uses.extensions = nil
	var casts []*schema.Cast
	for _, id := range ids {
		switch object := b.Catalog.Object(id).(type) {
		case *schema.Cast:
			casts = append(casts, object)
		case *schema.Extension:
			b.uses.extensions = append(b.uses.extensions, object)
		}
	}
	b.Functions = functions.Builtin().WithExtensions(b.uses.extensions).WithCasts(b.Catalog, casts)
}

// FunctionsIn returns where to find the built-in functions or operators of a name that may be written with a schema, or nil.
// In stored text, any schema stands for the one in which an extension is now.
func (b *Builder) FunctionsIn(name schema.Name) *functions.Registry {
	if name.Schema == "" || name.Schema == schema.PGCatalog {
		return b.Functions
	}
	isElsewhere := func(e *schema.Extension) bool { return !b.uses.isStored && e.Schema != name.Schema }
	registry := b.Functions.OnlyExtensions(slices.DeleteFunc(slices.Clone(b.uses.extensions), isElsewhere))
	if registry.Overloads(name.Name) == nil {
		return nil
	}
	return registry
}

// UseExtension notes that the text needs an extension, unless the name is empty.
func (b *Builder) UseExtension(name string) {
	if name == "" {
		return
	}
	if extension := b.Catalog.Extension(b.Database, name); extension != nil {
		b.Use(extension)
	}
}

// OperatorScope returns the operators that the text sees.
func (b *Builder) OperatorScope() functions.OperatorScope {
	return functions.OperatorScope{
		Catalog: b.Catalog, Database: b.Database, SearchPath: b.SearchPath, Stored: b.uses.isStored, Uses: b.uses.visible,
	}
}

// ChooseOperator returns the user's operator that a name means in a call, or nil.
func (b *Builder) ChooseOperator(name schema.Name, call functions.Call) (*schema.Operator, error) {
	chosen, err := b.Functions.ChooseOperator(b.OperatorScope(), name, call)
	b.uses.choices = append(b.uses.choices, operatorChoice{name, call, chosen})
	if chosen != nil {
		b.Use(chosen)
	}
	return chosen, err
}

// Use notes that the text applies users' operators or casts, or the functions behind them.
func (b *Builder) Use(objects ...schema.Object) {
	for _, object := range objects {
		b.Plan.NamesTypes = true
		if routine, ok := object.(*schema.Routine); ok {
			b.NoteCall(routine, functions.VolatilityOf(routine))
		}
		if !slices.Contains(b.uses.used, object) {
			b.uses.used = append(b.uses.used, object)
		}
	}
}

// NoteCall records that the plan runs a stored routine, which for an aggregate has the volatility of its functions.
func (b *Builder) NoteCall(routine *schema.Routine, volatility functions.Volatility) {
	b.NeedAlong(PrivilegePath{{Object: routine}}, schema.Execute)
	b.countCall(volatility, 1)
	switch {
	case volatility == functions.Volatile:
		b.Unrepeatable = cmp.Or(b.Unrepeatable, "the volatile function "+routine.Name.Name+"()")
	case routine.Temporary():
		b.Unrepeatable = cmp.Or(b.Unrepeatable, "the temporary function "+routine.Name.Name+"()")
	}
}

// NoteInlined records that a routine's body has taken the place of a call. The plan still needs the right to execute it.
func (b *Builder) NoteInlined(call *functions.Function) { b.countCall(call.Volatility, -1) }

func (b *Builder) countCall(volatility functions.Volatility, count int) {
	b.Plan.RoutineCalls += count
	if volatility > functions.Immutable {
		b.Plan.HiddenReads += count
	}
}

// ForgetUses starts on another expression that is to be stored.
func (b *Builder) ForgetUses() {
	b.uses.used = nil
	b.uses.choices = nil
}

// StoredUses locks and returns what has been used since ForgetUses. It refuses text that would not mean the same
// with only that list to go by.
func (b *Builder) StoredUses() (ids []schema.ID, _ error) {
	for _, object := range b.uses.used {
		b.Lock(object, lock.AccessShare)
		ids = append(ids, object.Head().ID)
	}
	scope := functions.OperatorScope{Catalog: b.Catalog, Stored: true, Uses: ids}
	for _, choice := range b.uses.choices {
		if again, err := b.Functions.ChooseOperator(scope, choice.name, choice.call); again != choice.chosen || err != nil {
			return nil, sqlerr.Unsupported("a definition in which the operator %s could be taken for another", choice.name.Name).
				WithHint("Write it as OPERATOR(schema.%s), with operands of exactly its types.", choice.name.Name)
		}
	}
	return ids, nil
}

// HasUses reports whether anything has been used since ForgetUses.
func (b *Builder) HasUses() bool { return b.uses.used != nil }
