package parser

import "github.com/eddydb/eddy/sql/sqlerr"

// ParseTypeName returns the parts of a type's name, in which the grammar has turned
// integer into pg_catalog.int4, and whether brackets follow it.
func ParseTypeName(text string) (parts []string, isArray bool, err error) {
	node, err := ParseExpression("NULL::" + text)
	if err != nil {
		return nil, false, sqlerr.From(err).Unplaced()
	}
	cast := node.GetTypeCast()
	if cast.GetArg().GetAConst() == nil {
		return nil, false, sqlerr.New(sqlerr.SyntaxError, "invalid type name \"%s\"", text)
	}
	for _, part := range cast.TypeName.Names {
		parts = append(parts, part.GetString_().Sval)
	}
	return parts, cast.TypeName.ArrayBounds != nil, nil
}
