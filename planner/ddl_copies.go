package planner

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// intoClause returns the INTO of a SELECT, or nil. A set operation has it on the far left.
func intoClause(stmt *pg.SelectStmt) *pg.IntoClause { return leftmost(stmt).GetIntoClause() }

func leftmost(stmt *pg.SelectStmt) *pg.SelectStmt {
	for stmt.GetLarg() != nil {
		stmt = stmt.Larg
	}
	return stmt
}

// selectInto plans SELECT INTO as the CREATE TABLE AS that it is.
func (b *binder) selectInto(node *pg.Node) (plan.Statement, error) {
	query := proto.Clone(node).(*pg.Node)
	first := leftmost(query.GetSelectStmt())
	stmt := &pg.CreateTableAsStmt{Query: query, Into: first.IntoClause, Objtype: pg.ObjectType_OBJECT_TABLE}
	first.IntoClause = nil
	return b.createTableAs(stmt)
}

// createTableAs differs from other DDL in that its query takes parameters.
func (b *binder) createTableAs(stmt *pg.CreateTableAsStmt) (plan.Statement, error) {
	if stmt.Objtype != pg.ObjectType_OBJECT_TABLE {
		return nil, sqlerr.Unsupported("CREATE %s", featureName(stmt.Objtype.String()))
	}
	if err := handles(stmt.Into, "rel", "col_names", "on_commit", "skip_data", "options"); err != nil {
		return nil, err
	}
	if err := checkParameters(tableParameters, stmt.Into.Options); err != nil {
		return nil, err
	}
	source, err := b.inline(stmt.Query, func(node *pg.Node) (plan.Statement, error) {
		query := node.GetSelectStmt()
		if query == nil {
			return nil, sqlerr.New(sqlerr.WrongObjectType, "prepared statement is not a SELECT")
		}
		b.with.outermost = query.WithClause
		return b.query(query)
	})
	if err != nil {
		return nil, err
	}
	result := b.plan.Result
	b.plan.Tag = "CREATE TABLE AS"
	b.plan.Result = nil
	b.plan.Writes = true
	b.plan.Transient = true
	if b.DescribeOnly {
		return &plan.Unplanned{}, nil
	}
	d := &definer{binder: b}
	edit, err := d.newTable(stmt.Into.Rel, stmt.Into.OnCommit, stmt.IfNotExists)
	if edit != nil {
		err = edit.addResultColumns(result, words(stmt.Into.ColNames))
		if !stmt.Into.SkipData {
			edit.Source = source
		}
		if !stmt.Into.SkipData || b.inlined != nil {
			b.plan.Tag = "SELECT"
		}
	}
	return d.conclude(err)
}

func (t *tableEdit) addResultColumns(result []plan.ResultColumn, names []string) (err error) {
	if len(names) > len(result) {
		return sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	outputs := make([]output, len(result))
	for i, column := range result {
		outputs[i] = output{column.Name, t.newColumn(column.Type, column.Modifier, origin{})}
		outputs[i].expr.Domain = column.Domain
		outputs[i].expr.Collation.Name = column.Collation
	}
	t.New.Columns, err = t.resultColumns(outputs, names)
	for _, column := range t.New.Columns {
		t.New.LastColumn, err = column.ID, cmp.Or(err, checkColumnName(column.Name))
	}
	return err
}

// The bits of LIKE's options, as the grammar sets them.
const (
	likeComments    = 1 << 0
	likeConstraints = 1 << 2
	likeDefaults    = 1 << 3
	likeGenerated   = 1 << 4
	likeIdentity    = 1 << 5
	likeIndexes     = 1 << 6
)

// likeness is a LIKE whose columns have been added to a new table.
type likeness struct {
	*tableEdit
	source  *schema.Table // nil for a view
	options uint32
	ids     map[schema.ColumnID]schema.ColumnID
}

func (l *likeness) includes(option uint32) bool { return l.options&option != 0 }

func (t *tableEdit) addLikeColumns(clause *pg.TableLikeClause) (*likeness, error) {
	ref, err := t.reference(clause.Relation)
	if err != nil {
		return nil, err
	}
	object, isIndex := t.find(ref)
	if object == nil {
		return nil, ref.undefined()
	}
	if kind := schema.KindOf(object); isIndex || kind != "table" && kind != "view" {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "relation \"%s\" is invalid in LIKE clause", ref.Name.Name).At(ref.offset)
	}
	if object.Head().Database == schema.Shared {
		return nil, sqlerr.Unsupported("LIKE with a system view").At(ref.offset)
	}
	if err := t.Rights.Require(object, schema.Select); err != nil {
		return nil, err
	}
	t.lock(object, lock.AccessShare)
	l := &likeness{tableEdit: t, options: clause.Options, ids: map[schema.ColumnID]schema.ColumnID{}}
	l.source, _ = object.(*schema.Table)
	for _, column := range schema.ColumnsOf(object) {
		if t.New.OrdinalOf(column.Name) >= 0 {
			return nil, duplicateColumn(column.Name)
		}
		if t.New.LastColumn >= MaxTableColumns {
			return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", MaxTableColumns)
		}
		t.New.AddColumn(l.column(column))
		l.ids[column.ID] = t.New.LastColumn
		if err := l.copyIdentity(column); err != nil {
			return nil, err
		}
	}
	for _, column := range schema.ColumnsOf(object) {
		if l.includes(likeGenerated) {
			t.New.Columns[t.New.Ordinal(l.ids[column.ID])].Generated = l.expression(column.Generated)
		}
	}
	return l, nil
}

