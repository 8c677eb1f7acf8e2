package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// source is a bound item of FROM.
type source struct {
	node plan.Node
	namespace
}

func oneRow() plan.Node { return &plan.Values{Rows: [][]*plan.Expr{{}}} }

func (b *binder) fromClause(outer *scope, items []*pg.Node) (plan.Node, namespace, error) {
	all := source{node: oneRow()}
	for i, item := range items {
		next, err := b.fromItem(&scope{outer: outer, namespace: all.namespace}, item)
		if err != nil {
			return nil, namespace{}, err
		}
		all.namespace, err = all.join(next.namespace)
		if err != nil {
			return nil, namespace{}, err
		}
		if i == 0 {
			all.node = next.node
		} else {
			all.node = newJoin(plan.InnerJoin, all.node, next.node)
		}
	}
	return all.node, all.namespace, nil
}

// fromItem binds one item. The scope holds those to its left, which only a
// LATERAL item may see.
func (b *binder) fromItem(lateral *scope, node *pg.Node) (source, error) {
	item, err := b.unnotedItem(lateral, node)
	if err == nil {
		b.noteSource(node, item)
	}
	return item, err
}

func (b *binder) unnotedItem(lateral *scope, node *pg.Node) (source, error) {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		if q := b.withQueryNamed(n.RangeVar); q != nil {
			return b.withReference(lateral.outer, q, n.RangeVar)
		}
		return b.namedRelation(n.RangeVar)
	case *pg.Node_JoinExpr:
		return b.join(lateral, n.JoinExpr)
	case *pg.Node_RangeFunction:
		return b.functionSource(lateral, n.RangeFunction)
	case *pg.Node_RangeSubselect:
		if !n.RangeSubselect.Lateral {
			lateral = lateral.outer
		}
		selected, err := b.typedSelect(lateral, n.RangeSubselect.Subquery.GetSelectStmt())
		if err != nil {
			return source{}, err
		}
		return b.derived(selected, &relation{lockReach: selected.reach}, n.RangeSubselect.Alias)
	}
	return source{}, unsupportedNode(node)
}

// derived makes a relation of a SELECT.
func (b *binder) derived(selected selection, r *relation, alias *pg.Alias) (source, error) {
	p := b.projection(selected.node)
	for _, o := range selected.outputs {
		r.columns = append(r.columns, output{o.name, collated(p.column(o.expr), columnCollation(o.expr))})
	}
	return b.aliased(p.finish(), r, alias)
}

// aliased gives r the names in alias, which may be nil.
func (b *binder) aliased(node plan.Node, r *relation, alias *pg.Alias) (source, error) {
	if r.fields == nil {
		r.fields = slices.Clone(r.columns)
	}
	if alias != nil {
		r.name, r.hides, r.schema = alias.Aliasname, r.name, ""
		if len(alias.Colnames) > len(r.columns) {
			return source{}, sqlerr.New(sqlerr.InvalidColumnReference, "table \"%s\" has %d columns available but %d columns specified",
				r.name, len(r.columns), len(alias.Colnames))
		}
		for i, name := range words(alias.Colnames) {
			r.columns[i].name = name
		}
	}
	for _, column := range r.columns {
		if column.expr != nil {
			from := &b.origins[column.expr.Column]
			from.relation = r.name
			from.name = column.name
		}
	}
	r.node = node
	if scan, ok := node.(*plan.Scan); ok && scan.Prover == nil {
		if err := b.bindIndexes(scan); err != nil {
			return source{}, err
		}
	}
	return source{node, r.namespace()}, nil
}

func newJoin(kind plan.JoinKind, left, right plan.Node) *plan.Join {
	free := plan.UsageOfNode(right).Free()
	return &plan.Join{Kind: kind, Left: left, Right: right, Loop: !free.Empty() && free.Intersects(plan.UsageOfNode(left).Defines)}
}

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.InnerJoin,
	pg.JoinType_JOIN_LEFT:  plan.LeftJoin,
	pg.JoinType_JOIN_RIGHT: plan.LeftJoin,
	pg.JoinType_JOIN_FULL:  plan.FullJoin,
}

