package catalogs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const (
	heapMethod schema.ID = 2
	// An operator class, and its family, have this OID plus their place in operatorClasses.
	firstOperatorClass = 11000
)

func indexFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_get_indexdef", types.Text, indexDefinition, types.OID),
		describer("pg_get_indexdef", types.Text, indexDefinition, types.OID, types.Int4, types.Bool),
	}
}

func (version) addMethods(out *rows) {
	add := func(oid types.Value, name string, kind rune, handler string) {
		out.add(cells{{"oid", oid}, {"amname", text(name)}, {"amtype", number(kind)}, {"amhandler", number(procedureOID(handler))}})
	}
	add(number(heapMethod), "heap", 't', heapHandler)
	for _, m := range indexing.Methods {
		add(number(m.OID), m.Name, 'i', m.Handler)
	}
}

type operatorClass struct {
	indexing.OperatorClass
	method *indexing.Method
}

var operatorClasses = sync.OnceValue(func() (all []operatorClass) {
	for _, method := range indexing.Methods {
		for _, class := range method.Classes() {
			all = append(all, operatorClass{class, method})
		}
	}
	return all
})

func (version) addOperatorClasses(out *rows) {
	out.common(cells{{"opcnamespace", number(catalogNamespace)}, {"opcowner", bootstrapRole}})
	for i, class := range operatorClasses() {
		out.add(cells{
			{"oid", number(firstOperatorClass + i)}, {"opcname", text(class.Name)}, {"opcfamily", number(firstOperatorClass + i)},
			{"opcmethod", number(class.method.OID)}, {"opcintype", number(class.Type.OID)}, {"opcdefault", flag(class.Default)},
		})
	}
}

func (version) addOperatorFamilies(out *rows) {
	out.common(cells{{"opfnamespace", number(catalogNamespace)}, {"opfowner", bootstrapRole}})
	for i, class := range operatorClasses() {
		out.add(cells{{"oid", number(firstOperatorClass + i)}, {"opfname", text(class.Name)}, {"opfmethod", number(class.method.OID)}})
	}
}

func operatorClassOf(index *schema.Index, key schema.IndexColumn, t *types.Type) int {
	method := indexing.MethodOf(index)
	name := cmp.Or(key.Class, method.DefaultClass(t))
	isWanted := func(c operatorClass) bool { return c.method == method && c.Name == name }
	return firstOperatorClass + slices.IndexFunc(operatorClasses(), isWanted)
}

func nullsFirst(key schema.IndexColumn) bool { return key.NullsLow != key.Descending }

func keyNumbers(index *schema.Index) []schema.ColumnID {
	ids := make([]schema.ColumnID, len(index.Columns))
	for i, key := range index.Columns {
		ids[i] = key.ID
	}
	return ids
}

func (version) addIndexes(out *rows, object schema.Object) {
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
			{"indisprimary", flag(index == table.PrimaryKey())}, {"indimmediate", flag(!index.Deferrable)},
			{"indisreplident", flag(index.ReplicaIdentity)}, {"indisvalid", yes}, {"indisready", yes}, {"indislive", yes},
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
	keys := make([]string, len(index.Columns))
	for i, key := range index.Columns {
		if key.Expression == nil {
			keys[i] = columnNames(table, key.ID)
			continue
		}
		written, err := writer.IndexKey(table, key.Expression)
		if err != nil {
			return types.Null, err
		}
		keys[i] = written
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
		keys[i] += collateClause(ctx, table, key) + keyOptions(key)
	}
	tableName := choose(pretty, ctx.RelationName(int64(table.ID)), qualified(table.Name, ctx.SearchPath))
	definition := "CREATE " + choose(index.DeclaredUnique(), "UNIQUE ", "") + "INDEX " + parser.QuoteIdentifier(index.Name) +
		" ON " + tableName + " USING " + indexing.MethodOf(index).Name +
		" (" + strings.Join(keys, ", ") + ")" + includeClause(table, index) + nullsClause(index)
	if index.Where == nil {
		return text(definition), nil
	}
	where, err := writer.Condition(table, index.Where)
	return text(definition + " WHERE " + where), err
}

func qualified(name schema.Name, path []string) string {
	if name.Temporary() && slices.Contains(path, name.Schema) {
		name.Schema = schema.TemporaryAlias
	}
	return parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
}

// collateClause is empty if the key would have its collation without one.
func collateClause(ctx *functions.Context, table *schema.Table, key schema.IndexColumn) string {
	written := table.KeyCollation(key)
	key.Collation = ""
	if written.Identity() == table.KeyCollation(key).Identity() {
		return ""
	}
	return " COLLATE " + ctx.Catalog.CollationLabel(written, ctx.Database, ctx.SearchPath)
}

func keyOptions(key schema.IndexColumn) (options string) {
	if key.Class != "" {
		options = " " + key.Class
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
