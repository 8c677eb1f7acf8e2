package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (d *operatorDefiner) createOperator(stmt *pg.DefineStmt) (err error) {
	d.Plan.Tag = "CREATE OPERATOR"
	operator := &schema.Operator{}
	operator.Name, err = d.routines.placeRoutine(stmt.Defnames)
	if err != nil {
		return err
	}
	a, err := readAttributes("operator", syntax.OperatorAttributes, stmt.Definition)
	if err != nil {
		return err
	}
	if err := d.setSignature(operator, a); err != nil {
		return cmp.Or(a.err, err)
	}
	operator.Hashes = a.flag("hashes")
	operator.Merges = a.flag("merges") || a.has("sort1")
	if err := d.setEstimators(operator, a); err != nil {
		return err
	}
	if err := cmp.Or(a.err, checkPromises(operator, a), d.holdDependencies(operator), d.storeOperator(operator)); err != nil {
		return err
	}
	swapped := slices.Clone(operator.Operands)
	slices.Reverse(swapped)
	commutator := func(o *schema.Operator) *schema.Ref { return &o.Commutator }
	negator := func(o *schema.Operator) *schema.Ref { return &o.Negator }
	if err := d.link(operator, commutator, a.name("commutator"), swapped); err != nil {
		return err
	}
	if err := d.link(operator, negator, a.name("negator"), operator.Operands); err != nil {
		return err
	}
	if operator.Negator.ID == operator.ID {
		return invalidRoutine("operator cannot be its own negator or sort operator")
	}
	return a.err
}

// setSignature gives an operator its operands, its function and its result.
func (d *operatorDefiner) setSignature(operator *schema.Operator, a *attributes) error {
	left, right := a.typeName("leftarg"), a.typeName("rightarg")
	name := a.name("function")
	switch {
	case left.GetSetof() || right.GetSetof():
		return invalidRoutine("SETOF type not allowed for operator argument")
	case name == nil:
		return invalidRoutine("operator function must be specified")
	case left == nil && right == nil:
		return invalidRoutine("operator argument types must be specified")
	case right == nil:
		return invalidRoutine("operator right argument type must be specified").WithDetail("Postfix operators are not supported.")
	}
	var err error
	operator.Operands, err = syntax.Each(slices.DeleteFunc([]*pg.TypeName{left, right}, isNoOperand), d.routines.usableType)
	if err != nil {
		return err
	}
	f, err := d.exactFunction(name, operator.Operands)
	switch {
	case err != nil:
		return err
	case f.Kind != schema.Function:
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not a normal function", d.describeFunction(name, operator.Operands))
	case f.ReturnsSet:
		return sqlerr.Unsupported("an operator that returns a set")
	}
	operator.Function = f.ref
	operator.Result = f.Result
	return d.mustExecute(f)
}

func isNoOperand(name *pg.TypeName) bool { return len(name.GetNames()) == 0 }

// setEstimators takes a RESTRICT or a JOIN without a value for none.
func (d *operatorDefiner) setEstimators(operator *schema.Operator, a *attributes) error {
	for _, kind := range []struct {
		attribute, inputs string
		field             *string
		known             []string
	}{
		{"restrict", "internal, oid, internal, integer", &operator.Restrict, schema.RestrictionEstimators},
		{"join", "internal, oid, internal, smallint, internal", &operator.Join, schema.JoinEstimators},
	} {
		if !a.has(kind.attribute) {
			continue
		}
		*kind.field = ""
		if a.byName[kind.attribute].Arg == nil {
			continue
		}
		written := strings.Join(a.name(kind.attribute), ".")
		*kind.field = strings.TrimPrefix(written, schema.PGCatalog+".")
		if !slices.Contains(kind.known, *kind.field) {
			return cmp.Or[error](a.err, sqlerr.New(sqlerr.UndefinedFunction, "function %s(%s) does not exist", written, kind.inputs))
		}
	}
	return nil
}

