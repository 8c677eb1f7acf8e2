package write

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *Binder) insert(stmt *pg.InsertStmt) (plan.Statement, error) {
	dest, err := b.writeTarget(stmt.Relation, inserting)
	if err != nil {
		return nil, err
	}
	named, err := b.insertColumns(dest, stmt)
	if err != nil {
		return nil, err
	}
	targets, err := b.newInsertTargets(dest.view.withDefaults(dest.scan.Table), named)
	if err != nil {
		return nil, err
	}
	targets.override = stmt.Override
	insert := &plan.Insert{Table: dest.scan.Table}
	source, values, err := b.insertSource(targets, stmt.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	dest.access.need(schema.Insert, targets.ordinals[:len(values)]...)
	insert.Row, err = b.withDefaults(targets, values)
	if err != nil {
		return nil, err
	}
	if stmt.OnConflictClause != nil {
		insert.OnConflict, err = b.onConflict(stmt.OnConflictClause, dest)
		if err != nil {
			return nil, err
		}
	}
	b.Plan.Tag, insert.Source = "INSERT", b.Optimize(source)
	insert.Returning, err = b.returning(dest, b.withXmax(dest, insert.OnConflict), stmt.ReturningList)
	if err != nil {
		return nil, err
	}
	return dest.finish(insert), addInsertChecks(insert, dest.access)
}

func addInsertChecks(insert *plan.Insert, a *access) (err error) {
	insert.NewRow, err = a.checks(query.OfNewRow, schema.Insert)
	conflict := insert.OnConflict
	if err != nil || conflict == nil || conflict.Set == nil {
		return err
	}
	conflict.OldRow, err = a.checks(query.OfConflictRow, schema.Update)
	if err != nil {
		return err
	}
	conflict.NewRow, err = a.checks(query.OfNewRow, schema.Update)
	return err
}

// withDefaults returns a whole row, from the values of the targets that have one.
func (b *Binder) withDefaults(targets insertTargets, values []*plan.Expr) (row []*plan.Expr, err error) {
	row = make([]*plan.Expr, len(targets.table.Columns))
	inParts := make([]bool, len(row))
	for i, value := range values {
		ordinal := targets.ordinals[i]
		inParts[ordinal] = targets.parts[i].steps != nil
		whole := cmp.Or(row[ordinal], plan.NewConst(targets.table.Columns[ordinal].Type.Type, types.Null))
		row[ordinal], err = b.withPart(whole, targets.parts[i], value)
		if err != nil {
			return nil, err
		}
	}
	for i := 0; err == nil && i < len(row); i++ {
		if row[i] == nil || targets.ignores(&targets.table.Columns[i]) {
			row[i], err = b.stored.BindDefault(&targets.table.Columns[i])
		} else if inParts[i] {
			row[i], err = b.domains.Check(row[i], targets.table.Columns[i].Domain)
		}
	}
	return row, err
}

// insertTargets is the columns that an INSERT may fill, in its order.
type insertTargets struct {
	table    *schema.Table
	ordinals []int
	parts    []part
	named    []*pg.Node
	override pg.OverridingKind
}

func (t *insertTargets) add(ordinal int, p part) {
	t.ordinals = append(t.ordinals, ordinal)
	t.parts = append(t.parts, p)
}

func (b *Binder) newInsertTargets(table *schema.Table, named []*pg.Node) (insertTargets, error) {
	t := insertTargets{table: table, named: named}
	for _, node := range named {
		target := node.GetResTarget()
		ordinal, err := targetColumn(table, target)
		if err != nil {
			return t, err
		}
		if i := slices.Index(t.ordinals, ordinal); i >= 0 && (t.parts[i].steps == nil || target.Indirection == nil) {
			return t, scope.DuplicateColumn(target.Name).At(int(target.Location))
		}
		p, err := b.partOf(&scope.Scope{Clause: "INSERT"}, &table.Columns[ordinal], target)
		if err != nil {
			return t, err
		}
		t.add(ordinal, p)
	}
	if named == nil {
		for i := range table.Columns {
			t.add(i, part{column: &table.Columns[i]})
		}
	}
	return t, nil
}

// ignores reports whether a column takes its default even if it is given a value.
func (t insertTargets) ignores(column *schema.Column) bool {
	return column.Identity != "" && t.override == pg.OverridingKind_OVERRIDING_USER_VALUE
}

// column returns a target. Under OVERRIDING, an identity column takes any value.
func (t insertTargets) column(i int) *schema.Column {
	column := *t.parts[i].column
	if t.ignores(&column) {
		column.Default = ""
		column.Identity = ""
	} else if t.override == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE && column.Identity != "" {
		column.Identity = schema.IdentityByDefault
	}
	return &column
}

// fit checks the number of values, and binds each for its column.
func (t insertTargets) fit(count int, offsetOf func(int) int, bind func(int) (*plan.Expr, error)) ([]*plan.Expr, error) {
	if count > len(t.ordinals) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "INSERT has more expressions than target columns").At(offsetOf(len(t.ordinals)))
	}
	if count < len(t.named) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "INSERT has more target columns than expressions").At(syntax.LocationOf(t.named[count]))
	}
	values := make([]*plan.Expr, count)
	for i := range values {
		var err error
		values[i], err = bind(i)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// insertSource returns a node and the values to insert for each of its rows.
func (b *Binder) insertSource(targets insertTargets, stmt *pg.SelectStmt) (plan.Node, []*plan.Expr, error) {
	if stmt == nil { // DEFAULT VALUES
		return build.OneRow(), nil, nil
	}
	if stmt.ValuesLists != nil && syntax.RefuseOtherFields(stmt, "values_lists", "limit_option", "op") == nil {
		items := stmt.ValuesLists[0].GetList().Items
		if len(stmt.ValuesLists) > 1 || !slices.ContainsFunc(items, syntax.EndsInStar) {
			return b.insertValues(targets, stmt.ValuesLists)
		}
		stmt = syntax.SelectOf(items)
	}
	selected, err := b.queries.SelectStatement(nil, stmt)
	if err != nil {
		return nil, nil, err
	}
	exprs := scope.ExprsOf(selected.Outputs)
	values, err := targets.fit(len(exprs),
		func(i int) int { return build.StartOf(exprs[i]) },
		func(i int) (*plan.Expr, error) {
			if err := checkAssignable(targets.column(i), true); err != nil {
				return nil, err
			}
			return b.coerce.Assign(exprs[i], targets.column(i), "expression")
		})
	return selected.Node, values, err
}

// insertValues binds each value for its column, where VALUES alone would look
// for a type common to all rows.
func (b *Binder) insertValues(targets insertTargets, lists []*pg.Node) (plan.Node, []*plan.Expr, error) {
	s := &scope.Scope{Clause: "VALUES"}
	rows, err := query.ValueRows(lists, func(items []*pg.Node) ([]*plan.Expr, error) { return b.insertRow(s, targets, items) })
	if err != nil {
		return nil, nil, err
	}
	if len(rows) == 1 {
		return build.OneRow(), rows[0], nil
	}
	node := &plan.Values{Rows: rows}
	refs := make([]*plan.Expr, len(rows[0]))
	for i := range refs {
		refs[i] = b.NewColumn(targets.column(i).Type.Type, targets.column(i).Modifier)
		node.Columns = append(node.Columns, refs[i].Column)
	}
	return node, refs, nil
}

func (b *Binder) insertRow(s *scope.Scope, targets insertTargets, items []*pg.Node) ([]*plan.Expr, error) {
	return targets.fit(len(items),
		func(i int) int { return syntax.LocationOf(items[i]) },
		func(i int) (*plan.Expr, error) {
			part := targets.parts[i]
			part.column = targets.column(i)
			return b.partValue(s, items[i], part)
		})
}
