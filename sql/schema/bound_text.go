package schema

import (
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/types/datetime"
)

// BoundText is a view's query, a routine's standard body or a policy's clause, with what its names meant when it was written.
type BoundText struct {
	// Query is a SELECT, or the CREATE statement that holds the text.
	Query string `json:"query"`
	// Bindings say by ID what the names of relations and columns in Query mean.
	Bindings []Binding `json:"bindings,omitempty"`
	// Fields does the same for the fields that Query selects from relations' whole rows.
	Fields []Binding `json:"fields,omitempty"`
	// Uses does the same for sequences, users' types and calls of routines.
	Uses map[string]ID `json:"uses,omitempty"`
	// Names does the same for constants of regclass and its kin.
	Names []BoundName `json:"names,omitempty"`
	// SearchPath is that of Query's other names. Zone and Time are as in an Expression.
	SearchPath []string `json:"search_path"`
	Zone       string   `json:"zone"`
	Time       int64    `json:"time,omitempty"`
	// Styles are those in which its literals were read.
	Styles datetime.Styles `json:"styles,omitzero"`
}

// Binding records what a relation's name meant and which columns it had, so that a
// query can be bound again after DDL and still mean the same.
type Binding struct {
	// Written is the name in the query, in which Schema may be empty.
	Written Name          `json:"written"`
	Table   TableRef      `json:"table"`
	Columns []NamedColumn `json:"columns"`
}

// DependsOn implements Dependent.
func (t *BoundText) DependsOn() []ID {
	ids := t.reads()
	for _, name := range t.Names {
		ids = append(ids, name.Object)
	}
	for _, binding := range t.Fields {
		if !slices.Contains(ids, binding.Table.ID) {
			ids = append(ids, binding.Table.ID)
		}
	}
	return ids
}

// reads returns the relations, sequences, types and routines on which the text's results depend.
func (t *BoundText) reads() []ID {
	ids := make([]ID, len(t.Bindings))
	for i, binding := range t.Bindings {
		ids[i] = binding.Table.ID
	}
	return slices.AppendSeq(ids, maps.Values(t.Uses))
}

// TextsOf returns the text of either kind of view or of a routine with a standard body, and the clauses of a policy.
func TextsOf(object Object) []*BoundText {
	var texts []*BoundText
	switch object := object.(type) {
	case *View:
		texts = append(texts, &object.BoundText)
	case *Table:
		if object.Materialized != nil {
			texts = append(texts, &object.Materialized.BoundText)
		}
	case *Routine:
		texts = append(texts, object.Standard)
	case *Policy:
		texts = append(texts, object.Using, object.Check)
	}
	return slices.DeleteFunc(texts, func(text *BoundText) bool { return text == nil })
}

// HasText reports whether an object has any.
func HasText(object Object) bool { return len(TextsOf(object)) > 0 }

// WithTexts returns a copy of an object that HasText, in which edit has changed each.
func WithTexts(object Object, edit func(*BoundText)) Object {
	object = Copy(object)
	clone := func(text *BoundText) *BoundText {
		if text == nil {
			return nil
		}
		return new(*text)
	}
	switch object := object.(type) {
	case *Table:
		object.Materialized = new(*object.Materialized)
	case *Routine:
		object.Standard = clone(object.Standard)
	case *Policy:
		object.Using = clone(object.Using)
		object.Check = clone(object.Check)
	}
	for _, text := range TextsOf(object) {
		edit(text)
	}
	return object
}
