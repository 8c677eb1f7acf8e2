package commands

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

var (
	diffColumns = []plan.ResultColumn{
		plan.NewResultColumn("subscription_id", types.Int8),
		plan.NewResultColumn("seq", types.Int8),
		plan.NewResultColumn("kind", types.Text),
		plan.NewResultColumn("added_rows", types.JSON),
		plan.NewResultColumn("removed_rows", types.JSON),
	}
	errorColumn     = plan.NewResultColumn("error", types.Text)
	positionColumns = []plan.ResultColumn{
		plan.NewResultColumn("added_positions", types.JSON),
		plan.NewResultColumn("removed_positions", types.JSON),
	}
	changeColumns = func() (columns []plan.ResultColumn) {
		for _, c := range schema.Changes.Columns {
			columns = append(columns, plan.NewResultColumn(c.Name, c.Type.Type))
		}
		return columns
	}()
)

// resultShape says which columns a fetch returns.
type resultShape struct {
	form parser.FetchForm
	// group adds the column for errors.
	group bool
	// query is set in the form of AS ROWS.
	query *live.Query
}

// FetchColumns returns the columns of a fetch. Its plan cannot, since they may depend on the subscription.
func FetchColumns(c *Call, statement *plan.Fetch) ([]plan.ResultColumn, error) {
	shape, err := shapeOf(c, statement)
	if err != nil {
		return nil, err
	}
	return shape.columns(), nil
}

func shapeOf(c *Call, statement *plan.Fetch) (resultShape, error) {
	if statement.Form != parser.FormDefault && statement.Form != parser.FormRows {
		return resultShape{form: statement.Form, group: statement.Group != nil}, nil
	}
	d, err := c.Subscriptions.Definition(c.Tx.Tx, c.owner(), statement.ID.Value.Int())
	switch {
	case err != nil:
		return resultShape{}, err
	case statement.Form == parser.FormDefault:
		return resultShape{form: naturalForm(d)}, nil
	case d.RowLevel():
		return resultShape{}, subscriptions.ErrWrongKind(d.ID, true)
	}
	return resultShape{form: parser.FormRows, query: &d.Query}, nil
}

// naturalForm is the form in which a subscription answers a fetch that names none.
func naturalForm(d *subscriptions.Definition) parser.FetchForm {
	switch {
	case d.RowLevel():
		return parser.FormChanges
	case d.Query.Positions:
		return parser.FormPositions
	}
	return parser.FormDiffs
}

func (s resultShape) columns() []plan.ResultColumn {
	switch s.form {
	case parser.FormChanges:
		return changeColumns
	case parser.FormRows:
		return rowColumns(s.query)
	}
	columns := slices.Clip(diffColumns)
	if s.group {
		columns = append(columns, errorColumn)
	}
	if s.form == parser.FormPositions {
		columns = append(columns, positionColumns...)
	}
	return columns
}

// rowColumns returns the columns of AS ROWS.
func rowColumns(query *live.Query) []plan.ResultColumn {
	columns := []plan.ResultColumn{plan.NewResultColumn("eddy_seq", types.Int8), plan.NewResultColumn("eddy_op", types.Text)}
	if query.Positions {
		columns = append(columns, plan.NewResultColumn("eddy_position", types.Int8))
	}
	for _, c := range query.Columns {
		columns = append(columns, plan.NewResultColumn(c.Name, c.Type.Type))
	}
	return columns
}
