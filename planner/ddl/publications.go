package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// publicationDefiner plans the statements about publications.
type publicationDefiner struct{ *definer }

// publication binds the statements about publications, which stand for Eddy's own objects
// in a dump. It returns nil for any other.
func (d *publicationDefiner) publication(node *pg.Node) (plan.Statement, error) {
	const kind = pg.ObjectType_OBJECT_PUBLICATION
	switch n := node.Node.(type) {
	case *pg.Node_CreatePublicationStmt:
		return d.createPublication(n.CreatePublicationStmt)
	case *pg.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == kind {
			return d.setPublicationOwner(n.AlterOwnerStmt)
		}
	case *pg.Node_CommentStmt:
		if n.CommentStmt.Objtype == kind {
			d.Plan.Tag = "COMMENT"
			return &plan.DefinePublication{Name: n.CommentStmt.Object.GetString_().Sval, Definition: n.CommentStmt.Comment}, nil
		}
	case *pg.Node_SecLabelStmt:
		if n.SecLabelStmt.Objtype == kind {
			return d.labelPublication(n.SecLabelStmt)
		}
	case *pg.Node_DropStmt:
		if n.DropStmt.RemoveType == kind { // nothing depends on one, so CASCADE adds nothing
			d.Plan.Tag = "DROP PUBLICATION"
			return &plan.DropPublications{Names: syntax.Words(n.DropStmt.Objects), IfExists: n.DropStmt.MissingOk}, nil
		}
	}
	return nil, nil
}

func (d *publicationDefiner) createPublication(stmt *pg.CreatePublicationStmt) (plan.Statement, error) {
	d.Plan.Tag = "CREATE PUBLICATION"
	if stmt.ForAllTables || len(stmt.Pubobjects) > 0 || len(stmt.Options) != 1 {
		return nil, sqlerr.Unsupported("CREATE PUBLICATION")
	}
	option := stmt.Options[0].GetDefElem()
	operations := option.Arg.GetString_()
	if option.Defname != "publish" || option.Defnamespace != "" || operations == nil || operations.Sval != "" {
		return nil, sqlerr.Unsupported("CREATE PUBLICATION")
	}
	return &plan.CreatePublication{Name: stmt.Pubname}, nil
}

func (d *publicationDefiner) setPublicationOwner(stmt *pg.AlterOwnerStmt) (plan.Statement, error) {
	d.Plan.Tag = "ALTER PUBLICATION"
	owner, err := d.Names.Role(stmt.Newowner)
	if err != nil {
		return nil, err
	}
	return &plan.SetPublicationOwner{Name: stmt.Object.GetString_().Sval, Owner: owner.ID}, d.Names.MustBeMember(owner)
}

func (d *publicationDefiner) labelPublication(stmt *pg.SecLabelStmt) (plan.Statement, error) {
	d.Plan.Tag = "SECURITY LABEL"
	if stmt.Provider != schema.Eddy && stmt.Provider != "" {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "security label provider \"%s\" is not loaded", stmt.Provider)
	}
	return &plan.DefinePublication{Name: stmt.Object.GetString_().Sval, Definition: stmt.Label}, nil
}
