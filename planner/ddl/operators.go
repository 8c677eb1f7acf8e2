package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// operatorDefiner plans the statements about operators and casts.
type operatorDefiner struct{ *definer }

// operatorDefinition plans a statement about an operator or a cast, or a CREATE AGGREGATE, and reports whether node is one.
func (d *operatorDefiner) operatorDefinition(node *pg.Node) (planned bool, err error) {
	const operator, cast = pg.ObjectType_OBJECT_OPERATOR, pg.ObjectType_OBJECT_CAST
	switch {
	case node.GetDefineStmt().GetKind() == pg.ObjectType_OBJECT_AGGREGATE:
		err = d.routines.createAggregate(node.GetDefineStmt())
	case node.GetDefineStmt().GetKind() == operator:
		err = d.createOperator(node.GetDefineStmt())
	case node.GetDefineStmt() != nil:
		err = sqlerr.Unsupported("this form of CREATE %s", syntax.FeatureName(node.GetDefineStmt().Kind.String()))
	case node.GetCreateCastStmt() != nil:
		err = d.createCast(node.GetCreateCastStmt())
	case node.GetAlterOperatorStmt() != nil:
		err = d.alterOperator(node.GetAlterOperatorStmt())
	case node.GetAlterOwnerStmt().GetObjectType() == operator:
		err = d.changeOperatorOwner(node.GetAlterOwnerStmt())
	case node.GetAlterObjectSchemaStmt().GetObjectType() == operator:
		err = d.moveOperator(node.GetAlterObjectSchemaStmt())
	case node.GetDropStmt().GetRemoveType() == operator || node.GetDropStmt().GetRemoveType() == cast:
		err = d.dropOperatorsOrCast(node.GetDropStmt())
	case node.GetCommentStmt().GetObjtype() == operator || node.GetCommentStmt().GetObjtype() == cast:
		err = d.commentOnOperatorOrCast(node.GetCommentStmt())
	default:
		return false, nil
	}
	return true, err
}

// operatorIn returns the user's operator that has a full name and exactly these operands, or nil.
func (d *operatorDefiner) operatorIn(name schema.Name, operands []schema.DeclaredType) *schema.Operator {
	for _, operator := range d.Catalog.Operators(name) {
		if slices.Equal(d.Catalog.CurrentTypes(operator.Operands), operands) {
			return operator
		}
	}
	return nil
}

// findOperator returns the first that takes exactly these operands, or the zero reference.
func (d *operatorDefiner) findOperator(parts []string, operands []schema.DeclaredType) (schema.Ref, error) {
	name, err := d.Names.RoutineName(parts)
	if err != nil {
		return schema.Ref{}, err
	}
	if name.Schema != "" && name.Schema != schema.TemporaryAlias && !d.Names.HasSchema(name.Schema) {
		return schema.Ref{}, schema.UndefinedSchema(name.Schema)
	}
	d.Names.NeedUsage(name.Schema)
	return d.searchOperator(name, operands), nil
}

func (d *operatorDefiner) searchOperator(name schema.Name, operands []schema.DeclaredType) schema.Ref {
	for _, namespace := range schema.OverloadSchemas(name, d.SearchPath) {
		if builtin := functions.BuiltinOperator(name.Name, operands); namespace == schema.PGCatalog && !builtin.IsZero() {
			return builtin
		}
		if operator := d.operatorIn(schema.Name{Database: d.Database, Schema: namespace, Name: name.Name}, operands); operator != nil {
			return schema.Ref{ID: operator.ID}
		}
	}
	return schema.Ref{}
}

// existingOperator is findOperator for one that must exist.
func (d *operatorDefiner) existingOperator(parts []string, operands []schema.DeclaredType) (schema.Ref, error) {
	ref, err := d.findOperator(parts, operands)
	if err != nil || !ref.IsZero() {
		return ref, err
	}
	last := len(operands) - 1
	described := d.typeLabels(operands[:last], "") + " " + strings.Join(parts, ".") + " " + d.Names.TypeLabel(operands[last])
	return ref, sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", strings.TrimSpace(described))
}

func (d *operatorDefiner) operandList(operands []schema.DeclaredType) string {
	if len(operands) == 1 {
		return "(NONE," + d.typeLabels(operands, ",") + ")"
	}
	return "(" + d.typeLabels(operands, ",") + ")"
}

func (d *operatorDefiner) describeOperator(operator *schema.Operator) string {
	operands := d.Catalog.CurrentTypes(operator.Operands)
	label := operator.Name.Name + d.operandList(operands)
	if d.searchOperator(schema.Name{Name: operator.Name.Name}, operands).ID != operator.ID {
		label = parser.QuoteIdentifier(operator.Schema) + "." + label
	}
	return "operator " + label
}

