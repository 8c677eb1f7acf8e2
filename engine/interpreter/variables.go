package interpreter

import (
	"cmp"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// target is how values are converted for a variable.
type target struct {
	*spi.Target
	// item is for one item of an array.
	item *spi.Target
}

// targetOf returns the target of a variable. That of a record variable is for the type that it now has.
func (r *run) targetOf(v *plpgsql.Variable) *target {
	t := r.targets[v.Slot]
	if t != nil && (!v.IsDynamic() || t.Type == r.call.Types[v.Slot]) {
		return t
	}
	t = &target{Target: &spi.Target{ValueType: v.ValueType}}
	if v.IsDynamic() {
		t.Target = spi.NewTarget(r.call.Types[v.Slot])
	}
	r.targets[v.Slot] = t
	return t
}

// read returns a variable's value.
func (r *run) read(v *plpgsql.Variable) spi.Datum {
	d := spi.Datum{Value: r.call.Values[v.Slot], Type: v.Type}
	if v.IsDynamic() {
		d.Type = cmp.Or(r.call.Types[v.Slot], types.AnyRecord)
	}
	return d
}

func (r *run) setFound(found bool) { r.call.Values[r.Found.Slot] = types.NewBool(found) }

// largeValue is the size from which a variable's value counts in the budget.
const largeValue = 1 << 10

// store replaces a variable's value with one of its type.
func (r *run) store(slot int, v types.Value) error {
	if len(r.owned) > 0 {
		r.disown(func(owned int) bool { return owned == slot })
	}
	if !v.Inline() || r.sizes != nil {
		if err := r.resize(slot, v.Footprint()); err != nil {
			return err
		}
	}
	r.call.Values[slot] = v
	return nil
}

// resize counts a variable's new size in the budget.
func (r *run) resize(slot, size int) error {
	if r.sizes == nil && size < largeValue {
		return nil
	}
	if r.sizes == nil {
		r.sizes = make([]int, len(r.Variables))
	}
	grown := size - r.sizes[slot]
	if grown < 0 {
		r.memory.Shrink(-grown)
	} else if err := r.memory.Grow(grown); err != nil {
		return err
	}
	r.sizes[slot] = size
	return nil
}

func (r *run) assignFrom(v *plpgsql.Variable, value *plpgsql.SQL) error {
	d, err := r.evaluate(value)
	if err != nil {
		return err
	}
	return r.assign(v, d)
}

// assign converts a value for a variable, and stores it.
func (r *run) assign(v *plpgsql.Variable, d spi.Datum) (err error) {
	if v.NotNull && d.IsNull() {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "null value cannot be assigned to variable \"%s\" declared NOT NULL", v.Name)
	}
	if v.IsDynamic() {
		return r.assignDynamic(v, r.call.Open(d))
	}
	if d.Type != v.Type && v.Type.IsRecord() && !d.IsNull() {
		if err := r.checkWidth(len(r.call.Open(d).Type.Fields), len(v.Type.Fields)); err != nil {
			return err
		}
	}
	value, err := r.call.Convert(d, r.targetOf(v).Target)
	if err != nil {
		return err
	}
	return r.store(v.Slot, value)
}

// assignDynamic gives a variable a value together with its type.
func (r *run) assignDynamic(v *plpgsql.Variable, d spi.Datum) error {
	switch {
	case v.Type == types.AnyRecord && d.IsNull() && len(d.Type.Fields) == 0:
		d.Type = nil
	case v.Type == types.AnyRecord && !d.Type.IsRecord():
		return types.ErrAnonymousInput
	}
	if err := r.store(v.Slot, d.Value); err != nil {
		return err
	}
	r.call.Types[v.Slot] = d.Type
	return nil
}

// assignTo is assign for a variable or one of its fields.
func (r *run) assignTo(to plpgsql.Target, d spi.Datum) (err error) {
	if to.Field == "" {
		return r.assign(to.Variable, d)
	}
	record := r.read(to.Variable)
	if record.Type == types.AnyRecord {
		return errUnassigned(to.Variable)
	}
	position := fieldNamed(record.Type, to.Field)
	if position < 0 {
		return errNoField(to.Variable, to.Field)
	}
	items := make([]types.Value, len(record.Type.Fields))
	if !record.IsNull() {
		copy(items, record.List().Items)
	}
	items[position], err = r.call.Convert(d, r.call.FieldsOf(r.targetOf(to.Variable).Target)[position])
	if err != nil {
		return err
	}
	return r.assign(to.Variable, spi.Datum{Value: types.NewRecord(items), Type: record.Type})
}

// assignRow gives a query's row to one record, or its columns to a list of targets. A nil row is all NULL.
func (r *run) assignRow(targets []plpgsql.Target, row []types.Value, rowType *types.Type) error {
	items := make([]types.Value, len(rowType.Fields))
	copy(items, row)
	if plpgsql.IsRow(targets) {
		return r.assign(targets[0].Variable, spi.Datum{Value: types.NewRecord(items), Type: rowType})
	}
	for i, to := range targets {
		d := spi.Datum{Type: types.Unknown}
		if i < len(items) {
			d = spi.Datum{Value: items[i], Type: rowType.Fields[i].Type.Type}
		}
		if err := r.assignTo(to, d); err != nil {
			return err
		}
	}
	if row == nil {
		return nil
	}
	return r.checkWidth(len(items), len(targets))
}

// checkWidth makes the extra check of a row that has more or fewer columns than it has targets.
func (r *run) checkWidth(columns, targets int) error {
	if columns == targets || columns == 0 {
		return nil
	}
	fault := sqlerr.New(sqlerr.DatatypeMismatch, "number of source and target fields in assignment does not match").
		WithHint("Make sure the query returns the exact list of columns.")
	switch values := r.call.Host().Settings().PLpgSQL; {
	case values.ExtraErrors&settings.StrictMultiAssignment != 0:
		return fault.WithDetail("strict_multi_assignment check of extra_errors is active.")
	case values.ExtraWarnings&settings.StrictMultiAssignment != 0:
		return r.notify(settings.Warning, fault.WithDetail("strict_multi_assignment check of extra_warnings is active."))
	}
	return nil
}

// takesAsIs reports whether a variable takes every value of its type unchanged.
func takesAsIs(v *plpgsql.Variable) bool {
	return !v.NotNull && v.Domain == 0 && v.Modifier == types.NoModifier && !v.IsDynamic()
}

func (r *run) assignment(a *plpgsql.Assign) error {
	if a.Type.Element != nil {
		if done, err := r.assignInPlace(a); done {
			return err
		}
	}
	d, err := r.evaluate(a.Value)
	if err != nil {
		return err
	}
	if v := a.Variable; a.Path == nil && a.Field == "" && d.Type == v.Type && takesAsIs(v) {
		return r.store(v.Slot, d.Value)
	}
	if a.Path == nil {
		return r.assignTo(a.Target, d)
	}
	if err := r.assign(r.Part, d); err != nil {
		return err
	}
	if s := r.statement(a.Path); s.Body.Part == nil {
		s.Body.Part = &planner.Part{Names: a.Names, Value: r.Part.Name}
	}
	return r.assignFrom(a.Variable, a.Path)
}
