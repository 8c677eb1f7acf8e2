package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/types"
)

// Renumbering gives the IDs of one database's objects in its copy.
type Renumbering map[ID]ID

// Of returns what an ID, or the OID of an array type, is in the copy. That of a role or of anything built in stays.
func (r Renumbering) Of(id ID) ID {
	if element, isArray := id.Element(); isArray {
		return ArrayOf(r.Of(element))
	}
	return cmp.Or(r[id], id)
}

// IDsIn returns every ID that a definition holds, its own too.
func IDsIn(object Object) (ids []ID) {
	copyDefinition(reflect.ValueOf(object), func(id ID) ID {
		ids = append(ids, id)
		return id
	})
	return ids
}

// Apply returns a copy of an object with the new IDs. It leaves the literals in stored text, whose types it cannot know.
func (r Renumbering) Apply(object Object) Object {
	return copyDefinition(reflect.ValueOf(object), r.Of).Interface().(Object)
}

// nameByID matches how stored text names a user's type or routine.
var nameByID = regexp.MustCompile(Internal + `\."\d+"`)

// copyDefinition copies any part of a definition, with other IDs. It goes by the Go types, so that no new field can be forgotten.
func copyDefinition(v reflect.Value, renumber func(ID) ID) reflect.Value {
	switch part := v.Interface().(type) {
	case ID:
		return reflect.ValueOf(renumber(part))
	case *types.Type:
		return reflect.ValueOf(renumberType(part, renumber))
	case types.Collation:
		if id := ID(part.ID()); id != 0 {
			return reflect.ValueOf(types.NewCollation(fmt.Sprint(renumber(id)), part.Rules()))
		}
	case BoundText:
		part.Uses = renumberCalls(part.Uses, renumber)
		v = reflect.ValueOf(part)
	case string:
		return reflect.ValueOf(nameByID.ReplaceAllStringFunc(part, func(name string) string {
			id, _ := strconv.Atoi(strings.Trim(name[len(Internal)+1:], `"`)) // it has matched
			return fmt.Sprintf(`%s."%d"`, Internal, renumber(ID(id)))
		}))
	}
	duplicate := reflect.New(v.Type()).Elem()
	duplicate.Set(v)
	switch {
	case v.IsZero():
	case v.Kind() == reflect.Pointer:
		duplicate.Set(reflect.New(v.Type().Elem()))
		duplicate.Elem().Set(copyDefinition(v.Elem(), renumber))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if duplicate.Field(i).CanSet() {
				duplicate.Field(i).Set(copyDefinition(v.Field(i), renumber))
			}
		}
	case v.Kind() == reflect.Slice:
		duplicate.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			duplicate.Index(i).Set(copyDefinition(v.Index(i), renumber))
		}
	case v.Kind() == reflect.Map:
		duplicate.Set(reflect.MakeMap(v.Type()))
		for key, value := range v.Seq2() {
			duplicate.SetMapIndex(copyDefinition(key, renumber), copyDefinition(value, renumber))
		}
	}
	return duplicate
}

// quotedOrNumber matches the parts of a call's key in Uses, where a number outside quotes is the type of an argument.
var quotedOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d+`)

// renumberCalls returns a BoundText's Uses with other keys for its calls.
func renumberCalls(uses map[string]ID, renumber func(ID) ID) map[string]ID {
	renumbered := map[string]ID{}
	for key, id := range uses {
		if strings.HasPrefix(key, "[") {
			key = quotedOrNumber.ReplaceAllStringFunc(key, func(part string) string {
				if oid, err := strconv.ParseUint(part, 10, 32); err == nil {
					return fmt.Sprint(renumber(ID(oid)))
				}
				return part
			})
		}
		renumbered[key] = id
	}
	return renumbered
}

// renumberType returns a type as it is before a catalog has linked it: an enum has no labels yet.
func renumberType(t *types.Type, renumber func(ID) ID) *types.Type {
	if t == nil || !t.Innermost().IsUserDefined() && t.Innermost().Fields == nil {
		return t
	}
	if t.Element != nil {
		return renumberType(t.Element, renumber).Array
	}
	oid := uint32(renumber(ID(t.OID)))
	arrayOID := uint32(renumber(ID(t.Array.OID)))
	if t.IsEnum() {
		return types.NewEnum(oid, arrayOID, t.Name, t.SQLName, nil)
	}
	fields := copyDefinition(reflect.ValueOf(t.Fields), renumber).Interface().([]types.Field)
	if t.IsAnonymous() {
		return types.RecordOf(fields)
	}
	return types.NamedRecord(oid, arrayOID, t.Name, t.SQLName, fields)
}
