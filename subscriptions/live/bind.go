package live

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (q *Query) statement() (*parser.Statement, error) {
	statements, err := parser.Split(q.Text)
	if err != nil {
		return nil, err
	}
	return statements[0], nil
}

func (q *Query) request(catalog *schema.Catalog) (planner.Request, error) {
	statement, err := q.statement()
	zone, _, zoneErr := types.LoadZone(q.TimeZone)
	request := planner.Request{
		Statement: statement, Catalog: catalog, Database: q.Database,
		SearchPath: q.SearchPath, Env: new(q.Env(zone)), Bindings: q.Bindings, Meanings: q.Meanings, Rights: q.rights(catalog),
	}
	request.BuiltinOnly = !q.Meanings.UsesRoutines
	for _, param := range q.Params {
		request.Params = append(request.Params, param.Type.Type)
	}
	return request, cmp.Or(err, zoneErr)
}

func (q *Query) plan(request planner.Request) (*plan.Plan, error) {
	p, err := planner.Live(request)
	if err == nil {
		err = cmp.Or(p.Authorize(request.Rights), p.CheckPopulated())
	}
	if err != nil {
		return nil, err
	}
	if len(q.Columns) != len(p.Result) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "the number of columns has changed since the subscription was made").
			WithDetail("It was restored without the relations that it reads, or it expands a whole row that has changed.").
			WithHint("Subscribe again.")
	}
	for i, column := range q.Columns {
		now := p.Result[i].Type
		if !types.Same(now, column.Type.Type) {
			const message = "the type of column \"%s\" has changed since the subscription was made"
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, message, column.Name).
				WithDetail("It was %s, and is %s as now defined.", column.Type.Type, now).WithHint("Subscribe again.")
		}
	}
	return p.Plan, nil
}

// RunsIn reports whether a catalog has the tables and columns to which the query was bound.
func (q *Query) RunsIn(catalog *schema.Catalog) bool {
	for i, table := range q.relations(catalog) {
		if table == nil || table.Head().ID != q.Bindings[i].Table.ID {
			return false
		}
		for _, bound := range q.Bindings[i].Columns {
			replaces := func(c schema.Column) bool { return c.Name == bound.Name && c.ID != bound.ID }
			if slices.ContainsFunc(schema.ColumnsOf(table), replaces) {
				return false
			}
		}
	}
	request, err := q.request(catalog)
	if err == nil {
		_, err = q.plan(request)
	}
	return err == nil
}
