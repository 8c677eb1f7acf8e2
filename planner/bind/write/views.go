package write

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/bind/stored"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// updatableView is a table as a write sees it through a stack of simple views. A nil one
// is a write to the table itself.
type updatableView struct {
	view *schema.View
	scan *plan.Scan
	// below leads from the view, which it leaves out, to the table.
	below []*level
	// barrier is set if any of the views is one.
	barrier bool
	// columns are expressions over the scan.
	columns []scope.Output
	// filters has an entry for each view, the innermost first.
	filters []viewFilter
	// defaults holds, by position in the table, that of the outermost view that has one.
	defaults map[int]string
	// triggered is set if the stack ends in a view with an INSTEAD OF trigger. For an UPDATE or a DELETE, rows reads that.
	triggered *schema.View
	rows      plan.Node
}

type viewFilter struct {
	plan.ViewCheck
	checked bool
}

// viewTarget is writeTarget for a view.
func (b *Binder) viewTarget(known lookup.Resolved, alias *pg.Alias, verb writeVerb, existingRows bool) (destination, error) {
	view := known.Object.(*schema.View)
	switch verb {
	case merging:
		return destination{}, sqlerr.New(sqlerr.FeatureNotSupported, "cannot execute MERGE on relation \"%s\"", view.Name.Name).
			WithDetail("This operation is not supported for views.")
	case copying:
		if !view.Replaces(schema.OnInsert) {
			return destination{}, sqlerr.New(sqlerr.WrongObjectType, "cannot copy to view \"%s\"", view.Name.Name).
				WithHint("To enable copying to a view, provide an INSTEAD OF INSERT trigger.")
		}
	}
	p, err := b.bindUpdatableView(view, verb)
	if err == nil && p.triggered == nil {
		err = b.addRulesOf(p.scan.Tables(), existingRows)
	}
	if err != nil {
		return destination{}, err
	}
	b.needRules(p.scan.Tables(), verb)
	r := &scope.Relation{Name: view.Name.Name, Schema: view.Schema, RowTypeOwner: view, Columns: p.columns}
	a, err := b.reach(r, p.scan, p.below, verb)
	if err != nil {
		return destination{}, err
	}
	p.columns = slices.Clone(r.Columns)
	from, err := b.queries.From.Alias(p.scan, known.AsBound(r), alias)
	return destination{scan: p.scan, scope: &scope.Scope{Namespace: from.Namespace}, view: p, known: known, access: a}, err
}

// bindUpdatableView binds a view down to its table.
func (b *Binder) bindUpdatableView(view *schema.View, verb writeVerb) (*updatableView, error) {
	b.Lock(view, lock.RowExclusive)
	if view.Replaces(verbEvents[verb]) {
		return b.bindTriggeredView(view, verb)
	}
	return lookup.WithinView(b.names, view, func(stmt *pg.SelectStmt) (*updatableView, error) {
		obstacle := func(detail string) error {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot %s view \"%s\"", verb, view.Name.Name).
				WithDetail("%s are not automatically updatable.", detail)
		}
		if reason := query.UpdateObstacle(stmt); reason != "" {
			return nil, obstacle(reason)
		}
		p, s, err := b.bindViewBase(stmt.FromClause[0].GetRangeVar(), verb)
		if err != nil {
			return nil, err
		}
		p.view, p.barrier = view, p.barrier || view.Barrier
		if !b.queries.IsPerRow(stmt) {
			return nil, obstacle("Views that return aggregate, window or set-returning functions")
		}
		p.columns, err = b.exprs.Targets(s.In("SELECT"), stmt.TargetList)
		if err != nil {
			return nil, err
		}
		for i, column := range view.Columns {
			p.columns[i].Name = column.Name
			if column.Default == "" || verb == deleting {
				continue
			}
			ordinal := baseOrdinal(p.scan, p.columns[i])
			if ordinal < 0 || checkAssignable(&p.scan.Table.Columns[ordinal], true) != nil {
				return nil, sqlerr.Unsupported("writing through a view with a default for a computed or generated column")
			}
			p.defaults[ordinal] = column.Default
		}
		where, err := b.exprs.Condition(s.In("WHERE"), stmt.WhereClause, "WHERE")
		if err != nil {
			return nil, err
		}
		for i := 0; view.Check == schema.CascadedCheck && i < len(p.filters); i++ {
			p.filters[i].checked = true
		}
		check := plan.ViewCheck{View: view.Name.Name, Table: p.scan.Table, Conditions: where.Conjuncts()}
		p.filters = append(p.filters, viewFilter{ViewCheck: check, checked: view.Check != schema.NoCheck})
		return p, b.coerce.TypeOutputs(p.columns)
	})
}

// bindViewBase binds the one relation in a simple view's FROM.
func (b *Binder) bindViewBase(node *pg.RangeVar, verb writeVerb) (*updatableView, *scope.Scope, error) {
	ref, err := b.names.Reference(node)
	if err != nil {
		return nil, nil, err
	}
	base, err := b.names.Resolve(ref)
	if err != nil {
		return nil, nil, err
	}
	if base.Head().Database == schema.Shared {
		return nil, nil, lookup.ErrSystemView(ref)
	}
	p, r := &updatableView{defaults: map[int]string{}}, &scope.Relation{}
	switch object := base.Object.(type) {
	case *schema.Table:
		if object.Materialized != nil {
			return nil, nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot write through a view of materialized view \"%s\"",
				ref.Name.Name)
		}
		p.scan, r, err = b.targetScan(object, node, verb)
		if err != nil {
			return nil, nil, err
		}
	case *schema.View:
		p, err = b.bindUpdatableView(object, verb)
		if err != nil {
			return nil, nil, err
		}
		r.Columns = p.columns
	default:
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, "cannot change relation \"%s\"", ref.Name.Name)
	}
	r.RowTypeOwner = base.Object
	l := b.newLevel(base.Object, r.Columns, p.scan)
	r.Watch(func(column schema.ColumnID) { l.read = append(l.read, column) })
	p.below = append([]*level{l}, p.below...)
	from, err := b.queries.From.Alias(p.scan, base.AsBound(r), node.Alias)
	return p, &scope.Scope{Namespace: from.Namespace}, err
}

