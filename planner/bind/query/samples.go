package query

import (
	"hash/fnv"
	"math"
	"math/rand/v2"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// sample binds TABLESAMPLE, as a condition on the table's rows. There are no pages for SYSTEM to
// choose from, so it chooses rows, as BERNOULLI does.
func (b *FromBinder) sample(lateral *scope.Scope, clause *pg.RangeTableSample) (Source, error) {
	source, err := b.Item(lateral, clause.Relation)
	if err != nil {
		return Source{}, err
	}
	scan, isTable := source.Node.(*plan.Scan)
	if !isTable || b.With.withQueryNamed(clause.Relation.GetRangeVar()) != nil || scan.Table.Schema == schema.Eddy {
		return Source{}, sqlerr.New(sqlerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views").
			At(syntax.LocationOf(clause.Relation))
	}
	if err := checkSampleMethod(clause); err != nil {
		return Source{}, err
	}
	// A volatile argument is evaluated once, and not for each row.
	once := b.NewProjection(build.OneRow())
	isVolatile := false
	var args []*plan.Expr
	for i, node := range []*pg.Node{clause.Args[0], clause.Repeatable} {
		if node == nil {
			break
		}
		e, err := b.sampleArgument(lateral, node, [...]string{"TABLESAMPLE", "REPEATABLE"}[i])
		if err != nil {
			return Source{}, err
		}
		if plan.UsageOf(e).Volatile() {
			e = once.Column(e)
			isVolatile = true
		}
		args = append(args, e)
	}
	if isVolatile {
		source.Node = NewJoin(plan.InnerJoin, once.Finish(), scan)
	}
	source.Node = build.Filter(source.Node, b.sampleCondition(scan, args))
	return source, nil
}

func checkSampleMethod(clause *pg.RangeTableSample) error {
	method, builtin := syntax.BuiltinName(clause.Method)
	if !builtin || method != "bernoulli" && method != "system" {
		return sqlerr.New(sqlerr.UndefinedObject, "tablesample method %s does not exist", method).At(int(clause.Location))
	}
	if len(clause.Args) != 1 {
		const message = "tablesample method %s requires 1 argument, not %d"
		return sqlerr.New(sqlerr.InvalidTablesampleArgument, message, method, len(clause.Args)).At(int(clause.Location))
	}
	return nil
}

func (b *FromBinder) sampleArgument(lateral *scope.Scope, node *pg.Node, construct string) (*plan.Expr, error) {
	e, err := b.exprs.Bind(lateral.In("functions in FROM").WithoutSets(construct), node)
	if err != nil {
		return nil, err
	}
	return b.coerce.Require(e, types.Float8, construct)
}

// sampleCondition takes the percentage and, if there is one, the seed.
func (b *FromBinder) sampleCondition(scan *plan.Scan, args []*plan.Expr) *plan.Expr {
	if len(args) == 1 {
		b.Unrepeatable = "TABLESAMPLE without REPEATABLE"
		return build.Call(sampleRow, args...)
	}
	b.ExposeKeys(scan)
	key := plan.NewExpr(plan.ColumnRef, types.Text)
	key.Column = scan.Key
	return build.Call(sampleKey, append(args, key)...)
}

// sampleRow decides whether a row is taken. Its argument is the percentage.
var sampleRow = &functions.Function{
	Name: "sample", Args: []*types.Type{types.Float8}, Result: types.Bool, Volatility: functions.Volatile, CalledOnNull: true,
	Scalar: func(_ *functions.Context, args []types.Value) (types.Value, error) {
		return inSample(args[0], rand.Uint64())
	},
}

// sampleKey is sampleRow under REPEATABLE. Its further arguments are the seed and the row's key,
// so a row stays in a sample or out of it while others come and go.
var sampleKey = &functions.Function{
	Name: "sample", Args: []*types.Type{types.Float8, types.Float8, types.Text}, Result: types.Bool, CalledOnNull: true,
	Scalar: func(_ *functions.Context, args []types.Value) (types.Value, error) {
		if args[1].IsNull() {
			return types.Null, sqlerr.New(sqlerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
		}
		hash := fnv.New64a()
		hash.Write([]byte(args[2].Str()[storage.PrefixLength:]))
		return inSample(args[0], rand.NewPCG(math.Float64bits(args[1].Float()), hash.Sum64()).Uint64())
	},
}

// inSample reports whether some random bits fall within a percentage.
func inSample(percentage types.Value, bits uint64) (types.Value, error) {
	if percentage.IsNull() {
		return types.Null, sqlerr.New(sqlerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	}
	share := percentage.Float() / 100
	if share < 0 || share > 1 || math.IsNaN(share) {
		return types.Null, sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
	}
	const precision = 53 // of a float64
	return types.NewBool(float64(bits>>(64-precision)) < share*(1<<precision)), nil
}
