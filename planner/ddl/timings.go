package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// timingClauses are those that the grammar lists after a column's constraint, and not in it.
var timingClauses = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_ATTR_DEFERRABLE:     "DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE: "NOT DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_DEFERRED:       "INITIALLY DEFERRED",
	pg.ConstrType_CONSTR_ATTR_IMMEDIATE:      "INITIALLY IMMEDIATE",
}

// timing is a constraint, with the timing clauses that have followed it so far.
type timing struct {
	*pg.Constraint
	hasDeferrable, hasInitially bool
}

// withTimings returns a column's constraints, with each timing clause applied to the one before it.
func withTimings(nodes []*pg.Node) ([]*pg.Constraint, error) {
	var constraints []*pg.Constraint
	var last timing
	for _, node := range nodes {
		c := node.GetConstraint()
		if timingClauses[c.Contype] == "" {
			constraints = append(constraints, c)
			last = timing{Constraint: c}
		} else if err := last.apply(c.Contype); err != nil {
			return nil, syntax.Placed(err, c.Location)
		}
	}
	return constraints, nil
}

func (t *timing) apply(clause pg.ConstrType) error {
	switch t.GetContype() {
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_FOREIGN:
	default:
		return sqlerr.New(sqlerr.SyntaxError, "misplaced %s clause", timingClauses[clause])
	}
	if clause == pg.ConstrType_CONSTR_ATTR_DEFERRABLE || clause == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE {
		if t.hasDeferrable {
			return sqlerr.New(sqlerr.SyntaxError, "multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed")
		}
		t.hasDeferrable = true
		t.Deferrable = clause == pg.ConstrType_CONSTR_ATTR_DEFERRABLE
	} else {
		if t.hasInitially {
			return sqlerr.New(sqlerr.SyntaxError, "multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed")
		}
		t.hasInitially = true
		t.Initdeferred = clause == pg.ConstrType_CONSTR_ATTR_DEFERRED
	}
	if t.Initdeferred && t.hasDeferrable && !t.Deferrable {
		return sqlerr.New(sqlerr.SyntaxError, "constraint declared INITIALLY DEFERRED must be DEFERRABLE")
	}
	t.Deferrable = t.Deferrable || t.Initdeferred
	return nil
}
