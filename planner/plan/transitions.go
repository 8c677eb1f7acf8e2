package plan

import "github.com/eddydb/eddy/sql/types"

// Transition is what a plan knows of a transition table.
type Transition struct {
	Name    string
	RowType *types.Type
}

// TransitionScan reads the transition table at a position of the run's functions.Context.Transitions.
type TransitionScan struct {
	Name     string
	Position int
	Columns  []Column
}

// Parts implements Node.
func (n *TransitionScan) Parts() Parts { return Parts{Defines: n.Columns} }
