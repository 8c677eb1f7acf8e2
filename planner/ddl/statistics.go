package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// statisticsDefiner plans the statements about extended statistics.
type statisticsDefiner struct{ *definer }

const (
	maxStatisticsColumns = 8
	maxStatisticsTarget  = 10000
)

// statisticsDefinition plans a statement about statistics, and reports whether node is one.
func (d *statisticsDefiner) statisticsDefinition(node *pg.Node) (planned bool, err error) {
	const kind = pg.ObjectType_OBJECT_STATISTIC_EXT
	tag := "ALTER STATISTICS"
	switch {
	case node.GetCreateStatsStmt() != nil:
		tag = "CREATE STATISTICS"
		err = d.create(node.GetCreateStatsStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		tag = "DROP STATISTICS"
		err = d.drop(node.GetDropStmt())
	case node.GetAlterStatsStmt() != nil:
		err = d.setTarget(node.GetAlterStatsStmt())
	case node.GetRenameStmt().GetRenameType() == kind:
		err = d.rename(node.GetRenameStmt())
	case node.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		err = d.setSchema(node.GetAlterObjectSchemaStmt())
	case node.GetAlterOwnerStmt().GetObjectType() == kind:
		err = d.setOwner(node.GetAlterOwnerStmt())
	default:
		return false, nil
	}
	d.Plan.Tag = tag
	return true, err
}

func (d *statisticsDefiner) create(stmt *pg.CreateStatsStmt) error {
	table, err := d.subjectTable(stmt.Relations)
	if err != nil {
		return err
	}
	s := &schema.Statistics{Table: table.ID, Target: -1}
	for _, node := range stmt.Exprs {
		if err := d.addElement(s, table, node.GetStatsElem()); err != nil {
			return syntax.Unplaced(err)
		}
	}
	s.Name, err = d.newName(s, table, syntax.Words(stmt.Defnames))
	if err != nil {
		return err
	}
	if d.isTaken(s.Name) {
		duplicate := sqlerr.New(sqlerr.DuplicateObject, "statistics object \"%s\" already exists", s.Name.Name)
		if !stmt.IfNotExists {
			return duplicate
		}
		d.Notice(duplicate.Code, "%s, skipping", duplicate.Message)
		return nil
	}
	slices.Sort(s.Columns)
	d.createObject(s)
	return cmp.Or(setStatisticsKinds(s, syntax.Words(stmt.StatTypes)), checkElements(s))
}

func (d *statisticsDefiner) subjectTable(from []*pg.Node) (*schema.Table, error) {
	name := from[0].GetRangeVar()
	if len(from) > 1 || name == nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "only a single relation is allowed in CREATE STATISTICS")
	}
	object, isIndex, err := d.ownRelation(name, false)
	if err != nil {
		return nil, err
	}
	table, isTable := object.(*schema.Table)
	if !isTable || isIndex {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot define statistics for relation \"%s\"", name.Relname)
	}
	d.Lock(table, lock.ShareUpdateExclusive)
	return table, nil
}

func (d *statisticsDefiner) addElement(s *schema.Statistics, table *schema.Table, element *pg.StatsElem) error {
	node := element.Expr
	if node == nil {
		node = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, -1)
	}
	stored, e, err := d.Stored.StoreExpression(table, node, scope.StatisticsClause)
	if err != nil {
		return err
	}
	if e.Op == plan.ColumnRef {
		s.Columns = append(s.Columns, stored.Columns[0].ID)
	} else {
		s.Expressions = append(s.Expressions, stored)
	}
	return nil
}

func checkElements(s *schema.Statistics) error {
	isRepeated := func(e *schema.Expression) bool {
		return slices.ContainsFunc(s.Expressions, func(other *schema.Expression) bool { return other != e && other.Text == e.Text })
	}
	switch count := len(s.Columns) + len(s.Expressions); {
	case count > maxStatisticsColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "cannot have more than %d columns in statistics", maxStatisticsColumns)
	case count < 2 && s.Expressions == nil:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "extended statistics require at least 2 columns")
	case len(slices.Compact(slices.Clone(s.Columns))) < len(s.Columns):
		return sqlerr.New(sqlerr.DuplicateColumn, "duplicate column name in statistics definition")
	case slices.ContainsFunc(s.Expressions, isRepeated):
		return sqlerr.New(sqlerr.DuplicateColumn, "duplicate expression in statistics definition")
	}
	return nil
}

