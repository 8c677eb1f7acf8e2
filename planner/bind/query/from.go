package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// FromBinder binds the items of FROM.
type FromBinder struct{ *Binder }

// Source is a bound item of FROM.
type Source struct {
	Node plan.Node
	scope.Namespace
}

// Clause binds a FROM clause, and returns its rows and the names that it makes visible.
func (b *FromBinder) Clause(outer *scope.Scope, items []*pg.Node) (plan.Node, scope.Namespace, error) {
	all := Source{Node: build.OneRow()}
	for i, item := range items {
		next, err := b.Item(&scope.Scope{Outer: outer, Namespace: all.Namespace}, item)
		if err != nil {
			return nil, scope.Namespace{}, err
		}
		all.Namespace, err = all.Join(next.Namespace)
		if err != nil {
			return nil, scope.Namespace{}, err
		}
		if i == 0 {
			all.Node = next.Node
		} else {
			all.Node = NewJoin(plan.InnerJoin, all.Node, next.Node)
		}
	}
	return all.Node, all.Namespace, nil
}

// Item binds one item. The scope holds those to its left, which only a
// LATERAL item may see.
func (b *FromBinder) Item(lateral *scope.Scope, node *pg.Node) (Source, error) {
	item, err := b.bindItem(lateral, node)
	if err == nil && b.notes.Active() && node.GetRangeTableSample() == nil {
		name := node.GetRangeVar()
		b.notes.Source(node, item.Namespace, name != nil && b.With.withQueryNamed(name) != nil)
	}
	return item, err
}

func (b *FromBinder) bindItem(lateral *scope.Scope, node *pg.Node) (Source, error) {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		if q := b.With.withQueryNamed(n.RangeVar); q != nil {
			return b.With.withReference(lateral.Outer, q, n.RangeVar)
		}
		if position := b.TransitionNamed(n.RangeVar); position >= 0 {
			return b.transition(position, n.RangeVar.Alias)
		}
		return b.NamedRelation(n.RangeVar)
	case *pg.Node_RangeTableSample:
		return b.sample(lateral, n.RangeTableSample)
	case *pg.Node_JoinExpr:
		return b.join(lateral, n.JoinExpr)
	case *pg.Node_RangeFunction:
		return b.functionSource(lateral, n.RangeFunction)
	case *pg.Node_RangeSubselect:
		if !n.RangeSubselect.Lateral {
			lateral = lateral.Outer
		}
		selected, err := b.TypedSelect(lateral, n.RangeSubselect.Subquery.GetSelectStmt())
		if err != nil {
			return Source{}, err
		}
		return b.derived(selected, &scope.Relation{LockReach: selected.Reach}, n.RangeSubselect.Alias)
	}
	return Source{}, syntax.UnsupportedNode(node)
}

// derived makes a relation of a SELECT.
func (b *FromBinder) derived(selected scope.Selection, r *scope.Relation, alias *pg.Alias) (Source, error) {
	p := b.NewProjection(selected.Node)
	for _, o := range selected.Outputs {
		r.Columns = append(r.Columns, scope.Output{Name: o.Name, Expr: collate.With(p.Column(o.Expr), collate.OfColumn(o.Expr))})
	}
	return b.Alias(p.Finish(), r, alias)
}

// Alias gives r the names in alias, which may be nil.
func (b *FromBinder) Alias(node plan.Node, r *scope.Relation, alias *pg.Alias) (Source, error) {
	if r.Fields == nil {
		r.Fields = slices.Clone(r.Columns)
	}
	if alias != nil {
		r.Unaliased = r.Name
		r.Name = alias.Aliasname
		r.Schema = ""
		if len(alias.Colnames) > len(r.Columns) {
			return Source{}, sqlerr.New(sqlerr.InvalidColumnReference, "table \"%s\" has %d columns available but %d columns specified",
				r.Name, len(r.Columns), len(alias.Colnames))
		}
		for i, name := range syntax.Words(alias.Colnames) {
			r.Columns[i].Name = name
		}
	}
	for _, column := range r.Columns {
		if column.Expr != nil {
			from := &b.Origins[column.Expr.Column]
			from.Relation = r.Name
			from.Name = column.Name
		}
	}
	r.Node = node
	if scan, ok := node.(*plan.Scan); ok && scan.Prover == nil {
		if err := b.stored.BindIndexes(scan); err != nil {
			return Source{}, err
		}
	}
	return Source{node, r.Namespace()}, nil
}

// NewJoin returns a join, which is a loop if its right side reads columns of its left.
func NewJoin(kind plan.JoinKind, left, right plan.Node) *plan.Join {
	free := plan.UsageOfNode(right).Free()
	return &plan.Join{Kind: kind, Left: left, Right: right, Loop: !free.Empty() && free.Intersects(plan.UsageOfNode(left).Defines)}
}

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.InnerJoin,
	pg.JoinType_JOIN_LEFT:  plan.LeftJoin,
	pg.JoinType_JOIN_RIGHT: plan.LeftJoin,
	pg.JoinType_JOIN_FULL:  plan.FullJoin,
}

