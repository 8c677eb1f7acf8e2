package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// domainEdit builds a domain's new definition.
type domainEdit struct {
	*definer
	domain *schema.Domain
}

func (d *typeDefiner) createDomain(stmt *pg.CreateDomainStmt) error {
	name, err := d.newTypeName(syntax.Words(stmt.Domainname)...)
	if err != nil {
		return err
	}
	e := domainEdit{d.definer, &schema.Domain{Header: schema.Header{Name: name}, Value: schema.Column{ID: 1, Name: "value"}}}
	value := &e.domain.Value
	if err = d.setType(value, stmt.TypeName); err == nil {
		err = d.setCollation(value, stmt.CollClause)
	}
	if base, ok := d.Catalog.Object(value.Domain).(*schema.Domain); ok {
		value.Default = base.Value.Default
		value.DefaultUses = base.Value.DefaultUses
	}
	seen := map[pg.ConstrType]bool{}
	for i := 0; err == nil && i < len(stmt.Constraints); i++ {
		c := stmt.Constraints[i].GetConstraint()
		switch c.Contype {
		case pg.ConstrType_CONSTR_DEFAULT:
			err = d.setDefault(value, c.RawExpr)
			if seen[c.Contype] {
				err = sqlerr.New(sqlerr.SyntaxError, "multiple default expressions")
			}
		case pg.ConstrType_CONSTR_NOTNULL, pg.ConstrType_CONSTR_NULL:
			value.NotNull = c.Contype == pg.ConstrType_CONSTR_NOTNULL
		default:
			err = e.addCheck(c)
		}
		seen[c.Contype] = true
		if seen[pg.ConstrType_CONSTR_NULL] && seen[pg.ConstrType_CONSTR_NOTNULL] {
			err = sqlerr.New(sqlerr.SyntaxError, "conflicting NULL/NOT NULL constraints")
		}
	}
	d.createObject(e.domain)
	return syntax.Unplaced(err)
}

func (e domainEdit) checkNamed(name string) int {
	return slices.IndexFunc(e.domain.Checks, func(check schema.Check) bool { return check.Name == name })
}

func (e domainEdit) existingCheck(name string) (*schema.Check, error) {
	if i := e.checkNamed(name); i >= 0 {
		return &e.domain.Checks[i], nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for domain %s does not exist", name, schema.TypeName(e.domain.Name))
}

func (e domainEdit) freeName(name string) error {
	if e.checkNamed(name) < 0 {
		return nil
	}
	return sqlerr.New(sqlerr.DuplicateObject, "constraint \"%s\" for domain \"%s\" already exists", name, e.domain.Name.Name)
}

func (e domainEdit) sortChecks() {
	slices.SortFunc(e.domain.Checks, func(a, b schema.Check) int { return strings.Compare(a.Name, b.Name) })
}

var notForDomains = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_UNIQUE: "unique", pg.ConstrType_CONSTR_PRIMARY: "primary key",
	pg.ConstrType_CONSTR_FOREIGN: "foreign key", pg.ConstrType_CONSTR_EXCLUSION: "exclusion",
}

func (e domainEdit) addCheck(c *pg.Constraint) error {
	if kind := notForDomains[c.Contype]; kind != "" {
		return sqlerr.New(sqlerr.SyntaxError, "%s constraints not possible for domains", kind)
	}
	if c.Contype != pg.ConstrType_CONSTR_CHECK {
		return sqlerr.Unsupported("%s on a domain", syntax.FeatureName(c.Contype.String()))
	}
	if err := e.freeName(c.Conname); err != nil {
		return err
	}
	check := schema.Check{Name: cmp.Or(c.Conname, joinName(e.domain.Name.Name, "", "check")), NotValid: c.SkipValidation}
	for n := 1; e.checkNamed(check.Name) >= 0; n++ {
		check.Name = joinName(e.domain.Name.Name, "", "check"+strconv.Itoa(n))
	}
	stored, bound, err := e.Stored.StoreExpression(e.domain.Row(), c.RawExpr, scope.CheckClause)
	if err == nil {
		_, err = e.Coerce.Require(bound, types.Bool, "CHECK")
	}
	check.Expression = stored
	if err == nil && !check.NotValid {
		err = e.validate(&check)
	}
	e.domain.Checks = append(e.domain.Checks, check)
	e.sortChecks()
	return err
}

