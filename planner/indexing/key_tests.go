package indexing

import (
	"slices"

	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// InvertedAccess returns one search of all the inverted indexes that can serve conditions, among those at some positions.
// Equalities that a B-tree serves in the order of the primary key join in. It reports false if no inverted index can help.
func InvertedAccess(scan *plan.Scan, conditions []*plan.Expr, positions []int) (plan.Access, bool) {
	isInverted := func(position int) bool { return !MethodOf(&scan.Table.Indexes[position]).Ordered }
	if !slices.ContainsFunc(positions, isInverted) {
		return plan.Access{}, false
	}
	finder := testFinder{scan: scan, row: plan.Columns{}.With(scan.Columns...)}
	for _, position := range positions {
		finder.indexes = append(finder.indexes, candidate{Open(scan.Table, &scan.Table.Indexes[position]), position})
	}
	access := plan.Access{Tests: finder.testsOf(conditions)}
	for test := range access.EachTest {
		if !MethodOf(test.Index).Ordered {
			access.Index = test.Index
			return access, true
		}
	}
	return plan.Access{}, false
}

// testFinder matches conditions with the columns of indexes.
type testFinder struct {
	scan    *plan.Scan
	row     plan.Columns
	indexes []candidate
}

type candidate struct {
	Index
	position int
}

// predicate is a condition as subject, operator and operands, which do not depend on the row. It holds if it does for any operand.
type predicate struct {
	subject  *plan.Expr
	operator string
	operands plan.KeyValues
	// compares is set for a comparison, which goes by an order.
	compares bool
}

// testsOf returns the tests for some of a list of conditions that must all hold.
func (f testFinder) testsOf(conditions []*plan.Expr) (tests []plan.KeyTest) {
	var covered []*plan.Expr // by scopes
	for _, e := range conditions {
		if test, ok := f.testOf(e); ok {
			covered = append(covered, f.narrow(&test, conditions)...)
			tests = append(tests, test)
		}
	}
	tests = slices.DeleteFunc(tests, func(test plan.KeyTest) bool { return slices.Contains(covered, test.Condition) })
	// All the rows within a bound would have to be read and sorted, however few pass the other tests.
	if slices.ContainsFunc(tests, func(test plan.KeyTest) bool { return !test.IsBound() }) {
		return slices.DeleteFunc(tests, plan.KeyTest.IsBound)
	}
	return tests
}

func (f testFinder) testOf(e *plan.Expr) (plan.KeyTest, bool) {
	test := plan.KeyTest{Condition: e}
	if e.Op == plan.Or {
		for _, arm := range e.Args {
			tests := f.testsOf(arm.Conjuncts())
			if len(tests) == 0 {
				return test, false
			}
			test.Arms = append(test.Arms, tests)
			test.Partial = test.Partial || len(tests) < len(arm.Conjuncts())
		}
		return test, true
	}
	for _, p := range f.predicatesOf(e) {
		for _, index := range f.indexes {
			for column := range index.Columns {
				if f.isAbout(p, index, column) && index.serves(column, p) {
					return plan.KeyTest{Condition: e, Index: index.Index.Index, Column: column, Operator: p.operator,
						Operands: p.operands}, true
				}
			}
		}
	}
	return test, false
}

var comparisonSymbols = map[functions.Comparison]string{
	functions.Equal: "=", functions.Less: "<", functions.LessOrEqual: "<=", functions.Greater: ">", functions.GreaterOrEqual: ">=",
}

// predicatesOf returns the ways to read a condition as a predicate.
func (f testFinder) predicatesOf(e *plan.Expr) (found []predicate) {
	for _, limit := range f.scan.Limits([]*plan.Expr{e}) {
		if len(limit.Values) > 0 && limit.Comparison != functions.NotEqual {
			found = append(found, predicate{limit.Subject, comparisonSymbols[limit.Comparison], limit.Values, true})
		}
	}
	if e.Op != plan.Call || len(e.Args) != 2 {
		return found
	}
	operator, left, right := e.Function, e.Args[0], e.Args[1]
	if quantifier := operator.Quantifier; quantifier != nil && !quantifier.All {
		operator = quantifier.Operator
		right = plan.NewExpr(plan.Items, right.Type.Element, right)
	}
	if operator.Stored != nil || operator.CalledOnNull || operator.Comparison != 0 {
		return nil
	}
	if f.isKnown(right) {
		found = append(found, predicate{subject: left, operator: operator.Name, operands: plan.KeyValues{right}})
	}
	if f.isKnown(left) {
		found = append(found, predicate{subject: right, operator: terms.Commutator(operator.Name), operands: plan.KeyValues{left}})
	}
	for _, p := range found {
		if !p.compares && p.subject.Op == plan.Call && p.subject.Function.KeepsValue { // so an index of a citext serves text's operators
			p.subject = p.subject.Args[0]
			found = append(found, p)
		}
	}
	return found
}

// isKnown reports whether e can be evaluated before the search.
func (f testFinder) isKnown(e *plan.Expr) bool {
	usage := plan.UsageOf(e)
	return !usage.Volatile() && !usage.Free().Intersects(f.row)
}

// isAbout reports whether a predicate's subject is a key column, whose values it tells apart and compares as the index does.
func (f testFinder) isAbout(p predicate, index candidate, column int) bool {
	key := index.Columns[column]
	keyType, _ := index.Table.KeyType(key)
	switch {
	case !f.scan.IsKey(index.position, column, p.subject):
		return false
	case p.compares && p.operator != "=":
		return index.orders[column] == p.subject.Order()
	case p.compares && keyType.Order != p.subject.Type.Order: // as for a citext that is cast to text
		return false
	}
	return index.Table.KeyCollation(key).Equality() == plan.CollationOf(p.subject).Name.Equality()
}

func (c candidate) serves(column int, p predicate) bool {
	switch {
	case c.inverted != nil:
		return c.inverted[column].Serves(p.operator, OperandType(p.operands[0]))
	case !p.compares || p.operator != "=" || column > 0:
		return false
	case c.position == 0:
		return true
	}
	return len(c.Columns) == 1 && !c.DeclaredUnique()
}

// OperandType returns the type of an operand's values.
func OperandType(e *plan.Expr) *types.Type {
	if e.Op == plan.Items {
		return e.Args[0].Type.Element
	}
	return e.Type
}

// narrow confines a test to its index's scope, if conditions fix all of that. It returns the conditions that do.
func (f testFinder) narrow(test *plan.KeyTest, conditions []*plan.Expr) (used []*plan.Expr) {
	i := slices.IndexFunc(f.indexes, func(c candidate) bool { return c.Index.Index == test.Index })
	if i < 0 || f.indexes[i].scope.searched != test.Column {
		return nil
	}
	index := f.indexes[i]
	var values []*plan.Expr
	for _, column := range index.scope.columns {
		condition, value := f.equalityOn(index, column, conditions)
		if condition == nil {
			return nil
		}
		used = append(used, condition)
		values = append(values, value)
	}
	test.Scope = values
	return used
}

// equalityOn returns the condition that gives a key column one value, and that value, or else nils.
func (f testFinder) equalityOn(index candidate, column int, conditions []*plan.Expr) (condition, value *plan.Expr) {
	for _, e := range conditions {
		for _, p := range f.predicatesOf(e) {
			if p.compares && p.operator == "=" && !p.operands.Several() && f.isAbout(p, index, column) {
				return e, p.operands[0]
			}
		}
	}
	return nil, nil
}

// Query returns what to read for a test of one of the index's columns. scope has the values of KeyTest.Scope.
func (i Index) Query(ctx *functions.Context, column int, test terms.Test, scope []types.Value) terms.Query {
	switch {
	case test.Operand.IsNull() || slices.ContainsFunc(scope, types.Value.IsNull):
		return terms.None()
	case i.Index == i.Table.Primary():
		return terms.Query{Kind: terms.WithKey, Term: i.AppendColumn(i.NewKey(), column, test.Operand), Exact: true}
	case i.inverted == nil:
		return terms.Query{Kind: terms.WithTerm, Term: i.AppendColumn(i.NewKey(), column, test.Operand), Exact: true}
	case len(scope) > 0:
		return i.inverted[column].Query(ctx, test).Under(i.scopePrefix(scope), false)
	}
	return i.inverted[column].Query(ctx, test).Under(i.columnPrefix(column), i.inverted[column].packs())
}
