package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// typeDefiner plans the statements about enums, composite types and domains.
type typeDefiner struct{ *definer }

func isTypeKind(kind pg.ObjectType) bool {
	return kind == pg.ObjectType_OBJECT_TYPE || kind == pg.ObjectType_OBJECT_DOMAIN
}

// rangeVarOf returns a name that is written as a list.
func rangeVarOf(parts []string) *pg.RangeVar {
	parts = append([]string{"", ""}, parts...)
	last := len(parts) - 1
	return &pg.RangeVar{Catalogname: parts[last-2], Schemaname: parts[last-1], Relname: parts[last], Location: -1}
}

// newTypeName returns the full name of a new type, which must be free.
func (d *typeDefiner) newTypeName(parts ...string) (schema.Name, error) {
	name, err := d.creationName(rangeVarOf(parts))
	if err != nil {
		return name, err
	}
	return name, d.claimTypeName(name)
}

func (d *typeDefiner) claimTypeName(name schema.Name) error {
	d.Plan.Names = append(d.Plan.Names, name)
	if d.Catalog.Lookup(name) != nil {
		return duplicateType(name)
	}
	return nil
}

func duplicateType(name schema.Name) error {
	return sqlerr.New(sqlerr.DuplicateObject, "type \"%s\" already exists", name.Name)
}

// typeNamed returns a user's type, which the statement will change. The kind DOMAIN takes only a domain.
func (d *typeDefiner) typeNamed(names []*pg.Node, kind pg.ObjectType) (schema.Object, error) {
	object := d.Names.FindType(names)
	base, builtin := syntax.BuiltinName(names)
	_, isDomain := object.(*schema.Domain)
	switch exists := object != nil || builtin && types.ByName(base) != nil || d.Names.ExtensionType(names) != nil; {
	case !exists && d.Names.FindRelationType(names) != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is a table's row type", base)
	case !exists:
		return nil, sqlerr.New(sqlerr.UndefinedObject, "type \"%s\" does not exist", strings.Join(syntax.Words(names), "."))
	case kind == pg.ObjectType_OBJECT_DOMAIN && !isDomain:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not a domain", base)
	case object == nil:
		return nil, sqlerr.Unsupported("changing the built-in type %s", base)
	}
	return object, d.mustOwn(object)
}

func (d *typeDefiner) typeToAlter(name *pg.Node, kind pg.ObjectType) (schema.Object, error) {
	d.Plan.Tag = "ALTER " + syntax.FeatureName(kind.String())
	return d.typeNamed(name.GetList().Items, kind)
}

func (d *typeDefiner) moveType(stmt *pg.AlterObjectSchemaStmt) error {
	old, err := d.typeToAlter(stmt.Object, stmt.ObjectType)
	if err != nil || old.Head().Schema == stmt.Newschema {
		return err
	}
	return d.renameType(old, stmt.Newschema, old.Head().Name.Name)
}

func (d *typeDefiner) renameType(old schema.Object, parts ...string) (err error) {
	renamed := schema.Copy(old)
	switch renamed := renamed.(type) {
	case *schema.Enum:
		renamed.Name, err = d.newTypeName(parts...)
	case *schema.Composite:
		renamed.Name, err = d.newTypeName(parts...)
	case *schema.Domain:
		renamed.Name, err = d.newTypeName(parts...)
	}
	d.replaceObject(old, renamed)
	return err
}

// renameTypeOrSequence also takes ALTER TABLE for a sequence.
func (d *typeDefiner) renameTypeOrSequence(stmt *pg.RenameStmt) (planned bool, err error) {
	switch kind := stmt.RenameType; {
	case isTypeKind(kind):
		old, err := d.typeToAlter(stmt.Object, kind)
		if err != nil {
			return true, err
		}
		return true, d.renameType(old, old.Head().Schema, stmt.Newname)
	case kind == pg.ObjectType_OBJECT_ATTRIBUTE:
		return true, d.renameField(stmt)
	case kind == pg.ObjectType_OBJECT_DOMCONSTRAINT:
		d.Plan.Tag = "ALTER DOMAIN"
		return true, d.renameDomainCheck(stmt)
	case kind == pg.ObjectType_OBJECT_SEQUENCE:
	case kind != pg.ObjectType_OBJECT_TABLE && kind != pg.ObjectType_OBJECT_INDEX:
		return false, nil
	default:
		ref, _ := d.Names.Reference(stmt.Relation)
		object, isIndex := d.Names.Find(ref)
		if _, isSequence := object.(*schema.Sequence); !isSequence && !isIndex {
			return false, nil
		}
		if isIndex {
			d.Plan.Tag = "ALTER " + syntax.FeatureName(kind.String())
			return true, d.tables.renameIndex(stmt)
		}
	}
	d.Plan.Tag = "ALTER " + syntax.FeatureName(stmt.RenameType.String())
	return true, d.sequences.renameSequence(stmt)
}

func (d *typeDefiner) dropTypesOrSequences(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP " + syntax.FeatureName(stmt.RemoveType.String())
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, node := range stmt.Objects {
		var object schema.Object
		var err error
		if name := node.GetTypeName(); name == nil {
			object, err = d.sequenceToDrop(rangeVarOf(syntax.Words(node.GetList().Items)))
		} else if err = syntax.RefuseOtherFields(name, "names", "typemod"); err == nil {
			object, err = d.typeNamed(name.Names, stmt.RemoveType)
		}
		switch {
		case err == nil:
			d.drops.dropObject(object)
		case stmt.MissingOk && (sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.UndefinedTable)):
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}

func (d *typeDefiner) sequenceToDrop(node *pg.RangeVar) (schema.Object, error) {
	object, _, err := d.ownRelation(node, false)
	sequence, isSequence := object.(*schema.Sequence)
	switch {
	case sqlerr.Is(err, sqlerr.UndefinedTable):
		return nil, sqlerr.New(sqlerr.UndefinedTable, "sequence \"%s\" does not exist", node.Relname)
	case err != nil:
		return nil, err
	case !isSequence:
		return nil, notSequence(node.Relname)
	case sequence.Identity:
		table := d.Catalog.Object(sequence.Owner.Table).(*schema.Table)
		owner := "column " + table.Columns[table.Ordinal(sequence.Owner.Column)].Name + " of table " + table.Name.Name
		return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop sequence %s because %s requires it", node.Relname, owner).
			WithHint("You can drop %s instead.", owner)
	}
	return sequence, nil
}
