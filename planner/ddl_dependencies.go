package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// A statement first drops what it names, with dropObject. Then everything that depends
// on that is dropped too, as if under CASCADE, and noted as a casualty. Only at the end
// do the casualties become a notice or, under RESTRICT, the error.
//
// An object that goes whole with another says so by being a schema.Dependent. A part
// of one, such as a column of a dropped type, is found in dropParts.

// casualty is something that is dropped because of what it depends on.
type casualty struct{ what, needs string }

// maxListedCasualties bounds a message's detail, as in PostgreSQL.
const maxListedCasualties = 100

// settleDependents drops all that cannot outlive what the statement drops.
func (d *definer) settleDependents() error {
	named := slices.Clone(d.doomed)
	for _, object := range named {
		d.dropDependents(object)
	}
	for _, step := range []func() error{d.dropParts, d.settleReferrers} {
		if err := step(); err != nil {
			return err
		}
	}
	return d.reportCasualties(named)
}

func (d *definer) dropDependents(object schema.Object) {
	for _, dependent := range d.Catalog.Dependents(object) {
		if !d.dropped[dependent] {
			d.dropDependent(dependent, d.describeObject(object))
		}
	}
}

func (d *definer) dropDependent(object schema.Object, needs string) {
	if isOwned(object) {
		return // it is in its table's schema, and goes with that
	}
	d.lose(d.describeObject(object), needs)
	d.dropObject(object)
	d.dropDependents(object)
}

// isOwned reports whether an object is a sequence that belongs to a table.
func isOwned(object schema.Object) bool {
	sequence, ok := object.(*schema.Sequence)
	return ok && sequence.Owner.Table != 0
}

func (d *definer) lose(what, needs string) {
	d.casualties = append(d.casualties, casualty{what, needs})
}

func (d *definer) reportCasualties(named []schema.Object) error {
	if len(d.casualties) == 0 {
		return nil
	}
	var lines []string
	for _, c := range d.casualties[:min(len(d.casualties), maxListedCasualties)] {
		if d.cascade {
			lines = append(lines, "drop cascades to "+c.what)
		} else {
			lines = append(lines, c.what+" depends on "+c.needs)
		}
	}
	if rest := len(d.casualties) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	detail, subject := strings.Join(lines, "\n"), d.casualties[0].needs+" because other objects depend on it"
	switch {
	case d.cascade && len(lines) == 1:
		d.notice(sqlerr.SuccessfulCompletion, "%s", detail)
		return nil
	case d.cascade:
		notice := sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(d.casualties))
		d.plan.Notices = append(d.plan.Notices, notice.WithDetail("%s", detail))
		return nil
	case len(named) == 1:
		subject = d.describeObject(named[0]) + " because other objects depend on it"
	case len(named) > 1:
		subject = "desired object(s) because other objects depend on them"
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s", subject).
		WithDetail("%s", detail).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// describeObject names an object in a message: with its schema, if that is needed to find it.
func (b *binder) describeObject(object schema.Object) string {
	name := object.Head().Name
	if name.Schema == "" {
		return schema.KindOf(object) + " " + name.Name
	}
	return schema.KindOf(object) + " " + b.describeName(name)
}

func (b *binder) describeName(name schema.Name) string {
	if b.Catalog.Visible(b.Database, name, b.SearchPath) {
		return parser.QuoteIdentifier(name.Name)
	}
	return parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
}
