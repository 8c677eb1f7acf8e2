package collate

import (
	"cmp"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// localeName tells a collation that a PostgreSQL server may have from a misspelt one.
var localeName = regexp.MustCompile(`^([a-z]{2,3}_[A-Z]{2}.*|.*-x-icu|C\..*|unicode)$`)

// Named checks a name given to a value of type t. It returns "" if the name is nil.
func Named(nodes []*pg.Node, t *types.Type) (types.Collation, error) {
	if nodes == nil {
		return "", nil
	}
	name, builtin := syntax.BuiltinName(nodes)
	switch {
	case !collatable(t):
		return "", sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", t)
	case builtin && types.Collation(name).Definition() != nil:
		return types.Collation(name), nil
	case builtin && localeName.MatchString(name):
		return "", sqlerr.Unsupported(`collation "%s"`, name).WithHint(`Text sorts by its bytes, as in the collation "C".`)
	}
	const message = `collation "%s" for encoding "UTF8" does not exist`
	return "", sqlerr.New(sqlerr.UndefinedObject, message, strings.Join(syntax.Words(nodes), "."))
}

func collatable(t *types.Type) bool { return t.Collation() != "" || t == types.Unknown }

// SetOnColumn applies a clause, which may be nil, to a column that has its type.
func SetOnColumn(column *schema.Column, clause *pg.CollateClause) error {
	collation, err := Named(clause.GetCollname(), column.Type.Type)
	if err != nil {
		return syntax.Placed(err, clause.GetLocation())
	}
	column.Collation = ForStorage(cmp.Or(collation, column.Collation), column.Type.Type)
	return nil
}

// ForStorage returns a collation as a column or a field of type t stores it: empty if it is the type's own.
func ForStorage(collation types.Collation, t *types.Type) types.Collation {
	if collation == t.Collation() {
		return ""
	}
	return collation
}

// With returns e with a collation. It leaves e as it is, since others may refer to it.
func With(e *plan.Expr, collation plan.Collation) *plan.Expr {
	if plan.CollationOf(e) == collation {
		return e
	}
	marked := *e
	marked.Collation = collation
	return &marked
}

// OfColumn returns the collation of a query's column that holds exprs. Outside the query, it is never explicit.
func OfColumn(exprs ...*plan.Expr) plan.Collation {
	return plan.Collation{Name: plan.CommonCollation(exprs).Name}
}
