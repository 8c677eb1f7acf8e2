package planner

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxDomainChecks bounds the constraints that one value must pass, those of the domains
// that its domain is based on or casts to included.
const maxDomainChecks = 1000

// domains returns a domain and those that it is based on, innermost first. It returns none for 0.
func (b *binder) domains(id schema.ID) (chain []*schema.Domain) {
	for domain, ok := b.Catalog.Object(id).(*schema.Domain); ok; domain, ok = b.Catalog.Object(domain.Value.Domain).(*schema.Domain) {
		chain = append(chain, domain)
	}
	slices.Reverse(chain)
	return chain
}

// inDomain returns e, which has the base type of a domain, as a value that has passed its
// constraints and those of the domains of its items and fields. The domain may be 0.
func (b *binder) inDomain(e *plan.Expr, id schema.ID) (*plan.Expr, error) {
	chain := b.domains(id)
	if id == 0 && !b.holdsDomains(e.Type) {
		return e, nil
	}
	b.domainDepth++
	if b.domainDepth == 1 {
		b.domainChecks = 0
	}
	defer func() { b.domainDepth-- }()
	collation := b.domainCollation(id)
	checked, err := b.sharing(e, func(value *plan.Expr) (*plan.Expr, error) {
		if chain == nil {
			return b.withCheckedParts(value, id)
		}
		result, err := b.withCheckedParts(value, chain[0].Value.Domain)
		if err != nil {
			return nil, err
		}
		name := schema.TypeName(chain[len(chain)-1].Name)
		if slices.ContainsFunc(chain, func(domain *schema.Domain) bool { return domain.Value.NotNull }) {
			result = guarded(result, isNotNull(value), sqlerr.New(sqlerr.NotNullViolation, "domain %s does not allow null values", name))
		}
		for _, domain := range chain {
			// VALUE has the collation of the base type, not that of the domain.
			checkedValue := collated(value, plan.Collation{Name: cmp.Or(b.domainCollation(domain.Value.Domain), value.Type.Collation())})
			for _, check := range domain.Checks {
				b.domainChecks++
				if b.domainChecks > maxDomainChecks {
					return nil, sqlerr.New(sqlerr.StatementTooComplex, "domain %s has more than %d constraints, or refers to itself", name, maxDomainChecks)
				}
				holds, err := b.recallCondition(check.Expression, domain.Row(), []*plan.Expr{checkedValue}, "CHECK")
				if err != nil {
					return nil, err
				}
				violation := sqlerr.New(sqlerr.CheckViolation, "value for domain %s violates check constraint \"%s\"", name, check.Name)
				violation.Schema = domain.Schema
				violation.Constraint = check.Name
				result = guarded(result, holds, violation)
			}
		}
		return result, nil
	})
	if err == nil {
		checked.Modifier = e.Modifier
		checked.Domain = id
		checked.Collation = cmp.Or(plan.Collation{Name: collation}, checked.Collation)
	}
	return checked, err
}

// fieldDomains returns the Domain of each field of a composite type, and nil for any other.
func (b *binder) fieldDomains(t *types.Type) (ids []schema.ID) {
	if t.IsComposite() {
		if composite, ok := b.Catalog.Object(schema.ID(t.Innermost().OID)).(*schema.Composite); ok {
			for _, column := range composite.Columns {
				ids = append(ids, column.Domain)
			}
		}
	}
	return ids
}

// holdsDomains reports whether a composite type, or its array, has a domain at any depth.
func (b *binder) holdsDomains(t *types.Type) bool {
	for i, id := range b.fieldDomains(t) {
		if id != 0 || b.holdsDomains(t.Innermost().Fields[i].Type.Type) {
			return true
		}
	}
	return false
}

