package planner

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

func (d *definer) createSchema(stmt *pg.CreateSchemaStmt) error {
	owner, err := d.role(cmp.Or(stmt.Authrole, currentUser.GetRoleSpec()))
	if err != nil {
		return err
	}
	if err := cmp.Or(d.mustCreateSchemas(), d.mustBeMember(owner)); err != nil {
		return err
	}
	name := cmp.Or(stmt.Schemaname, owner.Name.Name)
	err = d.claimSchemaName(name)
	if stmt.IfNotExists && sqlerr.Is(err, sqlerr.DuplicateSchema) {
		d.notice(sqlerr.DuplicateSchema, "%s, skipping", err)
		return nil
	}
	d.createObject(&schema.Namespace{Header: schema.Header{Name: schema.NamespaceName(d.Database, name)}, Access: schema.Access{OwnerRole: owner.ID}})
	if err == nil && stmt.SchemaElts != nil {
		d.plan.Elements, err = d.schemaElements(name, owner.ID, stmt.SchemaElts)
	}
	return err
}

func (d *definer) claimSchemaName(name string) error {
	d.plan.Names = append(d.plan.Names, schema.NamespaceName(d.Database, name))
	if strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.ReservedName, "unacceptable schema name \"%s\"", name).WithDetail("The prefix \"pg_\" is reserved for system schemas.")
	}
	if schema.IsSystem(name) || d.Catalog.Namespace(d.Database, name) != nil {
		return sqlerr.New(sqlerr.DuplicateSchema, "schema \"%s\" already exists", name)
	}
	return nil
}

// ownSchema returns a schema that the statement will change.
func (d *definer) ownSchema(name string) (*schema.Namespace, error) {
	namespace, err := d.userSchema(name)
	if err != nil {
		return nil, err
	}
	return namespace, d.mustOwn(namespace)
}

// userSchema returns a schema that is not the system's.
func (d *definer) userSchema(name string) (*schema.Namespace, error) {
	if namespace := d.Catalog.Namespace(d.Database, name); namespace != nil {
		return namespace, nil
	}
	if schema.IsSystem(name) {
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied: \"%s\" is a system schema", name)
	}
	return nil, schema.UndefinedSchema(name)
}

func (d *definer) dropSchemas(stmt *pg.DropStmt) error {
	for _, name := range words(stmt.Objects) {
		switch namespace, err := d.ownSchema(name); {
		case err == nil:
			d.dropObject(namespace)
		case schema.IsSystem(name):
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", name)
		case stmt.MissingOk && namespace == nil:
			d.notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}

func (d *definer) renameSchema(from, to string) error {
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

func (d *definer) setSchema(stmt *pg.AlterObjectSchemaStmt) error {
	d.plan.Tag = "ALTER " + featureName(stmt.ObjectType.String())
	if stmt.Relation == nil {
		return sqlerr.Unsupported("%s ... SET SCHEMA", d.plan.Tag)
	}
	object, err := d.alteredRelation(stmt.Relation, stmt.ObjectType, stmt.MissingOk)
	if object == nil {
		return err
	}
	if object.Head().Temporary() || stmt.Newschema == schema.TemporaryAlias {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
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
	d.lock(target, lock.RowExclusive)
	moved := []schema.Object{object}
	for _, sequence := range d.Catalog.SequencesOf(object.Head().ID) {
		moved = append(moved, sequence)
	}
	for _, object := range moved {
		for name := range schema.Names(object) {
			name.Schema = stmt.Newschema
			d.plan.Names = append(d.plan.Names, name)
			if d.Catalog.Lookup(name) != nil {
				return sqlerr.New(sqlerr.DuplicateTable, "relation \"%s\" already exists in schema \"%s\"", name.Name, name.Schema)
			}
		}
		d.move(object, stmt.Newschema)
	}
	return nil
}

// move puts an object in another schema.
func (d *definer) move(object schema.Object, to string) {
	d.redefine(object).MoveTo(to)
}

// creationName returns the full name of a new relation.
func (d *definer) creationName(node *pg.RangeVar) (schema.Name, error) {
	return d.placeNew(node, node.Relpersistence == "t")
}

// placeNew picks the schema of a new relation, and keeps that from being dropped.
func (d *definer) placeNew(node *pg.RangeVar, temporary bool) (schema.Name, error) {
	ref, err := d.reference(node)
	if err != nil {
		return ref.Name, err
	}
	if i := slices.IndexFunc(d.SearchPath, d.canDefaultTo); ref.Schema == "" && !temporary && i >= 0 {
		ref.Schema = d.SearchPath[i]
	}
	switch namespace := d.Catalog.Namespace(d.Database, ref.Schema); {
	case ref.Schema == "" && temporary || ref.Schema == schema.TemporaryAlias || ref.Schema != "" && ref.Schema == d.TemporarySchema:
		ref.Schema = d.TemporarySchema
		d.plan.Temporary = true
	case ref.Schema == "":
		err = sqlerr.New(sqlerr.InvalidSchemaName, "no schema has been selected to create in").At(ref.offset)
	case schema.IsSystem(ref.Schema):
		err = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to create \"%s\"", ref)
	case namespace == nil:
		err = schema.UndefinedSchema(ref.Schema).At(ref.offset)
	case temporary:
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").At(ref.offset)
	default:
		d.lock(namespace, lock.RowExclusive)
	}
	if err != nil {
		return ref.Name, err
	}
	return ref.Name, d.mustCreateIn(d.Rights, ref.Schema)
}

func (d *definer) canDefaultTo(name string) bool {
	return name == schema.TemporaryAlias || d.Catalog.HasSchema(d.Database, name, nil)
}

var relationKinds = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_TABLE: "table", pg.ObjectType_OBJECT_VIEW: "view", pg.ObjectType_OBJECT_SEQUENCE: "sequence",
}

// userRelation returns a relation of a kind, which the statement will change.
func (d *definer) userRelation(ref reference, kind pg.ObjectType) (schema.Object, error) {
	switch object, isIndex := d.find(ref); {
	case object == nil && ref.Schema != "" && !d.hasSchema(ref.Schema):
		return nil, schema.UndefinedSchema(ref.Schema)
	case object == nil:
		return nil, ref.undefined()
	case object.Head().Database == schema.Shared:
		return nil, errSystemView(ref)
	case isIndex || schema.KindOf(object) != relationKinds[kind]:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a %s", ref.Name.Name, strings.ToLower(featureName(kind.String())))
	default:
		if err := d.mustOwn(object); err != nil {
			return nil, err
		}
		return object, nil
	}
}

// alteredRelation is userRelation for ALTER, in which TABLE stands for any kind. With
// missingOK, it returns nil for one that is missing.
func (d *definer) alteredRelation(node *pg.RangeVar, kind pg.ObjectType, missingOK bool) (schema.Object, error) {
	ref, err := d.reference(node)
	if err != nil {
		return nil, err
	}
	ref.offset = -1
	object, _ := d.find(ref)
	if object == nil && missingOK {
		d.notice(sqlerr.SuccessfulCompletion, "relation \"%s\" does not exist, skipping", node.Relname)
		return nil, nil
	}
	if object != nil && kind == pg.ObjectType_OBJECT_TABLE {
		for other, name := range relationKinds {
			if name == schema.KindOf(object) {
				kind = other
			}
		}
	}
	return d.userRelation(ref, kind)
}
