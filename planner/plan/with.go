package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
)

// CommonTable is a WITH query that is computed once, however many scans read it.
type CommonTable struct {
	Name string
	// Statement is a Query, of which only as much runs as is read, or a write, whose
	// RETURNING list gives the rows.
	Statement Statement
	// Outer is the columns of enclosing queries that it reads. If there are any, it
	// is computed anew for each value of Run, which a With defines.
	Outer []Column
	Run   Column
	// Rows is a guess at its size, or 0.
	Rows float64
	// Read is set if any scan refers to it.
	Read bool
}

// CommonScan reads a CommonTable.
type CommonScan struct {
	Table   *CommonTable
	Columns []Column
}

// With yields the rows of Input, and gives Run a new value each time it starts.
type With struct {
	Input Node
	Run   Column
	// Volatility is that of the common tables that depend on Run.
	Volatility functions.Volatility
}

// Recursive yields the rows of Seed, and then runs Step on the latest rows for as
// long as that yields more.
type Recursive struct {
	Seed, Step               Node
	SeedColumns, StepColumns []Column
	Columns                  []Column
	Distinct                 bool
	// Round has a new value for each run of Step. Whatever depends on the latest rows
	// reads it, and so is never taken for a constant.
	Round Column
}

// WorkTable reads the latest rows of the Recursive that defines Round.
type WorkTable struct {
	Round   Column
	Columns []Column
}

// Parts implements Node.
func (n *CommonScan) Parts() Parts {
	if n.Table.Run == 0 {
		return Parts{Defines: n.Columns}
	}
	return Parts{Reads: append(slices.Clip(n.Table.Outer), n.Table.Run), Defines: n.Columns}
}

// Parts implements Node.
func (n *With) Parts() Parts { return Parts{Inputs: []*Node{&n.Input}, Defines: []Column{n.Run}} }

// Parts implements Node.
func (n *Recursive) Parts() Parts {
	return Parts{
		Inputs: []*Node{&n.Seed, &n.Step}, Reads: slices.Concat(n.SeedColumns, n.StepColumns),
		Defines: append(slices.Clip(n.Columns), n.Round),
	}
}

// Parts implements Node.
func (n *WorkTable) Parts() Parts { return Parts{Reads: []Column{n.Round}, Defines: n.Columns} }
