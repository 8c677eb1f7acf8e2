package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// tableDefiner plans the statements about tables and indexes.
type tableDefiner struct{ *definer }

var onCommitActions = map[pg.OnCommitAction]schema.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: schema.DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: schema.DropTable,
}

// newTable starts a table without columns. It returns nil if there is to be none.
func (d *tableDefiner) newTable(node *pg.RangeVar, onCommit pg.OnCommitAction, ifNotExists bool) (*tableEdit, error) {
	name, err := d.creationName(node)
	if err != nil {
		return nil, err
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !name.Temporary() {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	if exists, err := d.exists(name, ifNotExists); exists {
		return nil, err
	}
	table := &schema.Table{Header: schema.Header{Name: name}, Indexes: []schema.Index{{}}, OnCommit: onCommitActions[onCommit]}
	return d.newEdit(table), nil
}

func (d *tableDefiner) createTable(stmt *pg.CreateStmt) error {
	if err := cmp.Or(checkTablespace(stmt.Tablespacename), checkTableMethod(stmt.AccessMethod)); err != nil {
		return err
	}
	if err := reloptions.Check(reloptions.Table, stmt.Options); err != nil {
		return err
	}
	edit, err := d.newTable(stmt.Relation, stmt.Oncommit, stmt.IfNotExists)
	if edit == nil {
		return err
	}
	edit.admitOwnName()
	var likes []*likeClause
	var keys []*pg.Constraint
	if stmt.Partbound != nil {
		keys, err = edit.partitionOf(stmt)
	} else {
		keys, likes, err = edit.addElements(stmt)
	}
	if err != nil {
		return err
	}
	err = edit.constraints.addConstraints(keys)
	for i := 0; err == nil && i < len(likes); i++ {
		err = likes[i].addConstraints()
	}
	if err != nil || stmt.Partspec == nil {
		return err
	}
	return edit.partitionBy(stmt.Partspec)
}

// addElements gives a new table its columns, and returns what waits until all are there.
func (t *tableEdit) addElements(stmt *pg.CreateStmt) (keys []*pg.Constraint, likes []*likeClause, err error) {
	for _, element := range stmt.TableElts {
		switch n := element.Node.(type) {
		case *pg.Node_ColumnDef:
			if t.New.OrdinalOf(n.ColumnDef.Colname) >= 0 {
				return nil, nil, scope.DuplicateColumn(n.ColumnDef.Colname)
			}
			own, err := t.addColumn(n.ColumnDef)
			if err != nil {
				return nil, nil, err
			}
			keys = append(keys, own...)
		case *pg.Node_Constraint:
			keys = append(keys, n.Constraint)
		case *pg.Node_TableLikeClause:
			like, err := t.addLikeColumns(n.TableLikeClause)
			if err != nil {
				return nil, nil, err
			}
			likes = append(likes, like)
		default:
			return nil, nil, syntax.UnsupportedNode(element)
		}
	}
	if stmt.InhRelations != nil {
		err = t.inherits(stmt)
	}
	return keys, likes, err
}
