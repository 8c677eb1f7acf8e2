package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// AssignmentOf returns what a SET or a RESET of one setting assigns.
func AssignmentOf(stmt *pg.VariableSetStmt) (plan.Assignment, error) {
	assignment := plan.Assignment{Name: stmt.Name}
	for _, arg := range stmt.Args {
		text := syntax.ConstantText(arg.GetAConst())
		if cast := arg.GetTypeCast(); cast != nil {
			offset, err := zoneOffset(cast)
			if err != nil {
				return assignment, err
			}
			text = "INTERVAL '" + offset + "'"
		}
		assignment.Values = append(assignment.Values, text)
	}
	return assignment, nil
}

// zoneOffset returns the interval of a SET TIME ZONE INTERVAL '-8' HOUR, with its unit applied.
func zoneOffset(cast *pg.TypeCast) (string, error) {
	modifier, err := lookup.ResolveModifier(types.Interval, cast.TypeName.Typmods)
	if err != nil {
		return "", err
	}
	offset, err := types.ParseInterval(syntax.ConstantText(cast.Arg.GetAConst()), modifier, datetime.PostgresInterval)
	if err == nil && modifier != types.NoModifier {
		offset, err = types.Interval.Modifiers.Apply(offset, modifier, true)
	}
	if err != nil {
		return "", err
	}
	return types.Interval.Text(&types.Env{}, offset), nil
}
