package catalogs

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// A privilegeCheck says whether a role may do any of a list of things to an object. The first of its
// arguments is the object's name or OID. It answers NULL for an OID that nothing has.
type privilegeCheck func(ctx *functions.Context, who *schema.Rights, args []types.Value) (types.Value, error)

func privilegeFunctions() []functions.Function {
	return slices.Concat(
		privilegeOverloads("has_table_privilege", checkOn(schema.Relations.All(), findRelation)),
		privilegeOverloads("has_any_column_privilege", checkOn(schema.ColumnPrivileges, findAnyColumn)),
		privilegeOverloads("has_column_privilege", checkOn(schema.ColumnPrivileges, findColumn), types.Text),
		privilegeOverloads("has_column_privilege", checkOn(schema.ColumnPrivileges, findColumn), types.Int2),
		privilegeOverloads("has_sequence_privilege", checkOn(schema.Sequences.All(), findSequence)),
		privilegeOverloads("has_schema_privilege", checkOn(schema.Schemas.All(), findSchema)),
		privilegeOverloads("has_database_privilege", checkOn(schema.Databases.All(), findDatabase)),
		privilegeOverloads("has_type_privilege", checkOnPublic(schema.Usage, types.RegType)),
		privilegeOverloads("has_function_privilege", checkOn(schema.Execute, findRoutine)),
		privilegeOverloads("has_language_privilege", checkOn(schema.Usage, findLanguage)),
		privilegeOverloads("pg_has_role", hasRole),
	)
}

// privilegeOverloads returns the forms that take a role's name, its OID, or neither for the current role.
func privilegeOverloads(name string, check privilegeCheck, more ...*types.Type) (list []functions.Function) {
	ofCurrentRole := func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		return check(ctx, ctx.Rights, args)
	}
	ofGivenRole := func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		id, err := roleID(ctx, args[0])
		if err != nil && args[0].Str() != "public" {
			return types.Null, err
		}
		return check(ctx, ctx.Rights.Of(id), args[1:])
	}
	for _, object := range []*types.Type{choose(name == "pg_has_role", types.Name, types.Text), types.OID} {
		args := slices.Concat([]*types.Type{object}, more, []*types.Type{types.Text})
		list = append(list,
			describer(name, types.Bool, ofCurrentRole, args...),
			describer(name, types.Bool, ofGivenRole, append([]*types.Type{types.Name}, args...)...),
			describer(name, types.Bool, ofGivenRole, append([]*types.Type{types.OID}, args...)...),
		)
	}
	return list
}

func isName(v types.Value) bool { return v.Kind() == types.KindString }

func roleID(ctx *functions.Context, role types.Value) (schema.ID, error) {
	if !isName(role) {
		return schema.ID(role.Int()), nil
	}
	if found := ctx.Rights.Catalog.Role(role.Str()); found != nil {
		return found.ID, nil
	}
	return schema.Everyone, schema.UndefinedRole(role.Str())
}

// oidOf reads a name as a value of one of types.RegTypes.
func oidOf(ctx *functions.Context, kind *types.Type, object types.Value) (int64, error) {
	if isName(object) {
		return ctx.ObjectOID(kind, object.Str())
	}
	return object.Int(), nil
}

// eachPrivilege calls ask with each item of a list, in capitals and without its WITH ... OPTION.
func eachPrivilege(list types.Value, ask func(item string, withOption bool) (valid bool)) error {
	for item := range strings.SplitSeq(list.Str(), ",") {
		item = strings.TrimSpace(item)
		name, option, withOption := strings.Cut(strings.ToUpper(item), " WITH ")
		if withOption && option != "GRANT OPTION" && option != "ADMIN OPTION" || !ask(name, withOption) {
			return sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized privilege type: \"%s\"", item)
		}
	}
	return nil
}

func parsePrivileges(list types.Value, valid schema.Privileges) (plain, options schema.Privileges, err error) {
	err = eachPrivilege(list, func(name string, withOption bool) bool {
		privilege := schema.PrivilegeNamed(name) & valid
		*choose(withOption, &options, &plain) |= privilege
		return privilege != 0
	})
	return plain, options, err
}

// checkOn is for the objects that find returns.
func checkOn(valid schema.Privileges, find func(*functions.Context, []types.Value) (schema.Owned, error)) privilegeCheck {
	return func(ctx *functions.Context, who *schema.Rights, args []types.Value) (types.Value, error) {
		plain, options, err := parsePrivileges(args[len(args)-1], valid)
		if err != nil {
			return types.Null, err
		}
		object, err := find(ctx, args)
		if object == nil {
			return types.Null, err
		}
		return flag(who.Held(object)&plain != 0 || who.Grantable(object)&options != 0), nil
	}
}

