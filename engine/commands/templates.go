package commands

import (
	"bytes"
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/ddl"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// templateCopier copies a database as one snapshot has it, so the template may be in use meanwhile.
type templateCopier struct {
	*Call
	*ddl.TemplateCopy
	tx   *storage.Tx
	view *storage.View
}

// copyTemplate defines a new database, and gives it the objects and the rows of the statement's template.
func copyTemplate(c *Call, tx *storage.Tx, statement *plan.CreateDatabase, database *schema.Database) error {
	view := c.Store.LatestView()
	defer view.Close()
	template := view.Catalog.Database(statement.Template)
	if err := checkTemplate(c.rights(), statement, template); err != nil {
		return err
	}
	database.Locale = template.Locale
	request := *c.Request
	request.Catalog = view.Catalog
	request.Database = template.ID
	objects, err := ddl.CopyTemplate(request, database.ID)
	if err != nil {
		return err
	}
	copier := templateCopier{Call: c, TemplateCopy: objects, tx: tx, view: view}
	return copier.copyInto(database, template)
}

func checkTemplate(rights *schema.Rights, statement *plan.CreateDatabase, template *schema.Database) error {
	switch {
	case template == nil:
		return sqlerr.New(sqlerr.InvalidCatalogName, "template database \"%s\" does not exist", statement.Template)
	case !template.IsTemplate && !rights.Owns(template):
		return sqlerr.Denied("permission denied to copy database \"%s\"", statement.Template)
	case statement.SetsLocale && statement.Database.Locale.Declared != rights.Catalog.LocaleOf(template.ID).Declared:
		return sqlerr.New(sqlerr.InvalidParameterValue, "new locale is incompatible with the locale of the template database").
			WithHint("Use the same locale as in the template database, or use template0 as template.")
	}
	return nil
}

func (c *templateCopier) copyInto(database, template *schema.Database) error {
	if err := c.lockRoles(); err != nil {
		return err
	}
	if err := c.copyPositions(); err != nil {
		return err
	}
	if err := c.tx.DefineAll(c.ctx(), append(c.Copies, database)); err != nil {
		return err
	}
	for _, original := range c.Originals {
		if t, ok := original.(*schema.Table); ok {
			if err := c.copyRows(t, c.tx.Catalog().Object(c.IDs.Of(t.ID)).(*schema.Table)); err != nil {
				return err
			}
		}
	}
	return c.copyDefaultPrivileges(template.ID)
}

// lockRoles keeps the roles that the copies name from being dropped.
func (c *templateCopier) lockRoles() error {
	for _, object := range c.Originals {
		for _, id := range schema.IDsIn(object) {
			if id < schema.FirstUserID || c.view.Catalog.RoleByID(id) == nil {
				continue
			}
			if err := lockRole(c.ctx(), c.tx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyPositions has each sequence start where its original stands.
func (c *templateCopier) copyPositions() error {
	for i, object := range c.Originals {
		if original, ok := object.(*schema.Sequence); ok {
			position, _, err := c.Store.CounterPosition(c.ctx(), original.Header, original.Counter, *original.Origin)
			if err != nil {
				return err
			}
			c.Copies[i].(*schema.Sequence).Origin = &position
		}
	}
	return nil
}

func (c *templateCopier) copyRows(from, to *schema.Table) error {
	if slices.ContainsFunc(from.Columns, func(column schema.Column) bool { return c.Renumbers(column.Type.Type) }) {
		return c.renumberRows(from, to)
	}
	for _, id := range from.Storage() {
		prefix := storage.AppendPrefix(nil, to.Database, c.IDs.Of(id))
		var holder schema.ID
		if id == from.Primary().ID {
			holder = to.ID
		}
		err := c.scan(storage.IDSpan(from.Database, id), func(key, value []byte) error {
			key = slices.Concat(prefix, key[storage.PrefixLength:])
			return c.tx.Write(storage.Write{Table: holder, Key: key, Value: bytes.Clone(value)})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *templateCopier) scan(span storage.Span, visit func(key, value []byte) error) error {
	return c.view.Scan(span, false, func(key, value []byte) error {
		if c.ctx().Err() != nil {
			return context.Cause(c.ctx())
		}
		return visit(key, value)
	})
}

// renumberRows copies a table that holds a regclass or the like, which must go on naming the same object.
func (c *templateCopier) renumberRows(from, to *schema.Table) error {
	namesObjects := func(key schema.PartitionColumn) bool { return c.Renumbers(key.Type.Type) }
	if to.IsPartitioned() && slices.ContainsFunc(to.Partitioning.Columns, namesObjects) {
		return sqlerr.Unsupported("copying table %s, which is partitioned by an object identifier type", to.Name.Name)
	}
	copied := c.tx.LatestView()
	defer copied.Close()
	builder, err := c.Executor.Copier(c.ctx(), c.tx, copied, to)
	if err != nil {
		return err
	}
	decoder := storage.NewWholeRowDecoder(from)
	row := make([]types.Value, len(from.Columns))
	return c.scan(storage.RowSpan(from), func(_, stored []byte) error {
		decoder.Decode(row, stored)
		for i, column := range from.Columns {
			row[i] = c.renumberValue(column.Type.Type, row[i])
		}
		_, err := builder.Insert(c.ctx(), row)
		return err
	})
}

func (c *templateCopier) renumberValue(t *types.Type, v types.Value) types.Value {
	switch {
	case v.IsNull() || !c.Renumbers(t):
		return v
	case t.Element != nil:
		array, _ := v.List().Map(func(item types.Value) (types.Value, error) { return c.renumberValue(t.Element, item), nil })
		return array
	case t.Fields != nil:
		items := slices.Clone(v.List().Items)
		for i, field := range t.Fields {
			items[i] = c.renumberValue(field.Type.Type, items[i])
		}
		return types.NewRecord(items)
	}
	return types.NewInt(int64(c.IDs.Of(schema.ID(v.Int()))))
}

// copyDefaultPrivileges repeats, for the new database, what ALTER DEFAULT PRIVILEGES has said in the template. Roles hold that.
func (c *templateCopier) copyDefaultPrivileges(template schema.ID) error {
	for _, original := range c.view.Catalog.Roles() {
		var copies []schema.DefaultACL
		for _, d := range c.view.Catalog.DefaultsOf(original) {
			if d.Database == template {
				d.Database = c.IDs.Of(d.Database)
				d.Namespace = c.IDs.Of(d.Namespace)
				copies = append(copies, d)
			}
		}
		if copies == nil {
			continue
		}
		if _, err := c.tx.ClaimName(c.ctx(), original.Name); err != nil {
			return err
		}
		if err := lockRole(c.ctx(), c.tx, original.ID); err != nil {
			return err
		}
		role := schema.Copy(c.tx.Catalog().RoleByID(original.ID))
		role.Defaults = slices.Concat(role.Defaults, copies)
		if err := c.tx.Define(c.ctx(), role); err != nil {
			return err
		}
	}
	return nil
}
