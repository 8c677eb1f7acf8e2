package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// reference is a relation's name as it was written.
type reference struct {
	schema.Name
	offset int
}

func (b *binder) reference(node *pg.RangeVar) (reference, error) {
	ref := reference{schema.Name{Database: b.Database, Schema: node.Schemaname, Name: node.Relname}, int(node.Location)}
	return ref, handles(node, "schemaname", "relname", "inh", "relpersistence", "alias")
}

func (r reference) String() string {
	if r.Schema == "" {
		return r.Name.Name
	}
	return r.Schema + "." + r.Name.Name
}

// find returns what a name refers to, or nil. For an index, that is its table.
func (b *binder) find(ref reference) (object schema.Object, isIndex bool) {
	object, name := b.Catalog.Search(ref.Name, b.SearchPath)
	if object == nil || name.Schema == schema.Internal && !b.stored {
		return nil, false
	}
	return object, object.Head().Name.Name != name.Name
}

func (r reference) undefined() error {
	if r.Schema == schema.PGCatalog || r.Schema == "information_schema" || r.Schema == "" && strings.HasPrefix(r.Name.Name, "pg_") {
		return sqlerr.Unsupported("system catalog %s", r).At(r.offset)
	}
	return sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" does not exist", r).At(r.offset)
}

// userTable returns a table that the statement will change, and locks it.
func (b *binder) userTable(ref reference, mode lock.Mode) (*schema.Table, error) {
	object, isIndex := b.find(ref)
	table, isTable := object.(*schema.Table)
	switch {
	case object == nil:
		return nil, ref.undefined()
	case object.Head().Database == schema.Shared:
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied: \"%s\" is a system view", ref)
	case !isTable || isIndex:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table", ref.Name.Name)
	}
	b.lock(table, mode)
	return table, nil
}

func (b *binder) lock(object schema.Object, mode lock.Mode) {
	if l := (plan.TableLock{Table: object.Head().ID, Mode: mode}); !slices.Contains(b.plan.Locks, l) {
		b.plan.Locks = append(b.plan.Locks, l)
	}
}

func (b *binder) namedRelation(node *pg.RangeVar) (source, error) {
	ref, err := b.reference(node)
	if err != nil {
		return source{}, err
	}
	if i := slices.IndexFunc(b.Bindings, func(bound plan.Binding) bool { return bound.Written == ref.Name }); i >= 0 && !b.stored {
		return b.boundTable(ref, b.Bindings[i], node.Alias)
	}
	object, isIndex := b.find(ref)
	if isIndex {
		return source{}, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is an index", ref.Name.Name).At(ref.offset)
	}
	switch object := object.(type) {
	case *schema.Table:
		b.lock(object, lock.AccessShare)
		b.record(ref, object)
		scan, r := b.scan(object)
		return b.aliased(scan, r, node.Alias)
	case *schema.View:
		return b.view(object, node.Alias)
	case *schema.Sequence:
		return source{}, sqlerr.Unsupported("reading a sequence as a table").At(ref.offset)
	}
	return source{}, ref.undefined()
}

// scan gives each of a table's columns a plan column.
func (b *binder) scan(table *schema.Table) (*plan.Scan, *relation) {
	if table == schema.Changes { // of which each database has its own
		table = table.Clone()
		table.Database = b.Database
	}
	scan := &plan.Scan{Table: table, Access: plan.Access{Index: table.Primary()}}
	r := &relation{name: table.Name.Name, schema: table.Schema}
	for i, column := range table.Columns {
		ref := b.newColumn(column.Type.Type, column.Modifier, origin{scan: scan, ordinal: i})
		scan.Columns, r.columns = append(scan.Columns, ref.Column), append(r.columns, output{column.Name, ref})
	}
	return scan, r
}

func (b *binder) record(ref reference, table *schema.Table) {
	if slices.ContainsFunc(b.plan.Bindings, func(bound plan.Binding) bool { return bound.Written == ref.Name }) {
		return
	}
	binding := plan.Binding{Written: ref.Name, Table: table.Header}
	for _, column := range table.Columns {
		binding.Columns = append(binding.Columns, plan.BoundColumn{ID: column.ID, Name: column.Name})
	}
	b.plan.Bindings = append(b.plan.Bindings, binding)
}

// boundTable shows a table with the name and the columns that it had in binding.
func (b *binder) boundTable(ref reference, binding plan.Binding, alias *pg.Alias) (source, error) {
	table := b.Catalog.Follow(binding.Table)
	if table == nil {
		return source{}, ref.undefined()
	}
	scan, current := b.scan(table)
	r := &relation{name: binding.Table.Name.Name, schema: binding.Table.Schema}
	for _, bound := range binding.Columns {
		ordinal := table.OrdinalOf(bound.Name)
		if ordinal < 0 && table.ID == binding.Table.ID {
			ordinal = table.Ordinal(bound.ID)
		}
		column := output{name: bound.Name}
		if ordinal >= 0 {
			column.expr = current.columns[ordinal].expr
		}
		r.columns = append(r.columns, column)
	}
	return b.aliased(scan, r, alias)
}

func (b *binder) view(view *schema.View, alias *pg.Alias) (source, error) {
	r := &relation{name: view.Name.Name, schema: view.Schema}
	if view.Query != "" {
		selected, err := b.storedSelect(view.Query)
		if err != nil {
			return source{}, err
		}
		return b.derived(selected, r, alias)
	}
	b.plan.Unrepeatable = view.Schema + "." + view.Name.Name
	node := &plan.ServerView{View: view}
	for _, column := range view.Columns {
		ref := b.newColumn(column.Type.Type, column.Modifier, origin{})
		node.Columns, r.columns = append(node.Columns, ref.Column), append(r.columns, output{column.Name, ref})
	}
	return b.aliased(node, r, alias)
}

// storedSelect binds one of the server's own queries.
func (b *binder) storedSelect(text string) (selection, error) {
	return whileStored(b, func() (selection, error) {
		statements, err := parser.Split(text)
		if err != nil {
			return selection{}, err
		}
		tree, err := statements[0].Parse()
		if err != nil {
			return selection{}, err
		}
		return b.typedSelect(nil, tree.(*parser.Standard).Node.GetSelectStmt())
	})
}

// whileStored binds text that is not part of the statement.
func whileStored[T any](b *binder, bind func() (T, error)) (T, error) {
	defer b.restoreVisible(b.with.visible)
	b.with.visible = nil
	was := b.stored
	b.stored = true
	result, err := bind()
	b.stored = was
	if err != nil {
		return result, sqlerr.From(err).Unplaced()
	}
	return result, nil
}
