package catalogs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// A pg_node_tree says where an expression is stored: its kind, an OID and a column.
// pg_get_expr writes it out only when asked, as that depends on the search path.
const (
	treeFormat = "{%s :oid %d :column %d}"

	defaultTree, checkTree, keysTree, predicateTree, queryTree = "DEFAULT", "CHECK", "KEYS", "PREDICATE", "QUERY"
	boundTree, partitionKeyTree                                = "BOUND", "PARTITIONKEY"
	parametersTree, whenTree, bodyTree, statisticsTree         = "PARAMETERS", "WHEN", "BODY", "STATISTICS"
	usingTree, withCheckTree                                   = "USING", "WITHCHECK"
)

func nodeTree(kind string, oid schema.ID, column schema.ColumnID) types.Value {
	return text(fmt.Sprintf(treeFormat, kind, oid, column))
}

func expressionFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_get_expr", types.Text, expressionText, types.NodeTree, types.OID),
		describer("pg_get_expr", types.Text, expressionText, types.NodeTree, types.OID, types.Bool),
		describer("pg_get_ruledef", types.Text, ruleDefinition, types.OID),
		describer("pg_get_ruledef", types.Text, ruleDefinition, types.OID, types.Bool),
		describer("pg_get_viewdef", types.Text, viewDefinition, types.OID),
		describer("pg_get_viewdef", types.Text, viewDefinition, types.OID, types.Bool),
		describer("pg_get_viewdef", types.Text, wrappedViewDefinition, types.OID, types.Int4),
		describer("pg_get_viewdef", types.Text, namedViewDefinition, types.Text),
		describer("pg_get_viewdef", types.Text, namedViewDefinition, types.Text, types.Bool),
	}
}

// describer returns a function that reads the catalog.
func describer(name string, result *types.Type, scalar functions.Scalar, args ...*types.Type) functions.Function {
	return functions.Function{Name: name, Args: args, Result: result, Volatility: functions.SessionBound, Scalar: scalar}
}

func writerFor(ctx *functions.Context, pretty bool) inspect.Writer {
	return inspect.Writer{Context: ctx, Pretty: pretty}
}

// visibleObject returns nil for an OID that the database does not see.
func visibleObject(ctx *functions.Context, oid schema.ID) schema.Object {
	if object := ctx.Catalog.Object(oid); object != nil && object.Head().SeenFrom(ctx.Database) {
		return object
	}
	return nil
}

func expressionText(ctx *functions.Context, args []types.Value) (types.Value, error) {
	var kind string
	var oid schema.ID
	var column schema.ColumnID
	if _, err := fmt.Sscanf(args[0].Str(), treeFormat, &kind, &oid, &column); err != nil {
		return types.Null, nil //nolint:nilerr // it is the tree of no expression
	}
	written, err := writeTree(writerFor(ctx, slices.ContainsFunc(args[2:], types.Value.Bool)), kind, oid, column)
	return types.NullIfEmpty(written), err
}

// writeTree returns "" for an expression that is no longer there.
func writeTree(writer inspect.Writer, kind string, oid schema.ID, id schema.ColumnID) (string, error) {
	switch kind {
	case defaultTree:
		object := visibleObject(writer.Context, oid)
		if domain, ok := object.(*schema.Domain); ok {
			return writer.Default(domain, &domain.Value)
		}
		columns := schema.ColumnsOf(object)
		if i := slices.IndexFunc(columns, func(c schema.Column) bool { return c.ID == id }); i >= 0 {
			return writer.Default(object, &columns[i])
		}
	case checkTree:
		c, err := constraintWithOID(writer.Context, oid)
		if c == nil || c.check == nil {
			return "", err
		}
		return writer.Condition(c.table, c.check.Expression)
	case predicateTree:
		if table, index := visibleIndex(writer.Context, oid); table != nil && index.Where != nil {
			return writer.Condition(table, index.Where)
		}
	case keysTree:
		if table, index := visibleIndex(writer.Context, oid); table != nil {
			return writeKeys(writer, table, index)
		}
	case boundTree:
		if table, ok := visibleObject(writer.Context, oid).(*schema.Table); ok && table.IsPartition() {
			return writeBound(writer.Context, table), nil
		}
	case partitionKeyTree:
		if table, ok := visibleObject(writer.Context, oid).(*schema.Table); ok && table.IsPartitioned() {
			return writeKeys(writer, table, keyAsIndex(table))
		}
	case parametersTree:
		if routine, ok := visibleObject(writer.Context, oid).(*schema.Routine); ok {
			return routineWriter{routine, writer}.defaults()
		}
	case statisticsTree:
		if s, ok := visibleObject(writer.Context, oid).(*schema.Statistics); ok {
			expressions, err := writeStatisticsExpressions(writer, s)
			return strings.Join(expressions, ", "), err
		}
	case whenTree:
		relation, trigger, err := triggerWithOID(writer.Context, oid)
		if trigger == nil || trigger.When == nil {
			return "", err
		}
		return writer.When(relation, trigger.When)
	case usingTree, withCheckTree:
		return writePolicyClause(writer, oid, kind == withCheckTree)
	case queryTree, bodyTree:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "input is a query rather than an expression")
	}
	return "", nil
}

func writeKeys(writer inspect.Writer, table *schema.Table, index *schema.Index) (string, error) {
	var keys []string
	for _, key := range index.Columns {
		if key.Expression == nil {
			continue
		}
		written, err := writer.Expression(table, key.Expression)
		if err != nil {
			return "", err
		}
		keys = append(keys, written)
	}
	return strings.Join(keys, ", "), nil
}

func viewDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	view := schema.ViewOf(visibleObject(ctx, schema.ID(args[0].Int())))
	if view == nil {
		return types.Null, nil
	}
	if view.Database == schema.Shared {
		return types.NullIfEmpty(view.Query), nil
	}
	query, err := writerFor(ctx, slices.ContainsFunc(args[1:], types.Value.Bool)).View(view)
	return text(query + ";"), err
}

// wrappedViewDefinition puts each column on a line of its own, whatever the width.
func wrappedViewDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	return viewDefinition(ctx, []types.Value{args[0], yes})
}

func namedViewDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	oid, err := ctx.RelationOID(args[0].Str())
	if err != nil {
		return types.Null, err
	}
	return viewDefinition(ctx, append([]types.Value{number(oid)}, args[1:]...))
}

func ruleDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	query, err := viewDefinition(ctx, args)
	if query.IsNull() || err != nil {
		return types.Null, err
	}
	name := qualified(ctx.RelationNamed(args[0].Int()), ctx.SearchPath)
	if slices.ContainsFunc(args[1:], types.Value.Bool) {
		name = ctx.RelationName(args[0].Int())
	}
	return text("CREATE RULE \"_RETURN\" AS\n    ON SELECT TO " + name + " DO INSTEAD " + query.Str()), nil
}
