package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// exists reports whether a name is taken, and notes that IF NOT EXISTS skips it.
// The name is locked, so that a transaction that is creating it is waited for.
func (d *definer) exists(name schema.Name, ifNotExists bool) (bool, error) {
	d.Plan.Names = append(d.Plan.Names, name)
	switch {
	case d.Catalog.Lookup(name) == nil:
		return false, nil
	case schema.IsType(d.Catalog.Lookup(name)):
		return true, duplicateType(name)
	case !ifNotExists:
		return true, sqlerr.New(sqlerr.DuplicateTable, "relation \"%s\" already exists", name.Name)
	}
	d.Notice(sqlerr.DuplicateTable, "relation \"%s\" already exists, skipping", name.Name)
	return true, nil
}

// describeObject names an object in a message: with its schema, if that is needed to find it.
func (d *definer) describeObject(object schema.Object) string {
	switch object := object.(type) {
	case *schema.Routine: // PostgreSQL says function for every kind
		return "function " + d.Catalog.RoutineLabel(object, d.SearchPath)
	case *schema.Operator:
		return d.operators.describeOperator(object)
	case *schema.SearchConfiguration:
		return schema.KindOf(object) + " " + searchDefiner{d}.label(object)
	case *schema.Extension:
		return "extension " + object.Name.Name
	case *schema.Collation:
		return "collation " + d.Catalog.CollationLabel(object.Value(), d.Database, d.SearchPath)
	case *schema.Policy:
		return "policy " + object.Label + " on " + d.describeObject(d.Catalog.Object(object.Table))
	case *schema.Cast:
		return d.operators.describeCast(object)
	}
	name := object.Head().Name
	if name.Schema == "" {
		return schema.KindOf(object) + " " + name.Name
	}
	return schema.KindOf(object) + " " + d.describeName(name)
}

func (d *definer) describeName(name schema.Name) string {
	if d.Catalog.Visible(d.Database, name, d.SearchPath) {
		return parser.QuoteIdentifier(name.Name)
	}
	return parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
}

// creationName returns the full name of a new relation.
func (d *definer) creationName(node *pg.RangeVar) (schema.Name, error) {
	return d.placeNew(node, node.Relpersistence == "t")
}

// placeNew picks the schema of a new relation, and keeps that from being dropped.
func (d *definer) placeNew(node *pg.RangeVar, temporary bool) (schema.Name, error) {
	ref, err := d.Names.Reference(node)
	if err != nil {
		return ref.Name, err
	}
	if i := slices.IndexFunc(d.SearchPath, d.canDefaultTo); ref.Schema == "" && !temporary && i >= 0 {
		ref.Schema = d.SearchPath[i]
	}
	switch namespace := d.Catalog.Namespace(d.Database, ref.Schema); {
	case ref.Schema == "" && temporary || ref.Schema == schema.TemporaryAlias || ref.Schema != "" && ref.Schema == d.TemporarySchema:
		ref.Schema = d.TemporarySchema
		d.temporary = true
	case ref.Schema == "":
		err = sqlerr.New(sqlerr.InvalidSchemaName, "no schema has been selected to create in").At(ref.Offset)
	case schema.IsSystem(ref.Schema):
		err = sqlerr.Denied("permission denied to create \"%s\"", ref)
	case namespace == nil:
		err = schema.UndefinedSchema(ref.Schema).At(ref.Offset)
	case temporary:
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").At(ref.Offset)
	default:
		d.Lock(namespace, lock.RowExclusive)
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
	pg.ObjectType_OBJECT_MATVIEW: "materialized view",
}

// userRelation returns a relation of a kind, which the statement will change.
func (d *definer) userRelation(ref lookup.Reference, kind pg.ObjectType) (schema.Object, error) {
	switch object, isIndex := d.Names.Find(ref); {
	case object == nil && ref.Schema != "" && !d.Names.HasSchema(ref.Schema):
		return nil, schema.UndefinedSchema(ref.Schema)
	case object == nil:
		return nil, ref.NotFound()
	case object.Head().Database == schema.Shared:
		return nil, lookup.ErrSystemView(ref)
	case isIndex || schema.KindOf(object) != relationKinds[kind]:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a %s", ref.Name.Name, kindName(kind))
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
	ref, err := d.Names.Reference(node)
	if err != nil {
		return nil, err
	}
	ref.Offset = -1
	object, _ := d.Names.Find(ref)
	if object == nil && missingOK {
		d.Notice(sqlerr.SuccessfulCompletion, "relation \"%s\" does not exist, skipping", node.Relname)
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

// relationNamed returns any kind of relation for DDL; for an index, its table. With
// missingOK, it returns nil for one that is missing.
func (d *definer) relationNamed(node *pg.RangeVar, missingOK bool) (object schema.Object, isIndex bool, err error) {
	ref, err := d.Names.Reference(node)
	if err != nil {
		return nil, false, err
	}
	ref.Offset = -1
	switch object, isIndex = d.Names.Find(ref); {
	case object == nil && missingOK:
		d.Notice(sqlerr.SuccessfulCompletion, "relation \"%s\" does not exist, skipping", node.Relname)
	case object == nil:
		err = ref.NotFound()
	}
	return object, isIndex, err
}

// ownRelation is relationNamed for one that the statement will change.
func (d *definer) ownRelation(node *pg.RangeVar, missingOK bool) (object schema.Object, isIndex bool, err error) {
	object, isIndex, err = d.relationNamed(node, missingOK)
	if object != nil {
		err = d.mustOwnNamed(object, node.Relname)
	}
	if err != nil {
		return nil, false, err
	}
	return object, isIndex, nil
}

// kindName returns a kind of object as messages put it, such as "materialized view".
func kindName(kind pg.ObjectType) string { return strings.ToLower(syntax.FeatureName(kind.String())) }
