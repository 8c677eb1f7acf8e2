package ddl

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// labelRenamer carries out RENAME VALUE. Rows and stored expressions spell a label out, so both are rewritten.
type labelRenamer struct {
	*definer
	enum *schema.Enum
	from string
	to   types.Value
}

func (d *typeDefiner) renameLabel(enum *schema.Enum, from string, to types.Label) error {
	r := &labelRenamer{definer: d.definer, enum: enum, from: from, to: types.NewLabel(to.Text, to.Rank)}
	changes := []schema.Change{{ID: enum.ID, Object: enum}}
	var tables []schema.ID
	for _, object := range d.Catalog.TransitiveUsers(enum.ID) {
		if object.Head().Database != d.Database {
			continue
		}
		_, isView := object.(*schema.View)
		if slices.ContainsFunc(schema.FieldsOf(object), r.holdsLabelsInRows) && !isView {
			return sqlerr.Unsupported("renaming a label of an enum that is in the row type of a column of %s", d.describeObject(object))
		}
		if composite, ok := object.(*schema.Composite); ok && slices.ContainsFunc(composite.Columns, r.holdsLabels) {
			return sqlerr.Unsupported("renaming a label of an enum that a composite type uses")
		}
		rewritten, err := rewriteLiterals(d.Request, object, r.relabel)
		if err != nil {
			return err
		}
		table, isTable := object.(*schema.Table)
		if isTable && table.IsPartition() {
			rewritten = r.withBound(rewritten.(*schema.Table))
		}
		switch {
		case rewritten == object && (!isTable || !slices.ContainsFunc(table.Columns, r.holdsLabels)):
			continue
		case isTable:
			tables = append(tables, table.ID)
		default:
			d.replaceObject(object, rewritten)
		}
		changes = append(changes, schema.Change{ID: object.Head().ID, Object: rewritten})
	}
	d.Catalog = d.Catalog.With(changes...) // in which the new text is bound
	for _, id := range tables {
		table := d.Catalog.Object(id).(*schema.Table)
		d.Lock(table, lock.AccessExclusive)
		r.rows(d.edit(table))
	}
	return nil
}

func (r *labelRenamer) isEnum(t *types.Type) bool { return t.Innermost().OID == uint32(r.enum.ID) }

func (r *labelRenamer) holdsLabels(column schema.Column) bool { return r.isEnum(column.Type.Type) }

func (r *labelRenamer) holdsLabelsInRows(column schema.Column) bool {
	return column.Type.IsComposite() && contains(column.Type.Type, r.enum.ID)
}

func (r *labelRenamer) value(v types.Value) (types.Value, error) {
	if v.Kind() == types.KindList {
		return v.List().Map(r.value)
	}
	if v.Str() == r.from {
		return r.to, nil
	}
	return v, nil
}

func (r *labelRenamer) rows(edit *tableEdit) {
	for i, column := range edit.Old.Columns {
		if !r.holdsLabels(column) {
			continue
		}
		e := plan.NewExpr(plan.Call, column.Type.Type, edit.oldColumns.Columns[i].Expr)
		e.Function = &functions.Function{Name: "relabel", Result: e.Type}
		e.Function.Scalar = func(_ *functions.Context, args []types.Value) (types.Value, error) {
			return r.value(args[0])
		}
		edit.Fill[column.ID] = e
		edit.onlyTypeFollowed = true
		edit.rebuild()
	}
}

// relabel implements literalEdit.
func (r *labelRenamer) relabel(written string, e *plan.Expr) string {
	if !r.isEnum(e.Type) {
		return written
	}
	renamed, _ := r.value(e.Value) // it never fails
	if now := e.Type.Text(r.Env, renamed); now != e.Type.Text(r.Env, e.Value) {
		return now
	}
	return written
}

// withBound returns a partition with the new label in its bound. That is the same table if the bound has no label.
func (r *labelRenamer) withBound(partition *schema.Table) *schema.Table {
	key := r.Catalog.ParentsOf(partition)[0].Partitioning.Columns
	if !slices.ContainsFunc(key, func(column schema.PartitionColumn) bool { return r.isEnum(column.Type.Type) }) {
		return partition
	}
	bound := *partition.Bound
	for _, values := range []*[]schema.BoundValue{&bound.In, &bound.From, &bound.To} {
		*values = slices.Clone(*values)
		for i, value := range *values {
			if !value.Value().IsNull() && r.isEnum(key[min(i, len(key)-1)].Type.Type) {
				renamed, _ := r.value(value.Value()) // it never fails
				(*values)[i] = schema.NewBoundValue(renamed)
			}
		}
	}
	partition = partition.Clone()
	partition.Bound = &bound
	return partition
}
