package ddl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// A statement first drops what it names, with dropObject. Then everything that depends
// on that is dropped too, as if under CASCADE, and noted as a cascadedDrop. Only at the end
// do those become a notice or, under RESTRICT, the error.
//
// An object that goes whole with another says so by being a schema.Dependent. A part
// of one, such as a column of a dropped type, is found in dropParts.

// cascadedDrop is something that is dropped because of what it depends on.
type cascadedDrop struct{ what, needs string }

// maxListedDependents bounds a message's detail, as in PostgreSQL.
const maxListedDependents = 100

// dropAllDependents drops all that cannot outlive what the statement drops.
func (d *dropper) dropAllDependents() error {
	named := slices.Clone(d.droppedInOrder)
	for _, object := range named {
		d.dropDependents(object)
	}
	for _, step := range []func() error{d.dropParts, d.checkReferrers} {
		if err := step(); err != nil {
			return err
		}
	}
	return d.reportCascade(named)
}

func (d *dropper) dropDependents(object schema.Object) {
	for _, child := range d.Catalog.Children(object.Head().ID) {
		switch {
		case d.dropped[child]:
		case child.IsPartition(): // which goes without being asked
			d.dropObject(child)
			d.dropDependents(child)
		default:
			d.dropDependent(child, d.describeObject(object))
		}
	}
	for _, dependent := range d.Catalog.Dependents(object) {
		if !d.dropped[dependent] {
			d.dropDependent(dependent, d.describeNeed(dependent, object))
		}
	}
}

// describeNeed names what a dependent needs of an object. Of a relation, a signature or a domain needs only the row type.
func (d *dropper) describeNeed(dependent, object schema.Object) string {
	var declared []schema.DeclaredType
	switch dependent := dependent.(type) {
	case *schema.Routine:
		for _, parameter := range dependent.Parameters {
			declared = append(declared, parameter.DeclaredType)
		}
		declared = append(declared, dependent.Result)
	case *schema.Domain:
		declared = append(declared, schema.Declare(dependent.Value.Type.Type, dependent.Value.Domain))
	}
	for _, t := range declared {
		if t.UserType() == object.Head().ID {
			return "type " + d.Names.TypeLabel(t)
		}
	}
	return d.describeObject(object)
}

func (d *dropper) dropDependent(object schema.Object, needs string) {
	if isOwned(object) {
		return // it is in its table's schema, and goes with that
	}
	if !d.dropped[d.Catalog.Object(tableOfPart(object))] {
		d.noteCascade(d.describeObject(object), needs)
	}
	d.dropObject(object)
	d.dropDependents(object)
}

// tableOfPart returns the table with which an object goes without being asked, or 0.
func tableOfPart(object schema.Object) schema.ID {
	switch part := object.(type) {
	case *schema.Statistics:
		return part.Table
	case *schema.Policy:
		return part.Table
	}
	return 0
}

// isOwned reports whether an object is a sequence that belongs to a table.
func isOwned(object schema.Object) bool {
	sequence, ok := object.(*schema.Sequence)
	return ok && sequence.Owner.Table != 0
}

func (d *dropper) noteCascade(what, needs string) {
	d.cascaded = append(d.cascaded, cascadedDrop{what, needs})
}

func (d *dropper) reportCascade(named []schema.Object) error {
	if len(d.cascaded) == 0 {
		return nil
	}
	var lines []string
	for _, c := range d.cascaded[:min(len(d.cascaded), maxListedDependents)] {
		if d.cascade {
			lines = append(lines, "drop cascades to "+c.what)
		} else {
			lines = append(lines, c.what+" depends on "+c.needs)
		}
	}
	if rest := len(d.cascaded) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	detail, subject := strings.Join(lines, "\n"), d.cascaded[0].needs+" because other objects depend on it"
	switch {
	case d.cascade && len(lines) == 1:
		d.Notice(sqlerr.SuccessfulCompletion, "%s", detail)
		return nil
	case d.cascade:
		notice := sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(d.cascaded))
		d.Plan.Notices = append(d.Plan.Notices, notice.WithDetail("%s", detail))
		return nil
	case len(named) == 1:
		subject = d.describeObject(named[0]) + " because other objects depend on it"
	case len(named) > 1:
		subject = "desired object(s) because other objects depend on them"
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s", subject).
		WithDetail("%s", detail).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}
