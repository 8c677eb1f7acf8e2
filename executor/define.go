package executor

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// redefinition is a compiled TableChange.
type redefinition struct {
	plan.TableChange
	rows operator
	// values gives each column of the new definition from a row of the old.
	values evaluators
	rules  *rules
	source body
	verify evaluators
	// oldRules are those of Repair.
	oldRules *rules
}

func (c *compiler) define(s *plan.Define) body {
	changes := make([]redefinition, len(s.Changes))
	for i, change := range s.Changes {
		changes[i] = c.redefinition(change)
	}
	return func(f *frame, _ func([]types.Value) error) (int64, error) {
		if err := checkDependents(f, s); err != nil {
			return 0, err
		}
		if err := changeObjects(f, s.Objects); err != nil {
			return 0, err
		}
		if len(changes) > 0 {
			showDefinitions(f, s.Objects)
		}
		if err := logDepartures(f, changes); err != nil {
			return 0, err
		}
		for _, change := range changes {
			if err := change.run(f); err != nil {
				return 0, err
			}
		}
		for _, change := range changes {
			if change.source != nil { // the statement's only change
				return change.load(f)
			}
			if err := cmp.Or(change.validateKeys(f), change.checkDetached(f)); err != nil {
				return 0, err
			}
		}
		return 0, logArrivals(f, changes)
	}
}

func (c *compiler) redefinition(change plan.TableChange) redefinition {
	r := redefinition{TableChange: change}
	if change.Source != nil {
		r.source = c.statement(change.Source)
		r.rules = c.rules(r.Rules)
	}
	if change.Rows == nil || change.New == nil {
		return r
	}
	r.rules = c.rules(r.Rules)
	r.verify = c.exprs(r.Verify)
	if r.Repair != nil {
		r.oldRules = c.rules(r.Repair.Rules)
	}
	r.rows = c.scan(r.Rows, plan.Columns{}.With(r.Rows.Columns...))
	for _, column := range change.New.Columns {
		r.values = append(r.values, c.expr(r.valueOf(column)))
	}
	return r
}

// valueOf returns what a column of the new definition is in a row of the old.
func (r *redefinition) valueOf(column schema.Column) *plan.Expr {
	if fill := r.Fill[column.ID]; fill != nil {
		return fill
	}
	ordinal := r.Old.Ordinal(column.ID)
	if ordinal < 0 {
		return plan.NewConst(column.Type.Type, types.Null)
	}
	kept := plan.NewExpr(plan.ColumnRef, column.Type.Type)
	kept.Column = r.Rows.Columns[ordinal]
	return kept
}

func (r *redefinition) run(f *frame) error {
	if r.Concurrent { // fails in a kept snapshot if a GRANT has committed since the table was locked
		if err := f.tx.LockTable(f.Context.Cancel, r.Old.ID, lock.ShareUpdateExclusive); err != nil {
			return err
		}
	}
	if err := r.updateOldSerials(f); err != nil {
		return err
	}
	for _, parent := range r.ChangesParents {
		f.tx.NoteConverted(parent)
	}
	conversion, err := r.conversionOf(f)
	if err != nil {
		return err
	}
	if r.New == nil {
		return f.tx.Drop(f.Context.Cancel, r.Old.ID)
	}
	if err := r.checkRepaired(f); err != nil {
		return err
	}
	defined := r.New.Clone()
	for _, step := range []func(*frame, *schema.Table) error{r.identify, r.createSerials, r.setMissing} {
		if err := step(f, defined); err != nil {
			return err
		}
	}
	if err := f.tx.Define(f.Context.Cancel, defined); err != nil {
		return err
	}
	if r.Old != nil && r.Rows == nil && !r.inPartitionTree() {
		return f.tx.Record(defined, storage.Truncate, nil, nil)
	}
	if err := r.fitRows(f, defined, conversion); err != nil || conversion != replacesRows {
		return err
	}
	return f.tx.RecordRows(defined)
}

// rebuilds reports whether the rows move to a new primary index.
func (r *redefinition) rebuilds() bool { return r.New.Primary().ID == 0 }

// identify gives IDs to what is new.
func (r *redefinition) identify(f *frame, t *schema.Table) (err error) {
	if t.ID == 0 {
		t.ID = r.ReservedID
		if t.ID == 0 {
			t.ID, err = f.tx.Store().NewID()
		}
		if err != nil {
			return err
		}
		err = f.tx.LockTable(f.Context.Cancel, t.ID, lock.AccessExclusive)
	}
	for i := 0; err == nil && i < len(t.Indexes); i++ {
		if t.Indexes[i].ID == 0 {
			t.Indexes[i].ID, err = f.tx.Store().NewID()
		}
	}
	return err
}

