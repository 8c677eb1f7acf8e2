package executor

import (
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// triggers is a compiled plan.Triggers.
type triggers struct {
	plan *plan.Triggers
	// conditions is nil where a trigger has none.
	conditions evaluators
}

func (c *compiler) addTriggers(relations []*plan.Triggers) {
	for _, relation := range relations {
		compiled := &triggers{plan: relation, conditions: make(evaluators, len(relation.List))}
		for i, trigger := range relation.List {
			c.hasBeforeRow = c.hasBeforeRow || trigger.Timing == schema.Before && trigger.ForEachRow
			if trigger.Condition != nil {
				compiled.conditions[i] = c.plain(trigger.Condition)
			}
		}
		c.triggers[relation.Relation.Head().ID] = compiled
	}
}

// runningTriggers implements table.Triggers.
type runningTriggers struct {
	*triggers
	f *frame
}

func (t runningTriggers) Plan() *plan.Triggers { return t.plan }

func (t runningTriggers) Holds(position int, old, row []types.Value) (bool, error) {
	condition := t.conditions[position]
	if condition == nil {
		return true, nil
	}
	if old != nil {
		layout(t.plan.Old).restore(t.f, old)
	}
	if row != nil {
		layout(t.plan.New).restore(t.f, row)
	}
	v, err := condition(t.f)
	return err == nil && v.Bool(), err
}

// instead compiles a write to a view that has INSTEAD OF triggers.
func (c *compiler) instead(s *plan.Instead) body {
	columns := layout(s.Columns)
	needed := sparseReads(s.Set).Union(reads(s.Output...))
	if s.Event != schema.OnInsert {
		needed = needed.With(columns...)
	}
	source := c.operator(s.Source, needed)
	set := c.sparse(s.Set)
	write := table.Write{Relation: s.View, Event: s.Event, Columns: assignedColumns(s.View.Columns, s.Set)}
	return c.returning(s.Returning, func(f *frame, wrote func([]types.Value) error) error {
		return f.operate(write, func(op table.Operation) error {
			return source(f, func() (err error) {
				found := columns.save(f, make([]types.Value, 0, len(columns)))
				defer columns.restore(f, found) // a join may go on to use the row as it found it
				old, row := found, []types.Value(nil)
				if s.Event == schema.OnInsert {
					old = nil
				}
				if s.Event != schema.OnDelete {
					row, err = set.over(f, found)
				}
				if err != nil {
					return err
				}
				if done, err := op.Instead(old, row); !done {
					return err
				}
				if row == nil {
					return wrote(old)
				}
				return wrote(row)
			})
		})
	})
}

// withTruncateTriggers fires the triggers of the tables that a TRUNCATE empties.
func (c *compiler) withTruncateTriggers(relations []*plan.Triggers, truncate body) body {
	c.addTriggers(relations)
	return func(f *frame, emit func([]types.Value) error) (_ int64, err error) {
		operations := make([]table.Operation, len(relations))
		for i, relation := range relations {
			operations[i], err = f.statement().Begin(table.Write{Relation: relation.Relation, Event: schema.OnTruncate})
			if err != nil {
				return 0, err
			}
		}
		if _, err := truncate(f, emit); err != nil {
			return 0, err
		}
		for _, op := range operations {
			if err := op.End(); err != nil {
				return 0, err
			}
		}
		return 0, f.finishWrites()
	}
}
