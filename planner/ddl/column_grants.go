package ddl

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// columnGrant is one item of a GRANT or a REVOKE that lists columns. Its privilege is 0 for ALL.
type columnGrant struct {
	privilege schema.Privileges
	names     []string
}

func (g *grantStatement) addColumnGrant(named *pg.AccessPriv) error {
	privilege := schema.PrivilegeNamed(named.PrivName)
	switch {
	case g.class != schema.Relations:
		return sqlerr.New(sqlerr.InvalidGrantOperation, "column privileges are only valid for relations")
	case privilege&^schema.ColumnPrivileges != 0:
		return errInvalidPrivilege(privilege, "column")
	}
	g.columns = append(g.columns, columnGrant{privilege, syntax.Words(named.Cols)})
	return nil
}

// applyToColumns grants or revokes on the columns that the statement lists. What it revokes on the relation, they lose too.
func (g grantStatement) applyToColumns(old schema.Object) error {
	relation := schema.Table{Header: old.Head(), Columns: schema.ColumnsOf(old)}
	wanted := map[schema.ColumnID]schema.Privileges{}
	for _, item := range g.columns {
		for _, name := range item.names {
			ordinal := relation.OrdinalOf(name)
			if ordinal < 0 && slices.Contains(scope.SystemColumns, name) {
				return sqlerr.Unsupported("a privilege on a system column")
			}
			if ordinal < 0 {
				return scope.NoSuchColumn(&relation, name)
			}
			wanted[relation.Columns[ordinal].ID] |= cmp.Or(item.privilege, schema.ColumnPrivileges)
		}
	}
	if !g.IsGrant && g.concernsWhole() {
		for _, column := range g.latest(old).(schema.Owned).AccessControl().ColumnACLs {
			wanted[column.Column] |= cmp.Or(g.privileges, schema.ColumnPrivileges) & schema.ColumnPrivileges
		}
	}
	for _, column := range relation.Columns {
		if wanted[column.ID] == 0 {
			continue
		}
		if err := g.applyToColumn(old, column, wanted[column.ID]); err != nil {
			return err
		}
	}
	return nil
}

func (g grantStatement) applyToColumn(old schema.Object, column schema.Column, wanted schema.Privileges) error {
	relation := schema.Copy(g.latest(old)).(schema.Owned)
	merged := schema.AsColumn(relation, column.ID)
	subject := fmt.Sprintf("column \"%s\" of relation \"%s\"", column.Name, old.Head().Name.Name)
	grantor, allowed := g.Rights.Grantor(merged, wanted)
	if allowed == 0 && g.Rights.Held(merged)&schema.ColumnPrivileges == 0 {
		return sqlerr.Denied("permission denied for %s", subject)
	}
	g.warnOfShortfall(subject, allowed, allowed != wanted && wanted != schema.ColumnPrivileges)
	if allowed == 0 {
		return nil
	}
	access := relation.AccessControl()
	acl, err := g.changed(access.ACLOfColumn(column.ID), relation.OwnerID(), grantor, allowed)
	access.SetACLOfColumn(column.ID, acl)
	g.adjustObject(old, relation)
	return err
}
