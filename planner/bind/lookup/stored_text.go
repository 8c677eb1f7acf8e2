package lookup

import (
	"maps"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// subscriptionMeaning returns the type that a name meant when the subscription was made, or nil.
func (r *Resolver) subscriptionMeaning(written string) schema.Object {
	for _, name := range r.Meanings.Names {
		if name.Kind == schema.NameOfType && name.Written == written {
			return r.Catalog.Object(name.OID)
		}
	}
	return nil
}

// StoredMeaning returns what the name of a sequence or a type means in the view or the subscription
// that is being bound, or nil.
func (r *Resolver) StoredMeaning(written string) schema.Object {
	switch {
	case len(r.Views.Open) > 0:
		return r.Catalog.Object(r.Views.Open[len(r.Views.Open)-1].Uses[written])
	case r.InStoredText:
		return nil
	}
	return r.subscriptionMeaning(written)
}

// NameContext returns what looks names up in a search path, whatever the role's rights.
func (r *Resolver) NameContext(path []string) *functions.Context {
	return &functions.Context{Catalog: r.Catalog, Database: r.Database, SearchPath: path}
}

// WithinStoredText binds text that is not part of the statement.
func WithinStoredText[T any](b *Resolver, bind func() (T, error)) (T, error) {
	was, env, calls := b.InStoredText, b.Env, b.boundCalls
	defer b.EnterText()()
	b.boundCalls = nil
	b.Env = new(*env)
	b.Env.Relations = b.NameContext(b.SearchPath) // the names in its constants were its author's to look up
	b.InStoredText = true
	b.StoredDepth++
	result, err := bind()
	b.InStoredText = was
	b.StoredDepth--
	b.boundCalls = calls
	b.Env = env
	if err != nil {
		return result, sqlerr.From(err).Unplaced()
	}
	return result, nil
}

// MaxViewDepth bounds views on views, and MaxViewUses the views that one statement
// expands, which can double at each level.
const (
	MaxViewDepth = 100
	MaxViewUses  = 2000
)

// ViewExpansion is the state of binding users' views into a statement.
type ViewExpansion struct {
	// Open holds the views whose text is being bound, the innermost last.
	Open []*schema.View
	uses int
	// builtin is set within the text of a built-in view, which needs no privileges.
	builtin bool
	// Fields has the relations from whose rows the statement itself selects fields.
	Fields []schema.Binding
}

// WithinView binds a view's query, or parts of it, with the meaning that its names and
// literals had when it was defined.
func WithinView[T any](b *Resolver, view *schema.View, bind func(*pg.SelectStmt) (T, error)) (T, error) {
	return WithinStoredText(b, func() (none T, err error) {
		stmt, err := ParseSelect(view.Query)
		if err != nil {
			return none, err
		}
		if view.Database == schema.Shared {
			defer func(path []string, was bool) { b.SearchPath, b.Views.builtin = path, was }(b.SearchPath, b.Views.builtin)
			b.SearchPath = nil
			b.Views.builtin = true
			return bind(stmt)
		}
		if err := b.Views.admit(view); err != nil {
			return none, err
		}
		zone, _, err := types.LoadZone(view.Zone)
		if err != nil {
			return none, err
		}
		request := b.Request
		frozen := b.FreezeTimes
		open := b.Views.Open
		defer func() {
			b.Request = request
			b.FreezeTimes = frozen
			b.Views.Open = open
		}()
		env := *b.Env
		env.Zone, env.TransactionTime = zone, time.UnixMicro(view.Time)
		env.Relations = BoundNames{b.NameContext(view.SearchPath), view.Names}
		b.Env = &env
		b.SearchPath = view.SearchPath
		b.FreezeTimes = true
		b.Views.Open = append(open, view)
		b.boundCalls = view.Uses
		b.SeeOnly(slices.Sorted(maps.Values(view.Uses)))
		return bind(stmt)
	})
}

func (e *ViewExpansion) admit(view *schema.View) error {
	switch e.uses++; {
	case slices.Contains(e.Open, view):
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "infinite recursion detected in rules for relation \"%s\"", view.Name.Name)
	case len(e.Open) >= MaxViewDepth:
		return sqlerr.New(sqlerr.StatementTooComplex, "views are nested more than %d deep", MaxViewDepth)
	case e.uses > MaxViewUses:
		return sqlerr.New(sqlerr.StatementTooComplex, "statement uses views more than %d times", MaxViewUses)
	}
	return nil
}

// ParseSelect returns the query in a stored SELECT or CREATE VIEW.
func ParseSelect(text string) (*pg.SelectStmt, error) {
	statements, err := parser.Split(text)
	if err != nil {
		return nil, err
	}
	tree, err := statements[0].Parse()
	if err != nil {
		return nil, err
	}
	node := tree.(*parser.Standard).Node
	if definition := node.GetViewStmt(); definition != nil {
		node = definition.Query
	}
	return node.GetSelectStmt(), nil
}
