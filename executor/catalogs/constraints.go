package catalogs

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func constraintFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_get_constraintdef", types.Text, constraintDefinition, types.OID),
		describer("pg_get_constraintdef", types.Text, constraintDefinition, types.OID, types.Bool),
	}
}

// constraint has one of key, check and reference, or else is a trigger's.
type constraint struct {
	oid           schema.ID
	name, comment string
	// holder is a table or a domain, and table has the columns that the constraint reads.
	holder schema.Object
	table  *schema.Table

	key       *schema.Index
	check     *schema.Check
	reference schema.Reference
	isTrigger bool

	deferrable, deferred, notValid bool
}

// constraintsOf returns those of a table or a domain. A key has the OID of its index.
func (v version) constraintsOf(object schema.Object) []constraint {
	switch holder := object.(type) {
	case *schema.Domain:
		return checkConstraints(holder, holder.Row(), holder.Checks, v.catalog.PartOIDs(holder))
	case *schema.Table:
		oids := v.catalog.PartOIDs(holder)
		checks := checkConstraints(holder, holder, holder.Checks, oids)
		return slices.Concat(keyConstraints(holder), checks, v.foreignKeys(holder, oids), triggerConstraints(holder))
	}
	return nil
}

func keyConstraints(table *schema.Table) (list []constraint) {
	for i, index := range table.Indexes {
		if index.Constraint && table.Schema != schema.Eddy {
			list = append(list, constraint{
				oid: index.OID(), name: index.Name, comment: index.ConstraintRemark.Comment, holder: table, table: table,
				key: &table.Indexes[i], deferrable: index.Deferrable, deferred: index.InitiallyDeferred,
			})
		}
	}
	return list
}

func triggerConstraints(table *schema.Table) (list []constraint) {
	for _, t := range table.Triggers {
		if t.Constraint {
			list = append(list, constraint{
				oid: t.ID, name: t.Name, holder: table, table: table, isTrigger: true, deferrable: t.Deferrable,
				deferred: t.InitiallyDeferred,
			})
		}
	}
	return list
}

func checkConstraints(holder schema.Object, table *schema.Table, checks []schema.Check, oids schema.PartOIDs) (list []constraint) {
	for i, check := range checks {
		list = append(list, constraint{
			oid: oids.Constraints[check.Name], name: check.Name, comment: check.Comment, holder: holder, table: table,
			check: &checks[i], notValid: check.NotValid,
		})
	}
	return list
}

func (v version) foreignKeys(table *schema.Table, oids schema.PartOIDs) (list []constraint) {
	for _, r := range v.catalog.References(table) {
		list = append(list, constraint{
			oid: oids.Constraints[r.Name], name: r.Name, comment: r.Comment, holder: table, table: table,
			reference: r, deferrable: r.Deferrable, deferred: r.InitiallyDeferred, notValid: r.NotValid,
		})
	}
	return list
}

// constraintWithOID returns nil if the database sees no such constraint.
func constraintWithOID(ctx *functions.Context, oid schema.ID) (*constraint, error) {
	row, err := find(ctx, pgConstraint, number(oid))
	if row == nil {
		return nil, err
	}
	table := ctx.Catalog.Object(pgConstraint).(*schema.Table)
	holder := cmp.Or(row[table.OrdinalOf("conrelid")].Int(), row[table.OrdinalOf("contypid")].Int())
	list := versionOf(ctx).constraintsOf(ctx.Catalog.Object(schema.ID(holder)))
	return &list[slices.IndexFunc(list, func(c constraint) bool { return c.oid == oid })], nil
}

// columns returns those of its table that the constraint is on.
func (c constraint) columns() (ids []schema.ColumnID) {
	switch {
	case c.isTrigger:
	case c.key != nil:
		return keyNumbers(c.key)
	case c.check == nil:
		return c.reference.Columns
	case c.holder == c.table:
		for _, column := range c.check.Expression.Columns {
			ids = append(ids, column.ID)
		}
	}
	return ids
}

// actions are in the order of schema.Action.
var actions = []struct {
	letter rune
	words  string
}{{'a', "NO ACTION"}, {'r', "RESTRICT"}, {'c', "CASCADE"}, {'n', "SET NULL"}, {'d', "SET DEFAULT"}}

