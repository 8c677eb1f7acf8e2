package executor

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// rules is a compiled plan.Rules. An evaluator is nil where there is no expression.
type rules struct {
	executor                          *Executor
	table                             *schema.Table
	row                               layout
	generated, checks, defaults, fits evaluators
	indexKeys, indexConditions        []evaluators
	// routing is as plan.Rules.Partitioner, and partition as its Partition.
	routing   partitioner
	partition []partitioner
}

// partitioner is a compiled plan.Partitioner. position is that of a plan.PartitionRule.
type partitioner struct {
	partitions *schema.PartitionMap
	key        evaluators
	position   int
}

// find evaluates the key of the row in the frame, and returns the position of its partition, or -1.
func (p *partitioner) find(f *frame) (int, []types.Value, error) {
	key := make([]types.Value, len(p.key))
	if err := p.key.into(f, key); err != nil {
		return -1, nil, err
	}
	return p.partitions.Find(key), key, nil
}

// rules returns nil for a table without expressions.
func (c *compiler) rules(r *plan.Rules) *rules {
	compiled := &rules{
		executor: c.executor, table: r.Table, row: r.Row,
		generated: c.sparse(r.Generated), checks: c.sparse(r.Checks), defaults: c.sparse(r.Defaults), fits: c.sparse(r.Fits),
	}
	for _, index := range r.Indexes {
		compiled.indexKeys = append(compiled.indexKeys, c.exprs(index.Keys))
		compiled.indexConditions = append(compiled.indexConditions, c.exprs(index.Where))
	}
	for _, rule := range r.Partition {
		compiled.partition = append(compiled.partition, partitioner{rule.Map, c.exprs(rule.Key), rule.Position})
	}
	if r.Partitioner != nil {
		compiled.routing = partitioner{partitions: r.Partitioner.Map, key: c.exprs(r.Partitioner.Key)}
	}
	placesRows := r.Partitioner != nil || r.Partition != nil
	if !placesRows && compiled.generated == nil && compiled.checks == nil && compiled.fits == nil && r.Indexes == nil {
		return nil
	}
	return compiled
}

// sparse compiles a list with gaps, and returns nil if it is all gaps.
func (c *compiler) sparse(exprs []*plan.Expr) (list evaluators) {
	for i, e := range exprs {
		if e == nil {
			continue
		}
		if list == nil {
			list = make(evaluators, len(exprs))
		}
		list[i] = c.expr(e)
	}
	return list
}

func (r *rules) in(f *frame) table.Rules {
	if r == nil {
		return nil
	}
	return runningRules{r, f}
}

// runningRules implements table.Rules.
type runningRules struct {
	*rules
	f *frame
}

func (r runningRules) Generate(row []types.Value) (err error) {
	r.row.restore(r.f, row)
	for i := 0; err == nil && i < len(r.generated); i++ {
		if r.generated[i] != nil {
			row[i], err = r.generated[i](r.f)
		}
	}
	return err
}

func (r runningRules) Broken(row []types.Value) (string, error) {
	r.row.restore(r.f, row)
	for i, check := range r.checks {
		if check == nil {
			continue
		}
		v, err := check(r.f)
		if err != nil {
			return "", err
		}
		if !v.IsNull() && !v.Bool() {
			return r.table.Checks[i].Name, nil
		}
	}
	return "", nil
}

func (r runningRules) IndexValues(index int, row []types.Value) ([]types.Value, error) {
	r.row.restore(r.f, row)
	if ok, err := r.indexConditions[index].hold(r.f); !ok {
		return nil, err
	}
	values := make([]types.Value, len(r.indexKeys[index]))
	if err := r.indexKeys[index].into(r.f, values); err != nil {
		return nil, err
	}
	return values, nil
}

func (r runningRules) Route(row []types.Value) (*schema.Table, []types.Value, error) {
	r.row.restore(r.f, row)
	position, key, err := r.routing.find(r.f)
	if position < 0 {
		return nil, key, err
	}
	return r.routing.partitions.Partitions[position], key, nil
}

func (r runningRules) FitsPartition(row []types.Value) (bool, error) {
	r.row.restore(r.f, row)
	for i := range r.partition {
		if position, _, err := r.partition[i].find(r.f); position != r.partition[i].position {
			return false, err
		}
	}
	return true, nil
}

func (r runningRules) Default(column int) (types.Value, error) { return r.defaults[column](r.f) }

func (r runningRules) Fit(column int, v types.Value) (types.Value, error) {
	r.f.slots[r.row[column]] = v
	return r.fits[column](r.f)
}

func (r runningRules) Keep() func(context.Context) table.Rules {
	kept := &frame{Inputs: r.f.Inputs, definitions: r.f.definitions, literals: slices.Clone(r.f.literals), tx: r.f.tx}
	kept.slots = make([]types.Value, len(r.f.slots))
	kept.memos = make([]memo, len(r.f.memos))
	kept.Context = new(*r.f.Context)
	return func(cancel context.Context) table.Rules {
		kept.Context.Cancel = cancel
		return runningRules{r.rules, kept}
	}
}

// forBuilding is in for fitting a table's rows to a new definition. The stored functions of its indexes are its
// owner's code. For any other role they run as that owner and without a session, so they gain nothing of that role's.
func (r *rules) forBuilding(f *frame, t *schema.Table) table.Rules {
	if r == nil || f.Context.Rights.ID == t.OwnerID() {
		return r.in(f)
	}
	owners := *f.Context
	owners.Rights = owners.Rights.Of(t.OwnerID())
	owners.Routines = r.executor.RoutinesOver(f.view)
	return ownersRules{runningRules{r, f}, &owners}
}

// ownersRules computes the keys of indexes in a context of their own.
type ownersRules struct {
	runningRules
	context *functions.Context
}

func (r ownersRules) IndexValues(index int, row []types.Value) ([]types.Value, error) {
	callers := r.f.Context
	r.f.Context = r.context
	defer func() { r.f.Context = callers }()
	return r.runningRules.IndexValues(index, row)
}
