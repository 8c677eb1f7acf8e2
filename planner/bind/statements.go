package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// ResultColumns makes a relation's columns of a query's, of which the first take names.
func (b *Binder) ResultColumns(outputs []scope.Output, names []string) ([]schema.Column, error) {
	if len(outputs) > build.MaxTableColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", build.MaxTableColumns)
	}
	var table schema.Table
	for i, o := range outputs {
		if i < len(names) {
			o.Name = names[i]
		}
		if table.OrdinalOf(o.Name) >= 0 {
			return nil, scope.DuplicateColumn(o.Name)
		}
		if build.IsRowID(o.Expr.Type) {
			return nil, types.ErrTIDAsValue
		}
		if o.Expr.Type.Category == types.CategoryPseudo || o.Expr.Type.Innermost().IsAnonymous() {
			return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "column \"%s\" has pseudo-type %s", o.Name, o.Expr.Type)
		}
		collation := plan.CollationOf(o.Expr).Name
		if collation.IsConflict() {
			return nil, build.ErrIndeterminate("column \"" + o.Name + "\"")
		}
		table.AddColumn(schema.Column{
			Name:      o.Name,
			Type:      types.Ref{Type: o.Expr.Type},
			Modifier:  o.Expr.Modifier,
			Collation: b.DeclaredCollation(collation, o.Expr.Type),
			Domain:    o.Expr.Domain,
		})
	}
	return table.Columns, nil
}

// QueryOrWrite binds a SELECT, INSERT, UPDATE, DELETE or MERGE that is inside no other.
func (b *Binder) QueryOrWrite(node *pg.Node) (plan.Statement, error) {
	b.Names.AllowInlining()
	statement, err := b.Writes.Bind(node)
	if err != nil {
		return nil, err
	}
	return b.WithEffects(statement), nil
}

// ViewQuery plans a view's query, whose rows the statement will store, under the policies that hold for its owner.
func (b *Binder) ViewQuery(view *schema.View, owner schema.ID) (plan.Statement, error) {
	b.Names.AllowInlining()
	tag := b.Plan.Tag
	defer func() {
		b.Plan.Tag = tag
		b.Plan.Result = nil
	}()
	return lookup.WithinView(b.Names, view, func(stmt *pg.SelectStmt) (plan.Statement, error) {
		b.Rights = b.Rights.Of(owner)
		b.IgnoresPolicies = false
		b.Queries.With.Outermost = nil
		return b.QueryOrWrite(&pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}})
	})
}

// StandardBody binds the statements of a routine's RETURN or BEGIN ATOMIC in turn, for what they name. The plan cannot run.
func (b *Binder) StandardBody(body *build.SQLBody, statements []*pg.Node) error {
	b.Body = body.Body()
	for _, node := range statements {
		node = syntax.WithoutReturn(node)
		if !syntax.IsQueryOrWrite(node) || node.GetSelectStmt() != nil && syntax.IntoClause(node.GetSelectStmt()) != nil {
			return sqlerr.Unsupported("a statement other than a query or a write in an unquoted SQL function body")
		}
		b.Effects = plan.Modify{}
		b.Queries.With.Outermost = nil
		if _, err := b.Writes.Bind(node); err != nil {
			return err
		}
	}
	return nil
}

// StoredText binds all of the text of an object that has any, and returns its statements.
func (b *Binder) StoredText(object schema.Object) ([]*pg.Node, error) {
	if policy, ok := object.(*schema.Policy); ok {
		return syntax.Each(lookup.ClausesOf(policy), func(clause lookup.PolicyClause) (*pg.Node, error) {
			_, condition, err := b.PolicyClause(clause)
			return condition, err
		})
	}
	if view := schema.ViewOf(object); view != nil {
		return lookup.WithinView(b.Names, view, func(stmt *pg.SelectStmt) ([]*pg.Node, error) {
			_, err := b.Queries.TypedSelect(nil, stmt)
			return []*pg.Node{{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}}, err
		})
	}
	body := build.DeclaredSQLBody(object.(*schema.Routine))
	statements, err := body.Parse()
	if err != nil {
		return nil, err
	}
	return lookup.WithinBody(b.Names, body.Routine.Standard, nil, func() ([]*pg.Node, error) {
		return statements, b.StandardBody(body, statements)
	})
}

// PolicyClause binds one over a row of its own, and returns its tree with the name that the table has there.
func (b *Binder) PolicyClause(clause lookup.PolicyClause) (table *pg.RangeVar, condition *pg.Node, err error) {
	row := b.Queries.NewPolicyRow(b.Catalog.Object(clause.Table).(*schema.Table))
	_, err = lookup.WithinPolicy(b.Names, clause, nil, func(name *pg.RangeVar, node *pg.Node) (*plan.Expr, error) {
		table, condition = name, node
		return b.Queries.PolicyCondition(name, node, row)
	})
	return table, condition, err
}

// Capture returns the statement's text with the meaning of all that has been bound of it, and locks what that names.
func (b *Binder) Capture() (schema.BoundText, error) {
	uses, err := b.Names.Mentions.ViewUses()
	text := schema.BoundText{
		Query:      b.Statement.Text,
		Bindings:   b.Plan.Bindings,
		Fields:     b.Names.Fields,
		Uses:       uses,
		Names:      b.Names.Mentions.NamesInConstants(),
		Zone:       b.Env.Zone.String(),
		Styles:     b.Env.Styles,
		SearchPath: slices.DeleteFunc(slices.Clone(b.SearchPath), schema.IsTemporary),
	}
	b.Names.Mentions.LockNamed(text.Names)
	if b.Env.ClockRead {
		text.Time = b.Env.TransactionTime.UnixMicro()
	}
	return text, err
}
