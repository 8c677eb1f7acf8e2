package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// NamedType returns the type of a variable that is declared with the text of the request's statement.
func NamedType(request Request) (_ schema.ValueType, err error) {
	defer sqlerr.Catch(&err)
	const prefix = "NULL::"
	text := request.Statement.Text
	node, err := parser.ParseExpression(prefix + text)
	if err != nil {
		return schema.ValueType{}, sqlerr.From(err).Shifted(-len(prefix))
	}
	if node.GetTypeCast().GetArg().GetAConst() == nil {
		return schema.ValueType{}, sqlerr.New(sqlerr.SyntaxError, "invalid type name \"%s\"", text)
	}
	name := node.GetTypeCast().TypeName
	b := bind.New(request)
	declared, err := b.Names.DeclaredType(name)
	if err != nil {
		return schema.ValueType{}, sqlerr.From(err).Shifted(-len(prefix))
	}
	t := schema.PlainType(declared.Type.Type)
	if t.Type.Category != types.CategoryPseudo {
		_, t.Modifier, _ = b.Names.ResolveType(name) // which DeclaredType has done without an error
		t.Domain = declared.Domain
		t.Collation = b.Domains.Collation(t.Domain)
	}
	return t, b.Plan.Authorize(request.Rights)
}

// NamedCollation returns the collation of a name, if a type can have it.
func NamedCollation(request Request, name []string, t *types.Type) (types.Collation, error) {
	nodes := make([]*pg.Node, len(name))
	for i, part := range name {
		nodes[i] = pg.MakeStrNode(part)
	}
	b := bind.New(request)
	collation, err := b.Names.Collation(nodes, t, -1)
	if err != nil {
		return "", err
	}
	return collation, b.Plan.Authorize(request.Rights)
}

// RowType returns name%ROWTYPE.
func RowType(request Request, name []string) (schema.ValueType, error) {
	relation, err := relationNamed(request, name)
	if err != nil {
		return schema.ValueType{}, err
	}
	return schema.PlainType(request.Catalog.RowType(relation)), nil
}

// ColumnType returns name%TYPE.
func ColumnType(request Request, name []string) (schema.ValueType, error) {
	last := len(name) - 1
	relation, err := relationNamed(request, name[:last])
	if err != nil {
		return schema.ValueType{}, err
	}
	for _, column := range schema.FieldsOf(relation) {
		if column.Name == name[last] {
			t := column.ValueType()
			t.Type = request.Catalog.Current(t.Type)
			return t, nil
		}
	}
	const message = "column \"%s\" of relation \"%s\" does not exist"
	return schema.ValueType{}, sqlerr.New(sqlerr.UndefinedColumn, message, name[last], name[last-1])
}

// relationNamed returns a table, a view or a composite type.
func relationNamed(request Request, name []string) (schema.Object, error) {
	b := bind.New(request)
	ref, err := b.Names.DottedName(name)
	if err != nil {
		return nil, err
	}
	b.Names.NeedUsage(ref.Schema)
	if err := b.Plan.Authorize(request.Rights); err != nil {
		return nil, err
	}
	relation, found := b.Catalog.Search(ref.Name, b.SearchPath)
	if b.Catalog.RowType(relation) == nil || relation.Head().Name.Name != found.Name {
		return nil, ref.NotFound()
	}
	return relation, nil
}
