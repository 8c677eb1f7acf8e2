package planner

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxViewDepth bounds views on views, and MaxViewUses the views that one statement
// expands, which can double at each level.
const (
	MaxViewDepth = 100
	MaxViewUses  = 2000
)

// expansion is the state of binding users' views into a statement.
type expansion struct {
	// open holds the views whose text is being bound, the innermost last.
	open []*schema.View
	uses int
	// builtin is set within the text of a built-in view, which needs no privileges.
	builtin bool
	// fields has the relations from whose rows the statement itself selects fields.
	fields []schema.Binding
}

// view returns a node that yields a view's rows, and the view's columns.
func (b *binder) view(view *schema.View) (plan.Node, *relation, error) {
	r := &relation{name: view.Name.Name, schema: view.Schema}
	if view.Columns != nil {
		r.named = view
	}
	if view.Query == "" {
		r.obstacle = "a system view"
		b.plan.Unrepeatable = view.Schema + "." + view.Name.Name
		node := &plan.ServerView{View: view}
		for i, column := range view.Columns {
			ref := b.newColumn(column.Type.Type, column.Modifier, origin{})
			ref.Described = viewColumn(view, i)
			node.Columns, r.columns = append(node.Columns, ref.Column), append(r.columns, output{column.Name, ref})
		}
		return node, r, nil
	}
	selected, err := withinView(b, view, func(stmt *pg.SelectStmt) (selection, error) { return b.typedSelect(nil, stmt) })
	if err == nil && view.Database == schema.Shared && view.Columns != nil {
		selected.outputs, err = b.conformed(selected.outputs, view)
	}
	if err != nil {
		return nil, nil, err
	}
	for i, column := range view.Columns {
		selected.outputs[i].name = column.Name
	}
	r.lockReach = selected.reach
	p := b.projection(selected.node)
	for i, o := range selected.outputs {
		ref := *p.column(o.expr)
		ref.Described = viewColumn(view, i)
		ref.Collation = columnCollation(o.expr)
		r.columns = append(r.columns, output{o.name, &ref})
	}
	if view.Barrier { // no condition moves below a limit
		unbounded := plan.NewConst(types.Int8, types.Null)
		return &plan.Limit{Input: p.finish(), Count: unbounded, Offset: unbounded}, r, nil
	}
	return p.finish(), r, nil
}

func viewColumn(view *schema.View, ordinal int) schema.ColumnRef {
	return schema.ColumnRef{Table: view.ID, Column: schema.ColumnID(ordinal + 1)}
}

// conformed returns a built-in view's columns from the outputs of their names, and NULL for the rest.
func (b *binder) conformed(outputs []output, view *schema.View) ([]output, error) {
	columns := schema.Table{Columns: view.Columns}
	if i := slices.IndexFunc(outputs, func(o output) bool { return columns.OrdinalOf(o.name) < 0 }); i >= 0 {
		return nil, sqlerr.New(sqlerr.InternalError, "view %s has no column %s", view.Name.Name, outputs[i].name)
	}
	return each(view.Columns, func(column schema.Column) (output, error) {
		e := plan.NewConst(column.Type.Type, types.Null)
		if i := slices.IndexFunc(outputs, func(o output) bool { return o.name == column.Name }); i >= 0 {
			e = outputs[i].expr
		}
		e, err := b.cast(e, column.Type.Type, column.Modifier, functions.Explicit)
		if err == nil && column.Domain != 0 {
			e = plan.NewExpr(plan.Relabel, e.Type, e)
			e.Modifier = column.Modifier
			e.Domain = column.Domain
		}
		return output{column.Name, e}, err
	})
}

// withinView binds a view's query, or parts of it, with the meaning that its names and
// literals had when it was defined.
func withinView[T any](b *binder, view *schema.View, bind func(*pg.SelectStmt) (T, error)) (T, error) {
	return whileStored(b, func() (none T, err error) {
		stmt, err := parseStoredSelect(view.Query)
		if err != nil {
			return none, err
		}
		if view.Database == schema.Shared {
			defer func(path []string, was bool) { b.SearchPath, b.views.builtin = path, was }(b.SearchPath, b.views.builtin)
			b.SearchPath = nil
			b.views.builtin = true
			return bind(stmt)
		}
		if err := b.views.admit(view); err != nil {
			return none, err
		}
		zone, _, err := types.LoadZone(view.Zone)
		if err != nil {
			return none, err
		}
		request, frozen, open := b.Request, b.frozen, b.views.open
		defer func() { b.Request, b.frozen, b.views.open = request, frozen, open }()
		env := *b.Env
		env.Zone, env.TransactionTime = zone, time.UnixMicro(view.Time)
		env.Relations = boundNames{b.lookups(view.SearchPath), view.Names}
		b.Env, b.SearchPath, b.frozen, b.views.open = &env, view.SearchPath, true, append(open, view)
		return bind(stmt)
	})
}

func (e *expansion) admit(view *schema.View) error {
	switch e.uses++; {
	case slices.Contains(e.open, view):
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "infinite recursion detected in rules for relation \"%s\"", view.Name.Name)
	case len(e.open) >= MaxViewDepth:
		return sqlerr.New(sqlerr.StatementTooComplex, "views are nested more than %d deep", MaxViewDepth)
	case e.uses > MaxViewUses:
		return sqlerr.New(sqlerr.StatementTooComplex, "statement uses views more than %d times", MaxViewUses)
	}
	return nil
}

func parseStoredSelect(text string) (*pg.SelectStmt, error) {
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

// storedSelect binds one of the server's own queries.
func (b *binder) storedSelect(text string) (selection, error) {
	return whileStored(b, func() (selection, error) {
		stmt, err := parseStoredSelect(text)
		if err != nil {
			return selection{}, err
		}
		return b.typedSelect(nil, stmt)
	})
}
