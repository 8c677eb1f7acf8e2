package planner

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// A query's or a write's plan serves every role, and lists what it needs. DDL is planned
// for one run, and is checked against Request.Rights as it is planned.

// route is the way by which a statement reaches a relation: through each view of a stack.
// Its needs have no privileges yet.
type route []plan.Need

// routeTo returns the last step to a relation that the text being bound names.
func (b *binder) routeTo(relation schema.Object) route {
	step := plan.Need{Object: relation}
	if b.views.builtin {
		return nil
	}
	if open := b.views.open; len(open) > 0 && !open[len(open)-1].Invoker {
		step.Through = open[len(open)-1]
	}
	return route{step}
}

func (b *binder) needAlong(steps route, anyOf schema.Privileges) {
	for _, need := range steps {
		need.AnyOf = anyOf
		if !slices.Contains(b.plan.Needs, need) {
			b.plan.Needs = append(b.plan.Needs, need)
		}
	}
}

func (b *binder) need(relation schema.Object, anyOf schema.Privileges) {
	b.needAlong(b.routeTo(relation), anyOf)
}

// needUsage follows a name that the statement gives with its schema. The search path
// holds only schemas that the role may use.
func (b *binder) needUsage(name string) {
	if namespace := b.Catalog.Namespace(b.Database, name); namespace != nil && !b.stored {
		b.needAlong(route{{Object: namespace}}, schema.Usage)
	}
}

func isOnSchema(need plan.Need) bool {
	_, ok := need.Object.(*schema.Namespace)
	return ok
}

// blameSchema returns err, unless the statement has looked into a schema that is closed to its role.
func (b *binder) blameSchema(err error) error {
	for _, need := range b.plan.Needs {
		if isOnSchema(need) {
			if denied := need.Check(b.Rights); denied != nil {
				return denied
			}
		}
	}
	return err
}

// verbPrivileges leaves out MERGE, whose clauses decide.
var verbPrivileges = map[writeVerb]schema.Privileges{
	inserting: schema.Insert, copying: schema.Insert, updating: schema.Update, deleting: schema.Delete,
}

// guardTarget notes what a write needs of its target, which is SELECT too once a column is read.
func (b *binder) guardTarget(target *relation, steps route, verb writeVerb) {
	target.route = steps
	if verb != merging {
		b.needAlong(steps, verbPrivileges[verb])
	}
	if verb != copying {
		target.onRead = func() { b.needAlong(steps, schema.Select) }
	}
}

// read is called when an expression uses any of a relation's columns.
func (r *relation) read() {
	if r.onRead != nil {
		r.onRead()
	}
}

// readColumn calls read for the relation that has a column.
func (n namespace) readColumn(column output) {
	for _, r := range n.relations {
		if r.onRead != nil && slices.Contains(r.columns, column) {
			r.read()
		}
	}
}

// needToLockRows notes what FOR UPDATE needs of all that it reaches.
func (b *binder) needToLockRows(reach lockReach) {
	b.needAlong(reach.route, schema.Update)
	for _, inner := range reach.inner {
		b.needToLockRows(inner.lockReach)
	}
}

// needBeneath notes a need of a relation and, if it is a view, of all that it reads.
func (b *binder) needBeneath(relation schema.Object, anyOf schema.Privileges) {
	b.need(relation, anyOf)
	for _, object := range b.Catalog.Beneath([]schema.Object{relation}) {
		view, ok := object.(*schema.View)
		for i := 0; ok && i < len(view.Bindings); i++ {
			step := plan.Need{Object: b.Catalog.Object(view.Bindings[i].Table.ID), Through: view}
			if view.Invoker {
				step.Through = nil
			}
			if step.Object != nil && step.Object.Head().Database != schema.Shared {
				b.needAlong(route{step}, anyOf)
			}
		}
	}
}
