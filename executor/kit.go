package executor

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Kit compiles parts of a query for an engine that runs them in its own way, so that
// SQL means the same there.
type Kit struct{ compiler *compiler }

// What a Kit makes.
type (
	Frame      = frame
	Operator   = operator
	Evaluators = evaluators
	HashKeys   = hashKeys
	Scanner    = scanner
	Layout     = layout
)

// NewKit leaves the operators that the executor does not know to extension.
func NewKit(p *plan.Plan, extension func(node plan.Node, needed plan.Columns) Operator) Kit {
	return Kit{&compiler{Program: &Program{Plan: p, slots: p.Columns}, compiled: map[*plan.Expr]evaluator{}, extension: extension}}
}

// Operator compiles a node, of whose columns only the needed have to be set.
func (k Kit) Operator(node plan.Node, needed plan.Columns) Operator {
	return k.compiler.operator(node, needed)
}

// Scanner is Operator for a scan, in parts.
func (k Kit) Scanner(n *plan.Scan, needed plan.Columns) *Scanner {
	return k.compiler.scanner(n, needed)
}

// Exprs compiles expressions.
func (k Kit) Exprs(exprs ...*plan.Expr) Evaluators { return k.compiler.exprs(exprs) }

// HashKeys compiles the keys of a hash table.
func (k Kit) HashKeys(exprs ...*plan.Expr) *HashKeys { return new(k.compiler.hashKeys(exprs)) }

// ColumnOrders returns the orders by which to hash columns.
func (k Kit) ColumnOrders(columns []plan.Column) types.Orders {
	return k.compiler.ColumnOrders(columns)
}

// NewFrame must follow all compiling.
func (k Kit) NewFrame(inputs Inputs) (*Frame, error) { return k.compiler.newFrame(inputs) }

// Reuse makes one of the Kit's frames, which has been Cleared, as good as new.
func (k Kit) Reuse(f *Frame, inputs Inputs) error {
	f.Inputs = inputs
	return k.compiler.readLiterals(f)
}

// Clear drops all that a run has left in the frame.
func (f *frame) Clear() {
	f.release()
	clear(f.slots)
	*f = frame{definitions: f.definitions, slots: f.slots, literals: f.literals, memos: f.memos}
}

// LayoutOf returns the needed columns that node provides.
func LayoutOf(node plan.Node, needed plan.Columns) Layout { return layoutOf(node, needed) }

// Slots returns the value of each column.
func (f *frame) Slots() []types.Value { return f.slots }

// Read makes scans read view.
func (f *frame) Read(view *storage.View) { f.view = view }

// View returns what scans read.
func (f *frame) View() *storage.View { return f.view }

// Step must be called once a row by every loop, so that any can be cancelled.
func (f *frame) Step() error { return f.step() }

// Into evaluates the list.
func (list evaluators) Into(f *frame, row []types.Value) error { return list.into(f, row) }

// Hold reports whether all of a list of conditions are true.
func (list evaluators) Hold(f *frame) (bool, error) { return list.hold(f) }

// Key computes a hash key, and reports whether it can equal another.
func (h *hashKeys) Key(f *frame, key *[]byte) (bool, error) { return h.key(f, key) }

// Window evaluates an OFFSET and a LIMIT into the positions of the first row to keep
// and the first after it to drop.
func (list evaluators) Window(f *frame) (skip, end int64, err error) { return limitBounds(f, list) }

// Load puts a stored row in the frame, and reports whether it passes the filter.
func (s *scanner) Load(f *frame, key, stored []byte) (bool, error) { return s.load(f, key, stored) }

// SetNull pads the columns.
func (l layout) SetNull(f *frame) { l.setNull(f) }
