package scope

import (
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// LockReach is what a locking clause finds in a relation. It does not reach into a WITH query.
type LockReach struct {
	Table *plan.Scan
	// Path is set for a table or a view.
	Path build.PrivilegePath
	// Inner is the FROM clause of a subquery or a view, and obstacle what forbids locking it.
	Inner    []*Relation
	Obstacle string
}

// EachScan visits the tables within reach of the clause with a name.
func (r LockReach) EachScan(name string, visit func(*plan.Scan)) error {
	if r.Obstacle != "" {
		return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed with %s", name, r.Obstacle)
	}
	if scan := r.Table; scan != nil {
		if scan.Table.WrittenByServer() {
			return sqlerr.Denied("permission denied: \"%s\" is a system view", scan.Table.Name.Name)
		}
		visit(scan)
	}
	for _, inner := range r.Inner {
		if err := inner.EachScan(name, visit); err != nil {
			return err
		}
	}
	return nil
}

// Selection is a bound SELECT: outputs are evaluated for each row of node. They
// are left to whoever uses it, who may still give an Unknown one a type, and so
// they are computed only for rows that a LIMIT keeps.
type Selection struct {
	Node    plan.Node
	Outputs []Output
	Reach   LockReach
}

// ExprsOf returns outputs without their names.
func ExprsOf(outputs []Output) []*plan.Expr {
	exprs := make([]*plan.Expr, len(outputs))
	for i, o := range outputs {
		exprs[i] = o.Expr
	}
	return exprs
}
