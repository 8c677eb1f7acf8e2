package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	fillers["pg_constraint"] = (*snapshot).fillConstraints
	functions.Register(
		describer("pg_get_constraintdef", types.Text, constraintDefinition, types.OID),
		describer("pg_get_constraintdef", types.Text, constraintDefinition, types.OID, types.Bool),
	)
}

// constraint has one of key, check and reference.
type constraint struct {
	name, comment string
	// holder is a table or a domain, and table has the columns that the constraint reads.
	holder schema.Object
	table  *schema.Table

	key       *schema.Index
	check     *schema.Check
	reference schema.Reference

	deferrable, deferred, notValid bool
}

// listConstraints gives a key the OID of its index.
func (s *snapshot) listConstraints() *numbered[constraint] {
	list := &numbered[constraint]{}
	addChecks := func(holder schema.Object, table *schema.Table, checks []schema.Check) {
		for i, c := range checks {
			list.add(constraint{name: c.Name, comment: c.Comment, holder: holder, table: table, check: &checks[i], notValid: c.NotValid}, holder.Head().ID, c.Name)
		}
	}
	for _, domain := range objectsOf[*schema.Domain](s) {
		addChecks(domain, domain.Row(), domain.Checks)
	}
	for _, table := range objectsOf[*schema.Table](s) {
		for i, index := range table.Indexes {
			if index.Constraint && table.Schema != schema.Eddy {
				list.addFrom(index.OID(), constraint{
					name: index.Name, comment: index.ConstraintRemark.Comment, holder: table, table: table, key: &table.Indexes[i],
					deferrable: index.Deferrable, deferred: index.InitiallyDeferred,
				})
			}
		}
		addChecks(table, table, table.Checks)
		for _, r := range s.catalog.References(table) {
			list.add(constraint{
				name: r.Name, comment: r.Comment, holder: table, table: table, reference: r,
				deferrable: r.Deferrable, deferred: r.InitiallyDeferred, notValid: r.NotValid,
			}, table.ID, r.Name)
		}
	}
	return list
}

// columns returns those of its table that the constraint is on.
func (c constraint) columns() (ids []schema.ColumnID) {
	switch {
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

func (s *snapshot) fillConstraints(out *rows) {
	out.common(cells{{"conislocal", yes}, {"confupdtype", number(' ')}, {"confdeltype", number(' ')}, {"confmatchtype", number(' ')}})
	for oid, c := range s.constraints().all {
		out.add(cells{
			{"oid", number(oid)}, {"conname", text(c.name)}, {"connamespace", s.namespaceOf(c.holder)},
			{choose(c.holder == c.table, "conrelid", "contypid"), number(c.holder.Head().ID)},
			{"condeferrable", flag(c.deferrable)}, {"condeferred", flag(c.deferred)}, {"convalidated", flag(!c.notValid)},
			{"connoinherit", flag(c.check == nil)}, {"conkey", arrayOrNull(numbers(c.columns()))},
		}, c.details(oid))
	}
}

func (c constraint) details(oid schema.ID) cells {
	if c.check != nil {
		return cells{{"contype", number('c')}, {"conbin", nodeTree(checkTree, oid, 0)}}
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
	c, found := snapshotOf(ctx).constraints().byOID[schema.ID(args[0].Int())]
	var definition string
	switch {
	case !found:
		return types.Null, nil
	case c.check != nil:
		condition, err := writerFor(ctx, slices.ContainsFunc(args[1:], types.Value.Bool)).Condition(c.table, c.check.Expression)
		if err != nil {
			return types.Null, err
		}
		definition = "CHECK (" + condition + ")"
	case c.key != nil:
		definition = choose(c.key == c.table.PrimaryKey(), "PRIMARY KEY", "UNIQUE"+nullsClause(c.key)) +
			" (" + columnNames(c.table, c.columns()...) + ")" + includeClause(c.table, c.key)
	default:
		definition = referenceDefinition(ctx, c.reference)
	}
	return text(definition + choose(c.deferrable, " DEFERRABLE", "") + choose(c.deferred, " INITIALLY DEFERRED", "") + choose(c.notValid, " NOT VALID", "")), nil
}

func referenceDefinition(ctx *functions.Context, r schema.Reference) string {
	return "FOREIGN KEY (" + columnNames(r.Child, r.Columns...) + ") REFERENCES " + ctx.RelationName(int64(r.Parent.ID)) +
		"(" + columnNames(r.Parent, r.ParentColumns...) + ")" + choose(r.MatchFull, " MATCH FULL", "") +
		choose(r.OnUpdate != schema.NoAction, " ON UPDATE "+actions[r.OnUpdate].words, "") +
		choose(r.OnDelete != schema.NoAction, " ON DELETE "+actions[r.OnDelete].words, "") +
		choose(len(r.SetOnDelete) > 0, " ("+columnNames(r.Child, r.SetOnDelete...)+")", "")
}
