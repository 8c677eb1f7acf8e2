package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func (d *definer) alterTable(stmt *pg.AlterTableStmt) error {
	if stmt.Objtype == pg.ObjectType_OBJECT_VIEW || stmt.Objtype == pg.ObjectType_OBJECT_TABLE && d.namesView(stmt.Relation) {
		return d.alterView(stmt)
	} else if stmt.Objtype != pg.ObjectType_OBJECT_TABLE {
		return sqlerr.Unsupported("ALTER %s", featureName(stmt.Objtype.String()))
	}
	edit, err := d.editNamed(stmt.Relation, lock.Exclusive, stmt.MissingOk)
	if edit == nil {
		return err
	}
	// As in PostgreSQL, what is dropped goes first, wherever it is written.
	for _, dropping := range []bool{true, false} {
		for _, node := range stmt.Cmds {
			command := node.GetAlterTableCmd()
			if isDrop(command) != dropping {
				continue
			}
			d.cascade = d.cascade || command.Behavior == pg.DropBehavior_DROP_CASCADE
			if err := edit.alter(command); err != nil {
				return err
			}
		}
	}
	return nil
}

func isDrop(command *pg.AlterTableCmd) bool {
	switch command.Subtype {
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_DropConstraint:
		return true
	}
	return command.Subtype == pg.AlterTableType_AT_ColumnDefault && command.Def == nil
}

func (t *tableEdit) alter(command *pg.AlterTableCmd) error {
	switch command.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		def := command.Def.GetColumnDef()
		if t.New.OrdinalOf(def.Colname) >= 0 {
			return t.skipOrFail(command, columnExists(t.New, def.Colname), sqlerr.DuplicateColumn)
		}
		keys, err := t.addColumn(def)
		if err != nil {
			return err
		}
		return t.addConstraints(keys)
	case pg.AlterTableType_AT_AddConstraint:
		if err := t.addConstraints([]*pg.Constraint{command.Def.GetConstraint()}); err != nil {
			return sqlerr.From(err).Unplaced()
		}
		return nil
	case pg.AlterTableType_AT_DropConstraint:
		if !t.New.HasConstraint(command.Name) {
			return t.skipOrFail(command, t.errNoConstraint(command.Name), sqlerr.SuccessfulCompletion)
		}
		t.dropping = "constraint " + command.Name + " on table " + t.New.Name.Name
		t.dropConstraint(command.Name)
		return nil
	case pg.AlterTableType_AT_ValidateConstraint:
		return t.validateConstraint(command.Name)
	case pg.AlterTableType_AT_AlterConstraint:
		return t.alterConstraint(command.Def.GetConstraint())
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_SetNotNull,
		pg.AlterTableType_AT_DropNotNull, pg.AlterTableType_AT_AlterColumnType:
		column, err := t.columnNamed(command.Name)
		if err != nil {
			return t.skipOrFail(command, err, sqlerr.SuccessfulCompletion)
		}
		return t.alterColumn(column, command)
	}
	return sqlerr.Unsupported("ALTER TABLE ... %s", featureName(command.Subtype.String()))
}

// skipOrFail turns err into a notice under IF EXISTS or IF NOT EXISTS.
func (t *tableEdit) skipOrFail(command *pg.AlterTableCmd, err error, notice sqlerr.Code) error {
	if !command.MissingOk {
		return err
	}
	t.notice(notice, "%s, skipping", err)
	return nil
}

func (t *tableEdit) alterColumn(column *schema.Column, command *pg.AlterTableCmd) error {
	switch command.Subtype {
	case pg.AlterTableType_AT_DropColumn:
		return t.dropColumn(*column)
	case pg.AlterTableType_AT_ColumnDefault:
		if err := t.setDefault(column, command.Def); err != nil {
			return sqlerr.From(err).Unplaced()
		}
	case pg.AlterTableType_AT_SetNotNull:
		column.NotNull = true
	case pg.AlterTableType_AT_DropNotNull:
		if t.New.Primary().Covers(column.ID) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, "column \"%s\" is in a primary key", column.Name)
		}
		column.NotNull = false
	default:
		return t.changeType(column, command.Def.GetColumnDef())
	}
	return nil
}
