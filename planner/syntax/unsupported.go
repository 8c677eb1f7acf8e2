package syntax

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// featureNames gives the SQL name of parse nodes, fields and enum values where
// spelling out the parser's own name would not.
var featureNames = map[string]string{
	"RangeTableFunc": "XMLTABLE", "XmlExpr": "XML",

	"CreateTrigStmt": "CREATE TRIGGER", "RuleStmt": "CREATE RULE", "CheckPointStmt": "CHECKPOINT",
	"DefineStmt": "CREATE AGGREGATE, OPERATOR, TYPE or COLLATION",

	"into_clause": "SELECT INTO in a subquery",

	"pct_type":      "%TYPE",
	"inh_relations": "table inheritance", "partspec": "partitioning", "partbound": "partitioning",
	"of_typename": "a typed table", "options": "a storage parameter", "tablespacename": "TABLESPACE",
	"indexspace": "TABLESPACE", "table_space": "TABLESPACE", "coll_clause": "COLLATE", "collation": "COLLATE",
	"indexname": "USING INDEX", "opclass": "an operator class",
	"catalogname": "a cross-database reference",

	"CONSTR_EXCLUSION":       "an exclusion constraint",
	"CONSTR_ATTR_DEFERRABLE": "DEFERRABLE", "CONSTR_ATTR_DEFERRED": "INITIALLY DEFERRED",
	"OBJECT_MATVIEW": "MATERIALIZED VIEW", "OBJECT_TABCONSTRAINT": "CONSTRAINT",
}

var (
	parserAffixes = regexp.MustCompile(`^(OBJECT|AT|SVFOP|TRANS_STMT)_|Stmt$`)
	wordBoundary  = regexp.MustCompile(`([a-z])([A-Z])`)
)

// FeatureName turns CreateFunctionStmt into CREATE FUNCTION.
func FeatureName(parserName string) string {
	if name, ok := featureNames[parserName]; ok {
		return name
	}
	name := wordBoundary.ReplaceAllString(parserAffixes.ReplaceAllString(parserName, ""), "$1 $2")
	return strings.ToUpper(strings.ReplaceAll(name, "_", " "))
}

// Unsupported refuses a kind of node, a field or a value, given the parser's name for it.
func Unsupported(parserName string) *sqlerr.Error {
	return sqlerr.Unsupported("%s", FeatureName(parserName))
}

// UnsupportedNode refuses a whole kind of parse node.
func UnsupportedNode(node *pg.Node) error {
	return Unsupported(string(Content(node).Descriptor().Name())).At(LocationOf(node))
}

// RefuseOtherFields refuses a parse node in which a field other than the given ones is set. It is
// for a place in which a node may have fewer than grammar allows.
func RefuseOtherFields(node proto.Message, handled ...protoreflect.Name) error {
	message := node.ProtoReflect()
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if name := field.Name(); name != "location" && !slices.Contains(handled, name) && message.Has(field) {
			return Unsupported(string(name)).At(LocationIn(message))
		}
	}
	return nil
}
