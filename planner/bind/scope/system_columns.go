package scope

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// SystemColumns are the names that every table has without listing them.
var SystemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// SystemColumnHolders returns those of relations that have a column of a name without listing it.
func SystemColumnHolders(relations []*Relation, name string) (tables []*Relation) {
	for _, r := range relations {
		if r.Table != nil && slices.Contains(SystemColumns, name) || r.TableOID != nil && name == "tableoid" {
			tables = append(tables, r)
		}
	}
	return tables
}

// systemColumn returns that column of the one relation which has it, or nil.
func systemColumn(relations []*Relation, name string) (*plan.Expr, error) {
	switch tables := SystemColumnHolders(relations, name); {
	case len(tables) == 0:
		return nil, nil
	case len(tables) > 1:
		return nil, errAmbiguousColumn(name)
	case name == "tableoid" && tables[0].TableOID != nil:
		tables[0].noteSystemRead()
		return tables[0].TableOID(), nil
	case name != "ctid" || tables[0].RowID == nil:
		return nil, sqlerr.Unsupported("system column %s", name)
	default:
		tables[0].noteSystemRead()
		return tables[0].RowID(), nil
	}
}

func (r *Relation) noteSystemRead() {
	if r.OnSystemRead != nil {
		r.OnSystemRead()
	}
}
