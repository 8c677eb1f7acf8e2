package catalogs

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func indexFunctions() []functions.Function {
	return append(upkeepFunctions(),
		describer("pg_get_indexdef", types.Text, indexDefinition, types.OID),
		describer("pg_get_indexdef", types.Text, indexDefinition, types.OID, types.Int4, types.Bool),
	)
}

func nullsFirst(key schema.IndexColumn) bool { return key.NullsLow != key.Descending }

func keyNumbers(index *schema.Index) []schema.ColumnID {
	ids := make([]schema.ColumnID, len(index.Columns))
	for i, key := range index.Columns {
		ids[i] = key.ID
	}
	return ids
}

func (v version) addIndexes(out *rows, object schema.Object) {
	for _, r := range relationsOf(object) {
		if r.kind != indexKind {
			continue
		}
		table := object.(*schema.Table)
		index := r.index
		var collations, classes, options []types.Value
		for _, key := range index.Columns {
			keyType, _ := table.KeyType(key)
			collations = append(collations, number(collationOID(table.KeyCollation(key))))
			classes = append(classes, number(operatorClassOf(index, key, keyType)))
			options = append(options, number(choose(key.Descending, 1, 0)|choose(nullsFirst(key), 2, 0)))
		}
		all := append(keyNumbers(index), index.Include...)
		out.add(cells{
			{"indexrelid", number(index.OID())}, {"indrelid", number(table.ID)},
			{"indnatts", number(len(all))}, {"indnkeyatts", number(len(index.Columns))},
			{"indisunique", flag(index.DeclaredUnique())}, {"indnullsnotdistinct", flag(index.NullsNotDistinct)},
			{"indisexclusion", flag(index.Excludes())}, {"indisprimary", flag(index == table.PrimaryKey())},
			{"indimmediate", flag(!index.Deferrable)},
			{"indisreplident", flag(index.ReplicaIdentity)}, {"indisvalid", flag(v.catalog.IsValid(table, index))},
			{"indisready", yes}, {"indislive", yes},
			{"indkey", types.NewVector(numbers(all))}, {"indcollation", types.NewVector(collations)},
			{"indclass", types.NewVector(classes)}, {"indoption", types.NewVector(options)},
			{"indexprs", choose(index.Covers(0), nodeTree(keysTree, index.OID(), 0), types.Null)},
			{"indpred", choose(index.Where != nil, nodeTree(predicateTree, index.OID(), 0), types.Null)},
		})
	}
}

// visibleIndex returns nil for an OID that is not that of an index which the database sees.
func visibleIndex(ctx *functions.Context, oid schema.ID) (*schema.Table, *schema.Index) {
	if table, index := ctx.Catalog.Index(oid); table != nil && table.SeenFrom(ctx.Database) && index.Name != "" {
		return table, index
	}
	return nil, nil
}

func indexDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	table, index := visibleIndex(ctx, schema.ID(args[0].Int()))
	if table == nil {
		return types.Null, nil
	}
	pretty := len(args) == 3 && args[2].Bool()
	writer := writerFor(ctx, pretty)
	keys, err := keyTexts(writer, table, index)
	if err != nil {
		return types.Null, err
	}
	if len(args) == 3 && args[1].Int() != 0 {
		for _, id := range index.Include {
			keys = append(keys, columnNames(table, id))
		}
		if n := args[1].Int(); n > 0 && n <= int64(len(keys)) {
			return text(keys[n-1]), nil
		}
		return text(""), nil
	}
	for i, key := range index.Columns {
		keys[i] += collateClause(ctx, table, key) + keyOptions(ctx, index, key)
	}
	tableName := choose(pretty, ctx.RelationName(int64(table.ID)), qualified(table.Name, ctx.SearchPath))
	definition := "CREATE " + choose(index.DeclaredUnique(), "UNIQUE ", "") + "INDEX " + parser.QuoteIdentifier(index.Name) +
		" ON " + choose(table.IsPartitioned(), "ONLY ", "") + tableName + " USING " + indexing.MethodOf(index).Name +
		" (" + strings.Join(keys, ", ") + ")" + includeClause(table, index) + nullsClause(index) + parametersClause(index)
	if index.Where == nil {
		return text(definition), nil
	}
	where, err := writer.Condition(table, index.Where)
	return text(definition + " WHERE " + where), err
}

