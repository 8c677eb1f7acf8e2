package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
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
		table.AddColumn(schema.Column{
			Name:      o.Name,
			Type:      types.Ref{Type: o.Expr.Type},
			Modifier:  o.Expr.Modifier,
			Collation: collate.ForStorage(plan.CollationOf(o.Expr).Name, o.Expr.Type),
			Domain:    o.Expr.Domain,
		})
	}
	return table.Columns, nil
}

// QueryOrWrite binds a SELECT, INSERT, UPDATE, DELETE or MERGE that is inside no other.
func (b *Binder) QueryOrWrite(node *pg.Node) (plan.Statement, error) {
	statement, err := b.Writes.Bind(node)
	if err != nil {
		return nil, err
	}
	return b.WithEffects(statement), nil
}