// checkOnPublic is for the objects that everyone may use, and whose privileges cannot be changed.
func checkOnPublic(valid schema.Privileges, kind *types.Type) privilegeCheck {
	return func(ctx *functions.Context, who *schema.Rights, args []types.Value) (types.Value, error) {
		plain, _, err := parsePrivileges(args[1], valid)
		if err != nil {
			return types.Null, err
		}
		oid, err := oidOf(ctx, kind, args[0])
		object := visibleObject(ctx, schema.ID(oid))
		if err != nil || ctx.ObjectName(kind, oid) == "" && (kind != types.RegType || types.ByOID(uint32(oid)) == nil) {
			return types.Null, err
		}
		return flag(plain != 0 || who.Superuser || object != nil && who.Owns(object)), nil
	}
}

func findRelation(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	oid, err := oidOf(ctx, types.RegClass, args[0])
	if err != nil || ctx.RelationNamed(oid).Name == "" {
		return nil, err
	}
	if table, _ := ctx.Catalog.Index(schema.ID(oid)); table != nil {
		return &schema.Table{Header: table.Header, Access: schema.Access{OwnerRole: table.OwnerRole}}, nil
	}
	object, _ := visibleObject(ctx, schema.ID(oid)).(schema.Owned)
	return object, nil
}

func findRoutine(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	oid, err := oidOf(ctx, types.RegProcedure, args[0])
	routine := objectWithOID[*schema.Routine](ctx, oid)
	if routine == nil {
		return nil, err
	}
	return routine, nil
}

func findSequence(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	object, err := findRelation(ctx, args)
	if object != nil && schema.ClassOf(object) != schema.Sequences {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a sequence", object.Head().Name.Name)
	}
	return object, err
}

// findAnyColumn returns a relation that has been granted whatever any of its columns has.
func findAnyColumn(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	object, err := findRelation(ctx, args)
	if object == nil {
		return nil, err
	}
	for _, column := range object.AccessControl().ColumnACLs {
		object = schema.AsColumn(object, column.Column)
	}
	return object, nil
}

func findColumn(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	object, err := findRelation(ctx, args)
	if object == nil {
		return nil, err
	}
	columns, err := versionOf(ctx).columns(relation{object: object})
	i := slices.IndexFunc(columns, func(c schema.Column) bool {
		return isName(args[1]) && c.Name == args[1].Str() || !isName(args[1]) && int64(c.ID) == args[1].Int()
	})
	if i >= 0 {
		return schema.AsColumn(object, columns[i].ID), nil
	}
	if err == nil && isName(args[1]) {
		err = sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", args[1].Str(), object.Head().Name.Name)
	}
	return nil, err
}

func findSchema(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	var oid schema.ID
	if !isName(args[0]) {
		oid = schema.ID(args[0].Int())
	} else {
		oid = versionOf(ctx).namespaceOID(args[0].Str())
		if oid == 0 {
			return nil, schema.UndefinedSchema(args[0].Str())
		}
	}
	if namespace, ok := visibleObject(ctx, oid).(*schema.Namespace); ok {
		return namespace, nil
	}
	if namespaceName(ctx, int64(oid)) == "" {
		return nil, nil
	}
	open := choose(oid == ownTemporarySchema(ctx), schema.Schemas.All(), choose(oid < firstTemporaryNamespace, schema.Usage, 0))
	return &schema.Namespace{Access: schema.Access{ACL: schema.ACL{{Grantee: schema.Everyone, Privileges: open}}}}, nil
}

func findDatabase(ctx *functions.Context, args []types.Value) (schema.Owned, error) {
	if !isName(args[0]) {
		if database, ok := ctx.Catalog.Object(schema.ID(args[0].Int())).(*schema.Database); ok {
			return database, nil
		}
		return nil, nil
	}
	if database := ctx.Catalog.Database(args[0].Str()); database != nil {
		return database, nil
	}
	return nil, schema.UndefinedDatabase(args[0].Str())
}

func hasRole(ctx *functions.Context, who *schema.Rights, args []types.Value) (types.Value, error) {
	role, err := roleID(ctx, args[0])
	if err != nil {
		return types.Null, err
	}
	has := false
	err = eachPrivilege(args[1], func(name string, withOption bool) bool {
		switch {
		case withOption:
			has = has || who.Administers(role)
		case name == "USAGE":
			has = has || who.ActsAs(role)
		default:
			has = has || who.MayBecome(role)
		}
		return name == "USAGE" || name == "MEMBER"
	})
	return flag(has), err
}
