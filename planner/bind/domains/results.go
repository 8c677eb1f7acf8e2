package domains

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// A value of a domain has its base type, and its expression names the domain. The functions here say which
// expressions keep that name, for pg_typeof and for the columns of views and of CREATE TABLE AS. None checks a constraint.

// Common returns the domain that all of exprs have, or 0.
func Common(exprs []*plan.Expr) schema.ID {
	for _, e := range exprs {
		if e.Domain != exprs[0].Domain {
			return 0
		}
	}
	return exprs[0].Domain
}

// OfArray returns the Domain of an array of values that have a domain, which may be 0, and the type t.
func OfArray(domain schema.ID, t *types.Type) schema.ID {
	if _, isArray := domain.Element(); isArray {
		return domain
	}
	if domain == 0 || t.Element != nil {
		return 0
	}
	return schema.ArrayOf(domain)
}

// ofItems returns the domain of an array's items, or 0.
func (c *Checker) ofItems(array *plan.Expr) schema.ID {
	id := array.Domain
	if chain := c.Chain(id); chain != nil { // a domain over an array
		id = chain[0].Value.Domain
	}
	if item, isArray := id.Element(); isArray {
		return item
	}
	return 0
}

// OfField returns the domain of a field of a composite type or of a relation's row type, or 0.
func (c *Checker) OfField(record *types.Type, name string) schema.ID {
	if !record.IsComposite() {
		return 0
	}
	for _, column := range schema.FieldsOf(c.Catalog.Object(schema.ID(record.OID))) {
		if column.Name == name {
			return column.Domain
		}
	}
	return 0
}

// OfPart returns the Domain of part, which one step has read from whole. The field is "" for subscripts.
func (c *Checker) OfPart(whole, part *plan.Expr, field string) schema.ID {
	switch {
	case field != "":
		return c.OfField(whole.Type, field)
	case part.Type.Element != nil: // a slice
		return OfArray(c.ofItems(whole), part.Type.Element)
	}
	return c.ofItems(whole)
}

// OfResult returns the Domain of a polymorphic function's result: it has that of the
// arguments that decide its type, if they agree.
func (c *Checker) OfResult(function *functions.Function, args []*plan.Expr) schema.ID {
	var common schema.ID
	for i, arg := range args {
		decides, asArray := function.DecidesResult(i)
		if !decides || arg.Type == types.Unknown {
			continue
		}
		domain := arg.Domain
		if asArray {
			domain = c.ofItems(arg)
		}
		if domain == 0 || common != 0 && domain != common {
			return 0
		}
		common = domain
	}
	if common != 0 && function.ReturnsArrayOfPlaceholder() {
		return OfArray(common, function.Result.Element)
	}
	return common
}

// Collation returns the collation that a domain, or an array of one, has in place of its base type's. The ID may be 0.
func (c *Checker) Collation(id schema.ID) types.Collation {
	id, _ = id.Element()
	if domain, ok := c.Catalog.Object(id).(*schema.Domain); ok {
		return domain.Value.Collation
	}
	return ""
}
