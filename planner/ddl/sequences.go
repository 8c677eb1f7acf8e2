package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// sequenceDefiner plans the statements about sequences.
type sequenceDefiner struct{ *definer }

func (d *sequenceDefiner) createSequence(stmt *pg.CreateSeqStmt) error {
	name, err := d.creationName(stmt.Sequence)
	if err != nil {
		return err
	}
	if exists, err := d.exists(name, stmt.IfNotExists); exists {
		return err
	}
	options, err := sequenceOptionsOf(stmt.Options, "owned_by")
	if err != nil {
		return err
	}
	t, err := d.sequenceType(options, types.Int8)
	if err != nil {
		return err
	}
	sequence, err := newSequence(name, t, options)
	if err != nil {
		return err
	}
	sequence.OwnerRole = d.Rights.ID
	d.createObject(sequence)
	return d.setOwner(sequence, options["owned_by"])
}

func (d *sequenceDefiner) sequenceType(options sequenceOptions, otherwise *types.Type) (*types.Type, error) {
	if options["as"] == nil {
		return otherwise, nil
	}
	t, _, err := d.Names.ResolveType(options["as"].Arg.GetTypeName())
	return t, err
}

func notSequence(name string) error {
	return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a sequence", name)
}

// editSequence returns the new definition of a sequence, or nil if it is missing.
func (d *sequenceDefiner) editSequence(node *pg.RangeVar, missingOK bool) (*schema.Sequence, error) {
	object, _, err := d.ownRelation(node, missingOK)
	if object == nil {
		return nil, err
	}
	old, ok := object.(*schema.Sequence)
	if !ok {
		return nil, notSequence(node.Relname)
	}
	sequence := schema.Copy(old)
	d.replaceObject(old, sequence)
	return sequence, nil
}

func (d *sequenceDefiner) alterSequence(stmt *pg.AlterSeqStmt) error {
	sequence, err := d.editSequence(stmt.Sequence, stmt.MissingOk)
	if sequence == nil {
		return err
	}
	options, err := sequenceOptionsOf(stmt.Options, "owned_by")
	if err != nil {
		return err
	}
	if err := d.setOwner(sequence, options["owned_by"]); err != nil || len(options) == 1 && options["owned_by"] != nil {
		return err
	}
	t, err := d.sequenceType(options, sequence.Type.Type)
	if err != nil {
		return err
	}
	return options.apply(sequence, t)
}

// setOwner carries out OWNED BY, if there is one.
func (d *sequenceDefiner) setOwner(sequence *schema.Sequence, option *pg.DefElem) error {
	if option == nil {
		return nil
	}
	if sequence.Identity {
		return errIdentityOwner(d.Catalog, sequence)
	}
	parts := syntax.Words(option.Arg.GetList().Items)
	sequence.Owner = (schema.ColumnRef{})
	if len(parts) == 1 && parts[0] == "none" {
		return nil
	}
	if len(parts) == 1 {
		return sqlerr.New(sqlerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	}
	if len(parts) > 3 {
		return syntax.Unsupported("catalogname")
	}
	parts = append([]string{""}, parts...)
	parts = parts[len(parts)-3:]
	name := schema.Name{Database: d.Database, Schema: parts[0], Name: parts[1]}
	table, err := d.Names.OrdinaryTable(lookup.Reference{Name: name, Offset: -1}, lock.AccessShare)
	if err != nil {
		return err
	}
	if table.OwnerID() != sequence.OwnerID() {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	}
	if table.Schema != sequence.Schema {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	}
	ordinal := table.OrdinalOf(parts[2])
	if ordinal < 0 {
		return scope.NoSuchColumn(table, parts[2])
	}
	sequence.Owner = schema.ColumnRef{Table: table.ID, Column: table.Columns[ordinal].ID}
	return nil
}

func errIdentityOwner(catalog *schema.Catalog, sequence *schema.Sequence) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "cannot change ownership of identity sequence").
		WithDetail("Sequence \"%s\" is linked to table \"%s\".", sequence.Name.Name, catalog.Object(sequence.Owner.Table).Head().Name.Name)
}

func (d *sequenceDefiner) renameSequence(stmt *pg.RenameStmt) error {
	sequence, err := d.editSequence(stmt.Relation, stmt.MissingOk)
	if sequence == nil {
		return err
	}
	sequence.Name.Name = stmt.Newname
	_, err = d.exists(sequence.Name, false)
	return err
}
