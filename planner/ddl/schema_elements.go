package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// schemaElements cuts the statements out of a CREATE SCHEMA. As in PostgreSQL, sequences
// come first, and then tables, views and indexes.
func (d *schemaDefiner) schemaElements(schemaName string, nodes []*pg.Node) ([]plan.SchemaElement, error) {
	text := d.Statement.Text
	starts, err := createKeywords(text)
	if err != nil {
		return nil, err
	}
	var byKind [4][]plan.SchemaElement
	bounds := append(starts[1:], len(text))
	for i, node := range nodes {
		kind, name := elementKind(node)
		switch {
		case name == nil:
			return nil, syntax.UnsupportedNode(node)
		case len(starts) != len(nodes)+1:
			continue
		case name.Schemaname != "" && name.Schemaname != schemaName:
			const message = "CREATE specifies a schema (%s) different from the one being created (%s)"
			return nil, sqlerr.New(sqlerr.InvalidSchemaDefinition, message, name.Schemaname, schemaName)
		case name.Relpersistence == "t":
			return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").
				At(int(name.Location))
		}
		byKind[kind] = append(byKind[kind], plan.SchemaElement{SQL: text[bounds[i]:bounds[i+1]], Offset: bounds[i]})
	}
	if len(starts) != len(nodes)+1 {
		return nil, sqlerr.Unsupported("the word CREATE as a name inside CREATE SCHEMA").WithHint("Put it in double quotes.")
	}
	return slices.Concat(byKind[:]...), nil
}

func createKeywords(text string) (offsets []int, _ error) {
	scanned, err := pg.Scan(text)
	for _, token := range scanned.GetTokens() {
		if token.Token == pg.Token_CREATE {
			offsets = append(offsets, int(token.Start))
		}
	}
	return offsets, err
}

// elementKind returns a statement's turn, and the relation that it is about, or nil.
func elementKind(node *pg.Node) (int, *pg.RangeVar) {
	for kind, name := range []*pg.RangeVar{
		node.GetCreateSeqStmt().GetSequence(),
		node.GetCreateStmt().GetRelation(),
		node.GetViewStmt().GetView(),
		node.GetIndexStmt().GetRelation(),
	} {
		if name != nil {
			return kind, name
		}
	}
	return 0, nil
}
