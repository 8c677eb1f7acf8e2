package inspect

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/stored"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// BindObjectNames returns a definition of format 1, whose regclass constants and their kin were
// looked up at each use, with those bound to the objects that they name now. It returns nil if
// nothing changes. A name that means nothing is left as it is, and listed in unbound.
func BindObjectNames(catalog *schema.Catalog, object schema.Object) (bound schema.Object, unbound []string) {
	head := object.Head()
	u := &nameUpgrade{catalog: catalog, database: head.Database, path: []string{schema.Public, head.Schema}}
	switch old := object.(type) {
	case *schema.Table:
		bound = u.table(old)
	case *schema.View:
		bound = u.view(old)
	case *schema.Domain:
		domain := schema.Copy(old)
		u.columnDefault(&domain.Value)
		domain.Checks = u.checks(old.Checks, old.Row())
		bound = domain
	}
	if !u.changed {
		return nil, u.unbound
	}
	return bound, u.unbound
}

// nameUpgrade binds the names in one object's definition.
type nameUpgrade struct {
	catalog  *schema.Catalog
	database schema.ID
	// path is where the names are looked up. A default was read in each session's own, which
	// is most likely to have been public.
	path    []string
	changed bool
	unbound []string
}

func (u *nameUpgrade) table(old *schema.Table) *schema.Table {
	table := old.Clone()
	for i := range table.Columns {
		u.columnDefault(&table.Columns[i])
	}
	stored.RewriteExpressions(table, func(stored *schema.Expression) *schema.Expression { return u.expression(stored, old) })
	return table
}

func (u *nameUpgrade) checks(old []schema.Check, row *schema.Table) []schema.Check {
	checks := slices.Clone(old)
	for i := range checks {
		checks[i].Expression = u.expression(checks[i].Expression, row)
	}
	return checks
}

func (u *nameUpgrade) view(old *schema.View) *schema.View {
	view := schema.Copy(old)
	view.Columns = slices.Clone(old.Columns)
	for i := range view.Columns {
		u.columnDefault(&view.Columns[i])
	}
	u.path = old.SearchPath
	b := u.binder()
	if _, _, err := b.Queries.From.View(old); err == nil {
		view.Names = b.Names.Mentions.NamesInConstants()
	}
	u.changed = u.changed || view.Names != nil
	return view
}

func (u *nameUpgrade) columnDefault(column *schema.Column) {
	if column.Default == "" {
		return
	}
	text, uses := u.text(column.Default, func(b *bind.Binder, _ *pg.Node) error {
		_, err := b.Stored.BindDefault(column)
		return err
	})
	column.Default, column.DefaultUses = text, slices.Concat(column.DefaultUses, uses)
}

func (u *nameUpgrade) expression(old *schema.Expression, table *schema.Table) *schema.Expression {
	text, uses := u.text(old.Text, func(b *bind.Binder, node *pg.Node) error {
		_, err := b.Stored.BindParsed(old, node, table, b.NewRow(table))
		return err
	})
	stored := *old
	stored.Text, stored.Uses = text, slices.Concat(old.Uses, uses)
	return &stored
}

// text returns an expression with OIDs in its constants, and the objects that those name.
func (u *nameUpgrade) text(old string, bind func(*bind.Binder, *pg.Node) error) (string, []schema.ID) {
	b := u.binder()
	node, err := parser.ParseExpression(old)
	if err != nil || bind(b, node) != nil {
		return old, nil
	}
	text, uses, err := b.Names.Mentions.StoredText(node)
	if err != nil || uses == nil {
		return old, nil
	}
	u.changed = true
	return text, uses
}

// binder returns one that takes the constants of the outermost stored text for its statement's.
func (u *nameUpgrade) binder() *bind.Binder {
	env := types.NewEnv(time.UTC)
	b := bind.New(build.Request{Statement: &parser.Statement{}, Catalog: u.catalog, Database: u.database, SearchPath: u.path, Env: &env})
	env.Relations = b.Names.NameContext(u.path)
	b.Literals.ReadName = func(written string, t *types.Type, offset int) *plan.Expr {
		v, err := t.Parse(&env, written)
		e := plan.NewConst(t, v)
		e.Offset = offset
		switch {
		case b.Names.StoredDepth > 1:
		case err != nil:
			u.unbound = append(u.unbound, written)
		default:
			b.Names.Mentions.NoteObjectConstant(written, e)
		}
		return e
	}
	return b
}