// validate has existing rows tested against a check or, if that is nil, for nulls.
func (e domainEdit) validate(check *schema.Check) (err error) {
	for _, object := range e.Catalog.TransitiveUsers(e.domain.ID) {
		table, ok := object.(*schema.Table)
		for i := 0; ok && i < len(table.Columns); i++ {
			column := table.Columns[i]
			if e.isWithin(column) {
				return errColumnUsesType(e.domain, table, column)
			}
			if !e.isBaseOf(column.Domain) {
				continue
			}
			e.Lock(table, lock.ShareRowExclusive)
			edit := e.edit(table)
			value := edit.oldColumns.Columns[i].Expr
			holds := build.IsNotNull(value)
			code := sqlerr.NotNullViolation
			fault := "null values"
			if check != nil {
				code = sqlerr.CheckViolation
				fault = "values that violate the new constraint"
				holds, err = e.Stored.BindCondition(check.Expression, e.domain.Row(), []*plan.Expr{value}, "CHECK")
				if err != nil {
					return err
				}
			}
			violation := sqlerr.New(code, "column \"%s\" of table \"%s\" contains %s", column.Name, table.Name.Name, fault)
			violation.Schema = table.Schema
			violation.Table = table.Name.Name
			violation.Column = column.Name
			edit.Verify = append(edit.Verify, domains.Guard(value, holds, violation))
		}
	}
	return nil
}

func (e domainEdit) isBaseOf(domain schema.ID) bool {
	return slices.ContainsFunc(e.Domains.Chain(domain), func(base *schema.Domain) bool { return base.ID == e.domain.ID })
}

// isWithin reports whether a column's items or fields, at any depth, are of the domain.
func (e domainEdit) isWithin(column schema.Column) bool {
	uses := func(part schema.Column) bool { return e.isBaseOf(part.Domain) || e.isWithin(part) }
	if element, isArray := column.Domain.Element(); isArray {
		column.Domain = element
		return uses(column)
	}
	switch object := e.Catalog.Object(column.UserType()).(type) {
	case *schema.Domain:
		return e.isWithin(object.Value)
	case *schema.Composite, *schema.Table, *schema.View:
		return slices.ContainsFunc(schema.FieldsOf(object), uses)
	}
	return false
}

func errColumnUsesType(userType schema.Object, table *schema.Table, column schema.Column) error {
	const message = "cannot alter type \"%s\" because column \"%s.%s\" uses it"
	return sqlerr.New(sqlerr.FeatureNotSupported, message, userType.Head().Name.Name, table.Name.Name, column.Name)
}

func (d *typeDefiner) editDomain(names []*pg.Node) (domainEdit, error) {
	old, err := d.typeNamed(names, pg.ObjectType_OBJECT_DOMAIN)
	if err != nil {
		return domainEdit{}, err
	}
	domain := schema.Copy(old).(*schema.Domain)
	domain.Checks = slices.Clone(domain.Checks)
	d.replaceObject(old, domain)
	return domainEdit{d.definer, domain}, nil
}

func (d *typeDefiner) alterDomain(stmt *pg.AlterDomainStmt) error {
	e, err := d.editDomain(stmt.TypeName)
	if err != nil {
		return err
	}
	switch stmt.Subtype {
	case "T":
		return syntax.Unplaced(d.setDefault(&e.domain.Value, stmt.Def))
	case "N":
		e.domain.Value.NotNull = false
		return nil
	case "O":
		e.domain.Value.NotNull = true
		return e.validate(nil)
	case "C":
		return syntax.Unplaced(e.addCheck(stmt.Def.GetConstraint()))
	}
	i := e.checkNamed(stmt.Name)
	missing := sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" of domain \"%s\" does not exist", stmt.Name, e.domain.Name.Name)
	switch {
	case i < 0 && stmt.MissingOk:
		d.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", missing)
	case i < 0:
		return missing
	case stmt.Subtype == "V":
		e.domain.Checks[i].NotValid = false
		return e.validate(&e.domain.Checks[i])
	default:
		e.domain.Checks = slices.Delete(e.domain.Checks, i, i+1)
	}
	return nil
}

func (d *typeDefiner) renameDomainCheck(stmt *pg.RenameStmt) error {
	e, err := d.editDomain(stmt.Object.GetList().Items)
	if err != nil {
		return err
	}
	check, err := e.existingCheck(stmt.Subname)
	if err != nil {
		return err
	}
	if err := e.freeName(stmt.Newname); err != nil {
		return err
	}
	check.Name = stmt.Newname
	e.sortChecks()
	return nil
}
