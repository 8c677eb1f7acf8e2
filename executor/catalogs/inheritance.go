package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The values of relkind for a partitioned table and for its indexes. In all else they are tables and indexes.
const partitionedKind, partitionedIndexKind = 'p', 'I'

// hierarchyDetails returns what pg_class says of a relation's parents and children.
func (v version) hierarchyDetails(r relation) cells {
	table, isTable := r.object.(*schema.Table)
	if !isTable {
		return nil
	}
	children := v.catalog.Children(table.ID)
	if r.index != nil {
		isAttached := func(child *schema.Table) bool { return child.AttachedTo(r.ID) >= 0 }
		details := cells{{"relispartition", flag(r.index.Parent != 0)}, {"relhassubclass", flag(slices.ContainsFunc(children, isAttached))}}
		if table.IsPartitioned() {
			return append(details, cells{{"relkind", number(partitionedIndexKind)}, {"relfilenode", number(0)}}...)
		}
		return details
	}
	details := cells{
		{"relispartition", flag(table.IsPartition())}, {"relhassubclass", flag(children != nil)},
		{"relpartbound", choose(table.IsPartition(), nodeTree(boundTree, table.ID, 0), types.Null)},
	}
	if table.IsPartitioned() {
		return append(details, cells{{"relkind", number(partitionedKind)}, {"relfilenode", number(0)}, {"relam", number(0)}}...)
	}
	return details
}

func (version) addInherits(out *rows, table *schema.Table) {
	for i, parent := range table.Parents {
		out.add(cells{{"inhrelid", number(table.ID)}, {"inhparent", number(parent)}, {"inhseqno", number(i + 1)}})
	}
	for _, index := range table.Indexes {
		if index.Parent != 0 {
			out.add(cells{{"inhrelid", number(index.OID())}, {"inhparent", number(index.Parent)}, {"inhseqno", number(1)}})
		}
	}
}

// countParents returns how many of a table's parents have something.
func (v version) countParents(table *schema.Table, has func(*schema.Table) bool) (count int) {
	for _, parent := range v.catalog.ParentsOf(table) {
		if has(parent) {
			count++
		}
	}
	return count
}

// inheritanceOf returns what pg_attribute says of where a column comes from.
func (v version) inheritanceOf(r relation, column *schema.Column) cells {
	if r.kind != tableKind {
		return nil
	}
	count := v.countParents(r.object.(*schema.Table), func(parent *schema.Table) bool { return parent.OrdinalOf(column.Name) >= 0 })
	return cells{{"attislocal", flag(!column.OnlyInherited)}, {"attinhcount", number(count)}}
}

// constraintInheritance returns what pg_constraint says of where a constraint comes from, and whether it is passed on.
func (v version) constraintInheritance(c constraint) cells {
	if c.check != nil {
		count := v.countParents(c.table, func(parent *schema.Table) bool { return parent.PassesOn(c.name) })
		return cells{
			{"conislocal", flag(!c.check.OnlyInherited)}, {"coninhcount", number(count)}, {"connoinherit", flag(c.check.NoInherit)},
		}
	}
	parent := v.parentConstraint(c)
	if parent == 0 {
		return cells{{"connoinherit", flag(c.reference.ForeignKey == nil || !c.table.IsPartitioned())}}
	}
	return cells{{"conparentid", number(parent)}, {"conislocal", no}, {"coninhcount", number(1)}, {"connoinherit", no}}
}

// parentConstraint returns the OID of the constraint for which a partition has a key or a foreign key, or 0.
func (v version) parentConstraint(c constraint) schema.ID {
	switch {
	case c.key != nil && c.key.Parent != 0:
		_, parent := v.catalog.Index(c.key.Parent)
		return choose(parent.Constraint, c.key.Parent, 0)
	case c.reference.ForeignKey != nil && c.reference.CopyOf != "":
		return v.catalog.PartOIDs(v.catalog.ParentsOf(c.table)[0]).Constraints[c.reference.CopyOf]
	}
	return 0
}

// The kinds of dependency that a partition's index, constraint or trigger has on its parent's, and on its own table.
const partitionPrimary, partitionSecondary = 'P', 'S'

func (d dependencies) ofHierarchy(table *schema.Table) {
	self := addressOf(table)
	for _, parent := range table.Parents {
		d.add(self, address{class: pgClass, oid: parent}, choose(table.IsPartition(), automatic, normal))
	}
	d.uses(self, table.Partitioning.Uses()...)
	addPart := func(class, oid, parent schema.ID) {
		if parent != 0 {
			d.add(address{class: class, oid: oid}, address{class: class, oid: parent}, partitionPrimary)
			d.add(address{class: class, oid: oid}, self, partitionSecondary)
		}
	}
	for _, index := range table.Indexes {
		addPart(pgClass, index.OID(), index.Parent)
	}
	for _, c := range d.constraintsOf(table) {
		addPart(pgConstraint, c.oid, d.parentConstraint(c))
	}
	for _, trigger := range table.Triggers {
		addPart(pgTrigger, trigger.ID, trigger.CopyOf)
	}
}
