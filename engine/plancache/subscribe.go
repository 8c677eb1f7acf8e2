package plancache

import (
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// subscribeKey has a SUBSCRIBE's whole text in place of a shape.
type subscribeKey struct {
	key
	role schema.ID
}

// Subscribe is Program for the SUBSCRIBE of a query that many sessions send word for word. It has
// no shape, and its plan serves one role until the next DDL.
func (c *Cache) Subscribe(request planner.Request) (*executor.Program, error) {
	key := subscribeKey{key: keyOf(request), role: request.Rights.ID}
	key.shape = request.Statement.Text
	program, found := c.subscribes.Get(key)
	if found && request.Catalog.SamePermanentObjects(program.Catalog) && request.Suits(program.Plan) {
		return program, nil
	}
	program, err := c.Compile(request, planner.Plan)
	if err != nil {
		return nil, err
	}
	if !program.Statement.(*plan.Subscribe).Plan.Transient {
		c.subscribes.Add(key, program)
	}
	return program, nil
}