func (b *binder) join(lateral *scope, node *pg.JoinExpr) (source, error) {
	left, err := b.fromItem(lateral, node.Larg)
	if err != nil {
		return source{}, err
	}
	visible := namespace{slices.Concat(left.relations, lateral.relations), slices.Concat(left.columns, lateral.columns)}
	right, err := b.fromItem(&scope{outer: lateral.outer, namespace: visible}, node.Rarg)
	if err != nil {
		return source{}, err
	}
	join := newJoin(joinKinds[node.Jointype], left.node, right.node)
	if join.Loop && (node.Jointype == pg.JoinType_JOIN_RIGHT || join.Kind == plan.FullJoin) {
		return source{}, sqlerr.New(sqlerr.InvalidColumnReference, "invalid reference to FROM-clause entry").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
	}
	if node.Jointype == pg.JoinType_JOIN_RIGHT {
		join.Left, join.Right = join.Right, join.Left
	}
	joined := source{node: join}
	joined.namespace, err = left.join(right.namespace)
	if err != nil {
		return source{}, err
	}
	if node.IsNatural || node.UsingClause != nil {
		joined.node, joined.columns, err = b.joinUsing(join, node, left.columns, right.columns)
	} else {
		var on *plan.Expr
		on, err = b.condition(&scope{outer: lateral.outer, namespace: joined.namespace, clause: "JOIN conditions"}, node.Quals, "JOIN/ON")
		join.On = on.Conjuncts()
	}
	markOptional(join, left, right)
	if alias := node.JoinUsingAlias; err == nil && alias != nil {
		merged := &relation{name: alias.Aliasname, columns: joined.columns[:len(node.UsingClause)], node: oneRow()}
		joined.namespace, err = joined.join(namespace{relations: []*relation{merged}})
	}
	if err != nil || node.Alias == nil {
		return joined, err
	}
	return b.aliased(joined.node, &relation{columns: joined.columns, unlockable: "a join", lockReach: lockReach{inner: joined.relations}}, node.Alias)
}

// joinUsing equates the named columns, and returns the columns of the join:
// each such pair merged into one, and then the rest.
func (b *binder) joinUsing(join *plan.Join, node *pg.JoinExpr, left, right []output) (plan.Node, []output, error) {
	names := words(node.UsingClause)
	if node.IsNatural {
		for _, column := range left {
			if slices.ContainsFunc(right, func(o output) bool { return o.name == column.name }) {
				names = append(names, column.name)
			}
		}
	}
	if b.noting() {
		b.notes.Merged[node] = names
	}
	p := b.projection(join)
	var merged []output
	for i, name := range names {
		if slices.Contains(names[:i], name) && !node.IsNatural {
			return nil, nil, sqlerr.New(sqlerr.DuplicateColumn, "column name \"%s\" appears more than once in USING clause", name)
		}
		equal, value, err := b.mergeColumn(node.Jointype, name, left, right)
		if err != nil {
			return nil, nil, err
		}
		join.On, merged = append(join.On, equal), append(merged, output{name, p.column(value)})
	}
	rest := slices.DeleteFunc(slices.Concat(left, right), func(o output) bool { return slices.Contains(names, o.name) })
	return p.finish(), append(merged, rest...), nil
}

func (b *binder) mergeColumn(kind pg.JoinType, name string, left, right []output) (equal, value *plan.Expr, err error) {
	pair := make([]*plan.Expr, 2)
	for i, columns := range [][]output{left, right} {
		side := [...]string{"left", "right"}[i]
		found, err := findColumn(columns, name)
		if err != nil {
			return nil, nil, sqlerr.New(sqlerr.AmbiguousColumn, "common column name \"%s\" appears more than once in %s table", name, side)
		}
		if found < 0 || columns[found].expr == nil {
			return nil, nil, sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" specified in USING clause does not exist in %s table", name, side)
		}
		pair[i], _ = columns[found].at(-1)
	}
	operands := slices.Clone(pair)
	value, err = b.unify("JOIN/USING", pair)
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
	equal, err = b.operator("=", operands...)
	return equal, value, err
}
