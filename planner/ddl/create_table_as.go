package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// selectInto plans SELECT INTO as the CREATE TABLE AS that it is.
func (d *tableDefiner) selectInto(node *pg.Node) (plan.Statement, error) {
	query := proto.Clone(node).(*pg.Node)
	first := syntax.Leftmost(query.GetSelectStmt())
	stmt := &pg.CreateTableAsStmt{Query: query, Into: first.IntoClause, Objtype: pg.ObjectType_OBJECT_TABLE}
	first.IntoClause = nil
	return d.createTableAs(stmt)
}

// createTableAs differs from other DDL in that its query takes parameters.
func (d *tableDefiner) createTableAs(stmt *pg.CreateTableAsStmt) (plan.Statement, error) {
	if err := checkStorageClauses(stmt.Into); err != nil {
		return nil, err
	}
	source, err := d.Inline(stmt.Query, func(node *pg.Node) (plan.Statement, error) {
		if node.GetSelectStmt() == nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, "prepared statement is not a SELECT")
		}

		return d.QueryOrWrite(node)
	})
	if err != nil {
		return nil, err
	}
	result := d.Plan.Result
	d.Plan.Tag = "CREATE TABLE AS"
	d.Plan.Result = nil
	d.Plan.Writes = true
	d.Plan.Transient = true
	if d.DescribeOnly {
		return &plan.Unplanned{}, nil
	}
	edit, err := d.newTable(stmt.Into.Rel, stmt.Into.OnCommit, stmt.IfNotExists)
	if err != nil {
		return nil, err
	}
	if edit == nil { // it exists
		return d.finishDefinition()
	}
	if err := edit.addResultColumns(result, syntax.Words(stmt.Into.ColNames)); err != nil {
		return nil, err
	}
	if !stmt.Into.SkipData {
		edit.Source = source
	}
	if !stmt.Into.SkipData || d.Literals.Inlined != nil {
		d.Plan.Tag = "SELECT"
	}
	return d.finishDefinition()
}

func checkStorageClauses(into *pg.IntoClause) error {
	return cmp.Or(checkTablespace(into.TableSpaceName), checkTableMethod(into.AccessMethod),
		reloptions.Check(reloptions.Table, into.Options))
}

func (t *tableEdit) addResultColumns(result []plan.ResultColumn, names []string) error {
	outputs := make([]scope.Output, len(result))
	for i, column := range result {
		outputs[i] = scope.Output{Name: column.Name, Expr: t.NewColumn(column.Type, column.Modifier)}
		outputs[i].Expr.Domain = column.Domain
		outputs[i].Expr.Collation.Name = column.Collation
	}
	return t.setResultColumns(outputs, names)
}

func (t *tableEdit) setResultColumns(outputs []scope.Output, names []string) (err error) {
	if len(names) > len(outputs) {
		return sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	t.New.Columns, err = t.ResultColumns(outputs, names)
	for _, column := range t.New.Columns {
		t.New.LastColumn, err = column.ID, cmp.Or(err, checkColumnName(column.Name))
	}
	return err
}
