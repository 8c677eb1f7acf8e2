package catalogs

import (
	"slices"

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
	"pg_depend": fillPublicationDependencies,
}

// fillPublicationDependencies has a parallel restore wait for the rows of a publication's tables. It also waits for their primary
// keys, since adding one is logged and a query may group by one, and for a view's rule, which may have waited for such a key.
func fillPublicationDependencies(out *rows, oid schema.ID, p functions.Publication) {
	d, self := dependencies{out: out}, address{class: pgPublication, oid: oid}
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
	publications numbered[functions.Publication]
	indexes      map[*schema.Index]Index
}

func statementRowsOf(ctx *functions.Context) (*statementRows, error) {
	if known, ok := ctx.CatalogRows.(*statementRows); ok && known.role == ctx.Rights.ID {
		return known, nil
	}
	list, err := ctx.Session.Publications()
	if err != nil {
		return nil, err
	}
	s := &statementRows{role: ctx.Rights.ID, indexes: map[*schema.Index]Index{}}
	for _, p := range list {
		s.publications.add(p, pgPublication, p.Name)
	}
	ctx.CatalogRows = s
	return s, nil
}

// withPublications returns an index with the rows of the statement's publications added.
func withPublications(ctx *functions.Context, table *schema.Table, index *schema.Index, shared Index) (Index, error) {
	filler := publicationFillers[table.Name.Name]
	if filler == nil || ctx.Session == nil {
		return shared, nil
	}
	s, err := statementRowsOf(ctx)
	if err != nil || len(s.publications.oids) == 0 {
		return shared, err
	}
	if _, known := s.indexes[index]; !known {
		out := newRows(table)
		for oid, p := range s.publications.all {
			filler(out, oid, p)
		}
		s.indexes[index] = sortedBy(table, index, slices.Concat(shared, out.entries))
	}
	return s.indexes[index], nil
}
