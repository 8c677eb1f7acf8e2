package query

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// NamedRelation binds a table, a view or a sequence that is read. It locks it, and has the plan require SELECT.
func (b *FromBinder) NamedRelation(node *pg.RangeVar) (Source, error) {
	ref, err := b.names.Reference(node)
	if err != nil {
		return Source{}, err
	}
	found, err := b.names.Resolve(ref)
	if err != nil {
		return Source{}, err
	}
	b.Lock(found.Object, lock.AccessShare)
	steps := b.names.PathTo(found.Object)
	b.NeedOnColumns(steps, schema.Select)
	switch object := found.Object.(type) {
	case *schema.Table:
		scan, r, err := b.ScanNamed(object, node, lock.AccessShare)
		if err != nil {
			return Source{}, err
		}
		scan.ServesPolicy = b.names.InPolicy()
		policies, err := b.PoliciesAt(steps)
		if err == nil {
			err = policies.Guard(scan, schema.Select)
		}
		if err != nil {
			return Source{}, err
		}
		b.needToRead(r, steps)
		r = found.AsBound(r)
		b.OfferSystemColumns(r)
		if object.IsCatalog() {
			b.Unrepeatable = "the system catalog " + object.Name.Name
		}
		return b.Alias(scan, r, node.Alias)
	case *schema.View:
		rows, r, err := b.View(object)
		if err != nil {
			return Source{}, err
		}
		b.needToRead(r, steps)
		return b.Alias(rows, found.AsBound(r), node.Alias)
	case *schema.Sequence:
		return b.sequenceRow(object, node.Alias)
	}
	return Source{}, ref.NotFound()
}

// needToRead has the plan require SELECT on each column of a table or a view that it comes to use.
func (b *FromBinder) needToRead(r *scope.Relation, steps build.PrivilegePath) {
	r.Path = steps
	r.Watch(func(column schema.ColumnID) { b.NeedOnColumns(steps, schema.Select, column) })
	r.OnSystemRead = func() { b.NeedAlong(steps, schema.Select) }
}

// Scan gives each of a table's columns a plan column.
func (b *FromBinder) Scan(table *schema.Table) (*plan.Scan, *scope.Relation) {
	if table == schema.Changes { // of which each database has its own
		table = table.Clone()
		table.Database = b.Database
	}
	scan := &plan.Scan{Table: table, Access: plan.Access{Index: table.Primary()}}
	r := &scope.Relation{Name: table.Name.Name, Schema: table.Schema, RowTypeOwner: table, LockReach: scope.LockReach{Table: scan}}
	for i, column := range table.Columns {
		ref := b.NewColumn(column.Type.Type, column.Modifier)
		b.Origins[ref.Column] = build.Origin{Scan: scan, Ordinal: i}
		ref.Domain = column.Domain
		ref.Described = schema.ColumnRef{Table: table.ID, Column: column.ID}
		ref.Collation.Name = column.Collation
		scan.Columns = append(scan.Columns, ref.Column)
		r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: ref})
	}
	return scan, r
}

// sequenceRow reads a sequence as a table of one row.
func (b *FromBinder) sequenceRow(sequence *schema.Sequence, alias *pg.Alias) (Source, error) {
	b.Unrepeatable = "sequence " + sequence.Name.Name
	r := &scope.Relation{Name: sequence.Name.Name, Schema: sequence.Schema}
	node := &plan.Values{Rows: make([][]*plan.Expr, 1)}
	for _, column := range functions.SequenceColumns {
		value, err := b.overloads.Apply(column, []*plan.Expr{build.OIDText(sequence)})
		if err != nil {
			return Source{}, err
		}
		ref := b.NewColumn(value.Type, types.NoModifier)
		node.Rows[0] = append(node.Rows[0], value)
		node.Columns = append(node.Columns, ref.Column)
		r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: ref})
	}
	return b.Alias(node, r, alias)
}

// OfferSystemColumns gives tableoid, and ctid if it has keys, to a relation whose table is scanned.
func (b *FromBinder) OfferSystemColumns(r *scope.Relation) {
	r.TableOID = func() *plan.Expr {
		return b.exprs.NullIfAbsent(r, b.TableOID(r.Table))
	}
	if r.Table.Table.IsCatalog() {
		return
	}
	r.RowID = func() *plan.Expr {
		b.ExposeKeys(r.Table)
		ref := plan.NewExpr(plan.ColumnRef, types.TID)
		ref.Column = r.Table.Key
		b.Unrepeatable = "ctid"
		b.Origins[ref.Column] = build.Origin{Relation: r.Name, Name: "ctid"}
		return ref
	}
}
