package overload

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// inCollation returns the form of a function that its arguments' collation calls for.
func (r *Resolver) inCollation(function *functions.Function, args []*plan.Expr) (*functions.Function, error) {
	if function.ASCII == nil {
		return function, nil
	}
	common := plan.CommonCollation(args)
	for _, arg := range args {
		if other := plan.CollationOf(arg); other.Explicit && other != common {
			return nil, sqlerr.New(sqlerr.CollationMismatch,
				`collation mismatch between explicit collations "%s" and "%s"`, common.Name, other.Name)
		}
	}
	isDefault := common.Name == "" || common.Name == types.DefaultCollation
	if isDefault && r.Catalog.Ctype(r.Database) == ctype.Unicode {
		return function, nil
	}
	return function.ASCII, nil
}

// Apply converts args to the types that function takes, and calls it.
func (r *Resolver) Apply(function *functions.Function, args []*plan.Expr) (*plan.Expr, error) {
	if slices.ContainsFunc(function.Args, build.IsRowID) && !takesRowIDs(function) {
		return nil, types.ErrTIDAsValue
	}
	if slices.Contains(function.Args, types.AnyRecord) && (function.Stored != nil || function.Comparison != 0) {
		return nil, types.ErrOpaqueRecord
	}
	r.UseExtension(function.Extension)
	needsSession := function.Volatility > functions.Stable && !function.RunsStored()
	if r.Sessionless && needsSession {
		return nil, sqlerr.NeedsSession("%s()", function.Name)
	}
	function, err := r.inCollation(function, args)
	if err != nil {
		return nil, err
	}
	r.domains.NameInTypeOf(function, args)
	e := plan.NewExpr(plan.Call, function.Result, make([]*plan.Expr, len(args))...)
	e.Domain = r.domains.OfResult(function, args)
	for i, arg := range args {
		e.Args[i], err = r.coerce.Implicit(arg, function.Args[i])
		if err != nil {
			return nil, err
		}
	}
	e.Comparison = function.Comparison
	if e.Comparison != 0 {
		e.Op = plan.Compare
	} else {
		e.Function = function
	}
	if needsSession && r.Unrepeatable == "" {
		r.Unrepeatable = function.Name + "()"
	}
	return e, nil
}

// takesRowIDs reports whether a function only compares its arguments or passes them on.
func takesRowIDs(f *functions.Function) bool {
	return f.Result == types.Bool || build.IsRowID(f.Result) || f.Name == "count"
}
