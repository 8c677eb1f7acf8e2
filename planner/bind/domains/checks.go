package domains

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// maxDomainChecks bounds the constraints that one value must pass, those of the domains
// that its domain is based on or casts to included.
const maxDomainChecks = 1000

// Chain returns a domain and those that it is based on, innermost first. It returns none for 0.
func (c *Checker) Chain(id schema.ID) (chain []*schema.Domain) {
	for domain, ok := c.Catalog.Object(id).(*schema.Domain); ok; domain, ok = c.Catalog.Object(domain.Value.Domain).(*schema.Domain) {
		chain = append(chain, domain)
	}
	slices.Reverse(chain)
	return chain
}

// Check returns e, which has the base type of a domain, as a value that has passed its
// constraints and those of the domains of its items and fields. The domain may be 0.
func (c *Checker) Check(e *plan.Expr, id schema.ID) (*plan.Expr, error) {
	chain := c.Chain(id)
	if id == 0 && !c.holdsDomains(e.Type) {
		return e, nil
	}
	c.depth++
	if c.depth == 1 {
		c.checks = 0
	}
	defer func() { c.depth-- }()
	collation := c.Collation(id)
	checked, err := c.EvaluateOnce(e, func(value *plan.Expr) (*plan.Expr, error) {
		if chain == nil {
			return c.withCheckedParts(value, id)
		}
		result, err := c.withCheckedParts(value, chain[0].Value.Domain)
		if err != nil {
			return nil, err
		}
		name := schema.TypeName(chain[len(chain)-1].Name)
		if slices.ContainsFunc(chain, func(domain *schema.Domain) bool { return domain.Value.NotNull }) {
			violation := sqlerr.New(sqlerr.NotNullViolation, "domain %s does not allow null values", name)
			result = Guard(result, build.IsNotNull(value), violation)
		}
		for _, domain := range chain {
			// VALUE has the collation of the base type, not that of the domain.
			checkedValue := collate.With(value, plan.Collation{Name: cmp.Or(c.Collation(domain.Value.Domain), value.Type.Collation())})
			for _, check := range domain.Checks {
				c.checks++
				if c.checks > maxDomainChecks {
					const message = "domain %s has more than %d constraints, or refers to itself"
					return nil, sqlerr.New(sqlerr.StatementTooComplex, message, name, maxDomainChecks)
				}
				holds, err := c.BindCheck(check.Expression, domain.Row(), []*plan.Expr{checkedValue}, "CHECK")
				if err != nil {
					return nil, err
				}
				violation := sqlerr.New(sqlerr.CheckViolation, "value for domain %s violates check constraint \"%s\"", name, check.Name)
				violation.Schema = domain.Schema
				violation.Constraint = check.Name
				result = Guard(result, holds, violation)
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

// fieldDomains returns the Domain of each field of a composite type or a row type, and nil for any other.
func (c *Checker) fieldDomains(t *types.Type) (ids []schema.ID) {
	if !t.IsComposite() {
		return nil
	}
	record := t.Innermost()
	for _, field := range record.Fields {
		ids = append(ids, c.OfField(record, field.Name))
	}
	return ids
}

// holdsDomains reports whether a composite type, or its array, has a domain at any depth.
func (c *Checker) holdsDomains(t *types.Type) bool {
	for i, id := range c.fieldDomains(t) {
		if id != 0 || c.holdsDomains(t.Innermost().Fields[i].Type.Type) {
			return true
		}
	}
	return false
}

// withCheckedParts returns a copy of a value, which may be evaluated many times, that fails
// if an item or a field is not in its domain. array is 0 or the ArrayOf the items' domain.
func (c *Checker) withCheckedParts(value *plan.Expr, array schema.ID) (*plan.Expr, error) {
	result := plan.NewExpr(plan.Relabel, value.Type, value)
	if array == 0 && !c.holdsDomains(value.Type) {
		return result, nil
	}
	if build.IsArray(value) {
		domain, _ := array.Element()
		failing, err := c.checkItems(value, domain)
		return build.Call(firstOf(value.Type), value, failing), err
	}
	parts := []*plan.Expr{value}
	for i, id := range c.fieldDomains(value.Type) {
		field, err := c.Check(build.FieldAt(value, i), id)
		if err != nil {
			return nil, err
		}
		parts = append(parts, field)
	}
	return plan.NewExpr(plan.Case, value.Type, build.IsNotNull(value), build.Call(firstOf(value.Type), parts...), result), nil
}

// checkItems returns a subquery that reads all of an array's items as values of a domain.
func (c *Checker) checkItems(array *plan.Expr, domain schema.ID) (*plan.Expr, error) {
	item := c.NewColumn(array.Type.Element, array.Modifier)
	checked, err := c.Check(item, domain)
	if err != nil {
		return nil, err
	}
	unnest := func(_ *functions.Context, args []types.Value, emit func(types.Value) error) error {
		for _, v := range args[0].List().Items {
			if err := emit(v); err != nil {
				return err
			}
		}
		return nil
	}
	items := &functions.Function{Name: "unnest", Result: item.Type, Generator: unnest}
	e := plan.NewExpr(plan.Exists, types.Bool)
	e.Query = &plan.Filter{
		Input:      &plan.Generate{Columns: []plan.Column{item.Column}, Calls: []*plan.Expr{build.Call(items, array)}},
		Conditions: []*plan.Expr{build.Call(firstOf(types.Bool), plan.NewConst(types.Bool, types.NewBool(false)), checked)},
	}
	return e, nil
}

// CheckRecord returns the checks of a record that a function has made: by its type, or by
// the domains that a query gives its fields.
func (c *Checker) CheckRecord(record *plan.Expr, domains []schema.ID) (checks []*plan.Expr, _ error) {
	if c.holdsDomains(record.Type) {
		check, err := c.Check(record, 0)
		return []*plan.Expr{check}, err
	}
	for i, id := range domains {
		field := build.FieldAt(record, i)
		check, err := c.Check(field, id)
		if err != nil {
			return nil, err
		}
		if check != field {
			checks = append(checks, check)
		}
	}
	return checks, nil
}

// AllPass returns a condition that is true unless one of checks fails, or nil if there are none.
func AllPass(checks []*plan.Expr) *plan.Expr {
	if checks == nil {
		return nil
	}
	return build.Call(firstOf(types.Bool), append([]*plan.Expr{plan.NewConst(types.Bool, types.NewBool(true))}, checks...)...)
}

// firstOf returns its first argument. The others are there for the errors that they may raise.
func firstOf(t *types.Type) *functions.Function {
	first := func(_ *functions.Context, args []types.Value) (types.Value, error) {
		return args[0], nil
	}
	return &functions.Function{Name: "checked", Result: t, CalledOnNull: true, Scalar: first}
}

// Guard returns value, but fails if a condition is false.
func Guard(value, condition *plan.Expr, violation *sqlerr.Error) *plan.Expr {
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

// NameInTypeOf makes pg_typeof name the domain of a column or a cast, and not its base.
func (c *Checker) NameInTypeOf(function *functions.Function, args []*plan.Expr) {
	if function.Name == "pg_typeof" && args[0].Domain != 0 {
		oid := types.NewInt(int64(args[0].Domain))
		function.Name += " " + strconv.FormatInt(oid.Int(), 10) // it is no longer the same function
		function.Scalar = func(*functions.Context, []types.Value) (types.Value, error) { return oid, nil }
	}
}

// CheckParam returns e as a checked value of the domain that parameter i was declared as, if any.
func (c *Checker) CheckParam(e *plan.Expr, domains []schema.ID, i int) (*plan.Expr, error) {
	if i >= len(domains) || domains[i] == 0 {
		return e, nil
	}
	return c.Check(e, domains[i])
}
