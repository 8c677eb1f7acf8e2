package ddl

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// TemplateCopy is the objects of a database, and what they are in a copy of it.
type TemplateCopy struct {
	Originals, Copies []schema.Object
	IDs               schema.Renumbering
	// hasConfigurations is set if the database has text search configurations of its own.
	hasConfigurations bool
}

var wholeNumber = regexp.MustCompile(`\b\d+\b`)

// CopyTemplate gives the objects of the request's database new IDs, in another database.
// It leaves out what serves subscriptions, sinks and tasks, which are not copied.
func CopyTemplate(request build.Request, database schema.ID) (*TemplateCopy, error) {
	c := &TemplateCopy{IDs: schema.Renumbering{request.Database: database}}
	c.hasConfigurations = len(request.Catalog.SearchConfigurations(request.Database)) > 0
	c.Originals = slices.DeleteFunc(request.Catalog.PermanentObjects(request.Database), func(object schema.Object) bool {
		switch object.(type) {
		case *schema.Capture, *schema.Watch, *schema.Publication:
			return true
		}
		return false
	})
	for _, id := range ownIDs(request.Catalog, c.Originals) {
		newID, err := request.NewID()
		if err != nil {
			return nil, err
		}
		c.IDs[id] = newID
	}
	for _, object := range c.Originals {
		rewritten, err := rewriteLiterals(request, object, c.renumberLiteral)
		if err != nil {
			return nil, err
		}
		c.Copies = append(c.Copies, c.IDs.Apply(rewritten))
	}
	return c, nil
}

// ownIDs returns, in order, the IDs of some objects and of their parts.
func ownIDs(catalog *schema.Catalog, objects []schema.Object) (ids []schema.ID) {
	for _, object := range objects {
		ids = append(ids, object.Head().ID)
		for _, id := range schema.IDsIn(object) {
			if _, isArray := id.Element(); id >= schema.FirstUserID && !isArray && catalog.Object(id) == nil {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Renumbers reports whether a value of t can name an object that has another ID in the copy.
func (c *TemplateCopy) Renumbers(t *types.Type) bool {
	return lookup.MayNameObjects(t) || c.hasConfigurations && holdsConfigurations(t)
}

// renumberLiteral implements literalEdit, for the constants that name an object by its OID.
func (c *TemplateCopy) renumberLiteral(written string, e *plan.Expr) string {
	if !c.Renumbers(e.Type) {
		return written
	}
	return wholeNumber.ReplaceAllStringFunc(written, func(digits string) string {
		oid, err := strconv.ParseUint(digits, 10, 32)
		if err != nil || oid < uint64(schema.FirstUserID) {
			return digits
		}
		return strconv.FormatUint(uint64(c.IDs.Of(schema.ID(oid))), 10)
	})
}
