package catalogs

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func triggerFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_get_triggerdef", types.Text, triggerDefinition, types.OID),
		describer("pg_get_triggerdef", types.Text, triggerDefinition, types.OID, types.Bool),
	}
}

// timingBits are as in tgtype.
var timingBits = map[schema.Timing]int{schema.Before: 2, schema.InsteadOf: 64}

// addTriggers gives a constraint trigger's constraint the OID of the trigger.
func (version) addTriggers(out *rows, relation schema.Object) {
	for _, t := range schema.TriggersOf(relation) {
		var arguments strings.Builder
		for _, argument := range t.Arguments {
			arguments.WriteString(argument + "\x00")
		}
		out.add(cells{
			{"oid", number(t.ID)}, {"tgrelid", number(relation.Head().ID)}, {"tgname", text(t.Name)}, {"tgfoid", referredOID(t.Function)},
			{"tgtype", number(timingBits[t.Timing] | int(t.Events) | choose(t.ForEachRow, 1, 0))}, {"tgenabled", number(t.Firing[0])},
			{"tgparentid", number(t.CopyOf)}, {"tgconstrrelid", number(t.From)}, {"tgconstraint", number(choose(t.Constraint, t.ID, 0))},
			{"tgdeferrable", flag(t.Deferrable)}, {"tginitdeferred", flag(t.InitiallyDeferred)},
			{"tgnargs", number(len(t.Arguments))}, {"tgargs", text(arguments.String())}, {"tgattr", types.NewVector(numbers(t.Columns))},
			{"tgqual", choose(t.When != nil, nodeTree(whenTree, t.ID, 0), types.Null)},
			{"tgoldtable", types.NullIfEmpty(t.OldTable)}, {"tgnewtable", types.NullIfEmpty(t.NewTable)},
		})
	}
}

func (d dependencies) ofTrigger(relation schema.Object, t *schema.Trigger) {
	self := address{class: pgTrigger, oid: t.ID}
	d.add(self, addressOf(relation), automatic)
	d.uses(self, t.Uses()...)
	if t.From != 0 {
		d.add(self, address{class: pgClass, oid: t.From}, automatic)
	}
	if t.Constraint {
		d.add(address{class: pgConstraint, oid: t.ID}, self, internal)
	}
	for _, column := range schema.ColumnsOf(relation) {
		if t.Reads(column.ID) {
			d.add(self, address{pgClass, relation.Head().ID, column.ID}, normal)
		}
	}
}

// triggerWithOID returns a nil trigger if the database sees none.
func triggerWithOID(ctx *functions.Context, oid schema.ID) (schema.Object, *schema.Trigger, error) {
	row, err := find(ctx, pgTrigger, number(oid))
	if row == nil {
		return nil, nil, err
	}
	relation := ctx.Catalog.Object(catalogRow{ctx.Catalog.Object(pgTrigger).(*schema.Table), row}.oid("tgrelid"))
	triggers := schema.TriggersOf(relation)
	return relation, &triggers[slices.IndexFunc(triggers, func(t schema.Trigger) bool { return t.ID == oid })], nil
}

func triggerDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	relation, t, err := triggerWithOID(ctx, schema.ID(args[0].Int()))
	if t == nil {
		return types.Null, err
	}
	pretty := slices.ContainsFunc(args[1:], types.Value.Bool)
	words := []string{
		choose(t.Constraint, "CREATE CONSTRAINT TRIGGER", "CREATE TRIGGER"), parser.QuoteIdentifier(t.Name),
		string(t.Timing), triggerEvents(relation, t),
		"ON", choose(pretty, ctx.RelationName(int64(relation.Head().ID)), qualified(relation.Head().Name, ctx.SearchPath)),
	}
	words = append(words, triggerClauses(ctx, t)...)
	if t.When != nil {
		condition, err := writerFor(ctx, pretty).When(relation, t.When)
		if err != nil {
			return types.Null, err
		}
		words = append(words, "WHEN ("+condition+")")
	}
	arguments := make([]string, len(t.Arguments))
	for i, argument := range t.Arguments {
		arguments[i] = "'" + strings.ReplaceAll(argument, "'", "''") + "'"
	}
	function := strings.TrimSuffix(routineNames.signature(ctx, referredOID(t.Function).Int()), "()")
	words = append(words, "EXECUTE FUNCTION "+function+"("+strings.Join(arguments, ", ")+")")
	return text(strings.Join(words, " ")), nil
}

func triggerEvents(relation schema.Object, t *schema.Trigger) string {
	var events []string
	for event := schema.OnInsert; event <= schema.OnTruncate; event <<= 1 {
		switch {
		case t.Events&event == 0:
		case event == schema.OnUpdate && t.Columns != nil:
			events = append(events, "UPDATE OF "+columnNames(&schema.Table{Columns: schema.ColumnsOf(relation)}, t.Columns...))
		default:
			events = append(events, event.String())
		}
	}
	return strings.Join(events, " OR ")
}

// triggerClauses writes those between the relation and WHEN.
func triggerClauses(ctx *functions.Context, t *schema.Trigger) (words []string) {
	if t.From != 0 {
		words = append(words, "FROM", ctx.RelationName(int64(t.From)))
	}
	if t.Constraint {
		words = append(words, choose(t.Deferrable, "DEFERRABLE", "NOT DEFERRABLE"))
		words = append(words, choose(t.InitiallyDeferred, "INITIALLY DEFERRED", "INITIALLY IMMEDIATE"))
	}
	if t.OldTable != "" || t.NewTable != "" {
		words = append(words, "REFERENCING")
	}
	if t.OldTable != "" {
		words = append(words, "OLD TABLE AS", parser.QuoteIdentifier(t.OldTable))
	}
	if t.NewTable != "" {
		words = append(words, "NEW TABLE AS", parser.QuoteIdentifier(t.NewTable))
	}
	return append(words, choose(t.ForEachRow, "FOR EACH ROW", "FOR EACH STATEMENT"))
}
