package schema

// Aggregation is how a user's aggregate is computed.
type Aggregation struct {
	Plain AggregateMode `json:"plain"`
	// Moving, if not nil, serves the windows whose frames lose rows.
	Moving *AggregateMode `json:"moving,omitempty"`
	// Combine and SortOperator are only remembered.
	Combine      Ref `json:"combine,omitzero"`
	SortOperator Ref `json:"sort_operator,omitzero"`
}

// AggregateMode is a state and the functions on it.
type AggregateMode struct {
	State DeclaredType `json:"state"`
	// Initial is the text of the first state, or nil for NULL.
	Initial    *string `json:"initial,omitempty"`
	Transition Ref     `json:"transition"`
	// Inverse is set in the moving mode. It takes a row out of the state.
	Inverse Ref `json:"inverse,omitzero"`
	Final   Ref `json:"final,omitzero"`
	// FinalExtra passes Final a NULL for each of the aggregate's arguments.
	FinalExtra bool `json:"final_extra,omitempty"`
	// FinalModify is as in pg_aggregate.
	FinalModify string `json:"final_modify"`
	// Space is only remembered: states are measured.
	Space int32 `json:"space,omitempty"`
}

// ReadOnly is the FinalModify of a final function that leaves its state as it is, which a window needs.
const ReadOnly = "r"

// Modes returns the plain mode and, if there is one, the moving mode.
func (a *Aggregation) Modes() []*AggregateMode {
	if a.Moving == nil {
		return []*AggregateMode{&a.Plain}
	}
	return []*AggregateMode{&a.Plain, a.Moving}
}

// Uses returns the users' functions and operators that the aggregation, which may be nil, names. Some may be 0.
func (a *Aggregation) Uses() []ID {
	if a == nil {
		return nil
	}
	ids := []ID{a.Combine.ID, a.SortOperator.ID}
	for _, mode := range a.Modes() {
		ids = append(ids, mode.Transition.ID, mode.Inverse.ID, mode.Final.ID)
	}
	return ids
}
