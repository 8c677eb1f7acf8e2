package catalogs

import (
	"fmt"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	fillers["pg_attribute"], fillers["pg_attrdef"] = (*snapshot).fillAttributes, (*snapshot).fillDefaults
}

// systemColumns are numbered -1, -2 and so on.
var systemColumns = []struct {
	name string
	oid  uint32
	size int16
}{{"ctid", 27, 6}, {"xmin", 28, 4}, {"cmin", 29, 4}, {"xmax", 28, 4}, {"cmax", 29, 4}, {"tableoid", 26, 4}}

func (s *snapshot) fillAttributes(out *rows) {
	out.common(cells{
		{"attcacheoff", number(-1)}, {"atttypmod", number(-1)}, {"attislocal", yes}, {"attstorage", number('p')}, {"attalign", number('i')},
	})
	for _, r := range s.relations() {
		columns, err := s.columns(r)
		if err != nil {
			out.err = err
		}
		out.common(cells{{"attrelid", number(r.ID)}})
		for i := range columns {
			addAttribute(out, &columns[i])
		}
		if r.kind == tableKind {
			addDropped(out, r.object.(*schema.Table))
		}
		for i, column := range systemColumns {
			if r.kind == tableKind || r.kind == sequenceKind {
				out.add(cells{
					{"attname", text(column.name)}, {"attnum", number(-1 - i)}, {"atttypid", number(column.oid)}, {"attlen", number(column.size)},
					{"attnotnull", yes}, {"attbyval", flag(column.size == 4)}, {"attalign", number(choose(column.size == 4, 'i', 's'))},
				})
			}
		}
	}
}

func addAttribute(out *rows, column *schema.Column) {
	t := column.Type.Type
	l := layoutOf(t)
	_, domainArray := column.Domain.Element()
	isArray := choose(column.Domain != 0, domainArray, t.Element != nil)
	out.add(cells{
		{"attname", text(column.Name)}, {"attnum", number(column.ID)}, {"atttypid", number(typeOID(column))}, {"atttypmod", number(modifierOf(column))},
		{"attlen", number(l.size)}, {"attbyval", flag(l.byValue)}, {"attalign", number(l.align)}, {"attstorage", number(l.storage)},
		{"attndims", number(choose(isArray, 1, 0))}, {"attstattarget", number(-1)}, {"attcollation", number(columnCollation(column))},
		{"attnotnull", flag(column.NotNull)}, {"atthasdef", flag(hasDefault(column))},
		{"attidentity", number((column.Identity + "\x00")[0])}, {"attgenerated", number(choose(column.Generated != nil, 's', 0))},
	})
}

// addDropped fills the gaps in a table's column numbers, as clients expect none.
func addDropped(out *rows, table *schema.Table) {
	for id := schema.ColumnID(1); len(table.Columns) < int(table.LastColumn) && id <= table.LastColumn; id++ {
		if table.Ordinal(id) < 0 {
			out.add(cells{{"attname", text(fmt.Sprintf("........pg.dropped.%d........", id))}, {"attnum", number(id)}, {"attisdropped", yes}, {"attlen", number(-1)}})
		}
	}
}

// typeOID returns that of a column's domain, if it has one.
func typeOID(column *schema.Column) schema.ID {
	return choose(column.Domain != 0, column.Domain, schema.ID(column.Type.OID))
}

func modifierOf(column *schema.Column) types.Modifier {
	return choose(column.Domain != 0, types.NoModifier, column.Modifier)
}

func hasDefault(column *schema.Column) bool {
	return column.Generated != nil || column.Default != "" && column.Identity == ""
}

// columnDefault is a column that has a default or is generated.
type columnDefault struct {
	relation schema.ID
	*schema.Column
}

func (s *snapshot) listDefaults() *numbered[columnDefault] {
	list := &numbered[columnDefault]{}
	for _, object := range s.objects() {
		columns := schema.ColumnsOf(object)
		for i := range columns {
			if hasDefault(&columns[i]) {
				list.add(columnDefault{object.Head().ID, &columns[i]}, object.Head().ID, columns[i].ID)
			}
		}
	}
	return list
}

func (s *snapshot) fillDefaults(out *rows) {
	for oid, d := range s.defaults().all {
		out.add(cells{{"oid", number(oid)}, {"adrelid", number(d.relation)}, {"adnum", number(d.ID)}, {"adbin", nodeTree(defaultTree, d.relation, d.ID)}})
	}
}