func setStatisticsKinds(s *schema.Statistics, asked []string) error {
	isAlone := len(s.Columns) == 0 && len(s.Expressions) == 1
	if isAlone && len(asked) > 0 {
		const message = "when building statistics on a single expression, statistics kinds may not be specified"
		return sqlerr.New(sqlerr.FeatureNotSupported, message)
	}
	unknown := slices.Clone(asked)
	for _, kind := range schema.StatisticsKinds {
		if len(asked) == 0 && !isAlone || slices.Contains(asked, kind.Name) {
			s.Kinds += kind.Letter
		}
		unknown = slices.DeleteFunc(unknown, func(name string) bool { return name == kind.Name })
	}
	if len(unknown) > 0 {
		return sqlerr.New(sqlerr.SyntaxError, "unrecognized statistics kind \"%s\"", unknown[0])
	}
	if s.Expressions != nil {
		s.Kinds += "e"
	}
	return nil
}

// newName returns the name that was written, or else makes one. Statistics on a temporary table are temporary.
func (d *statisticsDefiner) newName(s *schema.Statistics, table *schema.Table, written []string) (schema.Name, error) {
	if len(written) == 0 {
		return d.unusedName(s, table), d.mustCreateIn(d.Rights, table.Schema)
	}
	ref, err := d.Names.DottedName(written)
	if err != nil {
		return schema.Name{}, err
	}
	return d.placeNew(&pg.RangeVar{Schemaname: ref.Schema, Relname: ref.Name.Name, Location: -1}, table.Temporary())
}

// unusedName makes a name such as orders_city_zip_stat.
func (d *statisticsDefiner) unusedName(s *schema.Statistics, table *schema.Table) schema.Name {
	var parts []string
	for _, id := range s.Columns {
		parts = append(parts, table.Columns[table.Ordinal(id)].Name)
	}
	parts = append(parts, slices.Repeat([]string{"expr"}, len(s.Expressions))...)
	suffix := "stat"
	for n := 1; ; n++ {
		name := table.Sibling(joinName(table.Name.Name, strings.Join(parts, "_"), suffix))
		if !d.isTaken(name) {
			return name
		}
		suffix = "stat" + strconv.Itoa(n)
	}
}

// isTaken locks the name, so that a transaction that is giving it is waited for.
func (d *statisticsDefiner) isTaken(name schema.Name) bool {
	d.Plan.Names = append(d.Plan.Names, name)
	isNewlyNamed := func(change plan.ObjectChange) bool {
		s, ok := change.New.(*schema.Statistics)
		return ok && s.Name == name
	}
	return d.Catalog.SearchStatistics(name, d.SearchPath) != nil || slices.ContainsFunc(d.objects, isNewlyNamed)
}

// own returns statistics that the statement will change. With missingOK, it returns nil if there are none.
func (d *statisticsDefiner) own(written []*pg.Node, missingOK bool) (*schema.Statistics, error) {
	ref, err := d.Names.DottedName(syntax.Words(written))
	if err != nil {
		return nil, err
	}
	d.Names.NeedUsage(ref.Schema)
	s := d.Catalog.SearchStatistics(ref.Name, d.SearchPath)
	if s != nil {
		return s, d.mustOwn(s)
	}
	missing := sqlerr.New(sqlerr.UndefinedObject, "statistics object \"%s\" does not exist", ref)
	if ref.Schema != "" && !d.Names.HasSchema(ref.Schema) {
		missing = schema.UndefinedSchema(ref.Schema)
	}
	if !missingOK {
		return nil, missing
	}
	d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", missing.Message)
	return nil, nil
}

