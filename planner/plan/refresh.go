package plan

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// Refresh is REFRESH MATERIALIZED VIEW, or the CREATE that fills one. It runs as the view's owner.
type Refresh struct {
	*Define
	// View is locked in Mode before its owner is asked for. It is nil for a new one, which is the current role's.
	View *schema.Table
	Mode lock.Mode
	// Difference is set under CONCURRENTLY, where Define changes nothing. Only the rows that differ
	// between its Rows and its Source are written.
	Difference *TableChange
}

// CheckPopulated refuses a plan that reads a materialized view without data.
func (p *Plan) CheckPopulated() error {
	for _, need := range p.Needs {
		table, ok := need.Object.(*schema.Table)
		if ok && table.Materialized != nil && !table.Materialized.Populated {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "materialized view \"%s\" has not been populated", table.Name.Name).
				WithHint("Use the REFRESH MATERIALIZED VIEW command.")
		}
	}
	return nil
}
