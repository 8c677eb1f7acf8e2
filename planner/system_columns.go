package planner

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var systemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// systemColumnHolders returns those of relations that have a column of a name without listing it.
func systemColumnHolders(relations []*relation, name string) (tables []*relation) {
	for _, r := range relations {
		if r.table != nil && slices.Contains(systemColumns, name) {
			tables = append(tables, r)
		}
	}
	return tables
}

// systemColumn returns that column of the one relation which has it, or nil.
func systemColumn(relations []*relation, name string) (*plan.Expr, error) {
	switch tables := systemColumnHolders(relations, name); {
	case len(tables) == 0:
		return nil, nil
	case len(tables) > 1:
		return nil, errAmbiguousColumn(name)
	case name == "tableoid" && tables[0].tableOID != nil:
		tables[0].read()
		return tables[0].tableOID(), nil
	case name != "ctid" || tables[0].rowID == nil:
		return nil, sqlerr.Unsupported("system column %s", name)
	default:
		tables[0].read()
		return tables[0].rowID(), nil
	}
}

// offerSystemColumns gives tableoid, and ctid if it has keys, to a relation whose table is scanned.
func (b *binder) offerSystemColumns(r *relation) {
	r.tableOID = func() *plan.Expr {
		return b.unlessAbsent(r, plan.NewConst(types.OID, types.NewInt(int64(r.table.Table.ID))))
	}
	if r.table.Table.IsCatalog() {
		return
	}
	r.rowID = func() *plan.Expr {
		b.exposeKeys(r.table)
		ref := plan.NewExpr(plan.ColumnRef, types.TID)
		ref.Column = r.table.Key
		b.plan.Unrepeatable = "ctid"
		b.origins[ref.Column] = origin{relation: r.name, name: "ctid"}
		return ref
	}
}

func isRowID(t *types.Type) bool { return t.Innermost() == types.TID }

// takesRowIDs reports whether a function only compares its arguments or passes them on.
func takesRowIDs(f *functions.Function) bool {
	return f.Result == types.Bool || isRowID(f.Result) || f.Name == "count"
}

// withXmax returns the scope of an INSERT's RETURNING list. Its xmax is how applications
// tell a row that an upsert updated from one that it inserted.
func withXmax(s *scope, conflict *plan.OnConflict) *scope {
	if s.through != nil {
		return s
	}
	updated := plan.NewConst(types.Bool, types.NewBool(false))
	if conflict != nil {
		updated.Op = plan.ColumnRef
		updated.Column = conflict.Updated
	}
	target, xmax := *s.relations[0], callOf(functions.UpsertXmax, updated)
	target.columns, target.unlisted = append(slices.Clip(target.columns), output{"xmax", xmax}), []*plan.Expr{xmax}
	return &scope{namespace: target.namespace()}
}
