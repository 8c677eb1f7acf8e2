package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func (d *roleDefiner) alterRoleSetting(stmt *pg.AlterRoleSetStmt) error {
	if stmt.Role == nil {
		return sqlerr.Unsupported("ALTER ROLE ALL")
	}
	if err := checkNotReserved(stmt.Role.Rolename, reservedRoles); err != nil {
		return err
	}
	old, err := d.Names.Role(stmt.Role)
	if err == nil && old.ID != d.Rights.ID {
		err = d.mustManage(old, "alter", "permission denied")
	}
	if err != nil {
		return err
	}
	within := schema.Shared
	if stmt.Database != "" {
		database, err := d.Names.DatabaseNamed(stmt.Database)
		if err != nil {
			return err
		}
		within = database.ID
	}
	role := d.editRole(old)
	role.Settings, err = d.changedSettings(role.Settings, within, stmt.Setstmt)
	return err
}

func (d *roleDefiner) alterDatabaseSetting(stmt *pg.AlterDatabaseSetStmt) error {
	old, err := d.databases.ownDatabase(stmt.Dbname)
	if err != nil {
		return err
	}
	database := schema.Copy(old)
	d.adjustObject(old, database)
	database.Settings, err = d.changedSettings(old.Settings, old.ID, stmt.Setstmt)
	return err
}

// changedSettings returns a new list, after a SET or RESET of those for a database.
func (d *definer) changedSettings(old []schema.Setting, database schema.ID, stmt *pg.VariableSetStmt) ([]schema.Setting, error) {
	if stmt.Kind == pg.VariableSetKind_VAR_SET_MULTI {
		return nil, sqlerr.Unsupported("this form of SET for a role, a database or a routine")
	}
	assignment, err := bind.AssignmentOf(stmt)
	if err != nil {
		return nil, err
	}
	assignment.FromCurrent = stmt.Kind == pg.VariableSetKind_VAR_SET_CURRENT
	setting := schema.Setting{Database: database}
	if assignment.Name != "" {
		setting.Name, setting.Value, err = d.CheckSetting(assignment)
		if err != nil {
			return nil, err
		}
	}
	isReplaced := func(s schema.Setting) bool {
		return s.Database == database && (strings.EqualFold(s.Name, setting.Name) || setting.Name == "" && d.mayReset(s.Name))
	}
	settings := slices.Clone(old)
	if assignment.Values == nil && !assignment.FromCurrent {
		return slices.DeleteFunc(settings, isReplaced), nil
	}
	if i := slices.IndexFunc(settings, isReplaced); i >= 0 {
		settings[i] = setting
		return settings, nil
	}
	return append(settings, setting), nil
}

func (d *definer) mayReset(name string) bool {
	_, _, err := d.CheckSetting(plan.Assignment{Name: name})
	return err == nil
}
