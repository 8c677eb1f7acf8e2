package write

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// writeVerb is a kind of write, as messages put it.
type writeVerb string

const (
	inserting writeVerb = "insert into"
	updating  writeVerb = "update"
	deleting  writeVerb = "delete from"
	merging   writeVerb = "merge into"
	copying   writeVerb = "copy to"
	// describing asks what could be written without any trigger.
	describing writeVerb = "describe"
)

// destination is the table or view that a statement writes.
type destination struct {
	scan *plan.Scan
	// scope has the target's names first. An UPDATE's FROM and a DELETE's USING add theirs.
	scope *scope.Scope
	// view is nil unless the statement names a view.
	view *updatableView
	// known is the table or view that the statement names.
	known  lookup.Resolved
	access *access
}

// tableTargets renames the columns that a statement assigns to, from those that its text knows to the table's.
func (d destination) tableTargets(targets []*pg.Node, verb writeVerb) ([]*pg.Node, error) {
	if targets == nil {
		return nil, nil
	}
	targets, err := d.known.PresentTargets(targets)
	if err != nil {
		return nil, err
	}
	return d.view.baseTargets(targets, verb)
}

// firstColumns returns a list of targets, of at most count of the columns that the text knows.
func (d destination) firstColumns(count int) (named []*pg.Node) {
	for _, name := range d.known.ColumnNames() {
		if len(named) < count {
			named = append(named, &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{Name: name, Location: -1}}})
		}
	}
	return named
}

// writeTarget binds the table or view that a statement writes.
func (b *Binder) writeTarget(node *pg.RangeVar, verb writeVerb) (destination, error) {
	dest, err := b.bindTarget(node, verb)
	if err == nil {
		b.notes.Target(node, dest.scope.Relations[0], dest.known.Object)
	}
	return dest, err
}

func (b *Binder) bindTarget(node *pg.RangeVar, verb writeVerb) (destination, error) {
	ref, err := b.names.Reference(node)
	if err != nil {
		return destination{}, err
	}
	if b.queries.From.TransitionNamed(node) >= 0 {
		return destination{}, sqlerr.New(sqlerr.FeatureNotSupported, "relation \"%s\" cannot be the target of a modifying statement", ref)
	}
	existingRows := verb != inserting && verb != copying
	known, ref := b.names.Target(ref)
	if view, ok := known.Object.(*schema.View); ok && view.Database != schema.Shared {
		return b.viewTarget(known, node.Alias, verb, existingRows)
	}
	if schema.IsMaterialized(known.Object) {
		return destination{}, sqlerr.New(sqlerr.WrongObjectType, "cannot change materialized view \"%s\"", ref.Name.Name)
	}
	table, err := b.names.UserTable(ref, lock.RowExclusive)
	if err != nil {
		return destination{}, err
	}
	scan, r, err := b.targetScan(table, node, verb)
	if err == nil {
		err = b.addRulesOf(scan.Tables(), existingRows)
	}
	if err != nil {
		return destination{}, err
	}
	b.needRules(scan.Tables(), verb)
	a, err := b.reach(r, scan, nil, verb)
	if err != nil {
		return destination{}, err
	}
	from, err := b.queries.From.Alias(scan, known.AsBound(r), node.Alias)
	return destination{scan: scan, scope: &scope.Scope{Namespace: from.Namespace}, known: known, access: a}, err
}

// targetScan returns the scan of a table that is written, with the tables below it that the write reaches.
func (b *Binder) targetScan(table *schema.Table, name *pg.RangeVar, verb writeVerb) (*plan.Scan, *scope.Relation, error) {
	reachesChildren := name.Inh
	if verb == inserting || verb == copying || verb == merging && table.IsPartitioned() {
		reachesChildren = table.IsPartitioned()
	}
	return b.queries.From.ScanNamed(table, &pg.RangeVar{Inh: reachesChildren}, lock.RowExclusive)
}

func (b *Binder) returning(dest destination, s *scope.Scope, list []*pg.Node) (plan.Returning, error) {
	if list == nil {
		return plan.Returning{Columns: dest.scan.Columns, Checks: dest.view.checks()}, nil
	}
	outputs, err := b.exprs.Targets(s.In("RETURNING"), list)
	if err == nil {
		err = b.coerce.TypeOutputs(outputs)
	}
	if err != nil {
		return plan.Returning{}, err
	}
	b.Plan.Result = b.queries.Describe(outputs)
	return plan.Returning{Columns: dest.scan.Columns, TableOID: dest.scan.TableOID, Output: scope.ExprsOf(outputs),
		Checks: dest.view.checks()}, nil
}
