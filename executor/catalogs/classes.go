package catalogs

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The values of relkind.
const tableKind, indexKind, viewKind, sequenceKind, compositeKind = 'r', 'i', 'v', 'S', 'c'

const materializedKind = 'm'

// relation is anything that pg_class lists.
type relation struct {
	schema.Header
	kind rune
	// object is the table, if it is an index.
	object schema.Object
	index  *schema.Index
}

// relationsOf returns the object, if it is a relation, after its indexes.
func relationsOf(object schema.Object) (list []relation) {
	self := relation{Header: object.Head(), object: object}
	switch object := object.(type) {
	case *schema.Table:
		if object.Schema == schema.Eddy { // eddy.changes is a table only to the planner
			self.kind = viewKind
			break
		}
		self.kind = choose(object.Materialized != nil, materializedKind, tableKind)
		for i, index := range object.Indexes {
			if index.Name != "" {
				header := schema.Header{ID: index.OID(), Name: object.Sibling(index.Name)}
				list = append(list, relation{Header: header, kind: indexKind, object: object, index: &object.Indexes[i]})
			}
		}
	case *schema.View:
		self.kind = viewKind
	case *schema.Sequence:
		self.kind = sequenceKind
	case *schema.Composite:
		self.kind = compositeKind
	default:
		return nil
	}
	return append(list, self)
}

// builtinViewColumns holds, by ID, the columns of the built-in views that only their queries give.
var builtinViewColumns sync.Map

// columns returns a relation's columns, with their attnum as ID.
func (v version) columns(r relation) ([]schema.Column, error) {
	var columns []schema.Column
	switch object := r.object.(type) {
	case *schema.Table:
		if r.index == nil {
			return object.Columns, nil
		}
		columns = indexColumns(object, r.index)
	case *schema.Composite:
		columns = slices.Clone(object.Columns)
	case *schema.Sequence:
		for _, f := range functions.SequenceColumns {
			column := schema.NewColumn(f.Name, f.Result)
			column.NotNull = true
			columns = append(columns, column)
		}
	case *schema.View:
		if object.Columns == nil && object.Database == schema.Shared {
			return v.queryColumns(object)
		}
		columns = slices.Clone(object.Columns)
	}
	for i := range columns {
		columns[i].ID = schema.ColumnID(i + 1)
	}
	return columns, nil
}

func (v version) queryColumns(view *schema.View) ([]schema.Column, error) {
	if known, ok := builtinViewColumns.Load(view.ID); ok {
		return known.([]schema.Column), nil
	}
	columns, err := inspect.ViewColumns(v.catalog, v.database, view)
	if err == nil {
		builtinViewColumns.Store(view.ID, columns)
	}
	return columns, err
}

// indexColumns returns an index's keys and then its included columns.
func indexColumns(table *schema.Table, index *schema.Index) []schema.Column {
	var all schema.Table
	add := func(column schema.Column) {
		name := column.Name
		for n := 1; all.OrdinalOf(name) >= 0; n++ {
			name = column.Name + strconv.Itoa(n)
		}
		all.AddColumn(schema.Column{
			Name: name, Type: column.Type, Modifier: column.Modifier, Collation: column.Collation, Domain: column.Domain,
		})
	}
	for _, key := range index.Columns {
		if key.Expression == nil {
			add(table.Columns[table.Ordinal(key.ID)])
		} else {
			add(schema.NewColumn(inspect.IndexColumnName(key.Expression), key.Type.Type))
		}
	}
	for _, id := range index.Include {
		add(table.Columns[table.Ordinal(id)])
	}
	return all.Columns
}

