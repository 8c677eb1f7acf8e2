package catalogs

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/schema"
)

func init() { fillers["pg_depend"] = (*snapshot).fillDependencies }

// The values of deptype.
const normal, automatic, internal, member = 'n', 'a', 'i', 'e'

// address identifies a row of a catalog, or a column of what that describes.
type address struct {
	class, oid schema.ID
	column     schema.ColumnID
}

func addressOf(object schema.Object) address {
	return address{class: classOf(object), oid: object.Head().ID}
}

// dependencies writes pg_depend, by which pg_dump orders what it dumps.
type dependencies struct {
	*snapshot
	out *rows
}

func (d dependencies) add(dependent, on address, kind rune) {
	d.out.add(cells{
		{"classid", number(dependent.class)}, {"objid", number(dependent.oid)}, {"objsubid", number(dependent.column)},
		{"refclassid", number(on.class)}, {"refobjid", number(on.oid)}, {"refobjsubid", number(on.column)}, {"deptype", number(kind)},
	})
}

// uses adds the dependencies on some of users' objects.
func (d dependencies) uses(dependent address, ids ...schema.ID) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if object := d.catalog.Object(id); object != nil && object.Head().Database != schema.Shared {
			d.add(dependent, addressOf(object), normal)
		} else if table, _ := d.catalog.Index(id); table != nil {
			d.add(dependent, address{class: pgClass, oid: id}, normal)
		}
	}
}

func (d dependencies) onColumns(dependent address, table schema.ID, columns []schema.ColumnID, kind rune) {
	if len(columns) == 0 {
		columns = []schema.ColumnID{0}
	}
	for _, id := range columns {
		d.add(dependent, address{pgClass, table, id}, kind)
	}
}

func (s *snapshot) fillDependencies(out *rows) {
	d, extension := dependencies{s, out}, address{class: pgExtension, oid: eddyExtension}
	d.add(address{class: pgNamespace, oid: eddyNamespace}, extension, member)
	for _, p := range procedures().list {
		if p.namespace == eddyNamespace {
			d.add(address{class: pgProc, oid: p.oid}, extension, member)
		}
	}
	for _, object := range s.objects() {
		if head := object.Head(); head.Schema == schema.Eddy {
			d.add(addressOf(object), extension, member)
		} else if head.Database != schema.Shared && head.Schema != "" {
			d.add(addressOf(object), address{class: pgNamespace, oid: s.namespaceOID(head.Schema)}, normal)
			d.ofObject(object)
		}
	}
	for oid, column := range s.defaults().all {
		self := address{class: pgAttrdef, oid: oid}
		d.add(self, address{pgClass, column.relation, column.ID}, choose(column.Generated != nil, internal, automatic))
		d.uses(self, column.DefaultUses...)
		if column.Generated != nil {
			d.uses(self, column.Generated.Uses...)
		}
	}
	for oid, c := range s.constraints().all {
		if c.holder.Head().Database != schema.Shared {
			d.ofConstraint(address{class: pgConstraint, oid: oid}, c)
		}
	}
}

func (d dependencies) ofObject(object schema.Object) {
	self, columns := addressOf(object), schema.ColumnsOf(object)
	rowType, array := address{class: pgType, oid: self.oid}, address{class: pgType, oid: schema.ArrayOf(self.oid)}
	switch object := object.(type) {
	case *schema.Sequence:
		if owner := object.Owner; owner.Table != 0 {
			d.add(self, address{pgClass, owner.Table, owner.Column}, choose(object.Identity, internal, automatic))
		}
		return
	case *schema.Table:
		d.add(rowType, self, internal)
		for i := range object.Indexes {
			d.ofIndex(object, &object.Indexes[i])
		}
	case *schema.View:
		d.add(rowType, self, internal)
		d.ofView(object)
	case *schema.Domain:
		d.uses(self, object.DependsOn()...)
	case *schema.Enum:
		array.oid = object.Array
	case *schema.Composite:
		d.add(address{class: pgClass, oid: self.oid}, self, internal)
		array.oid = object.Array
		columns = object.Columns
	}
	d.add(array, rowType, internal)
	for _, column := range columns {
		d.uses(address{pgClass, self.oid, column.ID}, column.UserType())
	}
}

func (d dependencies) ofIndex(table *schema.Table, index *schema.Index) {
	self := address{class: pgClass, oid: index.OID()}
	if index.Constraint {
		d.add(self, address{class: pgConstraint, oid: index.OID()}, internal)
	}
	if index.Constraint || index.Name == "" {
		return
	}
	var columns []schema.ColumnID
	for _, column := range table.Columns {
		if index.Reads(column.ID) {
			columns = append(columns, column.ID)
		}
	}
	d.onColumns(self, table.ID, columns, automatic)
	for _, key := range append(slices.Clip(index.Columns), schema.IndexColumn{Expression: index.Where}) {
		if key.Expression != nil {
			d.uses(self, key.Expression.Uses...)
		}
	}
}

func (d dependencies) ofView(view *schema.View) {
	rule := address{class: pgRewrite, oid: view.ID}
	d.add(rule, addressOf(view), internal)
	reads, keys, err := planner.ViewReads(d.catalog, view)
	if err != nil {
		d.out.err = err
	}
	uses := slices.Collect(maps.Values(view.Uses))
	for _, name := range view.Names {
		if columns, isRead := reads[name.Object]; !isRead || columns != nil {
			uses = append(uses, name.Object)
		}
	}
	d.uses(rule, uses...)
	for _, id := range slices.Sorted(maps.Keys(reads)) {
		if d.catalog.Object(id).Head().Database != schema.Shared {
			d.onColumns(rule, id, reads[id], normal)
		}
	}
	for _, key := range keys {
		d.add(rule, address{class: pgConstraint, oid: key}, normal)
	}
}

func (d dependencies) ofConstraint(self address, c constraint) {
	if c.holder == c.table {
		d.onColumns(self, c.table.ID, c.columns(), automatic)
	} else {
		d.add(self, addressOf(c.holder), automatic)
	}
	if r := c.reference; c.check != nil {
		d.uses(self, c.check.Expression.Uses...)
	} else if c.key == nil {
		d.onColumns(self, r.Parent.ID, r.ParentColumns, normal)
		d.add(self, address{class: pgClass, oid: r.Parent.UniqueIndex(r.ParentColumns).OID()}, normal)
	}
}
