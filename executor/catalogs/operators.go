package catalogs

import (
	"cmp"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// operandOIDs returns 0 for the left operand of a prefix operator.
func operandOIDs(o *schema.Operator) (left, right schema.ID) {
	oids := inputOIDs(o)
	if len(oids) == 1 {
		return 0, oids[0]
	}
	return oids[0], oids[1]
}

func (v version) addOperator(out *rows, o *schema.Operator) {
	left, right := operandOIDs(o)
	out.add(cells{
		{"oid", number(o.ID)}, {"oprname", text(o.Name.Name)}, {"oprnamespace", v.namespaceOf(o)}, {"oprowner", v.owner(o)},
		{"oprkind", number(choose(left == 0, 'l', 'b'))}, {"oprleft", number(left)}, {"oprright", number(right)},
		{"oprresult", number(declaredOID(o.Result))}, {"oprcode", referredOID(o.Function)},
		{"oprcom", referredOID(o.Commutator)}, {"oprnegate", referredOID(o.Negator)},
		{"oprrest", number(procedureOID(o.Restrict))}, {"oprjoin", number(procedureOID(o.Join))},
		{"oprcanmerge", flag(o.Merges)}, {"oprcanhash", flag(o.Hashes)},
	})
}

func (version) addBuiltinCasts(out *rows) { addCastsOf(out, "") }

// addCastsOf adds the built-in casts of an extension, or those of none.
func addCastsOf(out *rows, extension string) {
	for i, cast := range functions.Builtin().Casts() {
		if cmp.Or(cast.From.Extension, cast.To.Extension) != extension {
			continue
		}
		out.add(cells{
			{"oid", number(firstCast + schema.ID(i))}, {"castsource", number(cast.From.OID)}, {"casttarget", number(cast.To.OID)},
			{"castcontext", number("iae"[cast.Coercion])}, {"castmethod", number(choose(cast.Convert == nil, 'b', 'f'))},
		})
	}
}

func (v version) addCasts(out *rows, object schema.Object) {
	switch object := object.(type) {
	case *schema.Cast:
		v.addCast(out, object)
	case *schema.Extension:
		addCastsOf(out, object.Name.Name)
	}
}

func (version) addCast(out *rows, c *schema.Cast) {
	out.add(cells{
		{"oid", number(c.ID)}, {"castsource", number(declaredOID(c.Source))}, {"casttarget", number(declaredOID(c.Target))},
		{"castfunc", referredOID(c.Function)}, {"castcontext", number(c.Context[0])}, {"castmethod", number(c.Method[0])},
	})
}