// withCheckedParts returns a copy of a value, which may be evaluated many times, that fails
// if an item or a field is not in its domain. array is 0 or the ArrayOf the items' domain.
func (b *binder) withCheckedParts(value *plan.Expr, array schema.ID) (*plan.Expr, error) {
	result := plan.NewExpr(plan.Relabel, value.Type, value)
	if array == 0 && !b.holdsDomains(value.Type) {
		return result, nil
	}
	if isArray(value) {
		domain, _ := array.Element()
		failing, err := b.checkItems(value, domain)
		return callOf(firstOf(value.Type), value, failing), err
	}
	parts := []*plan.Expr{value}
	for i, id := range b.fieldDomains(value.Type) {
		field, err := b.inDomain(fieldAt(value, i), id)
		if err != nil {
			return nil, err
		}
		parts = append(parts, field)
	}
	return plan.NewExpr(plan.Case, value.Type, isNotNull(value), callOf(firstOf(value.Type), parts...), result), nil
}

// checkItems returns a subquery that reads all of an array's items as values of a domain.
func (b *binder) checkItems(array *plan.Expr, domain schema.ID) (*plan.Expr, error) {
	item := b.newColumn(array.Type.Element, array.Modifier, origin{})
	checked, err := b.inDomain(item, domain)
	if err != nil {
		return nil, err
	}
	items := &functions.Function{Name: "unnest", Result: item.Type, Generator: func(_ *functions.Context, args []types.Value, emit func(types.Value) error) error {
		for _, v := range args[0].List().Items {
			if err := emit(v); err != nil {
				return err
			}
		}
		return nil
	}}
	e := plan.NewExpr(plan.Exists, types.Bool)
	e.Query = &plan.Filter{
		Input:      &plan.Generate{Columns: []plan.Column{item.Column}, Calls: []*plan.Expr{callOf(items, array)}},
		Conditions: []*plan.Expr{callOf(firstOf(types.Bool), plan.NewConst(types.Bool, types.NewBool(false)), checked)},
	}
	return e, nil
}

// checkedRecord returns the checks of a record that a function has made: by its type, or by
// the domains that a query gives its fields.
func (b *binder) checkedRecord(record *plan.Expr, domains []schema.ID) (checks []*plan.Expr, _ error) {
	if b.holdsDomains(record.Type) {
		check, err := b.inDomain(record, 0)
		return []*plan.Expr{check}, err
	}
	for i, id := range domains {
		field := fieldAt(record, i)
		if check, err := b.inDomain(field, id); err != nil {
			return nil, err
		} else if check != field {
			checks = append(checks, check)
		}
	}
	return checks, nil
}

// passing returns a condition that is true unless one of checks fails, or nil if there are none.
func passing(checks []*plan.Expr) *plan.Expr {
	if checks == nil {
		return nil
	}
	return callOf(firstOf(types.Bool), append([]*plan.Expr{plan.NewConst(types.Bool, types.NewBool(true))}, checks...)...)
}

// firstOf returns its first argument. The others are there for the errors that they may raise.
func firstOf(t *types.Type) *functions.Function {
	return &functions.Function{Name: "checked", Result: t, CalledOnNull: true, Scalar: func(_ *functions.Context, args []types.Value) (types.Value, error) {
		return args[0], nil
	}}
}

func isNotNull(e *plan.Expr) *plan.Expr { return not(plan.NewExpr(plan.IsNull, types.Bool, e)) }

// guarded returns value, but fails if a condition is false.
func guarded(value, condition *plan.Expr, violation *sqlerr.Error) *plan.Expr {
	e := plan.NewExpr(plan.Call, value.Type, value, condition)
	e.Function = &functions.Function{
		Name: "check", Result: value.Type, CalledOnNull: true,
		Scalar: func(_ *functions.Context, args []types.Value) (types.Value, error) {
			if !args[1].IsNull() && !args[1].Bool() {
				return types.Null, violation
			}
			return args[0], nil
		},
	}
	return e
}

// nameDomain makes pg_typeof name the domain of a column or a cast, and not its base.
func (b *binder) nameDomain(function *functions.Function, args []*plan.Expr) {
	if function.Name == "pg_typeof" && args[0].Domain != 0 {
		oid := types.NewInt(int64(args[0].Domain))
		function.Name += " " + strconv.FormatInt(oid.Int(), 10) // it is no longer the same function
		function.Scalar = func(*functions.Context, []types.Value) (types.Value, error) { return oid, nil }
	}
}
