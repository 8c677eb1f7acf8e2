package schema

// Materialized makes a table a materialized view, whose rows only REFRESH writes.
type Materialized struct {
	BoundText
	// Populated is false after WITH NO DATA. The view then cannot be read.
	Populated bool `json:"populated,omitempty"`
}

// IsMaterialized reports whether an object, which may be nil, is a materialized view.
func IsMaterialized(object Object) bool {
	table, ok := object.(*Table)
	return ok && table.Materialized != nil
}

// ViewOf returns a view, or the one whose rows a materialized view holds, and nil for anything else.
// The latter reads with the privileges of the current role, which a refresh makes its owner.
func ViewOf(object Object) *View {
	if IsMaterialized(object) {
		t := object.(*Table)
		return &View{Header: t.Header, Access: t.Access, BoundText: t.Materialized.BoundText, Columns: t.Columns, Invoker: true}
	}
	view, _ := object.(*View)
	return view
}

// DependsOn implements Dependent. Only a materialized view goes with other objects.
func (t *Table) DependsOn() []ID {
	if t.Materialized == nil {
		return nil
	}
	return t.Materialized.DependsOn()
}
