package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// extensionDefinition plans a statement about an extension, and reports whether node is one.
func (d *definer) extensionDefinition(node *pg.Node) (planned bool, err error) {
	const kind = pg.ObjectType_OBJECT_EXTENSION
	switch {
	case node.GetCreateExtensionStmt() != nil:
		d.Plan.Tag = "CREATE EXTENSION"
		return true, d.createExtension(node.GetCreateExtensionStmt())
	case node.GetAlterExtensionStmt() != nil:
		d.Plan.Tag = "ALTER EXTENSION"
		return true, d.updateExtension(node.GetAlterExtensionStmt())
	case node.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		d.Plan.Tag = "ALTER EXTENSION"
		return true, d.moveExtension(node.GetAlterObjectSchemaStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		d.Plan.Tag = "DROP EXTENSION"
		return true, d.dropExtensions(node.GetDropStmt())
	}
	return false, nil
}

func (d *definer) createExtension(stmt *pg.CreateExtensionStmt) error {
	options, err := syntax.OptionsByName(stmt.Options) // CASCADE has nothing to do, as no extension needs another
	if err != nil {
		return err
	}
	control := schema.AvailableExtension(stmt.Extname)
	if control == nil {
		return sqlerr.Unsupported("the extension %s", stmt.Extname).WithHint("pg_available_extensions lists those that Eddy has.")
	}
	d.Plan.Names = append(d.Plan.Names, schema.Name{Database: d.Database, Schema: schema.Internal, Name: "extension " + control.Name})
	exists := *control == schema.PLpgSQLControl || d.Catalog.Extension(d.Database, control.Name) != nil
	if exists && !stmt.IfNotExists {
		return sqlerr.New(sqlerr.DuplicateObject, "extension \"%s\" already exists", control.Name)
	}
	if exists {
		d.Notice(sqlerr.DuplicateObject, "extension \"%s\" already exists, skipping", control.Name)
		return nil
	}
	if err := checkExtensionVersion(control, options["new_version"]); err != nil {
		return err
	}
	if d.mustCreateSchemas() != nil {
		return sqlerr.Denied("permission denied to create extension \"%s\"", control.Name).
			WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	var namespace string
	if option := options["schema"]; option != nil {
		namespace = syntax.OptionText(option)
	}
	name, err := d.placeExtension(namespace, control.Name)
	d.createObject(&schema.Extension{Header: schema.Header{Name: name}, Description: schema.Description{Comment: control.Comment}})
	return err
}

func checkExtensionVersion(control *schema.ExtensionControl, option *pg.DefElem) error {
	if option != nil && syntax.OptionText(option) != control.Version {
		return sqlerr.Unsupported("version %s of the extension %s", syntax.OptionText(option), control.Name).
			WithHint("Eddy has version %s.", control.Version)
	}
	return nil
}

func (d *definer) placeExtension(namespace, extension string) (schema.Name, error) {
	if namespace == schema.PGCatalog {
		return schema.Name{Database: d.Database, Schema: namespace, Name: extension}, nil
	}
	name, err := d.placeNew(&pg.RangeVar{Schemaname: namespace, Relname: extension, Location: -1}, false)
	if err == nil && name.Temporary() {
		err = sqlerr.Unsupported("an extension in a temporary schema")
	}
	return name, err
}

// ownExtension returns one that the statement will change.
func (d *definer) ownExtension(name string) (*schema.Extension, error) {
	if name == schema.LanguagePLpgSQL {
		return nil, sqlerr.Unsupported("changing the extension %s", name)
	}
	extension := d.Catalog.Extension(d.Database, name)
	if extension == nil {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "extension \"%s\" does not exist", name)
	}
	return extension, d.mustOwn(extension)
}

// updateExtension has nothing to change: a database always has the version that is built in.
func (d *definer) updateExtension(stmt *pg.AlterExtensionStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	if _, err := d.ownExtension(stmt.Extname); err != nil {
		return err
	}
	control := schema.AvailableExtension(stmt.Extname)
	d.Notice(sqlerr.SuccessfulCompletion, "version \"%s\" of extension \"%s\" is already installed", control.Version, control.Name)
	return checkExtensionVersion(control, options["new_version"])
}

func (d *definer) moveExtension(stmt *pg.AlterObjectSchemaStmt) error {
	extension, err := d.ownExtension(stmt.Object.GetString_().Sval)
	if err != nil {
		return err
	}
	name, err := d.placeExtension(stmt.Newschema, extension.Name.Name)
	d.schemas.move(extension, name.Schema)
	return err
}

func (d *definer) dropExtensions(stmt *pg.DropStmt) error {
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, name := range syntax.Words(stmt.Objects) {
		extension, err := d.ownExtension(name)
		switch {
		case err == nil:
			d.drops.dropObject(extension)
		case stmt.MissingOk && sqlerr.Is(err, sqlerr.UndefinedObject):
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}
