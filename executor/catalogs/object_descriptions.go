package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func objectDescriptionFunctions() []functions.Function {
	describe := func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		if n := args[2].Int(); n < 0 || n != int64(schema.ColumnID(n)) {
			return types.Null, nil
		}
		described, err := describeAddress(ctx, address{schema.ID(args[0].Int()), schema.ID(args[1].Int()), schema.ColumnID(args[2].Int())})
		return types.NullIfEmpty(described), err
	}
	return []functions.Function{describer("pg_describe_object", types.Text, describe, types.OID, types.OID, types.Int4)}
}

// catalogRow reads a row of a system table by the names of its columns.
type catalogRow struct {
	table  *schema.Table
	values []types.Value
}

func (r catalogRow) text(column string) string { return r.values[r.table.OrdinalOf(column)].Str() }

func (r catalogRow) oid(column string) schema.ID {
	return schema.ID(r.values[r.table.OrdinalOf(column)].Int())
}

// plainlyNamed has the kinds of object that are described by a name alone, with the column that holds it.
var plainlyNamed = map[string]struct{ kind, column string }{
	"pg_namespace": {"schema", "nspname"}, "pg_authid": {"role", "rolname"}, "pg_database": {"database", "datname"},
	"pg_language": {"language", "lanname"}, "pg_extension": {"extension", "extname"}, "pg_tablespace": {"tablespace", "spcname"},
	"pg_am": {"access method", "amname"}, "pg_statistic_ext": {"statistics object", "stxname"},
}

// relationParts has the kinds of object that are named within a relation, with the columns of the name and of the relation.
var relationParts = map[string]struct{ kind, column, relation string }{
	"pg_constraint": {"constraint", "conname", "conrelid"},
	"pg_policy":     {"policy", "polname", "polrelid"},
	"pg_rewrite":    {"rule", "rulename", "ev_class"},
	"pg_trigger":    {"trigger", "tgname", "tgrelid"},
}

// describeAddress returns "" if nothing is there.
func describeAddress(ctx *functions.Context, a address) (string, error) {
	if a == (address{}) {
		return "", nil
	}
	table, ok := ctx.Catalog.Object(a.class).(*schema.Table)
	if !ok || !table.IsCatalog() || table.Columns[0].Name != "oid" {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized object class: %d", a.class)
	}
	values, err := find(ctx, a.class, number(a.oid))
	if values == nil {
		return "", err
	}
	row := catalogRow{table, values}
	if named, ok := plainlyNamed[table.Name.Name]; ok {
		return named.kind + " " + row.text(named.column), nil
	}
	if part, ok := relationParts[table.Name.Name]; ok {
		holder, err := describeAddress(ctx, address{class: pgClass, oid: row.oid(part.relation)})
		return part.kind + " " + row.text(part.column) + choose(holder == "", "", " on "+holder), err
	}
	switch a.class {
	case pgClass:
		return describeRelation(ctx, row, a.column)
	case pgAttrdef:
		column, err := describeAddress(ctx, address{pgClass, row.oid("adrelid"), schema.ColumnID(row.oid("adnum"))})
		return "default value for " + column, err
	case pgType:
		return "type " + typeName(ctx, a.oid), nil
	case pgProc:
		return "function " + routineNames.signature(ctx, int64(a.oid)), nil
	case pgOperator:
		return "operator " + operatorNames.signature(ctx, int64(a.oid)), nil
	case pgCollation:
		return "collation " + collationName(ctx, int64(a.oid)), nil
	case pgOperatorClass:
		return "operator class " + describeClass(ctx, a.oid), nil
	case pgOperatorFamily:
		return "operator family " + describeClass(ctx, a.oid), nil
	case pgCast:
		return "cast from " + typeName(ctx, row.oid("castsource")) + " to " + typeName(ctx, row.oid("casttarget")), nil
	}
	return "", sqlerr.Unsupported("pg_describe_object of a row of %s", table.Name.Name)
}

var relationKindNames = map[schema.ID]string{
	tableKind: "table", indexKind: "index", viewKind: "view", sequenceKind: "sequence", compositeKind: "composite type",
	materializedKind: "materialized view",
	partitionedKind:  "table", partitionedIndexKind: "index",
}

func describeRelation(ctx *functions.Context, row catalogRow, column schema.ColumnID) (string, error) {
	relation := relationKindNames[row.oid("relkind")] + " " + ctx.RelationName(int64(row.oid("oid")))
	if column == 0 {
		return relation, nil
	}
	attribute, err := find(ctx, pgAttribute, number(row.oid("oid")), number(column))
	if attribute == nil {
		return "", err
	}
	return "column " + attribute[1].Str() + " of " + relation, nil
}
