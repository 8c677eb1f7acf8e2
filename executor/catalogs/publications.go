package catalogs

import (
	"math"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

const pgPublication schema.ID = 6104

// publicationFillers add the rows that a publication has in a table. Which publications there are
// depends on the data and on the role, so these rows are kept only for a statement.
var publicationFillers = map[string]func(out *rows, oid schema.ID, p functions.Publication){
	"pg_publication": func(out *rows, oid schema.ID, p functions.Publication) {
		out.add(cells{{"oid", number(oid)}, {"pubname", text(p.Name)}, {"pubowner", number(p.Owner)}})
	},
	"pg_description": func(out *rows, oid schema.ID, p functions.Publication) {
		if p.Definition != "" && !p.Secret {
			out.add(cells{{"objoid", number(oid)}, {"classoid", number(pgPublication)}, {"description", text(p.Definition)}})
		}
	},
	"pg_seclabel": func(out *rows, oid schema.ID, p functions.Publication) {
		if p.Secret {
			out.add(cells{
				{"objoid", number(oid)}, {"classoid", number(pgPublication)},
				{"provider", text(schema.Eddy)}, {"label", text(p.Definition)},
			})
		}
	},
	"pg_depend": addPublicationDependencies,
}

// addPublicationDependencies has a parallel restore wait for the rows of a publication's tables. It also waits for their primary
// keys, since adding one is logged and a query may group by one, and for a view's rule, which may have waited for such a key.
func addPublicationDependencies(out *rows, oid schema.ID, p functions.Publication) {
	d := dependencies{out: out}
	self := address{class: pgPublication, oid: oid}
	for _, relation := range p.Follows {
		if relation == nil || relation.Head().Database == schema.Shared {
			continue
		}
		d.add(self, addressOf(relation), normal)
		switch relation := relation.(type) {
		case *schema.Table:
			if key := relation.PrimaryKey(); key.Name != "" {
				d.add(self, address{class: pgConstraint, oid: key.OID()}, normal)
			}
		case *schema.View:
			d.add(self, address{class: pgRewrite, oid: relation.ID}, normal)
		}
	}
}

// statementRows is what a statement has computed of the tables with publicationFillers.
type statementRows struct {
	role         schema.ID
	publications []functions.Publication
	indexes      map[*schema.Index]*Index
}

func statementRowsOf(ctx *functions.Context) (*statementRows, error) {
	if known, ok := ctx.CatalogRows.(*statementRows); ok && known.role == ctx.Rights.ID {
		return known, nil
	}
	list, err := ctx.Session.Publications()
	if err != nil {
		return nil, err
	}
	s := &statementRows{role: ctx.Rights.ID, publications: list, indexes: map[*schema.Index]*Index{}}
	ctx.CatalogRows = s
	return s, nil
}

// withPublications returns an index with the rows of the statement's publications added.
func withPublications(ctx *functions.Context, shared *Index) (*Index, error) {
	add := publicationFillers[shared.table.Name.Name]
	if add == nil || ctx.Session == nil {
		return shared, nil
	}
	s, err := statementRowsOf(ctx)
	if err != nil || len(s.publications) == 0 {
		return shared, err
	}
	if known := s.indexes[shared.definition]; known != nil {
		return known, nil
	}
	out := newRows(shared.table)
	oids := hashedOIDs{}
	for _, p := range s.publications {
		add(out, oids.take(pgPublication, p.Name), p)
	}
	const afterAllObjects = math.MaxUint32
	index := shared.clone()
	index.insert(afterAllObjects, out.list)
	s.indexes[shared.definition] = index
	return index, nil
}
