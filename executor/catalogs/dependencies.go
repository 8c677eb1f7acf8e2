package catalogs

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/schema"
)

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
	version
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

func (v version) addDependencies(out *rows, object schema.Object) {
	d := dependencies{v, out}
	head := object.Head()
	if cast, ok := object.(*schema.Cast); ok {
		d.ofCast(cast)
	}
	if policy, ok := object.(*schema.Policy); ok {
		d.ofPolicy(policy)
		return
	}
	if head.Database == schema.Shared || head.Schema == "" {
		return
	}
	d.add(addressOf(object), address{class: pgNamespace, oid: v.namespaceOID(head.Schema)}, normal)
	d.ofObject(object)
	for _, column := range v.defaultsOf(object) {
		self := address{class: pgAttrdef, oid: column.oid}
		d.add(self, address{pgClass, head.ID, column.ID}, choose(column.Generated != nil, internal, automatic))
		d.uses(self, column.DefaultUses...)
		if column.Generated != nil {
			d.uses(self, column.Generated.Uses...)
			for _, source := range column.Generated.Columns {
				d.add(self, address{pgClass, head.ID, source.ID}, normal)
			}
		}
	}
	for _, trigger := range schema.TriggersOf(object) {
		d.ofTrigger(object, &trigger)
	}
	for _, c := range v.constraintsOf(object) {
		d.ofConstraint(address{class: pgConstraint, oid: c.oid}, c)
	}
}

func (d dependencies) ofObject(object schema.Object) {
	self := addressOf(object)
	columns := schema.ColumnsOf(object)
	rowType := address{class: pgType, oid: self.oid}
	array := address{class: pgType, oid: schema.ArrayOf(self.oid)}
	switch object := object.(type) {
	case *schema.Routine:
		d.ofRoutine(object)
		return
	case *schema.Operator:
		d.ofOperator(object)
		return
	case *schema.SearchConfiguration:
		d.uses(self, object.Extension)
		return
	case *schema.Extension:
		d.ofExtension(object)
		return
	case *schema.Collation:
		return
	case *schema.Statistics:
		d.ofStatistics(object)
		return
	case *schema.Sequence:
		if owner := object.Owner; owner.Table != 0 {
			d.add(self, address{pgClass, owner.Table, owner.Column}, choose(object.Identity, internal, automatic))
		}
		return
	case *schema.Table:
		d.add(rowType, self, internal)
		d.ofHierarchy(object)
		for i := range object.Indexes {
			d.ofIndex(object, &object.Indexes[i])
		}
		if object.Materialized != nil {
			d.ofView(object)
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
		d.uses(address{pgClass, self.oid, column.ID}, column.UserType(), column.UserCollation())
	}
}

func (d dependencies) ofIndex(table *schema.Table, index *schema.Index) {
	self := address{class: pgClass, oid: index.OID()}
	for _, key := range index.Columns {
		if key.Extension != 0 {
			keyType, _ := table.KeyType(key)
			d.add(self, address{class: pgOperatorClass, oid: schema.ID(operatorClassOf(index, key, keyType))}, normal)
		}
	}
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
	d.uses(self, index.Uses()...)
}

func (d dependencies) ofView(view schema.Object) {
	rule := address{class: pgRewrite, oid: view.Head().ID}
	d.add(rule, addressOf(view), internal)
	d.ofText(rule, view)
}

// ofText adds what a view's rule, a standard body or a policy depends on.
func (d dependencies) ofText(rule address, object schema.Object) {
	reads, keys, err := inspect.TextReads(d.catalog, object)
	if err != nil {
		d.out.err = err
	}
	var uses []schema.ID
	for _, text := range schema.TextsOf(object) {
		uses = slices.AppendSeq(uses, maps.Values(text.Uses))
		for _, name := range text.Names {
			if columns, isRead := reads[name.Object]; !isRead || columns != nil {
				uses = append(uses, name.Object)
			}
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
	if c.check != nil {
		d.uses(self, c.check.Expression.Uses...)
	} else if c.reference.ForeignKey != nil {
		r := c.reference
		d.onColumns(self, r.Parent.ID, r.ParentColumns, normal)
		d.add(self, address{class: pgClass, oid: r.Parent.UniqueIndex(r.ParentColumns).OID()}, normal)
	}
}

// onTypes adds the dependencies on users' types, which may be arrays or the rows of relations.
func (d dependencies) onTypes(dependent address, list ...schema.DeclaredType) {
	var oids []schema.ID
	for _, t := range list {
		if t.Domain != 0 || t.Type.Type != nil && t.Type.IsUserDefined() {
			oids = append(oids, declaredOID(t))
		}
	}
	for _, oid := range slices.Compact(slices.Sorted(slices.Values(oids))) {
		d.add(dependent, address{class: pgType, oid: oid}, normal)
	}
}

func (d dependencies) ofRoutine(r *schema.Routine) {
	self := addressOf(r)
	signature := []schema.DeclaredType{r.Result}
	uses := r.Aggregation.Uses()
	for _, p := range r.Parameters {
		signature = append(signature, p.DeclaredType)
		if p.Default != nil {
			uses = append(uses, p.Default.Uses...)
		}
	}
	d.onTypes(self, signature...)
	d.uses(self, uses...)
	if r.Standard != nil {
		d.ofText(self, r)
	}
	if r.Language == plpgsql.name {
		d.add(self, plpgsql.address(), normal)
	}
}

func (d dependencies) ofOperator(o *schema.Operator) {
	d.onTypes(addressOf(o), append(slices.Clip(o.Operands), o.Result)...)
	d.uses(addressOf(o), o.Function.ID)
}

func (d dependencies) ofCast(c *schema.Cast) {
	d.onTypes(addressOf(c), c.Source, c.Target)
	d.uses(addressOf(c), c.Function.ID)
}
