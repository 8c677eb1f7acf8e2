package lookup

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// PathTo returns the last step to a relation that the text being bound names.
func (r *Resolver) PathTo(relation schema.Object) build.PrivilegePath {
	if r.text.builtin {
		return nil
	}
	return build.PrivilegePath{{Object: relation, Through: r.text.through}}
}

// Need has the plan require one of some privileges on a relation that the text being bound names.
func (r *Resolver) Need(relation schema.Object, anyOf schema.Privileges) {
	r.NeedAlong(r.PathTo(relation), anyOf)
}

// NeedUsage follows a name that the statement gives with its schema. The search path
// holds only schemas that the role may use.
func (r *Resolver) NeedUsage(name string) {
	if namespace := r.Catalog.Namespace(r.Database, name); namespace != nil && r.SearchesNames() {
		r.NeedAlong(build.PrivilegePath{{Object: namespace}}, schema.Usage)
	}
}

// NeedBeneath notes a need of a relation and, if it is a view, of all that it reads.
func (r *Resolver) NeedBeneath(relation schema.Object, anyOf schema.Privileges) {
	r.Need(relation, anyOf)
	for _, object := range r.Catalog.WithBaseRelations([]schema.Object{relation}) {
		view, ok := object.(*schema.View)
		for i := 0; ok && i < len(view.Bindings); i++ {
			step := plan.Need{Object: r.Catalog.Object(view.Bindings[i].Table.ID), Through: view}
			if view.Invoker {
				step.Through = nil
			}
			if step.Object != nil && step.Object.Head().Database != schema.Shared {
				r.NeedAlong(build.PrivilegePath{step}, anyOf)
			}
		}
	}
}
