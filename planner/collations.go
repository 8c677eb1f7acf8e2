package planner

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// byteOrderCollations all sort as Eddy does anyway, so naming one changes nothing.
var byteOrderCollations = []string{"default", "C", "POSIX", "ucs_basic"}

// localeName tells a collation that a PostgreSQL server may have from a misspelt one.
var localeName = regexp.MustCompile(`^([a-z]{2,3}_[A-Z]{2}.*|.*-x-icu|C\..*|unicode)$`)

func (b *binder) collate(s *scope, clause *pg.CollateClause) (*plan.Expr, error) {
	e, err := b.expr(s, clause.Arg)
	if err != nil {
		return nil, err
	}
	return e, checkCollation(clause.Collname, e.Type)
}

// checkColumnCollation checks a clause, which may be nil, on a column of type t.
func checkColumnCollation(clause *pg.CollateClause, t *types.Type) error {
	return placed(checkCollation(clause.GetCollname(), t), clause.GetLocation())
}

// checkCollation checks a name, which may be nil, given to a value of type t.
func checkCollation(nodes []*pg.Node, t *types.Type) error {
	if nodes == nil {
		return nil
	}
	name, builtin := builtinName(nodes)
	switch {
	case !collatable(t):
		return sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", t)
	case builtin && slices.Contains(byteOrderCollations, name):
		return nil
	case builtin && localeName.MatchString(name):
		return sqlerr.Unsupported(`collation "%s"`, name).WithHint(`Text sorts by its bytes, as in the collation "C".`)
	}
	return sqlerr.New(sqlerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, strings.Join(words(nodes), "."))
}

func collatable(t *types.Type) bool {
	return t.Innermost().Category == types.CategoryString || t == types.Unknown
}
