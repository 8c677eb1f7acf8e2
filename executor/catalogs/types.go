package catalogs

import (
	"slices"
	"sync"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func routines(prefix string) cells {
	oid := func(suffix string) types.Value { return number(procedureOID(prefix + suffix)) }
	return cells{{"typinput", oid("in")}, {"typoutput", oid("out")}, {"typreceive", oid("recv")}, {"typsend", oid("send")}}
}

func storageOf(t *types.Type) cells {
	l := t.Layout
	return cells{
		{"typlen", number(l.Length)}, {"typbyval", flag(l.ByValue)}, {"typalign", number(l.Align)}, {"typstorage", number(l.Storage)},
		{"typcategory", number(t.Category)}, {"typcollation", number(collationOf(t))},
	}
}

var builtinTypes = sync.OnceValue(func() []*types.Type {
	list := append(slices.Clone(types.Builtin()), types.TID, types.TID.Array, indexing.AnyRange, indexing.AnyMultirange)
	for _, t := range types.StandIns {
		isRowArray := t.Name[0] == '_' // which is listed with its catalog
		if types.ByOID(t.OID) == nil && !isRowArray {
			list = append(list, t)
		}
	}
	return list
})

// typeDefaults is what a row of pg_type has unless it says otherwise.
var typeDefaults = cells{
	{"typnamespace", number(catalogNamespace)}, {"typowner", bootstrapRole}, {"typtype", number('b')},
	{"typisdefined", yes}, {"typdelim", number(',')}, {"typtypmod", number(-1)},
}

func (version) addBuiltinTypes(out *rows) {
	out.common(typeDefaults)
	for _, t := range builtinTypes() {
		if t.Extension == "" {
			addBuiltinType(out, t)
		}
	}
}

func addBuiltinType(out *rows, t *types.Type) {
	row := cells{{"oid", number(t.OID)}, {"typname", text(t.Name)}, {"typispreferred", flag(t.Preferred)}}
	if t.Innermost().Category == types.CategoryPseudo || t == types.Unknown {
		row = append(row, cells{{"typtype", number('p')}, {"typcategory", number(t.Innermost().Category)}}...)
	}
	if t.Subtype != nil {
		row = append(row, cells{{"typtype", number(choose(t.Range == nil, 'r', 'm'))}}...)
	}
	if t.Array != nil {
		row = append(row, cells{{"typarray", number(t.Array.OID)}}...)
	}
	if t.Element != nil {
		row = append(row, cells{{"typelem", number(t.Element.OID)}, {"typsubscript", number(procedureOID(arraySubscripts))}}...)
	} else if t == types.Name {
		row = append(row, cells{{"typelem", number(types.Char.OID)}}...)
	}
	out.add(storageOf(t), routines(t.RoutinePrefix), row)
}

func (version) addRanges(out *rows) {
	for _, t := range builtinTypes() {
		if t.Range != nil {
			out.add(cells{{"rngtypid", number(t.Range.OID)}, {"rngsubtype", number(t.Subtype.OID)}, {"rngmultitypid", number(t.OID)}})
		}
	}
}

// addUserType adds the type that an object defines, if any, and its array.
func (v version) addUserType(out *rows, object schema.Object) {
	head := object.Head()
	array := schema.ArrayOf(head.ID)
	like := types.AnyRecord
	var details cells
	var collation schema.ID
	switch object := object.(type) {
	case *schema.Extension:
		out.common(typeDefaults)
		out.common(cells{{"typnamespace", v.namespaceOf(object)}})
		for _, t := range object.Types() {
			addBuiltinType(out, t)
		}
		return
	case *schema.Enum:
		array = object.Array
		like = object.Type
		details = append(routines("enum_"), cells{{"typtype", number('e')}}...)
	case *schema.Domain:
		like = object.Value.Type.Type
		details = v.domainDetails(object)
		collation = columnCollation(&object.Value)
	case *schema.Composite, *schema.Table, *schema.View:
		if composite, ok := object.(*schema.Composite); ok {
			array = composite.Array
		}
		details = cells{{"typtype", number('c')}, {"typcategory", number('C')}, {"typrelid", number(head.ID)}}
		details = append(details, routines("record_")...)
	default:
		return
	}
	out.common(typeDefaults)
	out.common(cells{{"typnamespace", v.namespaceOf(object)}, {"typowner", v.owner(object)}})
	out.add(storageOf(like), details, cells{
		{"oid", number(head.ID)}, {"typname", text(head.Name.Name)}, {"typarray", number(array)}, {"typcollation", number(collation)},
	})
	out.add(routines("array_"), cells{
		{"oid", number(array)}, {"typname", text(v.arrayName(head))}, {"typelem", number(head.ID)}, {"typcategory", number('A')},
		{"typlen", number(-1)}, {"typalign", number(choose(like.Layout.Align == 'd', 'd', 'i'))}, {"typstorage", number('x')},
		{"typcollation", number(collation)}, {"typsubscript", number(procedureOID(arraySubscripts))},
	})
}

// arrayName puts an underscore before a type's name and, if that is taken or too long, its OID after.
func (v version) arrayName(element schema.Header) string {
	name := "_" + element.Name.Name
	if len(name) <= types.MaxNameSize && v.catalog.Lookup(element.Sibling(name)) == nil {
		return name
	}
	return nameWithOID(name, element.ID)
}

func (v version) domainDetails(domain *schema.Domain) cells {
	base := &domain.Value
	details := append(routines(base.Type.RoutinePrefix), cells{
		{"typinput", number(procedureOID("domain_in"))}, {"typreceive", number(procedureOID("domain_recv"))},
		{"typtype", number('d')}, {"typbasetype", number(typeOID(base))}, {"typtypmod", number(modifierOf(base))},
		{"typnotnull", flag(base.NotNull)},
		{"typndims", number(choose(base.Domain == 0 && base.Type.Element != nil, 1, 0))},
	}...)
	if base.Default == "" {
		return details
	}
	ctx := &functions.Context{Catalog: v.catalog, Database: v.database, SearchPath: []string{schema.Public}}
	written, _ := writerFor(ctx, false).Default(domain, base) // pg_get_expr reports any error
	return append(details, cells{{"typdefaultbin", nodeTree(defaultTree, domain.ID, 0)}, {"typdefault", types.NullIfEmpty(written)}}...)
}

func (v version) addLabels(out *rows, enum *schema.Enum) {
	first := v.catalog.PartOIDs(enum).FirstLabel
	for i, label := range enum.Labels {
		out.add(cells{
			{"oid", number(first + schema.ID(i))}, {"enumtypid", number(enum.ID)},
			{"enumsortorder", types.NewFloat(float64(i + 1))}, {"enumlabel", text(label.Text)},
		})
	}
}
