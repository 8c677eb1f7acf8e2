package overload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Apply converts args to the types that function takes, and calls it.
func (r *Resolver) Apply(function *functions.Function, args []*plan.Expr) (*plan.Expr, error) {
	if slices.ContainsFunc(function.Args, build.IsRowID) && !takesRowIDs(function) {
		return nil, types.ErrTIDAsValue
	}
	if slices.Contains(function.Args, types.AnyRecord) && (function.Stored != nil || function.Comparison != 0) {
		return nil, types.ErrOpaqueRecord
	}
	r.UseExtension(function.Extension)
	if function.ReadsSearchConfiguration { // the plan is outdated by a change to any, as a column may choose among them
		r.Catalog.SearchConfigurations(r.Database)
		r.Plan.NamesTypes = true
	}
	needsSession := function.Volatility > functions.Stable && !function.RunsStored() && !readsCustomSetting(function, args)
	if r.Sessionless && needsSession {
		return nil, sqlerr.NeedsSession("%s()", function.Name)
	}
	if function.Name == functions.CollationForName {
		return r.collationFor(args[0])
	}
	var err error
	r.domains.NameInTypeOf(function, args)
	e := plan.NewExpr(plan.Call, function.Result, make([]*plan.Expr, len(args))...)
	e.Domain = r.domains.OfResult(function, args)
	for i, arg := range args {
		e.Args[i], err = r.coerce.Implicit(arg, function.Args[i])
		if err != nil {
			return nil, err
		}
	}
	function, err = r.inCollation(function, e.Args)
	if err != nil {
		return nil, err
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
	if function.Extension != "" && function.Scalar != nil && function.Result.IsRecord() { // whose fields it has read from text
		return r.domains.Check(e, 0)
	}
	return e, nil
}

// readsCustomSetting reports whether a call may be of a setting that a subscription keeps, which has a dot in its name.
func readsCustomSetting(function *functions.Function, args []*plan.Expr) bool {
	if !function.ReadsSettings || len(args) == 0 {
		return function.ReadsSettings
	}
	name := args[0].Unlabelled()
	return name.Op != plan.Const && name.Op != plan.Literal || name.Value.IsNull() || strings.Contains(name.Value.Str(), ".")
}

// inCollation returns the form of a function that its arguments' collation calls for, and gives them all that one.
func (r *Resolver) inCollation(function *functions.Function, args []*plan.Expr) (*functions.Function, error) {
	use := function.UseOfCollation()
	if use == "" {
		_, err := r.MergeCollations(args)
		return function, err
	}
	collation, err := r.Collate(use, args)
	if err != nil {
		return nil, err
	}
	if function.Bytewise && collation.Rules().Order != "" {
		for i, arg := range args {
			args[i] = collate.With(arg, plan.Collation{Name: types.CCollation, Explicit: true})
		}
	}
	return function.InCollation(collation)
}

func (r *Resolver) collationFor(arg *plan.Expr) (*plan.Expr, error) {
	if arg.Type.Collation() == "" && arg.Type != types.Unknown {
		return nil, functions.ErrNotCollatable(arg.Type)
	}
	if r.Sessionless {
		return nil, sqlerr.NeedsSession("COLLATION FOR")
	}
	r.Unrepeatable = cmp.Or(r.Unrepeatable, "COLLATION FOR")
	typed, err := r.coerce.DefaultToText(arg)
	if err != nil {
		return nil, err
	}
	return build.Call(functions.CollationFor(typed.Type, plan.CollationOf(arg).Name), typed), nil
}

// takesRowIDs reports whether a function only compares its arguments or passes them on.
func takesRowIDs(f *functions.Function) bool {
	return f.Result == types.Bool || build.IsRowID(f.Result) || f.Name == "count"
}