func (d *statisticsDefiner) drop(stmt *pg.DropStmt) error {
	for _, name := range stmt.Objects {
		s, err := d.own(name.GetList().Items, stmt.MissingOk)
		if err != nil {
			return err
		}
		if s != nil {
			d.drops.dropObject(s)
		}
	}
	return nil
}

func (d *statisticsDefiner) setTarget(stmt *pg.AlterStatsStmt) error {
	if stmt.Stxstattarget < -1 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "statistics target %d is too low", stmt.Stxstattarget)
	}
	if stmt.Stxstattarget > maxStatisticsTarget {
		d.Warn(sqlerr.InvalidParameterValue, "lowering statistics target to %d", maxStatisticsTarget)
	}
	s, err := d.own(stmt.Defnames, stmt.MissingOk)
	if s == nil || err != nil {
		return err
	}
	d.redefine(s).(*schema.Statistics).Target = min(stmt.Stxstattarget, maxStatisticsTarget)
	return nil
}

func (d *statisticsDefiner) rename(stmt *pg.RenameStmt) error {
	s, err := d.own(stmt.Object.GetList().Items, false)
	if err != nil {
		return err
	}
	return d.setName(s, s.Sibling(stmt.Newname))
}

func (d *statisticsDefiner) setSchema(stmt *pg.AlterObjectSchemaStmt) error {
	s, err := d.own(stmt.Object.GetList().Items, false)
	if err != nil || stmt.Newschema == s.Schema {
		return err
	}
	if s.Temporary() || stmt.Newschema == schema.TemporaryAlias {
		return errMovesTemporary
	}
	name, err := d.placeNew(&pg.RangeVar{Schemaname: stmt.Newschema, Relname: s.Name.Name, Location: -1}, false)
	if err != nil {
		return err
	}
	return d.setName(s, name)
}

func (d *statisticsDefiner) setName(s *schema.Statistics, name schema.Name) error {
	if d.isTaken(name) {
		return sqlerr.New(sqlerr.DuplicateObject, "statistics object \"%s\" already exists in schema \"%s\"", name.Name, name.Schema)
	}
	d.redefine(s).(*schema.Statistics).Name = name
	return nil
}

func (d *statisticsDefiner) setOwner(stmt *pg.AlterOwnerStmt) error {
	s, err := d.own(stmt.Object.GetList().Items, false)
	if err != nil {
		return err
	}
	return d.owners.changeOwner(s, stmt.Newowner)
}

// followTables drops the statistics that have lost a column, and refuses a change of type that an expression cannot follow.
func (d *statisticsDefiner) followTables() error {
	for _, edit := range d.edits {
		if edit.Old == nil || edit.New == nil || edit.onlyTypeFollowed {
			continue
		}
		for _, s := range d.Catalog.StatisticsOn(edit.Old.ID) {
			isLost := func(old schema.Column) bool { return edit.New.Ordinal(old.ID) < 0 && s.Reads(old.ID) }
			if slices.ContainsFunc(edit.Old.Columns, isLost) {
				d.drops.dropObject(s)
			}
			for i := 0; !d.drops.dropped[s] && i < len(s.Expressions); i++ {
				if _, err := d.Stored.BindExpression(s.Expressions[i], edit.New, d.NewRow(edit.New)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// copyStatistics is LIKE ... INCLUDING STATISTICS.
func (l *likeClause) copyStatistics() (err error) {
	for _, original := range l.Catalog.StatisticsOn(l.source.ID) {
		if l.ReservedID == 0 {
			l.ReservedID, err = l.NewID()
			if err != nil {
				return err
			}
		}
		s := &schema.Statistics{Table: l.ReservedID, Description: l.remark(original.Description), Kinds: original.Kinds, Target: -1}
		for _, id := range original.Columns {
			s.Columns = append(s.Columns, l.New.ColumnLike(l.source, id))
		}
		for _, e := range original.Expressions {
			s.Expressions = append(s.Expressions, l.New.ExpressionLike(l.source, e))
		}
		s.Name = l.statistics.unusedName(s, l.New)
		l.createObject(s)
	}
	return nil
}
