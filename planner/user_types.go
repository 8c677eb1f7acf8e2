package planner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// maxDomainChecks bounds the constraints that one value must pass, those of the domains
// that its domain is based on or casts to included.
const maxDomainChecks = 1000

// findType returns the user's type of a name that no built-in type hides, or nil.
func (b *binder) findType(names []*pg.Node) schema.Object {
	base, builtin := builtinName(names)
	if builtin && (types.ByName(base) != nil || types.NotYetBuilt(base)) || len(names) > 2 {
		return nil
	}
	name := schema.Name{Database: b.Database, Name: base}
	if len(names) == 2 {
		name.Schema = words(names)[0]
	}
	object, _ := b.Catalog.Search(name, b.SearchPath)
	if id, err := strconv.Atoi(base); err == nil && name.Schema == schema.Internal && b.stored {
		object = b.Catalog.Object(schema.ID(id))
	} else if meant := b.meantInView(strings.Join(words(names), ".")); meant != nil {
		object = meant
	}
	if !schema.IsType(object) {
		return nil
	}
	return object
}

// userType returns the type of the values of a user's type, or of a relation's rows.
func (b *binder) userType(object schema.Object, name *pg.TypeName) (*types.Type, types.Modifier, error) {
	b.mention(object, strings.Join(words(name.Names), "."), int(name.Location))
	b.plan.NamesTypes = true
	domain, isDomain := object.(*schema.Domain)
	switch {
	case name.Typmods != nil:
		return nil, 0, sqlerr.New(sqlerr.SyntaxError, "type modifier is not allowed for type \"%s\"", object.Head().Name.Name).At(int(name.Location))
	case !isDomain:
		return b.Catalog.TypeOf(object), types.NoModifier, nil
	case name.ArrayBounds != nil:
		return nil, 0, sqlerr.Unsupported("an array of a domain").At(int(name.Location))
	}
	return domain.Value.Type.Type, domain.Value.Modifier, nil
}

// domainNamed returns the ID of the domain that a type's name means, or 0.
func (b *binder) domainNamed(name *pg.TypeName) schema.ID {
	if domain, ok := b.findType(name.Names).(*schema.Domain); ok {
		return domain.ID
	}
	return 0
}

// setType gives a column a type, which it keeps from being dropped meanwhile.
func (d *definer) setType(column *schema.Column, name *pg.TypeName) (err error) {
	if object := d.findType(name.Names); object != nil {
		d.lock(object, lock.AccessShare)
	}
	column.Domain = d.domainNamed(name)
	if column.Type.Type, column.Modifier, err = d.resolveType(name); err == nil && d.hasRowType(*column) {
		return errStoredRowType()
	}
	return err
}

// storedConstant returns a value as stored text that means the same in every session.
func (b *binder) storedConstant(t *types.Type, v types.Value) (text string, uses []schema.ID) {
	exact := types.NewEnv(b.Env.Zone)
	text = parser.QuoteLiteral(t.Text(&exact, v))
	if !t.IsUserDefined() {
		return text + "::" + parser.QuoteIdentifier(t.Name), nil
	}
	object := b.Catalog.Object(schema.ID(t.Innermost().OID))
	b.keep(object)
	if text += fmt.Sprintf(`::%s."%d"`, schema.Internal, object.Head().ID); t.Element != nil {
		text += "[]"
	}
	return text, []schema.ID{object.Head().ID}
}

// domains returns a domain and those that it is based on, innermost first. It returns none for 0.
func (b *binder) domains(id schema.ID) (chain []*schema.Domain) {
	for domain, ok := b.Catalog.Object(id).(*schema.Domain); ok; domain, ok = b.Catalog.Object(domain.Value.Domain).(*schema.Domain) {
		chain = append(chain, domain)
	}
	slices.Reverse(chain)
	return chain
}

// inDomain returns e, which has the base type of a domain, as a value that has passed
// its constraints. For the domain 0 it returns e.
func (b *binder) inDomain(e *plan.Expr, id schema.ID) (*plan.Expr, error) {
	chain := b.domains(id)
	if chain == nil {
		return e, nil
	}
	if b.domainDepth++; b.domainDepth == 1 {
		b.domainChecks = 0
	}
	defer func() { b.domainDepth-- }()
	name := schema.TypeName(chain[len(chain)-1].Name)
	checked, err := b.sharing(e, func(value *plan.Expr) (*plan.Expr, error) {
		result := plan.NewExpr(plan.Relabel, value.Type, value)
		if slices.ContainsFunc(chain, func(domain *schema.Domain) bool { return domain.Value.NotNull }) {
			result = guarded(result, isNotNull(value), sqlerr.New(sqlerr.NotNullViolation, "domain %s does not allow null values", name))
		}
		for _, domain := range chain {
			for _, check := range domain.Checks {
				if b.domainChecks++; b.domainChecks > maxDomainChecks {
					return nil, sqlerr.New(sqlerr.StatementTooComplex, "domain %s has more than %d constraints, or refers to itself", name, maxDomainChecks)
				}
				holds, err := b.recallCondition(check.Expression, domain.Row(), []*plan.Expr{value}, "CHECK")
				if err != nil {
					return nil, err
				}
				violation := sqlerr.New(sqlerr.CheckViolation, "value for domain %s violates check constraint \"%s\"", name, check.Name)
				violation.Schema, violation.Constraint = domain.Schema, check.Name
				result = guarded(result, holds, violation)
			}
		}
		return result, nil
	})
	if err == nil {
		checked.Modifier, checked.Domain = e.Modifier, id
	}
	return checked, err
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
		name := types.NewString(schema.TypeName(b.Catalog.Object(args[0].Domain).Head().Name))
		function.Scalar = func(*functions.Context, []types.Value) (types.Value, error) { return name, nil }
	}
}
