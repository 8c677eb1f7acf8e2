package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// commentDefiner plans the statements about comments.
type commentDefiner struct{ *definer }

func (d *commentDefiner) comment(stmt *pg.CommentStmt) error {
	isPLpgSQL := stmt.Objtype == pg.ObjectType_OBJECT_EXTENSION && stmt.Object.GetString_().Sval == schema.LanguagePLpgSQL
	if isPLpgSQL && stmt.Comment == schema.PLpgSQLControl.Comment { // as old dumps have it
		return nil
	}
	remark, err := d.commented(stmt.Objtype, stmt.Object)
	if err == nil {
		remark.Comment = stmt.Comment
	}
	return err
}

// commented returns the remark of what a COMMENT names, in its new definition.
func (d *commentDefiner) commented(kind pg.ObjectType, name *pg.Node) (*schema.Description, error) {
	var object schema.Object
	var err error
	switch parts := syntax.Words(name.GetList().GetItems()); kind {
	case pg.ObjectType_OBJECT_SCHEMA:
		object, err = d.schemas.ownSchema(name.GetString_().Sval)
	case pg.ObjectType_OBJECT_EXTENSION:
		object, err = d.ownExtension(name.GetString_().Sval)
	case pg.ObjectType_OBJECT_DATABASE:
		object, err = d.databases.ownDatabase(name.GetString_().Sval)
	case pg.ObjectType_OBJECT_ROLE:
		return d.roles.commentedRole(name.GetString_().Sval)
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_TABCONSTRAINT:
		return d.commentedPart(kind, parts)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		items := name.GetList().Items
		return d.commentedDomainCheck(items[0].GetTypeName().Names, items[1].GetString_().Sval)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		object, err = d.userTypes.typeNamed(name.GetTypeName().Names, kind)
	case pg.ObjectType_OBJECT_FUNCTION, pg.ObjectType_OBJECT_PROCEDURE, pg.ObjectType_OBJECT_AGGREGATE, pg.ObjectType_OBJECT_ROUTINE:
		object, err = d.routines.ownRoutine(name.GetObjectWithArgs(), kind)
	case pg.ObjectType_OBJECT_STATISTIC_EXT:
		object, err = d.statistics.own(name.GetList().Items, false)
	case pg.ObjectType_OBJECT_INDEX:
		return d.commentedIndex(parts)
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_MATVIEW, pg.ObjectType_OBJECT_SEQUENCE:
		var ref lookup.Reference
		ref, err = d.Names.DottedName(parts)
		if err == nil {
			object, err = d.userRelation(ref, kind)
		}
	default:
		err = sqlerr.Unsupported("COMMENT ON %s", syntax.FeatureName(kind.String()))
	}
	if err != nil {
		return nil, err
	}
	return d.annotate(object).(schema.Commentable).Described(), nil
}

// annotate is redefine for a change to remarks, which a relation's readers and writers need not wait for.
func (d *commentDefiner) annotate(object schema.Object) schema.Object {
	switch old := object.(type) {
	case *schema.Table:
		return d.editLocked(old, lock.ShareUpdateExclusive).New
	case *schema.View:
		view := schema.Copy(old)
		view.Columns = slices.Clone(view.Columns)
		d.adjustObject(old, view)
		return view
	case *schema.Sequence:
		sequence := schema.Copy(old)
		d.adjustObject(old, sequence)
		return sequence
	}
	return d.redefine(object)
}

func (d *commentDefiner) commentedIndex(parts []string) (*schema.Description, error) {
	ref, err := d.Names.DottedName(parts)
	if err != nil {
		return nil, err
	}
	edit, err := d.editIndex(ref, lock.ShareUpdateExclusive)
	if err != nil {
		return nil, err
	}
	return &edit.New.Indexes[edit.New.IndexNamed(ref.Name.Name)].Description, nil
}

func (d *commentDefiner) commentedPart(kind pg.ObjectType, parts []string) (*schema.Description, error) {
	if len(parts) < 2 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "column name must be qualified")
	}
	name := parts[len(parts)-1]
	ref, err := d.Names.DottedName(parts[:len(parts)-1])
	if err != nil {
		return nil, err
	}
	found, _ := d.Catalog.Search(ref.Name, d.SearchPath)
	if composite, ok := found.(*schema.Composite); ok && kind == pg.ObjectType_OBJECT_COLUMN {
		d.Names.NeedUsage(ref.Schema)
		if !d.Rights.Owns(composite) {
			return nil, schema.NotOwner("relation", ref.Name.Name)
		}
		changed := d.redefine(composite).(*schema.Composite)
		changed.Columns = slices.Clone(changed.Columns)
		return columnRemark(changed.Columns, name, ref)
	}
	object, err := d.alteredRelation(&pg.RangeVar{Schemaname: ref.Schema, Relname: ref.Name.Name}, pg.ObjectType_OBJECT_TABLE, false)
	if err != nil {
		return nil, err
	}
	object = d.annotate(object)
	if kind == pg.ObjectType_OBJECT_TABCONSTRAINT {
		return constraintRemark(object, name)
	}
	return columnRemark(schema.ColumnsOf(object), name, ref)
}

func columnRemark(columns []schema.Column, name string, ref lookup.Reference) (*schema.Description, error) {
	if i := slices.IndexFunc(columns, func(c schema.Column) bool { return c.Name == name }); i >= 0 {
		return &columns[i].Description, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, ref)
}

func (d *commentDefiner) commentedDomainCheck(domain []*pg.Node, name string) (*schema.Description, error) {
	e, err := d.userTypes.editDomain(domain)
	if err != nil {
		return nil, err
	}
	check, err := e.existingCheck(name)
	if err != nil {
		return nil, err
	}
	return &check.Description, nil
}

func constraintRemark(object schema.Object, name string) (*schema.Description, error) {
	if table, ok := object.(*schema.Table); ok {
		if i := slices.IndexFunc(table.Checks, func(c schema.Check) bool { return c.Name == name }); i >= 0 {
			return &table.Checks[i].Description, nil
		}
		if i := slices.IndexFunc(table.ForeignKeys, func(k schema.ForeignKey) bool { return k.Name == name }); i >= 0 {
			return &table.ForeignKeys[i].Description, nil
		}
		if i := table.IndexNamed(name); i >= 0 && table.Indexes[i].Constraint {
			return &table.Indexes[i].ConstraintRemark, nil
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for table \"%s\" does not exist", name, object.Head().Name.Name)
}
