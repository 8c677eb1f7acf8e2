package build

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// EvaluateOnce lets build use operand many times, though it is evaluated once.
func (b *Builder) EvaluateOnce(operand *plan.Expr, use func(operand *plan.Expr) (*plan.Expr, error)) (*plan.Expr, error) {
	if core := operand.Unlabelled(); len(core.Args) == 0 && core.Function == nil && core.Query == nil {
		return use(operand)
	}
	ref := b.NewColumn(operand.Type, operand.Modifier)
	ref.Collation = plan.CollationOf(operand)
	body, err := use(ref)
	if err != nil {
		return nil, err
	}
	let := plan.NewExpr(plan.Let, body.Type, operand, body)
	let.Column = ref.Column
	let.Modifier = body.Modifier
	return let, nil
}

// Origin names a column for messages and result descriptions.
type Origin struct {
	Relation, Name string
	// Scan and ordinal are set for a table's column.
	Scan    *plan.Scan
	Ordinal int
}

// NewColumn returns a reference to a new column.
func (b *Builder) NewColumn(t *types.Type, modifier types.Modifier) *plan.Expr {
	sqlerr.AbortIfDone(b.Cancel)
	ref := plan.NewExpr(plan.ColumnRef, t)
	ref.Column = plan.Column(len(b.Origins))
	ref.Modifier = modifier
	b.Origins = append(b.Origins, Origin{})
	b.Plan.ColumnTypes = append(b.Plan.ColumnTypes, t)
	b.Plan.ColumnCollations = append(b.Plan.ColumnCollations, "")
	return ref
}

// NewRow gives each of a table's columns a plan column.
func (b *Builder) NewRow(table *schema.Table) []*plan.Expr {
	row := make([]*plan.Expr, len(table.Columns))
	for i, column := range table.Columns {
		row[i] = b.NewColumn(column.Type.Type, column.Modifier)
		row[i].Collation.Name = column.Collation
	}
	return row
}

// AttachSubquery makes e read value from each row of node.
func (b *Builder) AttachSubquery(e *plan.Expr, node plan.Node, value *plan.Expr) {
	p := b.NewProjection(node)
	e.Column = p.Column(value).Column
	e.Query = b.Optimizer.Subquery(p.Finish())
}

// ExposeKeys makes a scan yield each row's key and stored form too, so that the row can be locked or changed.
func (b *Builder) ExposeKeys(scan *plan.Scan) {
	if scan.Key != 0 {
		return
	}
	scan.Key = b.NewColumn(types.Text, types.NoModifier).Column
	scan.Stored = b.NewColumn(types.Text, types.NoModifier).Column
	b.TableOID(scan)
}

// TableOID returns the OID of the table that holds a scan's row.
func (b *Builder) TableOID(scan *plan.Scan) *plan.Expr {
	if !scan.Expands() {
		return plan.NewConst(types.OID, types.NewInt(int64(scan.Table.ID)))
	}
	if scan.TableOID == 0 {
		scan.TableOID = b.NewColumn(types.OID, types.NoModifier).Column
		b.Origins[scan.TableOID] = Origin{Relation: scan.Table.Name.Name, Name: "tableoid"}
	}
	ref := plan.NewExpr(plan.ColumnRef, types.OID)
	ref.Column = scan.TableOID
	return ref
}
