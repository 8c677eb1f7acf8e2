package indexing

import (
	"cmp"
	"strings"

	"github.com/eddydb/eddy/planner/indexing/terms"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/sql/types"
)

// OperatorClass is a row of pg_opclass.
type OperatorClass struct {
	Name    string
	Type    *types.Type
	Default bool
	// Extension is the one without which the class does not exist, or "".
	Extension string
	// Options are those that a key may give it. They tune PostgreSQL's own structures, and are only remembered.
	Options map[string]reloptions.Parameter

	// strategy is nil in a B-tree.
	strategy func(terms.Column) terms.Strategy
	// isScalar is set if it holds whole values, and isSpatial if it is searched by spans for more than comparisons.
	isScalar, isSpatial bool
}

// classList is the classes of a method.
type classList []OperatorClass

// add adds a class for the type with a name.
func (l *classList) add(name, typeName string, class OperatorClass) {
	class.Name = name
	class.Type = typeNamed(typeName)
	*l = append(*l, class)
}

// addEach adds a class for each of a list of types. The type's name, or one before a colon, replaces the star in a pattern.
func (l *classList) addEach(pattern, typeNames string, class OperatorClass) {
	for entry := range strings.FieldsSeq(typeNames) {
		short, typeName, differs := strings.Cut(entry, ":")
		if !differs {
			typeName = short
		}
		l.add(strings.Replace(pattern, "*", short, 1), typeName, class)
	}
}

// AnyRange and AnyMultirange are pseudo-types that only operator classes take.
var (
	AnyRange      = types.Define(types.Type{OID: 3831, Name: "anyrange", Category: types.CategoryPseudo})
	AnyMultirange = types.Define(types.Type{OID: 4537, Name: "anymultirange", Category: types.CategoryPseudo})
)

func typeNamed(name string) *types.Type {
	placeholders := map[string]*types.Type{AnyRange.Name: AnyRange, AnyMultirange.Name: AnyMultirange}
	t := cmp.Or(types.ByName(name), types.OfExtension(name), placeholders[name])
	if t == nil {
		panic("indexing: an operator class is for the unknown type " + name)
	}
	return t
}

// commonScalars are the types for which each method has a class.
const commonScalars = "date float4 float8 int2 int4 int8 interval macaddr macaddr8 numeric oid time timestamp timestamptz timetz uuid "

var (
	scalarClass  = OperatorClass{Default: true, strategy: terms.Scalar, isScalar: true}
	rangeClass   = OperatorClass{Default: true, strategy: terms.Ranges, isSpatial: true}
	networkClass = OperatorClass{Default: true, strategy: terms.Networks, isSpatial: true}
	treeClass    = OperatorClass{Default: true, strategy: terms.Trees, isSpatial: true}
	pointClass   = OperatorClass{Default: true, strategy: terms.Points, isSpatial: true}
)

func (c OperatorClass) in(extension string) OperatorClass {
	c.Extension = extension
	return c
}

func (c OperatorClass) notDefault() OperatorClass {
	c.Default = false
	return c
}

func (c OperatorClass) taking(options map[string]reloptions.Parameter) OperatorClass {
	c.Options = options
	return c
}

func classOf(strategy func(terms.Column) terms.Strategy) OperatorClass {
	return OperatorClass{Default: true, strategy: strategy}
}

func ginClasses() (l classList) {
	l.add("array_ops", "anyarray", classOf(terms.Array))
	l.add("jsonb_ops", "jsonb", classOf(terms.JSONB))
	l.add("jsonb_path_ops", "jsonb", classOf(terms.JSONBPaths).notDefault())
	l.add("tsvector_ops", "tsvector", classOf(terms.Lexemes))
	const scalars = commonScalars + "bit bool bpchar bytea char cidr enum:anyenum inet money name text varbit varchar"
	l.addEach("*_ops", scalars, scalarClass.in("btree_gin"))
	l.add("gin_hstore_ops", "hstore", classOf(terms.Pairs).in("hstore"))
	l.add("gin_trgm_ops", "text", classOf(terms.Trigrams).notDefault().in("pg_trgm"))
	return l
}

func gistClasses() (l classList) {
	l.add("inet_ops", "inet", networkClass.notDefault())
	l.add("multirange_ops", "anymultirange", rangeClass)
	l.add("point_ops", "point", pointClass)
	l.add("range_ops", "anyrange", rangeClass)
	l.add("tsvector_ops", "tsvector", classOf(terms.Lexemes).taking(reloptions.Signature))
	const scalars = commonScalars + "bit bool bpchar bytea cash:money cidr enum:anyenum inet text vbit:varbit"
	l.addEach("gist_*_ops", scalars, scalarClass.in("btree_gist"))
	l.add("gist_hstore_ops", "hstore", classOf(terms.Pairs).taking(reloptions.Signature).in("hstore"))
	l.add("gist_trgm_ops", "text", classOf(terms.Trigrams).taking(reloptions.Signature).notDefault().in("pg_trgm"))
	l.add("gist_ltree_ops", "ltree", treeClass.taking(reloptions.Signature).in("ltree"))
	l.add("gist__ltree_ops", "_ltree", classOf(terms.Trees).taking(reloptions.Signature).in("ltree"))
	return l
}

func spgistClasses() (l classList) {
	l.add("inet_ops", "inet", networkClass)
	l.add("kd_point_ops", "point", pointClass.notDefault())
	l.add("quad_point_ops", "point", pointClass)
	l.add("range_ops", "anyrange", rangeClass)
	l.add("text_ops", "text", scalarClass)
	return l
}

func brinClasses() (l classList) {
	const measurable, strings = commonScalars + "pg_lsn ", "bpchar bytea char name text "
	l.addEach("*_minmax_ops", measurable+strings+"bit varbit", scalarClass)
	l.addEach("*_minmax_multi_ops", measurable+"inet", scalarClass.notDefault().taking(reloptions.MinMaxMulti))
	l.addEach("*_bloom_ops", measurable+strings+"inet", scalarClass.notDefault().taking(reloptions.Bloom))
	l.add("inet_minmax_ops", "inet", scalarClass.notDefault())
	l.add("inet_inclusion_ops", "inet", networkClass)
	l.add("range_inclusion_ops", "anyrange", rangeClass)
	return l
}
