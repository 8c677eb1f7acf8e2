package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/optimize"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// maxSettingReads bounds the places in which a query that has an Identity reads settings.
const maxSettingReads = 32

// extractors take a part of a setting, in time that follows its size.
var extractors = []string{"->", "->>", "#>", "#>>"}

// Identity is all that a query can learn from its subscriber's settings, as quick queries. It has the same result for any
// two subscribers who get the same rows from All, or from Rest and each of Lookups.
type Identity struct {
	// All has one row, with the value of each expression that reads settings, such as eddy.jwt() ->> 'tenant'.
	All *plan.Query
	// Lookups find the rows that policies search for by such a value, as a user's memberships, without the column that holds
	// the value. Rest is All without the values that serve only for those.
	Lookups []*plan.Query
	Rest    *plan.Query
}

// IdentityOf returns nil if a plan may also read settings in some other way.
func IdentityOf(p *plan.Plan, optimizer *optimize.Optimizer) *Identity {
	f := &identityFinder{Optimizer: optimizer, seen: map[*plan.CommonTable]bool{}}
	f.query(p.Statement.(*plan.Query))
	if f.isOpaque || p.RoutineCalls > 0 || len(f.all) > maxSettingReads {
		return nil
	}
	oneRow := &plan.Values{Rows: [][]*plan.Expr{nil}}
	identity := &Identity{All: &plan.Query{Root: oneRow, Output: f.all}, Rest: &plan.Query{Root: oneRow, Output: f.rest}}
	for _, scan := range f.lookups {
		lookup := &plan.Query{Root: scan}
		for column := range f.used.Intersection(definedBy(scan)).All() {
			lookup.Output = append(lookup.Output, optimizer.Reference(column))
		}
		identity.Lookups = append(identity.Lookups, lookup)
	}
	return identity
}

type identityFinder struct {
	*optimize.Optimizer
	all, rest []*plan.Expr
	lookups   []*plan.Scan
	// used holds the columns that the query reads, other than in the conditions of lookups.
	used     plan.Columns
	seen     map[*plan.CommonTable]bool
	isOpaque bool
}

func (f *identityFinder) query(q *plan.Query) { f.node(&plan.Project{Input: q.Root, Exprs: q.Output}) }

func (f *identityFinder) node(node plan.Node) {
	parts := node.Parts()
	switch n := node.(type) {
	case *plan.Scan:
		f.isOpaque = f.isOpaque || n.Table.ID == schema.Changes.ID // whose policies are not in the plan
		parts.Exprs = f.afterLookup(n)
	case *plan.CommonScan:
		if !f.seen[n.Table] {
			f.seen[n.Table] = true
			f.query(n.Table.Statement.(*plan.Query))
		}
	}
	f.used.Add(parts.Reads...)
	for _, e := range parts.Exprs {
		f.expr(e)
	}
	for _, input := range parts.Inputs {
		f.node(*input)
	}
}

func (f *identityFinder) expr(e *plan.Expr) {
	if isQuickRead(e) {
		f.all = append(f.all, e)
		f.rest = append(f.rest, e)
		return
	}
	f.isOpaque = f.isOpaque || readsSettings(e)
	f.used.Add(e.Column)
	f.used.Add(e.Columns...)
	if e.Query != nil {
		f.node(e.Query)
	}
	for _, arg := range e.Args {
		f.expr(arg)
	}
}

// afterLookup makes a lookup of a scan that a policy searches by settings through an index. It returns the other conditions.
func (f *identityFinder) afterLookup(n *plan.Scan) []*plan.Expr {
	keys, others := split(n.Filter, func(e *plan.Expr) bool { return settingEquated(e, n) != nil })
	if !n.ServesPolicy || keys == nil {
		return n.Filter
	}
	lookup := *n
	lookup.Filter = keys
	lookup.Guards = 0
	if f.Node(&lookup) != plan.Node(&lookup) || len(lookup.Access.Fixed) == 0 {
		return n.Filter
	}
	for _, key := range keys {
		f.all = append(f.all, settingEquated(key, n))
	}
	f.lookups = append(f.lookups, &lookup)
	return others
}

// settingEquated returns the other side of an equality between a scan's column and a quick read of settings, or nil.
func settingEquated(e *plan.Expr, n *plan.Scan) *plan.Expr {
	for i := 0; e.Op == plan.Compare && e.Comparison == functions.Equal && i < 2; i++ {
		column := e.Args[i].Unlabelled()
		if column.Op == plan.ColumnRef && slices.Contains(n.Columns, column.Column) && isQuickRead(e.Args[1-i]) {
			return e.Args[1-i]
		}
	}
	return nil
}

func readsSettings(e *plan.Expr) bool { return e.Op == plan.Call && e.Function.ReadsSettings }

// isQuickRead reports whether e reads settings and no row, and only takes them apart, converts and compares them.
func isQuickRead(e *plan.Expr) bool {
	alone := &plan.Values{Rows: [][]*plan.Expr{{e}}}
	return !contains(alone, isSlowNode, isSlowCall) && contains(alone, isSlowNode, readsSettings) && reads(e).Empty()
}

func isSlowNode(node plan.Node) bool {
	switch node.(type) {
	case *plan.Values, *plan.Project, *plan.Subplan:
		return false
	}
	return true
}

func isSlowCall(e *plan.Expr) bool {
	if e.Op != plan.Call || readsSettings(e) {
		return false
	}
	if e.Type == nil { // it gives several columns
		return true
	}
	isCast := e.Function.Scalar != nil && e.Function.Name == e.Type.Name && !e.Function.ReadsClock
	return !isCast && !slices.Contains(extractors, e.Function.Name)
}