func (b *FromBinder) join(lateral *scope.Scope, node *pg.JoinExpr) (Source, error) {
	left, err := b.Item(lateral, node.Larg)
	if err != nil {
		return Source{}, err
	}
	visible := scope.Namespace{
		Relations: slices.Concat(left.Relations, lateral.Relations),
		Columns:   slices.Concat(left.Columns, lateral.Columns),
	}
	right, err := b.Item(&scope.Scope{Outer: lateral.Outer, Namespace: visible}, node.Rarg)
	if err != nil {
		return Source{}, err
	}
	join := NewJoin(joinKinds[node.Jointype], left.Node, right.Node)
	if join.Loop && (node.Jointype == pg.JoinType_JOIN_RIGHT || join.Kind == plan.FullJoin) {
		return Source{}, sqlerr.New(sqlerr.InvalidColumnReference, "invalid reference to FROM-clause entry").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
	}
	if node.Jointype == pg.JoinType_JOIN_RIGHT {
		join.Left, join.Right = join.Right, join.Left
	}
	joined := Source{Node: join}
	joined.Namespace, err = left.Join(right.Namespace)
	if err != nil {
		return Source{}, err
	}
	if node.IsNatural || node.UsingClause != nil {
		joined.Node, joined.Columns, err = b.joinUsing(join, node, left.Columns, right.Columns)
	} else {
		var on *plan.Expr
		s := &scope.Scope{Outer: lateral.Outer, Namespace: joined.Namespace, Clause: "JOIN conditions"}
		on, err = b.exprs.Condition(s, node.Quals, "JOIN/ON")
		join.On = on.Conjuncts()
	}
	markOptional(join, left, right)
	if alias := node.JoinUsingAlias; err == nil && alias != nil {
		merged := &scope.Relation{Name: alias.Aliasname, Columns: joined.Columns[:len(node.UsingClause)], Node: build.OneRow()}
		joined.Namespace, err = joined.Join(scope.Namespace{Relations: []*scope.Relation{merged}})
	}
	if err != nil || node.Alias == nil {
		return joined, err
	}
	r := &scope.Relation{Columns: joined.Columns, Unlockable: "a join", LockReach: scope.LockReach{Inner: joined.Relations}}
	return b.Alias(joined.Node, r, node.Alias)
}

// joinUsing equates the named columns, and returns the columns of the join:
// each such pair merged into one, and then the rest.
func (b *FromBinder) joinUsing(join *plan.Join, node *pg.JoinExpr, left, right []scope.Output) (plan.Node, []scope.Output, error) {
	names := syntax.Words(node.UsingClause)
	if node.IsNatural {
		for _, column := range left {
			if slices.ContainsFunc(right, func(o scope.Output) bool { return o.Name == column.Name }) {
				names = append(names, column.Name)
			}
		}
	}
	if b.notes.Active() {
		b.notes.Merged[node] = names
	}
	p := b.NewProjection(join)
	var merged []scope.Output
	for i, name := range names {
		if slices.Contains(names[:i], name) && !node.IsNatural {
			return nil, nil, sqlerr.New(sqlerr.DuplicateColumn, "column name \"%s\" appears more than once in USING clause", name)
		}
		equal, value, err := b.mergeColumn(node.Jointype, name, left, right)
		if err != nil {
			return nil, nil, err
		}
		join.On = append(join.On, equal)
		merged = append(merged, scope.Output{Name: name, Expr: p.Column(value)})
	}
	rest := slices.DeleteFunc(slices.Concat(left, right), func(o scope.Output) bool { return slices.Contains(names, o.Name) })
	return p.Finish(), append(merged, rest...), nil
}

func (b *FromBinder) mergeColumn(kind pg.JoinType, name string, left, right []scope.Output) (equal, value *plan.Expr, err error) {
	pair := make([]*plan.Expr, 2)
	for i, columns := range [][]scope.Output{left, right} {
		side := [...]string{"left", "right"}[i]
		found, err := scope.FindColumn(columns, name)
		if err != nil {
			return nil, nil, sqlerr.New(sqlerr.AmbiguousColumn, "common column name \"%s\" appears more than once in %s table", name, side)
		}
		if found < 0 || columns[found].Expr == nil {
			const message = "column \"%s\" specified in USING clause does not exist in %s table"
			return nil, nil, sqlerr.New(sqlerr.UndefinedColumn, message, name, side)
		}
		pair[i], _ = columns[found].At(-1)
	}
	operands := slices.Clone(pair)
	value, err = b.coerce.Unify("JOIN/USING", pair)
	if err != nil {
		return nil, nil, err
	}
	switch kind {
	case pg.JoinType_JOIN_FULL:
		value.Op = plan.Coalesce
		value.Args = pair
	case pg.JoinType_JOIN_RIGHT:
		value = pair[1]
	default:
		value = pair[0]
	}
	equal, err = b.overloads.Operator("=", operands...)
	return equal, value, err
}

// markOptional notes, of the relations under an outer join, on which input they may be missing.
func markOptional(join *plan.Join, left, right Source) {
	for _, side := range []Source{left, right} {
		input := &join.Right
		if side.Node == join.Left {
			input = &join.Left
		}
		for _, r := range side.Relations {
			if r.NullableInput == nil && (join.Kind == plan.FullJoin || join.Kind == plan.LeftJoin && input == &join.Right) {
				r.NullableInput = input
			}
		}
	}
}
