package planner

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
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
	if node.Catalogname != "" && !b.isCurrentDatabase(node.Catalogname) {
		return ref, sqlerr.New(sqlerr.FeatureNotSupported, "cross-database references are not implemented: \"%s.%s\"", node.Catalogname, ref).At(ref.offset)
	}
	return ref, nil
}

func (b *binder) isCurrentDatabase(name string) bool {
	database := b.Catalog.Database(name)
	return database != nil && database.ID == b.Database
}

// dottedName is reference for a name that the grammar gives as a list.
func (b *binder) dottedName(parts []string) (reference, error) {
	if len(parts) > 3 {
		return reference{}, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return b.reference(&pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: -1})
}

func (b *binder) hasSchema(name string) bool {
	return b.Catalog.HasSchema(b.Database, name, b.SearchPath)
}

func errSystemView(ref reference) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied: \"%s\" is a system view", ref)
}

func (r reference) String() string {
	if r.Schema == "" {
		return r.Name.Name
	}
	return r.Schema + "." + r.Name.Name
}

// find returns what a name refers to, or nil. For an index, that is its table.
func (b *binder) find(ref reference) (object schema.Object, isIndex bool) {
	b.needUsage(ref.Schema)
	object, name := b.Catalog.Search(ref.Name, b.SearchPath)
	if object == nil || schema.IsType(object) || name.Schema == schema.Internal && !b.stored {
		return nil, false
	}
	return object, object.Head().Name.Name != name.Name
}

func (r reference) undefined() error { return r.Undefined().At(r.offset) }

// userTable returns a table that the statement will change, and locks it.
func (b *binder) userTable(ref reference, mode lock.Mode) (*schema.Table, error) {
	object, isIndex := b.find(ref)
	table, isTable := object.(*schema.Table)
	switch {
	case object == nil:
		return nil, ref.undefined()
	case object.Head().Database == schema.Shared:
		return nil, errSystemView(ref)
	case !isTable || isIndex:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table", ref.Name.Name)
	}
	b.lock(table, mode)
	return table, nil
}

func (b *binder) namedRelation(node *pg.RangeVar) (source, error) {
	ref, err := b.reference(node)
	if err != nil {
		return source{}, err
	}
	found, err := b.resolve(ref)
	if err != nil {
		return source{}, err
	}
	b.lock(found.Object, lock.AccessShare)
	steps := b.routeTo(found.Object)
	b.needAlong(steps, schema.Select)
	switch object := found.Object.(type) {
	case *schema.Table:
		scan, r := b.scan(object)
		r.route = steps
		r = found.shown(r)
		b.offerSystemColumns(r)
		if object.IsCatalog() {
			b.plan.Unrepeatable = "the system catalog " + object.Name.Name
		}
		return b.aliased(scan, r, node.Alias)
	case *schema.View:
		rows, r, err := b.view(object)
		if err != nil {
			return source{}, err
		}
		r.route = steps
		return b.aliased(rows, found.shown(r), node.Alias)
	case *schema.Sequence:
		return b.sequenceRow(object, node.Alias)
	}
	return source{}, ref.undefined()
}

// resolve returns the relation that a query reads under a name.
func (b *binder) resolve(ref reference) (resolved, error) {
	found, bound := b.recalled(ref)
	var isIndex bool
	if !bound {
		found.Object, isIndex = b.find(ref)
	}
	switch {
	case found.Object == nil:
		return found, ref.undefined()
	case isIndex:
		return found, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is an index", ref.Name.Name).At(ref.offset)
	case found.Head().Temporary():
		b.plan.Unrepeatable = "the temporary " + schema.KindOf(found.Object) + " " + ref.Name.Name
	}
	b.plan.NamesTypes = b.plan.NamesTypes || found.Head().Database == schema.Shared
	if bound {
		b.needUsage(found.Head().Schema)
	} else {
		b.record(ref, found.Object)
	}
	return found, nil
}

// scan gives each of a table's columns a plan column.
func (b *binder) scan(table *schema.Table) (*plan.Scan, *relation) {
	if table == schema.Changes { // of which each database has its own
		table = table.Clone()
		table.Database = b.Database
	}
	scan := &plan.Scan{Table: table, Access: plan.Access{Index: table.Primary()}}
	r := &relation{name: table.Name.Name, schema: table.Schema, named: table, lockReach: lockReach{table: scan}}
	for i, column := range table.Columns {
		ref := b.newColumn(column.Type.Type, column.Modifier, origin{scan: scan, ordinal: i})
		ref.Domain = column.Domain
		ref.Described = schema.ColumnRef{Table: table.ID, Column: column.ID}
		ref.Collation.Name = column.Collation
		scan.Columns, r.columns = append(scan.Columns, ref.Column), append(r.columns, output{column.Name, ref})
	}
	return scan, r
}

// whileStored binds text that is not part of the statement.
func whileStored[T any](b *binder, bind func() (T, error)) (T, error) {
	defer b.restoreVisible(b.with.visible)
	b.with.visible = nil
	was, env := b.stored, b.Env
	b.Env = new(*env)
	b.Env.Relations = b.lookups(b.SearchPath) // the names in its constants were its author's to look up
	b.stored = true
	b.storedDepth = b.storedDepth + 1
	result, err := bind()
	b.stored = was
	b.storedDepth = b.storedDepth - 1
	b.Env = env
	if err != nil {
		return result, sqlerr.From(err).Unplaced()
	}
	return result, nil
}
