package catalogs

import (
	"fmt"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// systemColumns are numbered -1, -2 and so on.
var systemColumns = []struct {
	name string
	oid  uint32
	size int16
}{{"ctid", 27, 6}, {"xmin", 28, 4}, {"cmin", 29, 4}, {"xmax", 28, 4}, {"cmax", 29, 4}, {"tableoid", 26, 4}}

func (v version) addAttributes(out *rows, object schema.Object) {
	for _, r := range relationsOf(object) {
		columns, err := v.columns(r)
		if err != nil {
			out.err = err
		}
		out.common(cells{
			{"attrelid", number(r.ID)}, {"attcacheoff", number(-1)}, {"atttypmod", number(-1)},
			{"attislocal", yes}, {"attstorage", number('p')}, {"attalign", number('i')},
		})
		for i := range columns {
			addAttribute(out, &columns[i], append(v.inheritanceOf(r, &columns[i]), v.columnACL(r, columns[i].ID)...))
		}
		if r.kind == tableKind {
			addDropped(out, r.object.(*schema.Table))
		}
		if r.kind == tableKind || r.kind == materializedKind || r.kind == sequenceKind {
			addSystemColumns(out)
		}
	}
}

func (v version) columnACL(r relation, id schema.ColumnID) cells {
	owned, ok := r.object.(schema.Owned)
	if !ok || r.kind == indexKind || owned.AccessControl().ACLOfColumn(id) == nil {
		return nil
	}
	return cells{{"attacl", v.aclItems(owned.AccessControl().ACLOfColumn(id))}}
}

func addAttribute(out *rows, column *schema.Column, details cells) {
	t := column.Type.Type
	l := t.Layout
	_, domainArray := column.Domain.Element()
	isArray := choose(column.Domain != 0, domainArray, t.Element != nil)
	out.add(cells{
		{"attname", text(column.Name)}, {"attnum", number(column.ID)},
		{"atttypid", number(typeOID(column))}, {"atttypmod", number(modifierOf(column))},
		{"attlen", number(l.Length)}, {"attbyval", flag(l.ByValue)}, {"attalign", number(l.Align)}, {"attstorage", number(l.Storage)},
		{"attndims", number(choose(isArray, 1, 0))}, {"attstattarget", number(-1)}, {"attcollation", number(columnCollation(column))},
		{"attnotnull", flag(column.NotNull)}, {"atthasdef", flag(column.HasDefault())},
		{"attidentity", number((column.Identity + "\x00")[0])}, {"attgenerated", number(choose(column.Generated != nil, 's', 0))},
	}, details)
}

// addDropped fills the gaps in a table's column numbers, as clients expect none.
func addDropped(out *rows, table *schema.Table) {
	if len(table.Columns) == int(table.LastColumn) {
		return
	}
	for i := range table.LastColumn {
		id := i + 1
		if table.Ordinal(id) < 0 {
			name := fmt.Sprintf("........pg.dropped.%d........", id)
			out.add(cells{{"attname", text(name)}, {"attnum", number(id)}, {"attisdropped", yes}, {"attlen", number(-1)}})
		}
	}
}

func addSystemColumns(out *rows) {
	for i, column := range systemColumns {
		out.add(cells{
			{"attname", text(column.name)}, {"attnum", number(-1 - i)}, {"atttypid", number(column.oid)}, {"attlen", number(column.size)},
			{"attnotnull", yes}, {"attbyval", flag(column.size == 4)}, {"attalign", number(choose(column.size == 4, 'i', 's'))},
		})
	}
}

// typeOID returns that of a column's domain, if it has one.
func typeOID(column *schema.Column) schema.ID {
	return choose(column.Domain != 0, column.Domain, schema.ID(column.Type.OID))
}

func modifierOf(column *schema.Column) types.Modifier {
	return choose(column.Domain != 0, types.NoModifier, column.Modifier)
}

// columnDefault is a column that has a default or is generated.
type columnDefault struct {
	oid schema.ID
	*schema.Column
}

func (v version) defaultsOf(object schema.Object) (list []columnDefault) {
	columns := schema.ColumnsOf(object)
	oids := v.catalog.PartOIDs(object).Defaults
	for i := range columns {
		if columns[i].HasDefault() {
			list = append(list, columnDefault{oids[columns[i].ID], &columns[i]})
		}
	}
	return list
}

func (v version) addDefaults(out *rows, object schema.Object) {
	relation := object.Head().ID
	for _, d := range v.defaultsOf(object) {
		out.add(cells{
			{"oid", number(d.oid)}, {"adrelid", number(relation)}, {"adnum", number(d.ID)},
			{"adbin", nodeTree(defaultTree, relation, d.ID)},
		})
	}
}
