package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// passage is a table as a write sees it through a stack of simple views. A nil passage
// is a write to the table itself.
type passage struct {
	view *schema.View
	scan *plan.Scan
	// route leads from the view, which it leaves out, to the table.
	route route
	// barrier is set if any of the views is one.
	barrier bool
	// columns are expressions over the scan.
	columns []output
	// filters has an entry for each view, the innermost first.
	filters []viewFilter
	// defaults holds, by position in the table, that of the outermost view that has one.
	defaults map[int]string
}

type viewFilter struct {
	plan.ViewCheck
	checked bool
}

// viewTarget is writeTarget for a view.
func (b *binder) viewTarget(view *schema.View, alias *pg.Alias, verb writeVerb, existingRows bool) (*plan.Scan, *scope, error) {
	switch verb {
	case merging:
		return nil, nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot execute MERGE on relation \"%s\"", view.Name.Name).
			WithDetail("This operation is not supported for views.")
	case copying:
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, "cannot copy to view \"%s\"", view.Name.Name)
	}
	p, err := b.passThrough(view, verb)
	if err == nil {
		_, err = b.writes(p.scan.Table, existingRows)
	}
	if err != nil {
		return nil, nil, err
	}
	r := &relation{name: view.Name.Name, schema: view.Schema, named: view, columns: p.columns}
	b.guardTarget(r, append(b.routeTo(view), p.route...), verb)
	from, err := b.aliased(p.scan, r, alias)
	return p.scan, &scope{namespace: from.namespace, through: p}, err
}

// passThrough binds a view down to its table.
func (b *binder) passThrough(view *schema.View, verb writeVerb) (*passage, error) {
	b.lock(view, lock.RowExclusive)
	return withinView(b, view, func(stmt *pg.SelectStmt) (*passage, error) {
		obstacle := func(detail string) error {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot %s view \"%s\"", verb, view.Name.Name).
				WithDetail("%s are not automatically updatable.", detail)
		}
		if reason := updateObstacle(stmt); reason != "" {
			return nil, obstacle(reason)
		}
		p, s, err := b.passageBase(stmt.FromClause[0].GetRangeVar(), verb)
		if err != nil {
			return nil, err
		}
		p.view, p.barrier = view, p.barrier || view.Barrier
		if !b.isPerRow(stmt) {
			return nil, obstacle("Views that return aggregate, window or set-returning functions")
		}
		p.columns, err = b.targets(s.in("SELECT"), stmt.TargetList)
		if err != nil {
			return nil, err
		}
		for i, column := range view.Columns {
			p.columns[i].name = column.Name
			if column.Default == "" || verb == deleting {
				continue
			}
			ordinal := p.baseOrdinal(p.columns[i])
			if ordinal < 0 || checkAssignable(&p.scan.Table.Columns[ordinal], true) != nil {
				return nil, sqlerr.Unsupported("writing through a view with a default for a computed or generated column")
			}
			p.defaults[ordinal] = column.Default
		}
		where, err := b.condition(s.in("WHERE"), stmt.WhereClause, "WHERE")
		if err != nil {
			return nil, err
		}
		for i := 0; view.Check == schema.CascadedCheck && i < len(p.filters); i++ {
			p.filters[i].checked = true
		}
		p.filters = append(p.filters, viewFilter{plan.ViewCheck{View: view.Name.Name, Table: p.scan.Table, Conditions: where.Conjuncts()}, view.Check != schema.NoCheck})
		return p, b.typeOutputs(p.columns)
	})
}

// passageBase binds the one relation in a simple view's FROM.
func (b *binder) passageBase(node *pg.RangeVar, verb writeVerb) (*passage, *scope, error) {
	ref, err := b.reference(node)
	if err != nil {
		return nil, nil, err
	}
	base, err := b.resolve(ref)
	if err != nil {
		return nil, nil, err
	}
	if base.Head().Database == schema.Shared {
		return nil, nil, errSystemView(ref)
	}
	p, r := &passage{defaults: map[int]string{}}, &relation{}
	switch object := base.Object.(type) {
	case *schema.Table:
		p.scan, r = b.scan(object)
	case *schema.View:
		p, err = b.passThrough(object, verb)
		if err != nil {
			return nil, nil, err
		}
		r.columns = p.columns
	default:
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, "cannot change relation \"%s\"", ref.Name.Name)
	}
	p.route = append(b.routeTo(base.Object), p.route...)
	from, err := b.aliased(p.scan, base.shown(r), node.Alias)
	return p, &scope{namespace: from.namespace}, err
}

// updateObstacle names the kind of view that a query makes, if its clauses keep its rows
// from being those of one relation.
func updateObstacle(stmt *pg.SelectStmt) string {
	switch {
	case stmt.DistinctClause != nil:
		return "Views containing DISTINCT"
	case stmt.GroupClause != nil:
		return "Views containing GROUP BY"
	case stmt.HavingClause != nil:
		return "Views containing HAVING"
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return "Views containing UNION, INTERSECT, or EXCEPT"
	case stmt.WithClause != nil:
		return "Views containing WITH"
	case stmt.LimitCount != nil || stmt.LimitOffset != nil:
		return "Views containing LIMIT or OFFSET"
	case len(stmt.FromClause) != 1 || stmt.FromClause[0].GetRangeVar() == nil:
		return "Views that do not select from a single table or view"
	}
	return ""
}

