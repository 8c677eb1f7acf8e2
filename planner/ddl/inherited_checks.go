package ddl

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func errInheritedConstraint(name string, table *schema.Table) error {
	return invalidTable("cannot drop inherited constraint \"%s\" of relation \"%s\"", name, table.Name.Name)
}

// inheritChecks gives a new table those of a parent.
func (t *constraintEdit) inheritChecks(parent *schema.Table) error {
	for _, original := range parent.Checks {
		original.NotValid = false
		switch own := t.New.CheckNamed(original.Name); {
		case original.NoInherit:
		case own == nil:
			t.addInheritedCheck(parent, original)
		case !t.sameExpression(own.Expression, parent, original.Expression):
			const message = "check constraint name \"%s\" appears multiple times but with different expressions"
			return sqlerr.New(sqlerr.DuplicateObject, message, original.Name)
		}
	}
	return nil
}

func (t *constraintEdit) addInheritedCheck(parent *schema.Table, original schema.Check) {
	expression := t.New.ExpressionLike(parent, original.Expression)
	t.New.Checks = append(t.New.Checks, schema.Check{
		Name: original.Name, Expression: expression, NotValid: original.NotValid, OnlyInherited: true,
	})
	t.sortChecks()
}

// checkMergeable fails unless a check of the table can stand for a parent's that has the same condition.
func (t *constraintEdit) checkMergeable(own *schema.Check, original schema.Check) error {
	const message = "constraint \"%s\" conflicts with %s constraint on relation \"%s\""
	switch {
	case own.NoInherit:
		return invalidDefinition(message, own.Name, "non-inherited", t.New.Name.Name)
	case own.NotValid && !original.NotValid:
		return invalidDefinition(message, own.Name, "NOT VALID", t.New.Name.Name)
	}
	return nil
}

// mergeCheck reports whether a check that the table declares is one that it has inherited.
func (t *constraintEdit) mergeCheck(declared schema.Check) (bool, error) {
	own := t.New.CheckNamed(declared.Name)
	switch {
	case own == nil || !own.OnlyInherited || t.New.IsPartition() && t.Old != nil:
		return false, nil
	case !t.sameExpression(own.Expression, t.New, declared.Expression):
		return false, nil
	case declared.NoInherit:
		return true, invalidDefinition("constraint \"%s\" conflicts with inherited constraint on relation \"%s\"", own.Name,
			t.New.Name.Name)
	}
	t.Notice(sqlerr.SuccessfulCompletion, "merging constraint \"%s\" with inherited definition", own.Name)
	own.OnlyInherited = t.New.IsPartition()
	return true, t.checkMergeable(own, declared)
}

// checkWith returns the check of a table that has an expression, which stays the same when it is renamed. It returns nil if none has.
func checkWith(table *schema.Table, expression *schema.Expression) *schema.Check {
	i := slices.IndexFunc(table.Checks, func(check schema.Check) bool { return check.Expression == expression })
	if i < 0 {
		return nil
	}
	return &table.Checks[i]
}

// followChecks passes on to a child what has changed in its parent's checks.
func (t *constraintEdit) followChecks(before, parent *schema.Table, only bool) error {
	for _, former := range before.Checks {
		own, now := t.New.CheckNamed(former.Name), checkWith(parent, former.Expression)
		if former.NoInherit || own == nil {
			continue
		}
		if err := t.followCheck(own, former, now, only); err != nil {
			return err
		}
	}
	for _, original := range parent.Checks {
		if original.NoInherit || checkWith(before, original.Expression) != nil {
			continue
		}
		if only {
			return invalidTable("constraint must be added to child tables too")
		}
		if err := t.followNewCheck(parent, original); err != nil {
			return err
		}
	}
	return nil
}

// followCheck passes on a change to one of the parent's checks, which is now nil if it has been dropped.
func (t *constraintEdit) followCheck(own *schema.Check, former schema.Check, now *schema.Check, only bool) (err error) {
	switch {
	case now == nil && only && t.New.IsPartition():
		return errOnlyPartitioned("remove constraint")
	case now == nil && only:
		own.OnlyInherited = own.OnlyInherited && t.inheritsCheck(own.Name)
	case now == nil:
		if own.OnlyInherited && !t.inheritsCheck(own.Name) {
			t.dropConstraint(own.Name)
		}
	case now.Name != former.Name:
		if only {
			return invalidTable("inherited constraint \"%s\" must be renamed in child tables too", own.Name)
		}
		if t.inheritsFromOutside(func(parent *schema.Table) bool { return parent.PassesOn(own.Name) }) {
			return invalidTable("cannot rename inherited constraint \"%s\"", own.Name)
		}
		own.Name, err = t.constraintName(now.Name, nil, "")
		t.sortChecks()
	case former.NotValid && !now.NotValid:
		if only {
			return invalidTable("constraint must be validated on child tables too")
		}
		own.NotValid = false
	}
	return err
}

func (t *constraintEdit) followNewCheck(parent *schema.Table, original schema.Check) error {
	own := t.New.CheckNamed(original.Name)
	if own == nil || !t.sameExpression(own.Expression, parent, original.Expression) {
		if _, err := t.constraintName(original.Name, nil, ""); err != nil {
			return err
		}
		t.addInheritedCheck(parent, original)
		return nil
	}
	if err := t.checkMergeable(own, original); err != nil {
		return err
	}
	t.Notice(sqlerr.SuccessfulCompletion, "merging constraint \"%s\" with inherited definition", own.Name)
	own.OnlyInherited = own.OnlyInherited || t.New.IsPartition()
	return nil
}
