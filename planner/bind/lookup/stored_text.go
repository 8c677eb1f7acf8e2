package lookup

import (
	"maps"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// subscriptionMeaning returns the type or the collation that a name meant when the subscription was made, or nil.
func (r *Resolver) subscriptionMeaning(written string) schema.Object {
	for _, name := range r.Meanings.Names {
		if (name.Kind == schema.NameOfType || name.Kind == schema.NameOfCollation) && name.Written == written {
			return r.Catalog.Object(name.OID)
		}
	}
	return nil
}

// StoredMeaning returns what the name of a sequence or a type means in the view or the subscription
// that is being bound, or nil.
func (r *Resolver) StoredMeaning(written string) schema.Object {
	switch {
	case r.text.bound != nil:
		return r.Catalog.Object(r.text.bound.Uses[written])
	case r.InStoredText:
		return nil
	}
	return r.subscriptionMeaning(written)
}

// NameContext returns what looks names up in a search path, whatever the role's rights.
func (r *Resolver) NameContext(path []string) *functions.Context {
	return &functions.Context{Catalog: r.Catalog, Database: r.Database, SearchPath: path}
}

// openText says how the names in the innermost text that is being bound are looked up.
type openText struct {
	// bound is set for a user's view and for a standard body.
	bound *schema.BoundText
	// through is the view whose owner's privileges apply, if any.
	through *schema.View
	// builtin is set for a built-in view, which needs no privileges.
	builtin bool
	// isSource is set for a body that is a string, whose names mean what they would in the statement.
	isSource bool
	// inlines is set if a SQL function's body may take the place of its call.
	inlines bool
}

// SearchesNames reports whether the names in the text mean whatever the search path finds now.
func (r *Resolver) SearchesNames() bool { return !r.InStoredText || r.text.isSource }

func (r *Resolver) boundUses() map[string]schema.ID {
	if r.text.bound == nil {
		return nil
	}
	return r.text.bound.Uses
}

// AllowInlining is for text that is bound in order to run. A definition must keep its calls.
func (r *Resolver) AllowInlining() { r.text.inlines = !r.Switches.NoRewrites }

// Inlines reports whether the text, or the one whose view or body it is, has had AllowInlining.
func (r *Resolver) Inlines() bool { return r.text.inlines }

// ContinueText puts a new resolver within the text that another is binding. It inlines nothing.
func (r *Resolver) ContinueText(other *Resolver) {
	r.Builder.ContinueText(other.Builder)
	r.InStoredText = other.InStoredText
	r.text = other.text
	r.text.inlines = false
	r.views.open = slices.Clip(other.views.open)
}

// WithinStoredText binds text that is not part of the statement.
func WithinStoredText[T any](b *Resolver, bind func() (T, error)) (T, error) {
	was, request, text, frozen := b.InStoredText, b.Request, b.text, b.FreezeTimes
	defer b.EnterText()()
	b.text = openText{}
	b.Body = nil
	b.Env = new(*b.Env)
	b.Env.Relations = b.NameContext(b.SearchPath) // the names in its constants were its author's to look up
	b.InStoredText = true
	b.StoredDepth++
	result, err := bind()
	b.InStoredText = was
	b.StoredDepth--
	b.Request = request
	b.text = text
	b.FreezeTimes = frozen
	if err != nil {
		return result, sqlerr.From(err).Unplaced()
	}
	return result, nil
}

// WithinBody binds a routine's body, with its variables. bound is nil for one that is a string.
func WithinBody[T any](b *Resolver, bound *schema.BoundText, variables *build.Body, bind func() (T, error)) (T, error) {
	inlines := b.text.inlines
	return WithinStoredText(b, func() (none T, _ error) {
		b.text.inlines = inlines
		b.Body = variables
		if bound == nil {
			b.text.isSource = true
			b.FreezeTimes = false
			b.SeeSession()
		} else if err := b.restoreMeaning(bound); err != nil {
			return none, err
		}
		return bind()
	})
}

// restoreMeaning gives the names and literals of the text that has just been entered the meaning that they had.
func (r *Resolver) restoreMeaning(text *schema.BoundText) error {
	zone, _, err := types.LoadZone(text.Zone)
	if err != nil {
		return err
	}
	r.Env.Zone = zone
	r.Env.Styles = text.Styles
	r.Env.TransactionTime = time.UnixMicro(text.Time)
	r.Env.Relations = BoundNames{r.NameContext(text.SearchPath), text.Names}
	r.SearchPath = text.SearchPath
	r.FreezeTimes = true
	r.text.bound = text
	r.SeeOnly(slices.Sorted(maps.Values(text.Uses)))
	return nil
}

// MaxViewDepth bounds views on views, and MaxViewUses the views that one statement
// expands, which can double at each level.
const (
	MaxViewDepth = 100
	MaxViewUses  = 2000
)

// viewExpansion is the state of binding users' views into a statement.
type viewExpansion struct {
	// open holds the views whose text is being bound, and the tables whose policies' subqueries are, the innermost last.
	open []schema.Object
	uses int
}

// WithinView binds a view's query, or parts of it, with the meaning that its names and
// literals had when it was defined.
func WithinView[T any](b *Resolver, view *schema.View, bind func(*pg.SelectStmt) (T, error)) (T, error) {
	inlines := b.text.inlines
	return WithinStoredText(b, func() (none T, err error) {
		stmt, err := ParseSelect(view.Query)
		if err != nil {
			return none, err
		}
		if view.Database == schema.Shared {
			b.SearchPath = nil
			b.text.builtin = true
			return bind(stmt)
		}
		if err := b.views.admit(view); err != nil {
			return none, err
		}
		if err := b.restoreMeaning(&view.BoundText); err != nil {
			return none, err
		}
		b.text.inlines = inlines
		if !view.Invoker {
			b.text.through = view
		}
		defer func(open []schema.Object) { b.views.open = open }(b.views.open)
		b.views.open = append(b.views.open, view)
		return bind(stmt)
	})
}

func (e *viewExpansion) admit(relation schema.Object) error {
	switch e.uses++; {
	case slices.Contains(e.open, relation):
		const message = "infinite recursion detected in rules for relation \"%s\""
		return sqlerr.New(sqlerr.InvalidObjectDefinition, message, relation.Head().Name.Name)
	case len(e.open) >= MaxViewDepth:
		return sqlerr.New(sqlerr.StatementTooComplex, "views are nested more than %d deep", MaxViewDepth)
	case e.uses > MaxViewUses:
		return sqlerr.New(sqlerr.StatementTooComplex, "statement uses views more than %d times", MaxViewUses)
	}
	return nil
}

func parseStored(text string) (*pg.Node, error) {
	statements, err := parser.Split(text)
	if err != nil {
		return nil, err
	}
	tree, err := statements[0].Parse()
	if err != nil {
		return nil, err
	}
	return tree.(*parser.Standard).Node, nil
}

// ParseSelect returns the query in a stored SELECT or CREATE [MATERIALIZED] VIEW.
func ParseSelect(text string) (*pg.SelectStmt, error) {
	node, err := parseStored(text)
	if err != nil {
		return nil, err
	}
	if definition := node.GetViewStmt(); definition != nil {
		node = definition.Query
	}
	if definition := node.GetCreateTableAsStmt(); definition != nil {
		node = definition.Query
	}
	return node.GetSelectStmt(), nil
}
