package incremental

import (
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// unchanging is rows that the executor yields, and no commit changes.
type unchanging struct{ rows executor.Operator }

func (u unchanging) load(r *run, emit emitter) error {
	return u.rows(r.Frame, func() error { return emit(1) })
}

func (unchanging) step(*run, emitter) error { return nil }

func (c *compiler) fixed(n *dataflow.Fixed, needed plan.Columns) executor.Operator {
	rows := c.kit.Operator(n.Rows, needed)
	return func(f *executor.Frame, emit func() error) error {
		var ordinal int64
		return rows(f, func() error {
			ordinal++
			f.Slots()[n.Ordinal] = types.NewInt(ordinal)
			return emit()
		})
	}
}

// rowwise handles each row by itself, so it treats a change just as it treats a loaded row.
type rowwise struct {
	input operator
	keep  func(*run) (bool, error)
}

func (o *rowwise) load(r *run, emit emitter) error { return o.input.load(r, o.before(r, emit)) }
func (o *rowwise) step(r *run, emit emitter) error { return o.input.step(r, o.before(r, emit)) }

func (o *rowwise) before(r *run, emit emitter) emitter {
	return func(weight int) error {
		if ok, err := o.keep(r); !ok {
			return err
		}
		return emit(weight)
	}
}

func (c *compiler) filter(n *plan.Filter, needed plan.Columns) operator {
	conditions := c.kit.Exprs(n.Conditions...)
	input := c.operator(n.Input, needed.Union(reads(n.Conditions...)))
	return &rowwise{input, func(r *run) (bool, error) { return conditions.Hold(r.Frame) }}
}

func (c *compiler) project(n *plan.Project, needed plan.Columns) operator {
	var columns []plan.Column
	var exprs []*plan.Expr
	for i, column := range n.Columns {
		if needed.Has(column) {
			columns = append(columns, column)
			exprs = append(exprs, n.Exprs[i])
		}
	}
	values := c.kit.Exprs(exprs...)
	return &rowwise{c.operator(n.Input, needed.Union(reads(exprs...))), func(r *run) (_ bool, err error) {
		for i := 0; err == nil && i < len(values); i++ {
			r.slots[columns[i]], err = values[i](r.Frame)
		}
		return err == nil, err
	}}
}

type union [2]operator

func (c *compiler) union(n *plan.SetOperation, needed plan.Columns) operator {
	side := func(input plan.Node, columns []plan.Column) operator {
		var from, to []plan.Column
		for i, column := range n.Columns {
			if needed.Has(column) {
				from = append(from, columns[i])
				to = append(to, column)
			}
		}
		return &rowwise{c.operator(input, plan.Columns{}.With(from...)), func(r *run) (bool, error) {
			for i, column := range from {
				r.slots[to[i]] = r.slots[column]
			}
			return true, nil
		}}
	}
	return union{side(n.Left, n.LeftColumns), side(n.Right, n.RightColumns)}
}

func (u union) load(r *run, emit emitter) error {
	if err := u[0].load(r, emit); err != nil {
		return err
	}
	return u[1].load(r, emit)
}

func (u union) step(r *run, emit emitter) error {
	if err := u[0].step(r, emit); err != nil {
		return err
	}
	return u[1].step(r, emit)
}

type buffer struct {
	input   operator
	columns executor.Layout
}

func (b *buffer) load(r *run, emit emitter) error { return b.pass(r, b.input.load, emit) }
func (b *buffer) step(r *run, emit emitter) error { return b.pass(r, b.input.step, emit) }

func (b *buffer) pass(r *run, produce func(*run, emitter) error, emit emitter) error {
	rows, err := r.gatherRows(produce, b.columns)
	if err != nil {
		return err
	}
	defer r.release(rows)
	return r.replay(rows, b.columns, emit)
}

type repeat struct {
	*dataflow.Repeat
	input operator
}

func (c *compiler) repeat(n *dataflow.Repeat) operator {
	return &repeat{n, c.operator(n.Input, plan.Columns{}.With(n.Columns...).With(n.Copies))}
}

func (o *repeat) load(r *run, emit emitter) error {
	return o.input.load(r, func(int) error { return o.copies(r, 0, r.slots[o.Copies].Int(), 1, emit) })
}

// step emits only the copies by which a row's new count differs from its old.
func (o *repeat) step(r *run, emit emitter) error {
	var old, grown bag
	err := o.input.step(r, func(weight int) error {
		row := r.encode(o.Columns)
		copies := int(r.slots[o.Copies].Int())
		if copies > 0 && weight < 0 {
			old.add(row, copies)
		}
		if copies > 0 {
			grown.add(row, weight*copies)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for row, growth := range grown.all() {
		had, _ := old.Get(row)
		r.decode(o.Columns, row)
		from := int64(min(had, had+growth))
		to := int64(max(had, had+growth))
		sign := max(-1, min(growth, 1))
		if err := o.copies(r, from, to, sign, emit); err != nil {
			return err
		}
	}
	return nil
}

func (o *repeat) copies(r *run, from, to int64, weight int, emit emitter) (err error) {
	for ordinal := from; err == nil && ordinal < to; ordinal++ {
		r.slots[o.Ordinal] = types.NewInt(ordinal)
		err = emit(weight)
	}
	return err
}
