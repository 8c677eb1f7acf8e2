package ddl

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// schemaDefiner plans the statements about schemas.
type schemaDefiner struct{ *definer }

func (d *schemaDefiner) createSchema(stmt *pg.CreateSchemaStmt) (plan.Statement, error) {
	d.Plan.Tag = "CREATE SCHEMA"
	owner, err := d.Names.Role(cmp.Or(stmt.Authrole, currentUser.GetRoleSpec()))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(d.mustCreateSchemas(), d.Names.MustBeMember(owner)); err != nil {
		return nil, err
	}
	name := cmp.Or(stmt.Schemaname, owner.Name.Name)
	err = d.claimSchemaName(name)
	if stmt.IfNotExists && sqlerr.Is(err, sqlerr.DuplicateSchema) {
		d.Notice(sqlerr.DuplicateSchema, "%s, skipping", err)
		return d.finishDefinition()
	}
	if err != nil {
		return nil, err
	}
	header := schema.Header{Name: schema.NamespaceName(d.Database, name)}
	d.createObject(&schema.Namespace{Header: header, Access: schema.Access{OwnerRole: owner.ID}})
	create := &plan.CreateSchema{Name: name, Owner: owner.ID}
	if stmt.SchemaElts != nil {
		create.Elements, err = d.schemaElements(name, stmt.SchemaElts)
		if err != nil {
			return nil, err
		}
	}
	create.Define, err = d.finishDefinition()
	return create, err
}

func (d *schemaDefiner) claimSchemaName(name string) error {
	d.Plan.Names = append(d.Plan.Names, schema.NamespaceName(d.Database, name))
	if strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.ReservedName, "unacceptable schema name \"%s\"", name).
			WithDetail("The prefix \"pg_\" is reserved for system schemas.")
	}
	if schema.IsSystem(name) || d.Catalog.Namespace(d.Database, name) != nil {
		return sqlerr.New(sqlerr.DuplicateSchema, "schema \"%s\" already exists", name)
	}
	return nil
}

// ownSchema returns a schema that the statement will change.
func (d *schemaDefiner) ownSchema(name string) (*schema.Namespace, error) {
	namespace, err := d.userSchema(name)
	if err != nil {
		return nil, err
	}
	return namespace, d.mustOwn(namespace)
}

// userSchema returns a schema that is not the system's.
func (d *schemaDefiner) userSchema(name string) (*schema.Namespace, error) {
	if namespace := d.Catalog.Namespace(d.Database, name); namespace != nil {
		return namespace, nil
	}
	if schema.IsSystem(name) {
		return nil, sqlerr.Denied("permission denied: \"%s\" is a system schema", name)
	}
	return nil, schema.UndefinedSchema(name)
}

func (d *schemaDefiner) dropSchemas(stmt *pg.DropStmt) error {
	for _, name := range syntax.Words(stmt.Objects) {
		switch namespace, err := d.ownSchema(name); {
		case err == nil:
			d.drops.dropObject(namespace)
		case schema.IsSystem(name):
			const message = "cannot drop schema %s because it is required by the database system"
			return sqlerr.New(sqlerr.DependentObjectsStillExist, message, name)
		case stmt.MissingOk && namespace == nil:
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}

func (d *schemaDefiner) renameSchema(from, to string) error {
	old, err := d.ownSchema(from)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.mustCreateSchemas(), d.claimSchemaName(to)); err != nil {
		return err
	}
	renamed := schema.Copy(old)
	renamed.Name.Name = to
	d.replaceObject(old, renamed)
	for _, member := range d.Catalog.Dependents(old) {
		d.move(member, to)
	}
	return nil
}

var errMovesTemporary = sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")

func (d *schemaDefiner) setSchema(stmt *pg.AlterObjectSchemaStmt) error {
	d.Plan.Tag = "ALTER " + syntax.FeatureName(stmt.ObjectType.String())
	if stmt.Relation == nil {
		return sqlerr.Unsupported("%s ... SET SCHEMA", d.Plan.Tag)
	}
	object, err := d.alteredRelation(stmt.Relation, stmt.ObjectType, stmt.MissingOk)
	if object == nil {
		return err
	}
	if object.Head().Temporary() || stmt.Newschema == schema.TemporaryAlias {
		return errMovesTemporary
	}
	if isOwned(object) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move an owned sequence into another schema")
	}
	target, err := d.userSchema(stmt.Newschema)
	if err == nil {
		err = d.Rights.Require(target, schema.Create)
	}
	if err != nil || stmt.Newschema == object.Head().Schema {
		return err
	}
	d.Lock(target, lock.RowExclusive)
	moved := []schema.Object{object}
	for _, sequence := range d.Catalog.SequencesOf(object.Head().ID) {
		moved = append(moved, sequence)
	}
	for _, object := range moved {
		for name := range schema.Names(object) {
			name.Schema = stmt.Newschema
			d.Plan.Names = append(d.Plan.Names, name)
			if d.Catalog.Lookup(name) != nil {
				return sqlerr.New(sqlerr.DuplicateTable, "relation \"%s\" already exists in schema \"%s\"", name.Name, name.Schema)
			}
		}
		d.move(object, stmt.Newschema)
	}
	return nil
}

// move puts an object in another schema.
func (d *schemaDefiner) move(object schema.Object, to string) {
	d.redefine(object).MoveTo(to)
}
