package catalogs

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The values of relkind.
const tableKind, indexKind, viewKind, sequenceKind, compositeKind = 'r', 'i', 'v', 'S', 'c'

func init() {
	fillers["pg_class"], fillers["pg_sequence"] = (*snapshot).fillClasses, (*snapshot).fillSequences
	fillers["pg_rewrite"] = (*snapshot).fillRules
}

// relation is anything that pg_class lists.
type relation struct {
	schema.Header
	kind rune
	// object is the table, if it is an index.
	object schema.Object
	index  *schema.Index
}

func (s *snapshot) listRelations() (list []relation) {
	for _, object := range s.objects() {
		r := relation{Header: object.Head(), object: object}
		switch object := object.(type) {
		case *schema.Table:
			r.kind = viewKind
			if object.Schema == schema.Eddy { // eddy.changes is a table only to the planner
				break
			}
			r.kind = tableKind
			for i, index := range object.Indexes {
				if index.Name != "" {
					list = append(list, relation{schema.Header{ID: index.OID(), Name: object.Sibling(index.Name)}, indexKind, object, &object.Indexes[i]})
				}
			}
		case *schema.View:
			r.kind = viewKind
		case *schema.Sequence:
			r.kind = sequenceKind
		case *schema.Composite:
			r.kind = compositeKind
		default:
			continue
		}
		list = append(list, r)
	}
	return list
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
			columns = append(columns, schema.Column{Name: f.Name, Type: types.Ref{Type: f.Result}, Modifier: types.NoModifier, NotNull: true})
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
	columns, err := planner.ViewColumns(v.catalog, v.database, view)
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
		all.AddColumn(schema.Column{Name: name, Type: column.Type, Modifier: column.Modifier, Collation: column.Collation, Domain: column.Domain})
	}
	for _, key := range index.Columns {
		if key.Expression == nil {
			add(table.Columns[table.Ordinal(key.ID)])
		} else {
			add(schema.NewColumn(planner.IndexColumnName(key.Expression), key.Type.Type))
		}
	}
	for _, id := range index.Include {
		add(table.Columns[table.Ordinal(id)])
	}
	return all.Columns
}

func (s *snapshot) fillClasses(out *rows) {
	out.common(cells{{"relispopulated", yes}, {"relreplident", number('n')}, {"reltuples", types.NewFloat(-1)}})
	for _, r := range s.relations() {
		columns, err := s.columns(r)
		if err != nil {
			out.err = err
		}
		out.add(cells{
			{"oid", number(r.ID)}, {"relname", text(r.Name.Name)}, {"relnamespace", s.namespaceOf(r.object)}, {"relkind", number(r.kind)},
			{"relowner", s.owner(r.object)}, {"relpersistence", number(choose(r.Temporary(), 't', 'p'))}, {"relnatts", number(len(columns))},
			{"relacl", choose(r.kind == indexKind || r.kind == compositeKind, types.Null, s.acl(r.object))},
			{"reltype", number(choose(r.kind == indexKind || r.kind == sequenceKind, 0, r.ID))},
		}, s.classDetails(r))
	}
}

func (s *snapshot) classDetails(r relation) cells {
	switch r.kind {
	case tableKind:
		table := r.object.(*schema.Table)
		return cells{
			{"relam", number(heapMethod)}, {"relfilenode", number(r.ID)}, {"relnatts", number(table.LastColumn)},
			{"relhasindex", flag(len(table.Indexes) > 1 || table.Primary().Name != "")}, {"relchecks", number(len(table.Checks))},
			// Clients look for foreign keys only where there are triggers, with which PostgreSQL enforces them.
			{"relhastriggers", flag(len(table.ForeignKeys) > 0 || len(s.catalog.Referrers(r.ID)) > 0)},
			{"relreplident", number(choose(table.IsCatalog(), 'n', cmp.Or(table.ReplicaIdentity, "d")[0]))},
		}
	case indexKind:
		return cells{{"relam", number(indexing.MethodOf(r.index).OID)}, {"relfilenode", number(r.ID)}}
	case sequenceKind:
		return cells{{"relfilenode", number(r.ID)}, {"relpages", number(1)}, {"reltuples", types.NewFloat(1)}}
	case viewKind:
		if view, ok := r.object.(*schema.View); ok {
			return cells{{"relhasrules", yes}, {"reloptions", arrayOrNull(viewOptions(view))}}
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

func (s *snapshot) fillSequences(out *rows) {
	for _, q := range objectsOf[*schema.Sequence](s) {
		out.add(cells{
			{"seqrelid", number(q.ID)}, {"seqtypid", number(q.Type.OID)}, {"seqstart", number(q.Start)}, {"seqincrement", number(q.Increment)},
			{"seqmax", number(q.Max)}, {"seqmin", number(q.Min)}, {"seqcache", number(q.Cache)}, {"seqcycle", flag(q.Cycle)},
		})
	}
}

// fillRules gives each view the rule that defines it in PostgreSQL, with the view's own OID.
func (s *snapshot) fillRules(out *rows) {
	out.common(cells{{"rulename", text("_RETURN")}, {"ev_type", number('1')}, {"ev_enabled", number('O')}, {"is_instead", yes}, {"ev_qual", text("<>")}})
	for _, view := range objectsOf[*schema.View](s) {
		out.add(cells{{"oid", number(view.ID)}, {"ev_class", number(view.ID)}, {"ev_action", nodeTree(queryTree, view.ID, 0)}})
	}
}