// setMissing records the defaults of added columns, so that no row is rewritten.
func (r *redefinition) setMissing(f *frame, t *schema.Table) error {
	for i := range t.Columns {
		column := &t.Columns[i]
		if r.rebuilds() {
			column.Missing = nil
		} else if r.Fill[column.ID] != nil {
			v, err := r.values[i](f)
			if err != nil {
				return err
			}
			column.Missing = types.AppendStored(nil, v)
		}
	}
	return nil
}

// fitRows rewrites the existing rows, or checks them and enters them in new indexes.
func (r *redefinition) fitRows(f *frame, t *schema.Table, c conversion) error {
	if r.rows == nil || !r.needsRows() && !c.updates() {
		return nil
	}
	if !r.Concurrent && f.tx.Store().Activity(t.ID).Changed > f.view.Seq() { // only if the view is older than the lock
		return storage.ErrConcurrentUpdate
	}
	builder := table.NewBuilder(f.tx, t, &f.Context.Env, r.rules.forBuilding(f, t))
	row := table.Row{Values: make([]types.Value, len(r.values))}
	verified := make([]types.Value, len(r.verify))
	fit := func() error {
		err := cmp.Or(r.verify.into(f, verified), r.values.into(f, row.Values))
		if err != nil {
			return err
		}
		if r.rebuilds() {
			_, err = builder.Insert(f.Context.Cancel, row.Values)
			return err
		}
		row.Key = []byte(f.slots[r.Rows.Key].Str())
		err = builder.Check(row.Values)
		for i := 1; err == nil && i < len(t.Indexes); i++ {
			if r.New.Indexes[i].ID == 0 {
				err = builder.AddEntry(f.Context.Cancel, i, row)
			}
		}
		return err
	}
	return builder.Pack(func() error {
		return r.rows(f, func() error {
			if err := fit(); err != nil || !c.updates() {
				return err
			}
			return r.recordUpdate(f, c, t, row.Values)
		})
	})
}

// needsRows reports whether the existing rows must be read, for something new that they have to enter or to satisfy.
func (r *redefinition) needsRows() bool {
	isNewIndex := func(index schema.Index) bool { return index.ID == 0 }
	return len(r.Verify) > 0 ||
		slices.ContainsFunc(r.New.Indexes, isNewIndex) ||
		slices.ContainsFunc(r.New.Checks, r.isNewlyValid) ||
		slices.ContainsFunc(r.New.Columns, r.isNewlyNotNull)
}

func (r *redefinition) isNewlyValid(check schema.Check) bool {
	wasValid := func(old schema.Check) bool { return old.Expression == check.Expression && !old.NotValid }
	return !check.NotValid && !slices.ContainsFunc(r.Old.Checks, wasValid)
}

func (r *redefinition) isNewlyNotNull(column schema.Column) bool {
	ordinal := r.Old.Ordinal(column.ID)
	return column.NotNull && (ordinal < 0 || !r.Old.Columns[ordinal].NotNull)
}

// validateKeys checks existing rows against the foreign keys that are new, or whose
// columns have new values at either end.
func (r *redefinition) validateKeys(f *frame) error {
	if r.rows == nil {
		return nil
	}
	catalog := f.tx.Catalog()
	filled := func(columns []schema.ColumnID) bool {
		return slices.ContainsFunc(columns, func(id schema.ColumnID) bool { return r.Fill[id] != nil })
	}
	references := slices.DeleteFunc(catalog.References(catalog.Object(r.Old.ID).(*schema.Table)), func(key schema.Reference) bool {
		return !filled(key.Columns) && slices.ContainsFunc(r.Old.ForeignKeys, func(old schema.ForeignKey) bool {
			return !old.NotValid && old.Parent == key.ForeignKey.Parent && old.MatchFull == key.MatchFull &&
				slices.Equal(old.Columns, key.Columns) && slices.Equal(old.ParentColumns, key.ParentColumns)
		})
	})
	for _, key := range catalog.Referrers(r.Old.ID) {
		if filled(key.ParentColumns) {
			references = append(references, key)
		}
	}
	for _, key := range references {
		if !key.NotValid {
			if err := table.Validate(f.Context.Cancel, f.tx, key, &f.Context.Env); err != nil {
				return err
			}
		}
	}
	return nil
}