// isPerRow reports whether a valid query's select list needs nothing but the row at hand.
func (b *binder) isPerRow(stmt *pg.SelectStmt) bool {
	trial := newBinder(b.Request)
	trial.stored, trial.views.open = true, slices.Clip(b.views.open)
	_, names, err := trial.fromClause(nil, stmt.FromClause)
	if err == nil {
		_, err = trial.targets(&scope{namespace: names, clause: "RETURNING"}, stmt.TargetList)
	}
	return err == nil
}

// withDefaults returns the table as if it had the defaults of the views.
func (p *passage) withDefaults(table *schema.Table) *schema.Table {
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
func (p *passage) conditions() (conditions []*plan.Expr) {
	for i := 0; p != nil && i < len(p.filters); i++ {
		conditions = append(conditions, p.filters[i].Conditions...)
	}
	return conditions
}

// behindBarrier keeps a condition, which may be nil, from being evaluated for a row that a barrier hides.
func (p *passage) behindBarrier(condition *plan.Expr) *plan.Expr {
	if p == nil || !p.barrier || condition == nil {
		return condition
	}
	for _, shown := range slices.Backward(p.conditions()) {
		condition = plan.NewExpr(plan.Case, types.Bool, shown, condition, plan.NewConst(types.Bool, types.NewBool(false)))
	}
	return condition
}

// checks returns what must hold of the rows that are written.
func (p *passage) checks() (checks []plan.ViewCheck) {
	for i := 0; p != nil && i < len(p.filters); i++ {
		if p.filters[i].checked {
			checks = append(checks, p.filters[i].ViewCheck)
		}
	}
	return checks
}

// baseOrdinal returns the position in the table of a view's column, or -1 if it is computed.
func (p *passage) baseOrdinal(column output) int {
	if column.expr.Op != plan.ColumnRef {
		return -1
	}
	return slices.Index(p.scan.Columns, column.expr.Column)
}

// baseTargets renames the columns that a statement assigns to, from the view's to the table's.
func (p *passage) baseTargets(targets []*pg.Node, verb writeVerb) ([]*pg.Node, error) {
	if p == nil {
		return targets, nil
	}
	return each(targets, func(node *pg.Node) (*pg.Node, error) {
		node = proto.Clone(node).(*pg.Node)
		target := node.GetResTarget()
		i, _ := findColumn(p.columns, target.Name) // a view's names are distinct
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", target.Name, p.view.Name.Name).At(int(target.Location))
		}
		ordinal := p.baseOrdinal(p.columns[i])
		if ordinal < 0 {
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot %s column \"%s\" of view \"%s\"", verb, target.Name, p.view.Name.Name).
				WithDetail("View columns that are not columns of their base relation are not updatable.")
		}
		target.Name = p.scan.Table.Columns[ordinal].Name
		return node, nil
	})
}

// insertColumns is baseTargets for an INSERT, which without a list of columns fills as
// many of the view's as it has values.
func (b *binder) insertColumns(p *passage, stmt *pg.InsertStmt) ([]*pg.Node, error) {
	source := stmt.SelectStmt.GetSelectStmt()
	if p == nil || source == nil {
		return stmt.Cols, nil
	}
	if stmt.Cols != nil {
		return p.baseTargets(stmt.Cols, inserting)
	}
	var named []*pg.Node
	for _, column := range p.columns[:min(b.widthOf(source), len(p.columns))] {
		named = append(named, &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{Name: column.name, Location: -1}}})
	}
	if named == nil {
		return nil, sqlerr.Unsupported("inserting through a view without naming its columns")
	}
	return p.baseTargets(named, inserting)
}

// widthOf returns the number of a query's columns. If it does not bind, any will do.
func (b *binder) widthOf(stmt *pg.SelectStmt) int {
	if stmt.ValuesLists != nil {
		items := stmt.ValuesLists[0].GetList().Items
		if !slices.ContainsFunc(items, endsInStar) {
			return len(items)
		}
		stmt = selectListOf(items)
	}
	selected, err := b.selectStatement(nil, stmt)
	if err != nil {
		return 1
	}
	return len(selected.outputs)
}

// excluded returns the scope of a row that could not be inserted.
func (p *passage) excluded(table *schema.Table, row []*plan.Expr) *scope {
	if p == nil {
		s := rowScope("excluded", table, row)
		s.relations[0].named = table
		s.relations[0].fields = s.columns
		return s
	}
	r := &relation{name: "excluded"}
	for _, column := range p.columns {
		if ordinal := p.baseOrdinal(column); ordinal >= 0 {
			r.columns = append(r.columns, output{column.name, row[ordinal]})
		}
	}
	return &scope{namespace: r.namespace()}
}
