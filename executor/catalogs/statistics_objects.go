package catalogs

import (
	"strings"

	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const pgStatisticExt schema.ID = 3381

func (v version) addStatistics(out *rows, s *schema.Statistics) {
	out.add(cells{
		{"oid", number(s.ID)}, {"stxrelid", number(s.Table)}, {"stxname", text(s.Name.Name)}, {"stxnamespace", v.namespaceOf(s)},
		{"stxowner", v.owner(s)}, {"stxstattarget", number(s.Target)},
		{"stxkeys", types.NewVector(numbers(s.Columns))}, {"stxkind", types.NewArray(numbers([]byte(s.Kinds)))},
		{"stxexprs", choose(s.Expressions == nil, types.Null, nodeTree(statisticsTree, s.ID, 0))},
	})
}

func (d dependencies) ofStatistics(s *schema.Statistics) {
	var columns []schema.ColumnID
	for _, column := range schema.ColumnsOf(d.catalog.Object(s.Table)) {
		if s.Reads(column.ID) {
			columns = append(columns, column.ID)
		}
	}
	d.onColumns(addressOf(s), s.Table, columns, automatic)
	for _, e := range s.Expressions {
		d.uses(addressOf(s), e.Uses...)
	}
}

func statisticsFunctions() []functions.Function {
	return []functions.Function{
		statisticsDescriber("pg_get_statisticsobjdef", types.Text, statisticsDefinition),
		statisticsDescriber("pg_get_statisticsobjdef_columns", types.Text, statisticsElements),
		statisticsDescriber("pg_get_statisticsobjdef_expressions", types.Text.Array, statisticsExpressions),
		statisticsDescriber("pg_statistics_obj_is_visible", types.Bool, statisticsAreVisible),
	}
}

// statisticsDescriber returns a function of an OID, which gives NULL unless that is of statistics.
func statisticsDescriber(
	name string, result *types.Type, describe func(*functions.Context, *schema.Statistics) (types.Value, error),
) functions.Function {
	return describer(name, result, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		s, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Statistics)
		if !ok {
			return types.Null, nil
		}
		return describe(ctx, s)
	}, types.OID)
}

func statisticsAreVisible(ctx *functions.Context, s *schema.Statistics) (types.Value, error) {
	return flag(ctx.Catalog.SearchStatistics(schema.Name{Database: s.Database, Name: s.Name.Name}, ctx.SearchPath) == s), nil
}

func statisticsDefinition(ctx *functions.Context, s *schema.Statistics) (types.Value, error) {
	var kinds []string
	for _, kind := range schema.StatisticsKinds {
		if strings.Contains(s.Kinds, kind.Letter) {
			kinds = append(kinds, kind.Name)
		}
	}
	definition := "CREATE STATISTICS " + qualified(s.Name, ctx.SearchPath)
	if len(kinds) > 0 && len(kinds) < len(schema.StatisticsKinds) {
		definition += " (" + strings.Join(kinds, ", ") + ")"
	}
	elements, err := statisticsElements(ctx, s)
	return text(definition + " ON " + elements.Str() + " FROM " + ctx.RelationName(int64(s.Table))), err
}

func statisticsElements(ctx *functions.Context, s *schema.Statistics) (types.Value, error) {
	table := ctx.Catalog.Object(s.Table).(*schema.Table)
	var elements []string
	for _, id := range s.Columns {
		elements = append(elements, parser.QuoteIdentifier(table.Columns[table.Ordinal(id)].Name))
	}
	for _, e := range s.Expressions {
		written, err := writerFor(ctx, true).IndexKey(table, e)
		if err != nil {
			return types.Null, err
		}
		elements = append(elements, written)
	}
	return text(strings.Join(elements, ", ")), nil
}

func statisticsExpressions(ctx *functions.Context, s *schema.Statistics) (types.Value, error) {
	expressions, err := writeStatisticsExpressions(writerFor(ctx, false), s)
	var items []types.Value
	for _, written := range expressions {
		items = append(items, text(written))
	}
	return arrayOrNull(items), err
}

func writeStatisticsExpressions(writer inspect.Writer, s *schema.Statistics) ([]string, error) {
	table := writer.Context.Catalog.Object(s.Table).(*schema.Table)
	return syntax.Each(s.Expressions, func(e *schema.Expression) (string, error) { return writer.Expression(table, e) })
}