// keyTexts returns the column or the expression of each key.
func keyTexts(writer inspect.Writer, table *schema.Table, index *schema.Index) (keys []string, err error) {
	keys = make([]string, len(index.Columns))
	for i, key := range index.Columns {
		if key.Expression == nil {
			keys[i] = columnNames(table, key.ID)
			continue
		}
		keys[i], err = writer.IndexKey(table, key.Expression)
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func exclusionDefinition(writer inspect.Writer, table *schema.Table, index *schema.Index) (string, error) {
	keys, err := keyTexts(writer, table, index)
	if err != nil {
		return "", err
	}
	for i, key := range index.Columns {
		keys[i] += collateClause(writer.Context, table, key) + keyOptions(writer.Context, index, key) + " WITH " +
			exclusionSymbol(writer.Context, table, key)
	}
	definition := "EXCLUDE USING " + indexing.MethodOf(index).Name + " (" + strings.Join(keys, ", ") + ")" +
		includeClause(table, index) + parametersClause(index)
	if index.Where == nil {
		return definition, nil
	}
	where, err := writer.Condition(table, index.Where)
	return definition + " WHERE (" + where + ")", err
}

// exclusionSymbol qualifies the operator of an extension's type, if that is not in the search path.
func exclusionSymbol(ctx *functions.Context, table *schema.Table, key schema.IndexColumn) string {
	keyType, _ := table.KeyType(key)
	qualifier := ctx.ExtensionQualifier(choose(keyType.Element == nil, keyType.Extension, ""))
	return choose(qualifier == "", key.Excludes, "OPERATOR("+qualifier+key.Excludes+")")
}

// exclusionOperators returns the OIDs of the operators of an exclusion constraint.
func exclusionOperators(table *schema.Table, index *schema.Index) (oids []types.Value) {
	for _, key := range index.Columns {
		t, _ := table.KeyType(key)
		if f, err := functions.Builtin().ResolveOperator(key.Excludes, t, t); err == nil {
			oids = append(oids, referredOID(schema.Ref{Signature: f.Signature()}))
		}
	}
	return oids
}

func parametersClause(index *schema.Index) string {
	return choose(len(index.Parameters) > 0, " WITH "+parameterList(index.Parameters), "")
}

// parameterList quotes each value in a list of name=value, unless it is a plain word.
func parameterList(parameters []string) string {
	written := make([]string, len(parameters))
	for i, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		written[i] = name + "=" + choose(parser.QuoteIdentifier(value) == value, value, parser.QuoteLiteral(value))
	}
	return "(" + strings.Join(written, ", ") + ")"
}

func qualified(name schema.Name, path []string) string {
	if name.Temporary() && slices.Contains(path, name.Schema) {
		name.Schema = schema.TemporaryAlias
	}
	return parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
}

// collateClause is empty if the key would have its collation without one.
func collateClause(ctx *functions.Context, table *schema.Table, key schema.IndexColumn) string {
	if !table.OverridesCollation(key) {
		return ""
	}
	return " COLLATE " + ctx.Catalog.CollationLabel(key.Collation, ctx.Database, ctx.SearchPath)
}

func keyOptions(ctx *functions.Context, index *schema.Index, key schema.IndexColumn) (options string) {
	if key.Class != "" {
		options = " " + ctx.ExtensionQualifier(indexing.MethodOf(index).Class(key.Class, nil).Extension) + key.Class
	}
	if key.Options != nil {
		options += " " + parameterList(key.Options)
	}
	if key.Descending {
		options += " DESC"
	}
	if key.NullsLow {
		options += choose(nullsFirst(key), " NULLS FIRST", " NULLS LAST")
	}
	return options
}

func includeClause(table *schema.Table, index *schema.Index) string {
	return choose(len(index.Include) > 0, " INCLUDE ("+columnNames(table, index.Include...)+")", "")
}

func nullsClause(index *schema.Index) string {
	return choose(index.NullsNotDistinct, " NULLS NOT DISTINCT", "")
}

func columnNames(table *schema.Table, ids ...schema.ColumnID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = parser.QuoteIdentifier(table.Columns[table.Ordinal(id)].Name)
	}
	return strings.Join(names, ", ")
}