// withDefaults returns the table as if it had the defaults of the views.
func (p *updatableView) withDefaults(table *schema.Table) *schema.Table {
	if p == nil || len(p.defaults) == 0 {
		return table
	}
	table = table.Clone()
	for ordinal, text := range p.defaults {
		table.Columns[ordinal].Default = text
	}
	return table
}

// conditions returns what holds of the rows that the view shows.
func (p *updatableView) conditions() (conditions []*plan.Expr) {
	for i := 0; p != nil && i < len(p.filters); i++ {
		conditions = append(conditions, p.filters[i].Conditions...)
	}
	return conditions
}

// behindBarrier keeps a condition, which may be nil, from being evaluated for a row that a barrier hides.
func (p *updatableView) behindBarrier(condition *plan.Expr) *plan.Expr {
	if p == nil || !p.barrier || condition == nil {
		return condition
	}
	for _, shown := range slices.Backward(p.conditions()) {
		condition = plan.NewExpr(plan.Case, types.Bool, shown, condition, plan.NewConst(types.Bool, types.NewBool(false)))
	}
	return condition
}

// checks returns what must hold of the rows that are written.
func (p *updatableView) checks() (checks []plan.ViewCheck) {
	for i := 0; p != nil && i < len(p.filters); i++ {
		if p.filters[i].checked {
			checks = append(checks, p.filters[i].ViewCheck)
		}
	}
	return checks
}

// baseOrdinal returns the position in the table of a view's column, or -1 if it is computed.
func baseOrdinal(scan *plan.Scan, column scope.Output) int {
	if column.Expr.Op != plan.ColumnRef {
		return -1
	}
	return slices.Index(scan.Columns, column.Expr.Column)
}

// baseTargets renames the columns that a statement assigns to, from the view's to the table's.
func (p *updatableView) baseTargets(targets []*pg.Node, verb writeVerb) ([]*pg.Node, error) {
	if p == nil {
		return targets, nil
	}
	return syntax.Each(targets, func(node *pg.Node) (*pg.Node, error) {
		node = proto.Clone(node).(*pg.Node)
		target := node.GetResTarget()
		i, _ := scope.FindColumn(p.columns, target.Name) // a view's names are distinct
		if i < 0 {
			const message = "column \"%s\" of relation \"%s\" does not exist"
			return nil, sqlerr.New(sqlerr.UndefinedColumn, message, target.Name, p.view.Name.Name).At(int(target.Location))
		}
		ordinal := baseOrdinal(p.scan, p.columns[i])
		if ordinal < 0 {
			const message = "cannot %s column \"%s\" of view \"%s\""
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, message, verb, target.Name, p.view.Name.Name).
				WithDetail("View columns that are not columns of their base relation are not updatable.")
		}
		target.Name = p.scan.Table.Columns[ordinal].Name
		return node, nil
	})
}

// insertColumns is tableTargets for an INSERT. Without a list of columns, it fills as many as it has values
// of those that the text knows.
func (b *Binder) insertColumns(dest destination, stmt *pg.InsertStmt) ([]*pg.Node, error) {
	source := stmt.SelectStmt.GetSelectStmt()
	if stmt.Cols != nil || source == nil || dest.view == nil && !dest.known.IsBound() {
		return dest.tableTargets(stmt.Cols, inserting)
	}
	named := dest.firstColumns(b.widthOf(source))
	if named == nil {
		return nil, sqlerr.Unsupported("inserting a row of no columns here")
	}
	return dest.tableTargets(named, inserting)
}

// widthOf returns the number of a query's columns. If it does not bind, any will do.
func (b *Binder) widthOf(stmt *pg.SelectStmt) int {
	if stmt.ValuesLists != nil {
		items := stmt.ValuesLists[0].GetList().Items
		if !slices.ContainsFunc(items, syntax.EndsInStar) {
			return len(items)
		}
		stmt = syntax.SelectOf(items)
	}
	selected, err := b.queries.SelectStatement(nil, stmt)
	if err != nil {
		return 1
	}
	return len(selected.Outputs)
}

// excluded returns the relation of a row that could not be inserted.
func (p *updatableView) excluded(table *schema.Table, row []*plan.Expr, a *access) *scope.Relation {
	if p == nil {
		r := stored.RowScope("excluded", table, row).Relations[0]
		r.RowTypeOwner = table
		a.watch(r)
		r.Fields = r.Columns
		return r
	}
	r := &scope.Relation{Name: "excluded"}
	for _, column := range p.columns {
		if ordinal := baseOrdinal(p.scan, column); ordinal >= 0 {
			r.Columns = append(r.Columns, scope.Output{Name: column.Name, Expr: row[ordinal], OnRead: column.OnRead})
		}
	}
	return r
}

// WritableColumns returns the columns of a user's view that can be assigned, and whether it is updatable at all.
func (b *Binder) WritableColumns(view *schema.View) (columns []schema.ColumnID, updatable bool) {
	p, err := b.bindUpdatableView(view, describing)
	if err != nil {
		return nil, false
	}
	for i, column := range p.columns {
		if baseOrdinal(p.scan, column) >= 0 {
			columns = append(columns, schema.ColumnID(i+1))
		}
	}
	return columns, true
}
