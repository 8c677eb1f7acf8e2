package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// The bits of LIKE's options, as the grammar sets them.
const (
	likeComments    = 1 << 0
	likeConstraints = 1 << 2
	likeDefaults    = 1 << 3
	likeGenerated   = 1 << 4
	likeIdentity    = 1 << 5
	likeIndexes     = 1 << 6
	likeStatistics  = 1 << 7
)

// likeClause is a LIKE whose columns have been added to a new table.
type likeClause struct {
	*tableEdit
	source  *schema.Table // nil for a view
	options uint32
}

func (l *likeClause) includes(option uint32) bool { return l.options&option != 0 }

func (t *tableEdit) addLikeColumns(clause *pg.TableLikeClause) (*likeClause, error) {
	ref, err := t.Names.Reference(clause.Relation)
	if err != nil {
		return nil, err
	}
	object, isIndex := t.Names.Find(ref)
	if object == nil {
		return nil, ref.NotFound()
	}
	if isIndex || !lookup.IsRelation(object) {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "relation \"%s\" is invalid in LIKE clause", ref.Name.Name).At(ref.Offset)
	}
	if object.Head().Database == schema.Shared {
		return nil, sqlerr.Unsupported("LIKE with a system view").At(ref.Offset)
	}
	if err := t.Rights.Require(object, schema.Select); err != nil {
		return nil, err
	}
	t.Lock(object, lock.AccessShare)
	l := &likeClause{tableEdit: t, options: clause.Options}
	l.source, _ = object.(*schema.Table)
	for _, column := range schema.ColumnsOf(object) {
		if t.New.OrdinalOf(column.Name) >= 0 {
			return nil, scope.DuplicateColumn(column.Name)
		}
		if t.New.LastColumn >= build.MaxTableColumns {
			return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", build.MaxTableColumns)
		}
		t.New.AddColumn(l.column(column))
		if err := l.copyIdentity(column); err != nil {
			return nil, err
		}
	}
	for _, column := range schema.ColumnsOf(object) {
		if l.includes(likeGenerated) {
			t.New.Columns[t.New.OrdinalOf(column.Name)].Generated = t.New.ExpressionLike(l.source, column.Generated)
		}
	}
	return l, nil
}

func (l *likeClause) column(original schema.Column) schema.Column {
	column := schema.Column{Name: original.Name, Type: original.Type, Modifier: original.Modifier, NotNull: original.NotNull}
	column.Description = l.remark(original.Description)
	column.Domain = original.Domain
	column.Collation = original.Collation
	if l.includes(likeDefaults) && original.Identity == "" {
		column.Default = original.Default
		column.DefaultUses = original.DefaultUses
	}
	return column
}

// copyIdentity gives the last column a sequence of its own, like that of an identity column.
func (l *likeClause) copyIdentity(original schema.Column) error {
	if original.Identity == "" || !l.includes(likeIdentity) {
		return nil
	}
	column := &l.New.Columns[len(l.New.Columns)-1]
	column.Identity = original.Identity
	err := l.addSerial(column, nil)
	sequence, model := l.Serials[column.ID], l.Catalog.Object(original.DefaultUses[0]).(*schema.Sequence)
	sequence.Steps = model.Steps
	sequence.Start = model.Start
	sequence.Cache = model.Cache
	sequence.Origin = &schema.Position{Last: model.Start}
	l.Serials[column.ID] = sequence
	return err
}

func (l *likeClause) remark(original schema.Description) schema.Description {
	if l.includes(likeComments) {
		return original
	}
	return schema.Description{}
}

// addConstraints follows the table's own, whose names come first.
func (l *likeClause) addConstraints() error {
	if l.source == nil {
		return nil
	}
	for i := 0; l.includes(likeConstraints) && i < len(l.source.Checks); i++ {
		check := l.source.Checks[i]
		copied := schema.Check{
			Name: check.Name, Expression: l.New.ExpressionLike(l.source, check.Expression), NoInherit: check.NoInherit,
			Description: l.remark(check.Description),
		}
		if err := l.constraints.declareCheck(copied, nil); err != nil {
			return err
		}
	}
	for i := 0; l.includes(likeIndexes) && i < len(l.source.Indexes); i++ {
		if l.source.Indexes[i].Name == "" {
			continue
		}
		index, err := l.indexes.addCopy(l.source, &l.source.Indexes[i])
		if err != nil {
			return err
		}
		index.Description = l.remark(index.Description)
		index.ConstraintRemark = l.remark(index.ConstraintRemark)
	}
	if l.includes(likeStatistics) {
		return l.copyStatistics()
	}
	return nil
}

// addCopy adds an index like one of another table's, over the columns of the same names, and returns it.
func (t *indexEdit) addCopy(source *schema.Table, original *schema.Index) (*schema.Index, error) {
	primary := original == source.PrimaryKey()
	if primary && t.New.PrimaryKey().Name != "" {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table \"%s\" are not allowed", t.New.Name.Name)
	}
	index := t.copyOf(source, original.Repaired(), primary)
	if !primary || index.Deferrable {
		t.New.Indexes = append(t.New.Indexes, index)
		return &t.New.Indexes[len(t.New.Indexes)-1], nil
	}
	index.DeferrablePrimary = false
	*t.New.Primary() = index
	t.rebuild()
	return t.New.Primary(), nil
}

func (t *indexEdit) copyOf(source *schema.Table, index schema.Index, primary bool) schema.Index {
	index.ID = 0
	index.FirstID = 0
	index.Parent = 0
	index.ReplicaIdentity = false
	index.Where = t.New.ExpressionLike(source, index.Where)
	index.Columns = slices.Clone(index.Columns)
	index.Include = t.New.ColumnsLike(source, index.Include)
	var names []string
	for i := range index.Columns {
		column := &index.Columns[i]
		column.Expression = t.New.ExpressionLike(source, column.Expression)
		if column.Expression != nil {
			names = append(names, inspect.IndexColumnName(column.Expression))
			continue
		}
		column.ID = t.New.ColumnLike(source, column.ID)
		names = append(names, t.New.Columns[t.New.Ordinal(column.ID)].Name)
	}
	for _, id := range index.Include {
		names = append(names, t.New.Columns[t.New.Ordinal(id)].Name)
	}
	switch {
	case primary:
		index.Name = t.unusedName("", "pkey")
	case index.Excludes():
		index.Name = t.unusedName(strings.Join(names, "_"), "excl")
	case index.Constraint:
		index.Name = t.unusedName(strings.Join(names, "_"), "key")
	default:
		index.Name = t.unusedName(strings.Join(names, "_"), "idx")
	}
	return index
}
