package indexing

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// CheckExclusion fails unless a key column of a method, with its class and type, can be compared by an operator in an exclusion constraint.
func CheckExclusion(method *Method, class string, t *types.Type, operator string) error {
	f, err := functions.Builtin().ResolveOperator(operator, t, t)
	if err != nil {
		return err
	}
	signature := fmt.Sprintf("%s(%s,%s)", operator, f.Args[0], f.Args[1])
	family := cmp.Or(class, method.DefaultClass(t))
	isMember := operator == "="
	if m, ok := method.Implementation.(inverted); ok {
		found := m.find(class, t)
		isMember = found.strategy(terms.Column{Type: t, Order: t.Order}).Serves(operator, t)
		if isMember && operator != "=" && !found.isScalar && !found.isSpatial && terms.Commutator(operator) == operator {
			return sqlerr.Unsupported("operator %s in an exclusion constraint", signature)
		}
	}
	switch {
	case terms.Commutator(operator) != operator:
		return sqlerr.New(sqlerr.WrongObjectType, "operator %s is not commutative", signature).
			WithDetail("Only commutative operators can be used in exclusion constraints.")
	case !isMember:
		return sqlerr.New(sqlerr.WrongObjectType, `operator %s is not a member of operator family "%s"`, signature, family).
			WithDetail("The exclusion operator must be related to the index operator class for the constraint.")
	}
	return nil
}

// Exclusion is the index of an exclusion constraint. Its methods take the values of a row's key columns, of which none may be NULL.
// It is for one goroutine.
type Exclusion struct {
	Index
	operators []*functions.Function
	// context is empty, as the operators depend on their arguments alone.
	context functions.Context
}

// NewExclusion resolves the operators of an index that Excludes.
func NewExclusion(index Index) (*Exclusion, error) {
	e := &Exclusion{Index: index, context: functions.Context{Cancel: context.Background()}}
	for _, key := range index.Columns {
		t, _ := index.Table.KeyType(key)
		f, err := functions.Builtin().ResolveOperator(key.Excludes, t, t)
		if err != nil {
			return nil, err
		}
		e.operators = append(e.operators, f)
	}
	return e, nil
}

// Conflict reports whether two rows must not both exist.
func (e *Exclusion) Conflict(a, b []types.Value) bool {
	for i, f := range e.operators {
		if f.Comparison != 0 {
			if !f.Comparison.Holds(e.orders[i].Compare(a[i], b[i])) {
				return false
			}
			continue
		}
		holds, _ := f.Scalar(&e.context, []types.Value{a[i], b[i]}) // none of those that CheckExclusion admits can fail
		if !holds.Bool() {
			return false
		}
	}
	return true
}

// Keys returns the keys of a row among which Rivals searches, without its primary key.
func (e *Exclusion) Keys(values []types.Value) (keys [][]byte) {
	emit := func(key []byte) { keys = append(keys, bytes.Clone(key)) }
	switch searched := e.scope.searched; {
	case e.inverted == nil:
		keys, _ = btree{}.AppendKeys(nil, e.Index, values) // never fails
	case e.scope.columns != nil:
		e.scopedKeys(values, emit)
	default:
		e.inverted[searched].Terms(e.columnPrefix(searched), values[searched], emit)
	}
	return keys
}

// Rivals returns a query whose Spans have the rows that may conflict with one.
func (e *Exclusion) Rivals(values []types.Value) terms.Query {
	searched := e.scope.searched
	if e.inverted == nil || searched < 0 {
		return terms.Query{Kind: terms.InSpans, Spans: []storage.Span{storage.PrefixSpan(e.Keys(values)[0])}}
	}
	prefix := e.columnPrefix(searched)
	if e.scope.columns != nil {
		prefix = e.scopePrefix(e.scopeValues(values))
	}
	key := e.Columns[searched]
	keyType, _ := e.Table.KeyType(key)
	test := terms.Test{Operator: key.Excludes, Operand: values[searched], Type: keyType}
	return e.inverted[searched].Query(&e.context, test).Under(prefix, false)
}