// checkPromises refuses those that mean nothing for an operator of this form.
func checkPromises(operator *schema.Operator, a *attributes) error {
	isBinary := len(operator.Operands) == 2
	isBoolean := operator.Result == schema.Declare(types.Bool, 0)
	for _, promise := range []struct {
		made, needsBinary, needsBoolean bool
		what                            string
	}{
		{a.has("commutator"), true, false, "have commutators"},
		{a.has("negator"), false, true, "have negators"},
		{operator.Restrict != "", false, true, "have restriction selectivity"},
		{operator.Join != "", true, true, "have join selectivity"},
		{operator.Merges, true, true, "merge join"},
		{operator.Hashes, true, true, "hash"},
	} {
		if promise.made && promise.needsBinary && !isBinary {
			return invalidRoutine("only binary operators can %s", promise.what)
		}
		if promise.made && promise.needsBoolean && !isBoolean {
			return invalidRoutine("only boolean operators can %s", promise.what)
		}
	}
	return nil
}

// storeOperator creates an operator, or puts it in the place of its shell. It has its ID afterwards.
func (d *operatorDefiner) storeOperator(operator *schema.Operator) (err error) {
	d.Plan.Names = append(d.Plan.Names, operator.Name)
	old := d.operatorIn(operator.Name, operator.Operands)
	switch {
	case old == nil:
		operator.ID, err = d.NewID()
		d.createObject(operator)
		return err
	case !old.IsShell():
		return sqlerr.New(sqlerr.DuplicateFunction, "operator %s already exists", operator.Name.Name)
	}
	operator.ID = old.ID
	operator.Access = old.Access
	operator.Description = old.Description
	d.replaceObject(old, operator)
	return d.mustOwn(old)
}

// link makes a named operator, if any, the commutator or the negator of a new one. The other gets the
// link back if it has none, and is made as a shell if it does not exist.
func (d *operatorDefiner) link(
	operator *schema.Operator, field func(*schema.Operator) *schema.Ref, parts []string, operands []schema.DeclaredType,
) (err error) {
	if parts == nil {
		return nil
	}
	ref, err := d.findOperator(parts, operands)
	if err != nil {
		return err
	}
	if ref.IsZero() {
		ref.ID, err = d.shellOf(parts, operands)
	}
	*field(operator) = ref
	if err != nil || ref.ID == 0 || ref.ID == operator.ID {
		return err
	}
	other := d.pending(ref.ID)
	if old, exists := d.Catalog.Object(ref.ID).(*schema.Operator); exists && other == nil {
		if err := d.mustOwn(old); err != nil {
			return err
		}
		other = d.redefine(old).(*schema.Operator)
	}
	if back := field(other); back.Signature == "" && d.Catalog.Object(back.ID) == nil {
		back.ID = operator.ID
	}
	return nil
}

// pending returns the operator with an ID that the statement is defining, or nil.
func (d *operatorDefiner) pending(id schema.ID) *schema.Operator {
	for _, change := range d.objects {
		if change.New.Head().ID == id {
			return change.New.(*schema.Operator)
		}
	}
	return nil
}

// shellOf returns the ID of an operator that the catalog lacks: one that the statement defines, or else a new shell.
func (d *operatorDefiner) shellOf(parts []string, operands []schema.DeclaredType) (schema.ID, error) {
	names := make([]*pg.Node, len(parts))
	for i, part := range parts {
		names[i] = pg.MakeStrNode(part)
	}
	name, err := d.routines.placeRoutine(names)
	if err != nil {
		return 0, err
	}
	if name.Name == "" || strings.Trim(name.Name, schema.OperatorCharacters) != "" {
		return 0, sqlerr.New(sqlerr.InvalidName, "\"%s\" is not a valid operator name", name.Name)
	}
	for _, change := range d.objects {
		if o := change.New.(*schema.Operator); o.Name == name && slices.Equal(d.Catalog.CurrentTypes(o.Operands), operands) {
			return o.ID, nil
		}
	}
	shell := &schema.Operator{Header: schema.Header{Name: name}, Operands: operands}
	err = cmp.Or(d.holdDependencies(shell), d.storeOperator(shell))
	return shell.ID, err
}
