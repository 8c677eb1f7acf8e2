package catalogs

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// aggregateSource is the prosrc of a user's aggregate.
const aggregateSource = "aggregate_dummy"

// declaredOID returns that of a type's domain, if it has one.
func declaredOID(t schema.DeclaredType) schema.ID {
	if t.Type.Type == nil {
		return 0
	}
	return cmp.Or(t.Domain, schema.ID(t.Type.OID))
}

// inputOIDs returns the types that tell a routine or an operator from others of its name.
func inputOIDs(object schema.Object) (oids []schema.ID) {
	if operator, ok := object.(*schema.Operator); ok {
		for _, t := range operator.Operands {
			oids = append(oids, declaredOID(t))
		}
		return oids
	}
	for _, p := range object.(*schema.Routine).Parameters {
		if p.Mode.IsInput() {
			oids = append(oids, declaredOID(p.DeclaredType))
		}
	}
	return oids
}

func (v version) addRoutine(out *rows, r *schema.Routine) {
	inputs := inputOIDs(r)
	var settings []types.Value
	for _, setting := range r.Settings {
		settings = append(settings, text(setting.Name+"="+setting.Value))
	}
	out.add(cells{
		{"oid", number(r.ID)}, {"proname", text(r.Name.Name)}, {"pronamespace", v.namespaceOf(r)},
		{"proowner", v.owner(r)}, {"proacl", v.acl(r)},
		{"prolang", number(languageNamed(r.Language).oid)}, {"prosrc", text(choose(r.Aggregation != nil, aggregateSource, r.Body))},
		{"prosqlbody", choose(r.Standard != nil, nodeTree(bodyTree, r.ID, 0), types.Null)},
		{"procost", types.NewFloat(float64(r.Cost))}, {"prorows", types.NewFloat(float64(r.Rows))},
		{"prokind", number(r.Kind[0])}, {"provolatile", number(r.Volatility[0])}, {"proparallel", number(r.Parallel[0])},
		{"prosecdef", flag(r.SecurityDefiner)}, {"proleakproof", flag(r.Leakproof)}, {"proisstrict", flag(r.Strict)},
		{"prorettype", number(declaredOID(r.Result))}, {"proretset", flag(r.ReturnsSet)}, {"proconfig", arrayOrNull(settings)},
		{"pronargs", number(len(inputs))}, {"proargtypes", types.NewVector(numbers(inputs))},
	}, parameterDetails(r))
}

// parameterDetails leaves NULL the arrays that would say nothing.
func parameterDetails(r *schema.Routine) cells {
	var oids, modes, names []types.Value
	var variadic schema.ID
	defaults := 0
	for _, p := range r.Parameters {
		oids = append(oids, number(declaredOID(p.DeclaredType)))
		modes = append(modes, number(p.Mode[0]))
		names = append(names, text(p.Name))
		if p.Default != nil {
			defaults++
		}
		if p.Mode == schema.Variadic {
			variadic = variadicElement(p.DeclaredType)
		}
	}
	hasModes := slices.ContainsFunc(r.Parameters, func(p schema.Parameter) bool { return p.Mode != schema.In })
	hasNames := slices.ContainsFunc(r.Parameters, func(p schema.Parameter) bool { return p.Name != "" })
	return cells{
		{"proallargtypes", arrayOrNull(choose(hasModes, oids, nil))}, {"proargmodes", arrayOrNull(choose(hasModes, modes, nil))},
		{"proargnames", arrayOrNull(choose(hasNames, names, nil))}, {"provariadic", number(variadic)},
		{"pronargdefaults", number(defaults)}, {"proargdefaults", choose(defaults > 0, nodeTree(parametersTree, r.ID, 0), types.Null)},
	}
}

func variadicElement(array schema.DeclaredType) schema.ID {
	switch array.Type.Type {
	case types.AnyArray:
		return schema.ID(types.AnyElement.OID)
	case types.AnyCompatibleArray:
		return schema.ID(types.AnyCompatible.OID)
	}
	domain, _ := array.Domain.Element()
	return cmp.Or(domain, schema.ID(array.Type.Innermost().OID))
}

// addAggregate lists only users' aggregates. The built-in ones are not made of functions.
func (version) addAggregate(out *rows, r *schema.Routine) {
	a := r.Aggregation
	if a == nil {
		return
	}
	moving := cmp.Or(a.Moving, &schema.AggregateMode{FinalModify: schema.ReadOnly})
	out.add(modeDetails("agg", &a.Plain), modeDetails("aggm", moving), cells{
		{"aggfnoid", number(r.ID)}, {"aggkind", number('n')}, {"aggminvtransfn", referredOID(moving.Inverse)},
		{"aggcombinefn", referredOID(a.Combine)}, {"aggsortop", referredOID(a.SortOperator)},
	})
}

func modeDetails(prefix string, mode *schema.AggregateMode) cells {
	initial := types.Null
	if mode.Initial != nil {
		initial = text(*mode.Initial)
	}
	return cells{
		{prefix + "transtype", number(declaredOID(mode.State))}, {prefix + "transspace", number(mode.Space)}, {prefix + "initval", initial},
		{prefix + "transfn", referredOID(mode.Transition)}, {prefix + "finalfn", referredOID(mode.Final)},
		{prefix + "finalextra", flag(mode.FinalExtra)}, {prefix + "finalmodify", number(mode.FinalModify[0])},
	}
}
