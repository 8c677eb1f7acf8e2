package ddl

import (
	"maps"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// What PostgreSQL assumes of a routine that says nothing of its cost, or of the size of its set.
const defaultCost, defaultRows = 100, 1000

// routineOptions are the clauses of a CREATE FUNCTION, or the actions of an ALTER FUNCTION.
type routineOptions struct {
	byName map[string]*pg.DefElem
	// settings may be many.
	settings []*pg.VariableSetStmt
}

func routineOptionsOf(routine *schema.Routine, nodes []*pg.Node) (routineOptions, error) {
	options := routineOptions{byName: map[string]*pg.DefElem{}}
	for _, node := range nodes {
		switch option := node.GetDefElem(); {
		case routine.Kind == schema.Procedure && slices.Contains(functionOnlyOptions, option.Defname):
			return options, invalidRoutine("invalid attribute in procedure definition").At(int(option.Location))
		case option.Defname == "window" || option.Defname == "support" || option.Defname == "transform":
			return options, sqlerr.Unsupported("%s in the definition of a routine", syntax.FeatureName(option.Defname))
		case option.Defname == "set":
			options.settings = append(options.settings, option.Arg.GetVariableSetStmt())
		case options.byName[option.Defname] != nil:
			return options, syntax.ErrRedundant.At(int(option.Location))
		default:
			options.byName[option.Defname] = option
		}
	}
	return options, nil
}

var functionOnlyOptions = []string{"window", "volatility", "strict", "leakproof", "cost", "rows", "support", "parallel"}

// applyOptions sets the attributes that both CREATE and ALTER can.
func (d *routineDefiner) applyOptions(routine *schema.Routine, options routineOptions) (err error) {
	for _, name := range slices.Sorted(maps.Keys(options.byName)) {
		if err := d.applyOption(routine, options.byName[name]); err != nil {
			return err
		}
	}
	for _, stmt := range options.settings {
		routine.Settings, err = d.changedSettings(routine.Settings, schema.Shared, stmt)
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *routineDefiner) applyOption(routine *schema.Routine, option *pg.DefElem) (err error) {
	value := syntax.OptionValue(option)
	switch option.Defname {
	case "volatility":
		routine.Volatility = schema.Volatility(value[:1])
	case "strict":
		routine.Strict = value == "true"
	case "security":
		routine.SecurityDefiner = value == "true"
	case "leakproof":
		routine.Leakproof = value == "true"
		if routine.Leakproof && !d.Rights.Superuser {
			return sqlerr.Denied("only superuser can define a leakproof function")
		}
	case "parallel":
		if value != "safe" && value != "restricted" && value != "unsafe" {
			return sqlerr.New(sqlerr.SyntaxError, "parameter \"parallel\" must be SAFE, RESTRICTED, or UNSAFE")
		}
		routine.Parallel = value[:1]
	case "cost":
		routine.Cost, err = positiveEstimate("COST", value)
	case "rows":
		routine.Rows, err = positiveEstimate("ROWS", value)
		if err == nil && !routine.ReturnsSet {
			return sqlerr.New(sqlerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
		}
	}
	return err
}

func positiveEstimate(keyword, text string) (float32, error) {
	number, err := strconv.ParseFloat(text, 32)
	if err != nil {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "%s is out of range", keyword)
	}
	if number <= 0 {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "%s must be positive", keyword)
	}
	return float32(number), nil
}
