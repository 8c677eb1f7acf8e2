package planner

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// typeDefinition plans a statement about a sequence or a user's type, and reports whether node is one.
func (d *definer) typeDefinition(node *pg.Node) (planned bool, err error) {
	switch n := node.Node.(type) {
	case *pg.Node_CreateSeqStmt:
		d.plan.Tag, err = "CREATE SEQUENCE", d.createSequence(n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		d.plan.Tag, err = "ALTER SEQUENCE", d.alterSequence(n.AlterSeqStmt)
	case *pg.Node_CreateEnumStmt:
		d.plan.Tag, err = "CREATE TYPE", d.createEnum(n.CreateEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		d.plan.Tag, err = "CREATE TYPE", d.createComposite(n.CompositeTypeStmt)
	case *pg.Node_AlterTableStmt:
		if n.AlterTableStmt.Objtype != pg.ObjectType_OBJECT_TYPE {
			return false, nil
		}
		err = d.alterComposite(n.AlterTableStmt)
	case *pg.Node_AlterEnumStmt:
		d.plan.Tag, err = "ALTER TYPE", d.alterEnum(n.AlterEnumStmt)
	case *pg.Node_CreateDomainStmt:
		d.plan.Tag, err = "CREATE DOMAIN", d.createDomain(n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		d.plan.Tag, err = "ALTER DOMAIN", d.alterDomain(n.AlterDomainStmt)
	case *pg.Node_DropStmt:
		if !isTypeKind(n.DropStmt.RemoveType) && n.DropStmt.RemoveType != pg.ObjectType_OBJECT_SEQUENCE {
			return false, nil
		}
		err = d.dropTypesOrSequences(n.DropStmt)
	case *pg.Node_RenameStmt:
		return d.renameTypeOrSequence(n.RenameStmt)
	case *pg.Node_AlterOwnerStmt:
		if !isTypeKind(n.AlterOwnerStmt.ObjectType) {
			return false, nil
		}
		var object schema.Object
		object, err = d.typeToAlter(n.AlterOwnerStmt.Object, n.AlterOwnerStmt.ObjectType)
		if err == nil {
			err = d.changeOwner(object, n.AlterOwnerStmt.Newowner)
		}
	case *pg.Node_AlterObjectSchemaStmt:
		if !isTypeKind(n.AlterObjectSchemaStmt.ObjectType) {
			return false, nil
		}
		err = d.moveType(n.AlterObjectSchemaStmt)
	default:
		return false, nil
	}
	return true, err
}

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
func (d *definer) newTypeName(parts ...string) (schema.Name, error) {
	name, err := d.creationName(rangeVarOf(parts))
	if err != nil {
		return name, err
	}
	return name, d.claimTypeName(name)
}

func (d *definer) claimTypeName(name schema.Name) error {
	d.plan.Names = append(d.plan.Names, name)
	if d.Catalog.Lookup(name) != nil {
		return duplicateType(name)
	}
	return nil
}

func duplicateType(name schema.Name) error {
	return sqlerr.New(sqlerr.DuplicateObject, "type \"%s\" already exists", name.Name)
}

// typeNamed returns a user's type, which the statement will change. The kind DOMAIN takes only a domain.
func (d *definer) typeNamed(names []*pg.Node, kind pg.ObjectType) (schema.Object, error) {
	object := d.findType(names)
	base, builtin := builtinName(names)
	_, isDomain := object.(*schema.Domain)
	switch exists := object != nil || builtin && types.ByName(base) != nil; {
	case !exists && d.findRelationType(names) != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is a table's row type", base)
	case !exists:
		return nil, sqlerr.New(sqlerr.UndefinedObject, "type \"%s\" does not exist", strings.Join(words(names), "."))
	case kind == pg.ObjectType_OBJECT_DOMAIN && !isDomain:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not a domain", base)
	case object == nil:
		return nil, sqlerr.Unsupported("changing the built-in type %s", base)
	}
	return object, d.mustOwn(object)
}

func (d *definer) typeToAlter(name *pg.Node, kind pg.ObjectType) (schema.Object, error) {
	d.plan.Tag = "ALTER " + featureName(kind.String())
	return d.typeNamed(name.GetList().Items, kind)
}

func (d *definer) moveType(stmt *pg.AlterObjectSchemaStmt) error {
	old, err := d.typeToAlter(stmt.Object, stmt.ObjectType)
	if err != nil || old.Head().Schema == stmt.Newschema {
		return err
	}
	return d.renameType(old, stmt.Newschema, old.Head().Name.Name)
}

func (d *definer) renameType(old schema.Object, parts ...string) (err error) {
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
func (d *definer) renameTypeOrSequence(stmt *pg.RenameStmt) (planned bool, err error) {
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
		d.plan.Tag = "ALTER DOMAIN"
		return true, d.renameDomainCheck(stmt)
	case kind == pg.ObjectType_OBJECT_SEQUENCE:
	case kind != pg.ObjectType_OBJECT_TABLE && kind != pg.ObjectType_OBJECT_INDEX:
		return false, nil
	default:
		ref, _ := d.reference(stmt.Relation)
		object, isIndex := d.find(ref)
		if _, isSequence := object.(*schema.Sequence); !isSequence && !isIndex {
			return false, nil
		}
		if isIndex {
			d.plan.Tag = "ALTER " + featureName(kind.String())
			return true, d.renameIndex(stmt)
		}
	}
	d.plan.Tag = "ALTER " + featureName(stmt.RenameType.String())
	return true, d.renameSequence(stmt)
}

func (d *definer) dropTypesOrSequences(stmt *pg.DropStmt) error {
	d.plan.Tag = "DROP " + featureName(stmt.RemoveType.String())
	d.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, node := range stmt.Objects {
		var object schema.Object
		var err error
		if name := node.GetTypeName(); name == nil {
			object, err = d.sequenceToDrop(rangeVarOf(words(node.GetList().Items)))
		} else if err = handles(name, "names", "typemod"); err == nil {
			object, err = d.typeNamed(name.Names, stmt.RemoveType)
		}
		switch {
		case err == nil:
			d.dropObject(object)
		case stmt.MissingOk && (sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.UndefinedTable)):
			d.notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		default:
			return err
		}
	}
	return nil
}

func (d *definer) sequenceToDrop(node *pg.RangeVar) (schema.Object, error) {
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
