package planner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// PostgreSQL's bounds on an index's columns and on the bytes of a name.
const (
	MaxIndexColumns = 32
	maxNameLength   = 63
)

// rebuild makes the executor write the table's rows and indexes anew.
func (t *tableEdit) rebuild() {
	for i := range t.New.Indexes {
		t.New.Indexes[i].ID = 0
	}
}

func (t *tableEdit) dropIndexes(doomed func(schema.Index) bool) {
	if doomed(*t.New.Primary()) {
		*t.New.Primary() = schema.Index{}
		t.rebuild()
	}
	t.New.Indexes = slices.DeleteFunc(t.New.Indexes, func(index schema.Index) bool { return index.Name != "" && doomed(index) })
}

func (t *tableEdit) constraintNamed(name string) int {
	return slices.IndexFunc(t.New.Indexes, func(index schema.Index) bool { return index.Constraint && index.Name == name })
}

// addKeys adds constraints, the primary key first. As in PostgreSQL, one that
// repeats the columns of another in the same list makes no second index.
func (t *tableEdit) addKeys(constraints []*pg.Constraint) error {
	isPrimary := func(c *pg.Constraint) bool { return c.Contype == pg.ConstrType_CONSTR_PRIMARY }
	var keys []*pg.Constraint
	for _, primary := range []bool{true, false} {
		for _, c := range constraints {
			if isPrimary(c) != primary {
				continue
			}
			if !primary && c.Contype != pg.ConstrType_CONSTR_UNIQUE {
				return unsupported(c.Contype.String()).At(int(c.Location))
			}
			if err := handles(c, "contype", "conname", "keys"); err != nil {
				return err
			}
			i := slices.IndexFunc(keys, func(key *pg.Constraint) bool { return slices.Equal(words(key.Keys), words(c.Keys)) })
			if i < 0 || primary {
				keys = append(keys, c)
			} else {
				keys[i].Conname = cmp.Or(keys[i].Conname, c.Conname)
			}
		}
	}
	for _, key := range keys {
		if err := t.addKey(key, isPrimary(key)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableEdit) addKey(c *pg.Constraint, primary bool) error {
	index := schema.Index{Name: c.Conname, Unique: true, Constraint: true}
	kind, location := "unique", int(c.Location)
	if primary {
		kind = "primary key"
	}
	for _, name := range words(c.Keys) {
		ordinal := t.New.OrdinalOf(name)
		if ordinal < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" named in key does not exist", name).At(location)
		}
		column := &t.New.Columns[ordinal]
		if index.Covers(column.ID) {
			return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" appears twice in %s constraint", name, kind).At(location)
		}
		index.Columns, column.NotNull = append(index.Columns, schema.IndexColumn{ID: column.ID}), column.NotNull || primary
	}
	if !primary {
		return t.addIndex(index, "key")
	}
	if len(t.New.Primary().Columns) > 0 {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table \"%s\" are not allowed", t.New.Name.Name).At(location)
	}
	index.Name = cmp.Or(index.Name, t.unusedName("", "pkey"))
	*t.New.Primary() = index
	t.rebuild()
	return t.checkIndex(index)
}

func (t *tableEdit) indexColumn(node *pg.Node) (schema.IndexColumn, error) {
	element := node.GetIndexElem()
	if err := handles(element, "name", "ordering", "nulls_ordering"); err != nil {
		return schema.IndexColumn{}, err
	}
	descending := element.Ordering == pg.SortByDir_SORTBY_DESC
	ordinal := t.New.OrdinalOf(element.Name)
	if ordinal < 0 {
		return schema.IndexColumn{}, undefinedColumn(element.Name)
	}
	return schema.IndexColumn{ID: t.New.Columns[ordinal].ID, Descending: descending, NullsLow: nullsFirst(element.NullsOrdering, descending) != descending}, nil
}

// addIndex adds a secondary index, and names it with suffix if it has no name.
func (t *tableEdit) addIndex(index schema.Index, suffix string) error {
	if index.Name == "" {
		var names []string
		for _, column := range index.Columns {
			names = append(names, t.New.Columns[t.New.Ordinal(column.ID)].Name)
		}
		index.Name = t.unusedName(strings.Join(names, "_"), suffix)
	}
	t.New.Indexes = append(t.New.Indexes, index)
	return t.checkIndex(index)
}

func (t *tableEdit) checkIndex(index schema.Index) error {
	if len(index.Columns) > MaxIndexColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "cannot use more than %d columns in an index", MaxIndexColumns)
	}
	for _, column := range index.Columns {
		if err := indexable(&t.New.Columns[t.New.Ordinal(column.ID)]); err != nil {
			return err
		}
	}
	return nil
}

func indexable(column *schema.Column) error {
	if column.Type.Ordered {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedObject, "data type %s has no default operator class for access method \"btree\"", column.Type.Type)
}

// unusedName makes a name such as orders_id_seq, and numbers it if that is taken.
func (t *tableEdit) unusedName(columns, suffix string) string {
	for n := 0; ; n++ {
		numbered := suffix
		if n > 0 {
			numbered += strconv.Itoa(n)
		}
		if name := joinName(t.New.Name.Name, columns, numbered); !t.taken(name) {
			return name
		}
	}
}

func (t *tableEdit) taken(name string) bool {
	for _, serial := range t.Serials {
		if serial.Name.Name == name {
			return true
		}
	}
	holder := t.Catalog.Lookup(t.New.Sibling(name))
	return name == t.New.Name.Name || t.New.IndexNamed(name) >= 0 || holder != nil && holder.Head().ID != t.New.ID
}

// joinName shortens the longer of table and columns until the name fits.
func joinName(table, columns, suffix string) string {
	room := maxNameLength - len(suffix) - 1
	if columns != "" {
		room--
	}
	for len(table)+len(columns) > room {
		if len(table) > len(columns) {
			table = table[:len(table)-1]
		} else {
			columns = columns[:len(columns)-1]
		}
	}
	parts := []string{strings.ToValidUTF8(table, ""), strings.ToValidUTF8(columns, ""), suffix}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "_")
}