// ownOperator returns an operator that the statement will change.
func (d *operatorDefiner) ownOperator(node *pg.ObjectWithArgs) (*schema.Operator, error) {
	var names []*pg.TypeName
	for _, arg := range node.Objargs {
		names = append(names, arg.GetTypeName())
	}
	if isNoOperand(names[1]) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "postfix operators are not supported")
	}
	operands, err := syntax.Each(slices.DeleteFunc(names, isNoOperand), d.Names.DeclaredType)
	if err != nil {
		return nil, syntax.Unplaced(err)
	}
	parts := syntax.Words(node.Objname)
	ref, err := d.existingOperator(parts, operands)
	if err != nil {
		return nil, err
	}
	if ref.ID == 0 {
		return nil, d.errBuiltin("operator " + parts[len(parts)-1] + d.operandList(operands))
	}
	operator := d.Catalog.Object(ref.ID).(*schema.Operator)
	return operator, d.mustOwn(operator)
}

func (d *operatorDefiner) errBuiltin(described string) error {
	if d.isDrop {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because it is required by the database system", described)
	}
	return sqlerr.Denied("permission denied: %s is built in", described)
}

func (d *operatorDefiner) alterOperator(stmt *pg.AlterOperatorStmt) error {
	d.Plan.Tag = "ALTER OPERATOR"
	a, err := readAttributes("operator", syntax.OperatorAttributes, stmt.Options)
	if err != nil {
		return err
	}
	for _, node := range stmt.Options {
		if name := node.GetDefElem().Defname; name != "restrict" && name != "join" {
			return sqlerr.New(sqlerr.SyntaxError, "operator attribute \"%s\" cannot be changed", name)
		}
	}
	old, err := d.ownOperator(stmt.Opername)
	if err != nil {
		return err
	}
	operator := d.redefine(old).(*schema.Operator)
	if err := d.setEstimators(operator, a); err != nil {
		return err
	}
	return checkPromises(operator, a)
}

func (d *operatorDefiner) changeOperatorOwner(stmt *pg.AlterOwnerStmt) error {
	d.Plan.Tag = "ALTER OPERATOR"
	operator, err := d.ownOperator(stmt.Object.GetObjectWithArgs())
	if err != nil {
		return err
	}
	return d.owners.changeOwner(operator, stmt.Newowner)
}

func (d *operatorDefiner) moveOperator(stmt *pg.AlterObjectSchemaStmt) error {
	d.Plan.Tag = "ALTER OPERATOR"
	operator, err := d.ownOperator(stmt.Object.GetObjectWithArgs())
	if err != nil || stmt.Newschema == operator.Schema {
		return err
	}
	if operator.Temporary() || stmt.Newschema == schema.TemporaryAlias {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	}
	target, err := d.schemas.userSchema(stmt.Newschema)
	if err != nil {
		return err
	}
	name := operator.Name
	name.Schema = stmt.Newschema
	d.Lock(target, lock.RowExclusive)
	d.Plan.Names = append(d.Plan.Names, name)
	if d.operatorIn(name, d.Catalog.CurrentTypes(operator.Operands)) != nil {
		return sqlerr.New(sqlerr.DuplicateFunction, "operator %s already exists in schema \"%s\"", name.Name, name.Schema)
	}
	d.schemas.move(operator, name.Schema)
	return d.Rights.Require(target, schema.Create)
}

// ownOperatorOrCast returns what a DROP or a COMMENT names.
func (d *operatorDefiner) ownOperatorOrCast(node *pg.Node) (schema.Object, error) {
	if signature := node.GetObjectWithArgs(); signature != nil {
		return d.ownOperator(signature)
	}
	ends := node.GetList().Items
	return d.ownCast(ends[0].GetTypeName(), ends[1].GetTypeName())
}

func (d *operatorDefiner) commentOnOperatorOrCast(stmt *pg.CommentStmt) error {
	d.Plan.Tag = "COMMENT"
	object, err := d.ownOperatorOrCast(stmt.Object)
	if err == nil {
		d.redefine(object).(schema.Commentable).Described().Comment = stmt.Comment
	}
	return err
}

func (d *operatorDefiner) dropOperatorsOrCast(stmt *pg.DropStmt) error {
	d.Plan.Tag = "DROP " + syntax.FeatureName(stmt.RemoveType.String())
	d.drops.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	for _, node := range stmt.Objects {
		object, err := d.ownOperatorOrCast(node)
		switch {
		case err == nil:
			d.drops.dropObject(object)
		case !stmt.MissingOk:
			return err
		case sqlerr.Is(err, sqlerr.UndefinedFunction):
			name := strings.Join(syntax.Words(node.GetObjectWithArgs().Objname), ".")
			d.Notice(sqlerr.SuccessfulCompletion, "operator %s does not exist, skipping", name)
		case sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.InvalidSchemaName):
			d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", cmp.Or(d.missingCast(node), sqlerr.From(err).Message))
		default:
			return err
		}
	}
	return nil
}
