package schema

import (
	"math/bits"
	"slices"
)

// Trigger calls a function when a table or a view is written. A relation has its triggers in order of name, in which they fire.
type Trigger struct {
	Description
	ID   ID     `json:"id"`
	Name string `json:"name"`

	Timing     Timing `json:"timing"`
	Events     Events `json:"events"`
	ForEachRow bool   `json:"for_each_row,omitempty"`
	// Columns, if there are any, limit OnUpdate to the statements that assign to one of them.
	Columns []ColumnID `json:"columns,omitempty"`
	// When is a condition over two rows, named old and new. It may be nil.
	When *Expression `json:"when,omitempty"`

	Function  Ref      `json:"function"`
	Arguments []string `json:"arguments,omitempty"`
	// OldTable and NewTable name the transition tables, if it has any.
	OldTable string `json:"old_table,omitempty"`
	NewTable string `json:"new_table,omitempty"`
	Firing   Firing `json:"firing"`
	// CopyOf is set in a partition, to the ID of the parent's trigger for which this one fires there.
	CopyOf ID `json:"copy_of,omitempty"`

	// The rest is for a constraint trigger. From is a table without which it cannot be, or 0.
	Constraint        bool `json:"constraint,omitempty"`
	Deferrable        bool `json:"deferrable,omitempty"`
	InitiallyDeferred bool `json:"initially_deferred,omitempty"`
	From              ID   `json:"from,omitempty"`
}

// Timing says when a trigger fires, as SQL does.
type Timing string

// The timings.
const (
	Before    Timing = "BEFORE"
	After     Timing = "AFTER"
	InsteadOf Timing = "INSTEAD OF"
)

// Events is a set of kinds of write.
type Events uint8

// The events. Their numbers are those in pg_trigger.tgtype, and part of the data format.
const (
	OnInsert Events = 4 << iota
	OnDelete
	OnUpdate
	OnTruncate
)

// String names one event as SQL does.
func (e Events) String() string {
	return [...]string{"INSERT", "DELETE", "UPDATE", "TRUNCATE"}[bits.TrailingZeros8(uint8(e/OnInsert))]
}

// Firing says under which session_replication_role a trigger fires, as pg_trigger.tgenabled does.
type Firing string

// The choices.
const (
	FiresOnOrigin  Firing = "O"
	FiresOnReplica Firing = "R"
	FiresAlways    Firing = "A"
	FiresNever     Firing = "D"
)

// FiresOn reports whether the trigger is for an event, in a session that is a replica or is not.
func (t *Trigger) FiresOn(event Events, replica bool) bool {
	enabled := t.Firing == FiresAlways || t.Firing == FiresOnOrigin && !replica || t.Firing == FiresOnReplica && replica
	return enabled && t.Events&event != 0
}

// Uses returns the objects that the trigger's function and its condition name.
func (t *Trigger) Uses() []ID { return append([]ID{t.Function.ID}, t.When.uses()...) }

// Reads reports whether the trigger names a column.
func (t *Trigger) Reads(id ColumnID) bool { return slices.Contains(t.Columns, id) || t.When.Reads(id) }

// TriggersOf returns the triggers of a table or a view, and nil for anything else.
func TriggersOf(object Object) []Trigger {
	switch relation := object.(type) {
	case *Table:
		return relation.Triggers
	case *View:
		return relation.Triggers
	}
	return nil
}

// TriggerNamed returns a position in a list, or -1.
func TriggerNamed(triggers []Trigger, name string) int {
	return slices.IndexFunc(triggers, func(t Trigger) bool { return t.Name == name })
}

// Replaces reports whether the view has an INSTEAD OF trigger for an event.
func (v *View) Replaces(event Events) bool {
	return slices.ContainsFunc(v.Triggers, func(t Trigger) bool { return t.Timing == InsteadOf && t.Events&event != 0 })
}

// AsTable returns a table that has the view's name and columns, and nothing else.
func (v *View) AsTable() *Table { return &Table{Header: v.Header, Columns: v.Columns} }