func (v version) addConstraints(out *rows, object schema.Object) {
	out.common(cells{{"conislocal", yes}, {"confupdtype", number(' ')}, {"confdeltype", number(' ')}, {"confmatchtype", number(' ')}})
	for _, c := range v.constraintsOf(object) {
		out.add(cells{
			{"oid", number(c.oid)}, {"conname", text(c.name)}, {"connamespace", v.namespaceOf(c.holder)},
			{choose(c.holder == c.table, "conrelid", "contypid"), number(c.holder.Head().ID)},
			{"condeferrable", flag(c.deferrable)}, {"condeferred", flag(c.deferred)}, {"convalidated", flag(!c.notValid)},
			{"connoinherit", flag(c.check == nil)}, {"conkey", arrayOrNull(numbers(c.columns()))},
		}, c.details(), v.constraintInheritance(c))
	}
}

func (c constraint) details() cells {
	if c.isTrigger {
		return cells{{"contype", number('t')}}
	}
	if c.check != nil {
		return cells{{"contype", number('c')}, {"conbin", nodeTree(checkTree, c.oid, 0)}}
	}
	if c.key != nil && c.key.Excludes() {
		operators := arrayOrNull(exclusionOperators(c.table, c.key))
		return cells{{"contype", number('x')}, {"conindid", number(c.key.OID())}, {"conexclop", operators}}
	}
	if c.key != nil {
		return cells{{"contype", number(choose(c.key == c.table.PrimaryKey(), 'p', 'u'))}, {"conindid", number(c.key.OID())}}
	}
	r := c.reference
	return cells{
		{"contype", number('f')}, {"conindid", number(r.Parent.UniqueIndex(r.ParentColumns).OID())}, {"confrelid", number(r.Parent.ID)},
		{"confupdtype", number(actions[r.OnUpdate].letter)}, {"confdeltype", number(actions[r.OnDelete].letter)},
		{"confmatchtype", number(choose(r.MatchFull, 'f', 's'))},
		{"confkey", arrayOrNull(numbers(r.ParentColumns))}, {"confdelsetcols", arrayOrNull(numbers(r.SetOnDelete))},
	}
}

func constraintDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	c, err := constraintWithOID(ctx, schema.ID(args[0].Int()))
	var definition string
	switch {
	case c == nil:
		return types.Null, err
	case c.isTrigger:
		definition = "TRIGGER"
	case c.check != nil:
		condition, err := writerFor(ctx, slices.ContainsFunc(args[1:], types.Value.Bool)).Condition(c.table, c.check.Expression)
		if err != nil {
			return types.Null, err
		}
		definition = "CHECK (" + condition + ")" + choose(c.check.NoInherit, " NO INHERIT", "")
	case c.key != nil && c.key.Excludes():
		definition, err = exclusionDefinition(writerFor(ctx, slices.ContainsFunc(args[1:], types.Value.Bool)), c.table, c.key)
		if err != nil {
			return types.Null, err
		}
	case c.key != nil:
		definition = choose(c.key == c.table.PrimaryKey(), "PRIMARY KEY", "UNIQUE"+nullsClause(c.key)) +
			" (" + columnNames(c.table, c.columns()...) + ")" + includeClause(c.table, c.key)
	default:
		definition = referenceDefinition(ctx, c.reference)
	}
	definition += choose(c.deferrable, " DEFERRABLE", "")
	definition += choose(c.deferred, " INITIALLY DEFERRED", "")
	definition += choose(c.notValid, " NOT VALID", "")
	return text(definition), nil
}

func referenceDefinition(ctx *functions.Context, r schema.Reference) string {
	return "FOREIGN KEY (" + columnNames(r.Child, r.Columns...) + ") REFERENCES " + ctx.RelationName(int64(r.Parent.ID)) +
		"(" + columnNames(r.Parent, r.ParentColumns...) + ")" + choose(r.MatchFull, " MATCH FULL", "") +
		choose(r.OnUpdate != schema.NoAction, " ON UPDATE "+actions[r.OnUpdate].words, "") +
		choose(r.OnDelete != schema.NoAction, " ON DELETE "+actions[r.OnDelete].words, "") +
		choose(len(r.SetOnDelete) > 0, " ("+columnNames(r.Child, r.SetOnDelete...)+")", "")
}
