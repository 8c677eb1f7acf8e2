package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func (d *tableDefiner) rename(stmt *pg.RenameStmt) error {
	d.Plan.Tag = "ALTER TABLE"
	switch kind := stmt.RenameType; {
	case d.views.renamesView(stmt):
		return d.views.renameView(stmt)
	case renamesMaterialized(stmt):
		return d.materialized.rename(stmt)
	case kind == pg.ObjectType_OBJECT_SCHEMA:
		d.Plan.Tag = "ALTER SCHEMA"
		return d.schemas.renameSchema(stmt.Subname, stmt.Newname)
	case kind == pg.ObjectType_OBJECT_DATABASE:
		d.Plan.Tag = "ALTER DATABASE"
		return d.databases.renameDatabase(stmt.Subname, stmt.Newname)
	case kind == pg.ObjectType_OBJECT_INDEX:
		d.Plan.Tag = "ALTER INDEX"
		return d.renameIndex(stmt)
	case kind == pg.ObjectType_OBJECT_COLUMN && stmt.RelationType == pg.ObjectType_OBJECT_TABLE:
	case kind != pg.ObjectType_OBJECT_TABLE && kind != pg.ObjectType_OBJECT_TABCONSTRAINT:
		return sqlerr.Unsupported("ALTER %s ... RENAME", syntax.FeatureName(kind.String()))
	}
	edit, err := d.editNamed(stmt.Relation, lock.AccessExclusive, stmt.MissingOk)
	if edit == nil {
		return err
	}
	return edit.withChildren(!stmt.Relation.Inh, func() error { return d.renameInTable(edit, stmt) })
}

// renameInTable renames a table, or one of its columns or constraints.
func (d *tableDefiner) renameInTable(edit *tableEdit, stmt *pg.RenameStmt) (err error) {
	if stmt.RenameType == pg.ObjectType_OBJECT_COLUMN {
		return edit.renameColumn(stmt.Subname, stmt.Newname)
	}
	name := &edit.New.Name.Name
	if stmt.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT {
		if name, _ := edit.constraints.constraintFields(stmt.Subname); name != nil {
			*name, err = edit.constraints.constraintName(stmt.Newname, nil, "")
			edit.constraints.sortChecks()
			return err
		}
		i := edit.indexes.constraintNamed(stmt.Subname)
		if i < 0 {
			return sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for table \"%s\" does not exist", stmt.Subname, *name)
		}
		name = &edit.New.Indexes[i].Name
	}
	*name = stmt.Newname
	_, err = d.exists(edit.New.Sibling(stmt.Newname), false)
	return err
}

func (d *tableDefiner) renameIndex(stmt *pg.RenameStmt) error {
	ref, err := d.Names.Reference(stmt.Relation)
	if err != nil {
		return err
	}
	ref.Offset = -1
	edit, err := d.editIndex(ref, lock.ShareUpdateExclusive)
	if stmt.MissingOk && sqlerr.Is(err, sqlerr.UndefinedTable) {
		d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		return nil
	}
	if err != nil {
		return err
	}
	edit.New.Indexes[edit.New.IndexNamed(ref.Name.Name)].Name = stmt.Newname
	_, err = d.exists(edit.New.Sibling(stmt.Newname), false)
	return err
}
