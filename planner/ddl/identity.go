package ddl

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// addSerial makes a sequence for a column, and makes it the column's default.
func (t *tableEdit) addSerial(column *schema.Column, options sequenceOptions) error {
	name := t.New.Sibling(t.indexes.unusedName(column.Name, "seq"))
	if given := options["sequence_name"]; given != nil {
		parts := syntax.Words(given.Arg.GetList().Items)
		name.Name = parts[len(parts)-1]
		if len(parts) > 1 && parts[len(parts)-2] != name.Schema {
			return sqlerr.Unsupported("an identity sequence outside its table's schema")
		}
		if _, err := t.exists(name, false); err != nil {
			return err
		}
	}
	sequence, err := newSequence(name, column.Type.Type, options)
	if err != nil {
		return err
	}
	sequence.Identity = column.Identity != ""
	t.Serials[column.ID] = *sequence
	qualified := parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
	column.Default = fmt.Sprintf("nextval(%s)", parser.QuoteLiteral(qualified))
	column.DefaultUses = []schema.ID{plan.NewSerial}
	column.NotNull = true
	return nil
}

func checkIdentityType(column *schema.Column) error {
	if sequenceLimits[column.Type.Type] == 0 || column.Domain != 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	}
	return nil
}

func (t *tableEdit) makeIdentity(column *schema.Column, c *pg.Constraint) error {
	options, err := sequenceOptionsOf(c.Options, "sequence_name")
	if err != nil {
		return err
	}
	if options["as"] != nil {
		return syntax.ErrRedundant.At(int(options["as"].Location))
	}
	if err := checkIdentityType(column); err != nil {
		return err
	}
	column.Identity = schema.Identity(c.GeneratedWhen)
	return t.addSerial(column, options)
}

// errColumn says what is wrong with a column.
func (t *tableEdit) errColumn(code sqlerr.Code, column *schema.Column, fault string) *sqlerr.Error {
	return sqlerr.New(code, "column \"%s\" of relation \"%s\" %s", column.Name, t.New.Name.Name, fault)
}

func (t *tableEdit) addIdentity(column *schema.Column, c *pg.Constraint) error {
	fault := ""
	switch {
	case checkIdentityType(column) != nil:
	case !column.NotNull:
		fault = "must be declared NOT NULL before identity can be added"
	case column.Identity != "":
		fault = "is already an identity column"
	case column.Default != "" || column.Generated != nil:
		fault = "already has a default value"
	}
	if fault != "" {
		return t.errColumn(sqlerr.ObjectNotInPrerequisiteState, column, fault)
	}
	return t.makeIdentity(column, c)
}

func (t *tableEdit) errNotIdentity(column *schema.Column) error {
	return t.errColumn(sqlerr.ObjectNotInPrerequisiteState, column, "is not an identity column")
}

func (t *tableEdit) setIdentity(column *schema.Column, nodes []*pg.Node) error {
	options, err := sequenceOptionsOf(nodes, "generated")
	if err != nil {
		return err
	}
	if column.Identity == "" {
		return t.errNotIdentity(column)
	}
	if generated := options["generated"]; generated != nil {
		column.Identity = schema.Identity(generated.Arg.GetInteger().Ival)
		if len(options) == 1 {
			return nil
		}
	}
	return t.alterIdentitySequence(column, options)
}

// alterIdentitySequence applies options to a column's sequence, and gives it the column's type.
func (t *tableEdit) alterIdentitySequence(column *schema.Column, options sequenceOptions) error {
	if err := checkIdentityType(column); err != nil {
		return err
	}
	var sequence schema.Sequence
	old, exists := t.Catalog.Object(column.DefaultUses[0]).(*schema.Sequence)
	if exists {
		sequence = *t.latest(old).(*schema.Sequence)
	} else {
		sequence = t.Serials[column.ID]
	}
	restart := sequence.Origin
	if sequence.Counter != 0 {
		restart = nil
	}
	err := options.apply(&sequence, column.Type.Type)
	if sequence.Origin == nil {
		sequence.Origin = restart // set earlier in the statement
	}
	if exists {
		t.replaceObject(old, &sequence)
	} else {
		t.Serials[column.ID] = sequence
	}
	return err
}

func (t *tableEdit) dropIdentity(column *schema.Column, command *pg.AlterTableCmd) error {
	if column.Identity == "" {
		return t.skipOrFail(command, t.errNotIdentity(column), sqlerr.SuccessfulCompletion)
	}
	t.drops.dropObject(t.Catalog.Object(column.DefaultUses[0]))
	column.Identity = ""
	column.Default = ""
	column.DefaultUses = nil
	return nil
}