func (l *likeness) column(original schema.Column) schema.Column {
	column := schema.Column{Name: original.Name, Type: original.Type, Modifier: original.Modifier, NotNull: original.NotNull, Remark: l.remark(original.Remark)}
	column.Domain = original.Domain
	column.Collation = original.Collation
	if l.includes(likeDefaults) && original.Identity == "" {
		column.Default = original.Default
		column.DefaultUses = original.DefaultUses
	}
	return column
}

// copyIdentity gives the last column a sequence of its own, like that of an identity column.
func (l *likeness) copyIdentity(original schema.Column) error {
	if original.Identity == "" || !l.includes(likeIdentity) {
		return nil
	}
	column := &l.New.Columns[len(l.New.Columns)-1]
	column.Identity = original.Identity
	err := l.addSerial(column, nil)
	sequence, model := l.Serials[column.ID], l.Catalog.Object(original.DefaultUses[0]).(*schema.Sequence)
	sequence.Steps, sequence.Start, sequence.Cache, sequence.Origin = model.Steps, model.Start, model.Cache, &schema.Position{Last: model.Start}
	l.Serials[column.ID] = sequence
	return err
}

func (l *likeness) remark(original schema.Remark) schema.Remark {
	if l.includes(likeComments) {
		return original
	}
	return schema.Remark{}
}

// expression returns a copy, or nil for nil, that reads the new table's columns.
func (l *likeness) expression(original *schema.Expression) *schema.Expression {
	if original == nil {
		return nil
	}
	e := *original
	e.Columns = slices.Clone(e.Columns)
	for i := range e.Columns {
		e.Columns[i].ID = l.ids[e.Columns[i].ID]
	}
	return &e
}

// addConstraints follows the table's own, whose names come first.
func (l *likeness) addConstraints() error {
	if l.source == nil {
		return nil
	}
	for _, check := range l.source.Checks {
		if !l.includes(likeConstraints) {
			break
		}
		if _, err := l.constraintName(check.Name, nil, ""); err != nil {
			return err
		}
		l.New.Checks = append(l.New.Checks, schema.Check{Name: check.Name, Expression: l.expression(check.Expression), Remark: l.remark(check.Remark)})
	}
	l.sortChecks()
	for i, original := range l.source.Indexes {
		switch primary := i == 0 || original.DeferrablePrimary; {
		case !l.includes(likeIndexes) || original.Name == "":
		case primary && l.New.PrimaryKey().Name != "":
			return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table \"%s\" are not allowed", l.New.Name.Name)
		case !primary || original.Deferrable:
			l.New.Indexes = append(l.New.Indexes, l.index(original.Repaired(), primary))
		default:
			original.DeferrablePrimary = false
			*l.New.Primary() = l.index(original.Repaired(), true)
		}
	}
	return nil
}

func (l *likeness) index(index schema.Index, primary bool) schema.Index {
	index.ID = 0
	index.FirstID = 0
	index.ReplicaIdentity = false
	index.Where, index.Remark = l.expression(index.Where), l.remark(index.Remark)
	index.Columns, index.Include = slices.Clone(index.Columns), slices.Clone(index.Include)
	var names []string
	for i := range index.Columns {
		column := &index.Columns[i]
		column.Expression = l.expression(column.Expression)
		if column.Expression != nil {
			names = append(names, l.expressionName(column.Expression))
			continue
		}
		column.ID = l.ids[column.ID]
		names = append(names, l.New.Columns[l.New.Ordinal(column.ID)].Name)
	}
	for i, id := range index.Include {
		index.Include[i] = l.ids[id]
		names = append(names, l.New.Columns[l.New.Ordinal(l.ids[id])].Name)
	}
	switch {
	case primary:
		index.Name = l.unusedName("", "pkey")
	case index.Constraint:
		index.Name = l.unusedName(strings.Join(names, "_"), "key")
	default:
		index.Name = l.unusedName(strings.Join(names, "_"), "idx")
	}
	return index
}

func (b *binder) expressionName(e *schema.Expression) string {
	node, _ := parser.ParseExpression(e.Text) // it was read back when it was stored
	name, fallback := b.impliedName(node)
	return cmp.Or(name, fallback, "expr")
}
