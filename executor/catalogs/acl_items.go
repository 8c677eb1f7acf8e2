package catalogs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func aclFunctions() []functions.Function {
	grantColumns := parseColumns("grantor:oid grantee:oid privilege_type:text is_grantable:bool")
	return []functions.Function{
		describer("acldefault", types.ACLItem.Array, defaultACL, types.Char, types.OID),
		describer("makeaclitem", types.ACLItem, makeACLItem, types.OID, types.OID, types.Text, types.Bool),
		tableFunction("aclexplode", explodeACL, grantColumns, types.ACLItem.Array),
	}
}

var (
	plainRoleName = regexp.MustCompile(`^\w+$`)
	aclItemForm   = regexp.MustCompile(`^(\w*|"(?:[^"]|"")*")=((?:[` + schema.PrivilegeLetters + `]\*?)*)/(\w+|"(?:[^"]|"")*")$`)
)

// aclName writes a role as an aclitem does.
func (v version) aclName(id schema.ID) string {
	switch role := v.catalog.RoleByID(id); {
	case id == schema.Everyone:
		return ""
	case role == nil:
		return strconv.FormatUint(uint64(id), 10)
	case plainRoleName.MatchString(role.Name.Name):
		return role.Name.Name
	default:
		return `"` + strings.ReplaceAll(role.Name.Name, `"`, `""`) + `"`
	}
}

// aclRole undoes aclName.
func (v version) aclRole(name string) (schema.ID, error) {
	if strings.HasPrefix(name, `"`) {
		name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	if role := v.catalog.Role(name); role != nil {
		return role.ID, nil
	}
	if name != "" {
		return 0, schema.UndefinedRole(name)
	}
	return schema.Everyone, nil
}

func (v version) aclItems(acl schema.ACL) types.Value {
	items := make([]types.Value, len(acl))
	for i, grant := range acl {
		letters := ""
		for bit, letter := range schema.PrivilegeLetters {
			if grant.Privileges&(1<<bit) != 0 {
				letters += string(letter) + choose(grant.Options&(1<<bit) != 0, "*", "")
			}
		}
		items[i] = text(v.aclName(grant.Grantee) + "=" + letters + "/" + v.aclName(grant.Grantor))
	}
	return types.NewArray(items)
}

func makeACLItem(ctx *functions.Context, args []types.Value) (types.Value, error) {
	privileges, _, err := parsePrivileges(args[2], ^schema.Privileges(0))
	grant := schema.Grant{Grantee: schema.ID(args[0].Int()), Grantor: schema.ID(args[1].Int()), Privileges: privileges}
	grant.Options = choose(args[3].Bool(), privileges, 0)
	return versionOf(ctx).aclItems(schema.ACL{grant}).List().Items[0], err
}

// defaultGrants has what PUBLIC and the owner may do with a new object, by acldefault's letter for its kind.
var defaultGrants = map[int64][2]string{
	'c': {}, 'r': {"", "arwdDxt"}, 's': {"", "rwU"}, 'd': {"Tc", "CTc"}, 'f': {"X", "X"}, 'l': {"U", "U"}, 'L': {"", "rw"},
	'n': {"", "UC"}, 'p': {"", "sA"}, 't': {"", "C"}, 'F': {"", "U"}, 'S': {"", "U"}, 'T': {"U", "U"},
}

func defaultACL(ctx *functions.Context, args []types.Value) (types.Value, error) {
	grants, known := defaultGrants[args[0].Int()]
	if !known {
		return types.Null, sqlerr.New(sqlerr.InternalError, "unrecognized object type abbreviation: %c", rune(args[0].Int()))
	}
	var items []types.Value
	owner := versionOf(ctx).aclName(schema.ID(args[1].Int()))
	for i, grantee := range []string{"", owner} {
		if grants[i] != "" {
			items = append(items, text(grantee+"="+grants[i]+"/"+owner))
		}
	}
	return types.NewArray(items), nil
}

func explodeACL(ctx *functions.Context, args []types.Value, emit func([]types.Value) error) error {
	v := versionOf(ctx)
	for _, item := range args[0].List().Items {
		if item.IsNull() {
			return sqlerr.New(sqlerr.NullValueNotAllowed, "ACL arrays must not contain null values")
		}
		parts := aclItemForm.FindStringSubmatch(item.Str())
		if parts == nil {
			return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type aclitem: \"%s\"", item.Str())
		}
		grantee, err := v.aclRole(parts[1])
		if err != nil {
			return err
		}
		grantor, err := v.aclRole(parts[3])
		if err != nil {
			return err
		}
		for bit, letter := range schema.PrivilegeLetters {
			if !strings.ContainsRune(parts[2], letter) {
				continue
			}
			grantable := strings.Contains(parts[2], string(letter)+"*")
			if err := emit([]types.Value{number(grantor), number(grantee), text(schema.PrivilegeNames[bit]), flag(grantable)}); err != nil {
				return err
			}
		}
	}
	return nil
}
