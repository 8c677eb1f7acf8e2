package scope

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Block collects the calls that a SELECT computes apart from its expressions.
// Each is replaced by a reference to the column that will hold its value.
type Block struct {
	Aggregates []plan.AggregateCall
	Sets       plan.Generate
	Groupings  []GroupingCall
	// Windows have no input until all are known.
	Windows      []*plan.Window
	NamedWindows map[string]NamedWindow
}

// AggregateIn returns the first call of an aggregate in exprs, or nil.
func (k *Block) AggregateIn(exprs ...*plan.Expr) *plan.Expr {
	return build.ReferenceTo((&plan.Aggregate{Calls: k.Aggregates}).Parts().Defines, exprs...)
}

// SetIn returns the first call of a set-returning function in exprs, or nil.
func (k *Block) SetIn(exprs ...*plan.Expr) *plan.Expr {
	return build.ReferenceTo(k.Sets.Columns, exprs...)
}

// GroupingCall is a call of GROUPING, whose arguments have yet to be found among the keys.
type GroupingCall struct {
	Column plan.Column
	Args   []*plan.Expr
}

// GroupingIn returns the first call of GROUPING in exprs, or nil.
func (k *Block) GroupingIn(exprs ...*plan.Expr) *plan.Expr {
	columns := make([]plan.Column, len(k.Groupings))
	for i, call := range k.Groupings {
		columns[i] = call.Column
	}
	return build.ReferenceTo(columns, exprs...)
}

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	*plan.Window
	Framed bool
}

// WindowNamed returns an entry of the WINDOW clause.
func (k *Block) WindowNamed(name string) (NamedWindow, error) {
	named, ok := k.NamedWindows[name]
	if !ok {
		return named, sqlerr.New(sqlerr.UndefinedObject, "window \"%s\" does not exist", name)
	}
	return named, nil
}

// MisplacedWindow refuses a window function in a clause.
func MisplacedWindow(clause string) *sqlerr.Error {
	return sqlerr.New(sqlerr.WindowingError, "window functions are not allowed in %s", clause)
}

// WindowIn returns the first call of a window function in exprs, or nil.
func (k *Block) WindowIn(exprs ...*plan.Expr) *plan.Expr {
	return build.ReferenceTo(k.WindowColumns(), exprs...)
}

// WindowColumns returns the columns that hold the results of window functions.
func (k *Block) WindowColumns() (columns []plan.Column) {
	for _, window := range k.Windows {
		for _, call := range window.Calls {
			columns = append(columns, call.Column)
		}
	}
	return columns
}

// RefuseWindows fails if exprs, of a clause that may hold aggregates, call a window function.
func (k *Block) RefuseWindows(clause string, exprs ...*plan.Expr) error {
	if call := k.WindowIn(exprs...); call != nil {
		return MisplacedWindow(clause).At(call.Offset)
	}
	return nil
}

// WindowInputs returns the expressions that the windows evaluate for each row.
func (k *Block) WindowInputs() (exprs []**plan.Expr) {
	for _, window := range k.Windows {
		exprs = append(exprs, WindowKeys(window)...)
		for i := range window.Calls {
			call := &window.Calls[i]
			exprs = append(exprs, build.PointersTo(call.Args)...)
			if call.Filter != nil {
				exprs = append(exprs, &call.Filter)
			}
		}
	}
	return exprs
}

// WindowKeys returns the places of a window's PARTITION BY and ORDER BY expressions.
func WindowKeys(window *plan.Window) []**plan.Expr {
	keys := build.PointersTo(window.Partition)
	for i := range window.Order {
		keys = append(keys, &window.Order[i].Expr)
	}
	return keys
}
