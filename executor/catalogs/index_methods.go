package catalogs

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const (
	heapMethod schema.ID = 2
	// An operator class, and its family, have this OID plus their place in operatorClasses.
	firstOperatorClass = 11000
)

func (version) addMethods(out *rows) {
	add := func(oid types.Value, name string, kind rune, handler string) {
		out.add(cells{{"oid", oid}, {"amname", text(name)}, {"amtype", number(kind)}, {"amhandler", number(procedureOID(handler))}})
	}
	add(number(heapMethod), "heap", 't', heapHandler)
	for _, m := range indexing.Methods {
		add(number(m.OID), m.Name, 'i', m.Handler)
	}
}

type operatorClass struct {
	indexing.OperatorClass
	method *indexing.Method
}

var operatorClasses = sync.OnceValue(func() (all []operatorClass) {
	for _, method := range indexing.Methods {
		for _, class := range method.Classes() {
			all = append(all, operatorClass{class, method})
		}
	}
	return all
})

func operatorClassOf(index *schema.Index, key schema.IndexColumn, t *types.Type) int {
	method := indexing.MethodOf(index)
	name := cmp.Or(key.Class, method.DefaultClass(t))
	isWanted := func(c operatorClass) bool { return c.method == method && c.Name == name }
	return firstOperatorClass + slices.IndexFunc(operatorClasses(), isWanted)
}

// extensionClasses yields the operator classes of an extension, or for "" the others, with their OIDs.
func extensionClasses(name string) iter.Seq2[schema.ID, operatorClass] {
	return func(yield func(schema.ID, operatorClass) bool) {
		for i, class := range operatorClasses() {
			if class.Extension == name && !yield(schema.ID(firstOperatorClass+i), class) {
				return
			}
		}
	}
}

// classFiller adds the rows for the classes of an extension, or of none, which are in a schema and have an owner.
type classFiller func(out *rows, extension string, namespace, owner types.Value)

func (fill classFiller) builtin(_ version, out *rows) {
	fill(out, "", number(catalogNamespace), bootstrapRole)
}

func (fill classFiller) installed(v version, out *rows, object schema.Object) {
	if e, ok := object.(*schema.Extension); ok {
		fill(out, e.Name.Name, v.namespaceOf(e), v.owner(e))
	}
}

func addOperatorClasses(out *rows, extension string, namespace, owner types.Value) {
	for oid, class := range extensionClasses(extension) {
		out.add(cells{
			{"oid", number(oid)}, {"opcname", text(class.Name)}, {"opcfamily", number(oid)}, {"opcnamespace", namespace},
			{"opcowner", owner},
			{"opcmethod", number(class.method.OID)}, {"opcintype", number(class.Type.OID)}, {"opcdefault", flag(class.Default)},
		})
	}
}

func addOperatorFamilies(out *rows, extension string, namespace, owner types.Value) {
	for oid, class := range extensionClasses(extension) {
		out.add(cells{
			{"oid", number(oid)}, {"opfname", text(class.Name)}, {"opfnamespace", namespace}, {"opfowner", owner},
			{"opfmethod", number(class.method.OID)},
		})
	}
}

// classIsVisible serves families too, as each has the OID of its one class.
func classIsVisible(ctx *functions.Context, args []types.Value) (types.Value, error) {
	i := args[0].Int() - firstOperatorClass
	if i < 0 || i >= int64(len(operatorClasses())) {
		return types.Null, nil
	}
	extension := operatorClasses()[i].Extension
	if extension != "" && ctx.Catalog.Extension(ctx.Database, extension) == nil {
		return types.Null, nil
	}
	return flag(ctx.ExtensionQualifier(extension) == ""), nil
}

// describeClass names a class that exists, or its family.
func describeClass(ctx *functions.Context, oid schema.ID) string {
	class := operatorClasses()[oid-firstOperatorClass]
	return ctx.ExtensionQualifier(class.Extension) + class.Name + " for access method " + class.method.Name
}

// upkeepFunctions do work that PostgreSQL's indexes put off. Eddy's put none off, so each only checks its index and reports no pages.
func upkeepFunctions() []functions.Function {
	upkeep := func(name string, method *indexing.Method, result *types.Type, more ...*types.Type) functions.Function {
		f := describer(name, result, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			if err := checkUpkeep(ctx, method, args); err != nil {
				return types.Null, err
			}
			return choose(result == types.Void, text(""), number(0)), nil
		}, append([]*types.Type{types.RegClass}, more...)...)
		f.Volatility = functions.Volatile
		return f
	}
	return []functions.Function{
		upkeep("gin_clean_pending_list", indexing.GIN, types.Int8),
		upkeep("brin_summarize_new_values", indexing.BRIN, types.Int4),
		upkeep("brin_summarize_range", indexing.BRIN, types.Int4, types.Int8),
		upkeep("brin_desummarize_range", indexing.BRIN, types.Void, types.Int8),
	}
}

func checkUpkeep(ctx *functions.Context, method *indexing.Method, args []types.Value) error {
	name := ctx.RelationNamed(args[0].Int()).Name
	table, index := visibleIndex(ctx, schema.ID(args[0].Int()))
	switch {
	case len(args) > 1 && (args[1].Int() < 0 || args[1].Int() > math.MaxUint32):
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "block number out of range: %d", args[1].Int())
	case table == nil:
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", name)
	case indexing.MethodOf(index) != method:
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a %s index", name, strings.ToUpper(method.Name))
	}
	return nil
}
