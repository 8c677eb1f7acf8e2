package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// publication binds the statements about publications, which stand for Eddy's own objects
// in a dump. It returns nil for any other.
func (b *binder) publication(node *pg.Node) (plan.Statement, error) {
	const kind = pg.ObjectType_OBJECT_PUBLICATION
	switch n := node.Node.(type) {
	case *pg.Node_CreatePublicationStmt:
		return b.createPublication(n.CreatePublicationStmt)
	case *pg.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == kind {
			return b.setPublicationOwner(n.AlterOwnerStmt)
		}
	case *pg.Node_CommentStmt:
		if n.CommentStmt.Objtype == kind {
			b.plan.Tag = "COMMENT"
			return &plan.DefinePublication{Name: n.CommentStmt.Object.GetString_().Sval, Definition: n.CommentStmt.Comment}, nil
		}
	case *pg.Node_SecLabelStmt:
		if n.SecLabelStmt.Objtype == kind {
			return b.labelPublication(n.SecLabelStmt)
		}
	case *pg.Node_DropStmt:
		if n.DropStmt.RemoveType == kind { // nothing depends on one, so CASCADE adds nothing
			b.plan.Tag = "DROP PUBLICATION"
			return &plan.DropPublications{Names: words(n.DropStmt.Objects), IfExists: n.DropStmt.MissingOk}, nil
		}
	}
	return nil, nil
}

func (b *binder) createPublication(stmt *pg.CreatePublicationStmt) (plan.Statement, error) {
	b.plan.Tag = "CREATE PUBLICATION"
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

func (b *binder) setPublicationOwner(stmt *pg.AlterOwnerStmt) (plan.Statement, error) {
	b.plan.Tag = "ALTER PUBLICATION"
	owner, err := b.role(stmt.Newowner)
	if err != nil {
		return nil, err
	}
	return &plan.SetPublicationOwner{Name: stmt.Object.GetString_().Sval, Owner: owner.ID}, b.mustBeMember(owner)
}

func (b *binder) labelPublication(stmt *pg.SecLabelStmt) (plan.Statement, error) {
	b.plan.Tag = "SECURITY LABEL"
	if stmt.Provider != schema.Eddy && stmt.Provider != "" {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "security label provider \"%s\" is not loaded", stmt.Provider)
	}
	return &plan.DefinePublication{Name: stmt.Object.GetString_().Sval, Definition: stmt.Label}, nil
}