func (v version) addClasses(out *rows, object schema.Object) {
	for _, r := range relationsOf(object) {
		columns, err := v.columns(r)
		if err != nil {
			out.err = err
		}
		out.add(cells{
			{"oid", number(r.ID)}, {"relname", text(r.Name.Name)}, {"relnamespace", v.namespaceOf(object)}, {"relkind", number(r.kind)},
			{"relowner", v.owner(object)}, {"relpersistence", number(choose(r.Temporary(), 't', 'p'))}, {"relnatts", number(len(columns))},
			{"relacl", choose(r.kind == indexKind || r.kind == compositeKind, types.Null, v.acl(object))},
			{"reltype", number(choose(r.kind == indexKind || r.kind == sequenceKind, 0, r.ID))},
			{"relispopulated", yes}, {"relreplident", number('n')}, {"reltuples", types.NewFloat(-1)},
		}, v.classDetails(r), v.hierarchyDetails(r))
	}
}

func (v version) classDetails(r relation) cells {
	switch r.kind {
	case materializedKind:
		populated := r.object.(*schema.Table).Materialized.Populated
		r.kind = tableKind
		return append(v.classDetails(r), cells{{"relhasrules", yes}, {"relispopulated", flag(populated)}}...)
	case tableKind:
		table := r.object.(*schema.Table)
		return cells{
			{"relam", number(heapMethod)}, {"relfilenode", number(r.ID)}, {"relnatts", number(table.LastColumn)},
			{"relhasindex", flag(len(table.Indexes) > 1 || table.Primary().Name != "")}, {"relchecks", number(len(table.Checks))},
			// Clients look for foreign keys only where there are triggers, with which PostgreSQL enforces them.
			{"relhastriggers", flag(len(table.Triggers)+len(table.ForeignKeys) > 0 || len(v.catalog.Referrers(r.ID)) > 0)},
			{"relrowsecurity", flag(table.RowSecurity)}, {"relforcerowsecurity", flag(table.ForceRowSecurity)},
			{"relreplident", number(choose(table.IsCatalog(), 'n', cmp.Or(table.ReplicaIdentity, "d")[0]))},
		}
	case indexKind:
		return cells{
			{"relam", number(indexing.MethodOf(r.index).OID)}, {"relfilenode", number(r.ID)},
			{"reloptions", arrayOrNull(typed.Map(r.index.Parameters, types.NewString))},
		}
	case sequenceKind:
		return cells{{"relfilenode", number(r.ID)}, {"relpages", number(1)}, {"reltuples", types.NewFloat(1)}}
	case viewKind:
		if view, ok := r.object.(*schema.View); ok {
			return cells{
				{"relhasrules", yes}, {"relhastriggers", flag(len(view.Triggers) > 0)}, {"reloptions", arrayOrNull(viewOptions(view))},
			}
		}
		return cells{{"relhasrules", yes}}
	}
	return nil
}

func viewOptions(view *schema.View) (options []types.Value) {
	if view.Check != schema.NoCheck {
		options = append(options, text("check_option="+choose(view.Check == schema.LocalCheck, "local", "cascaded")))
	}
	if view.Barrier {
		options = append(options, text("security_barrier=true"))
	}
	if view.Invoker {
		options = append(options, text("security_invoker=true"))
	}
	return options
}

func (version) addSequence(out *rows, s *schema.Sequence) {
	out.add(cells{
		{"seqrelid", number(s.ID)}, {"seqtypid", number(s.Type.OID)}, {"seqstart", number(s.Start)}, {"seqincrement", number(s.Increment)},
		{"seqmax", number(s.Max)}, {"seqmin", number(s.Min)}, {"seqcache", number(s.Cache)}, {"seqcycle", flag(s.Cycle)},
	})
}

// addRule gives a view the rule that defines it in PostgreSQL, with the view's own OID.
func (version) addRule(out *rows, object schema.Object) {
	view := schema.ViewOf(object)
	if view == nil {
		return
	}
	out.add(cells{
		{"oid", number(view.ID)}, {"rulename", text("_RETURN")}, {"ev_class", number(view.ID)}, {"ev_type", number('1')},
		{"ev_enabled", number('O')}, {"is_instead", yes}, {"ev_qual", text("<>")}, {"ev_action", nodeTree(queryTree, view.ID, 0)},
	})
}
