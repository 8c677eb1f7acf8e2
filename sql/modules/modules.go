package modules

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/bitstring"
	"github.com/eddydb/eddy/sql/modules/btreegist"
	"github.com/eddydb/eddy/sql/modules/citext"
	"github.com/eddydb/eddy/sql/modules/hstore"
	"github.com/eddydb/eddy/sql/modules/jsonpath"
	"github.com/eddydb/eddy/sql/modules/lsn"
	"github.com/eddydb/eddy/sql/modules/ltree"
	"github.com/eddydb/eddy/sql/modules/money"
	"github.com/eddydb/eddy/sql/modules/network"
	"github.com/eddydb/eddy/sql/modules/pgcrypto"
	"github.com/eddydb/eddy/sql/modules/point"
	"github.com/eddydb/eddy/sql/modules/ranges"
	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/modules/trigram"
	"github.com/eddydb/eddy/sql/modules/unaccent"
	"github.com/eddydb/eddy/sql/modules/uuidossp"
	"github.com/eddydb/eddy/sql/modules/vector"
	"github.com/eddydb/eddy/sql/modules/xact"
)

// Add adds them all to the built-in registry.
func Add(r *functions.Registry) {
	bitstring.Add(r)
	jsonpath.Add(r)
	lsn.Add(r)
	money.Add(r)
	network.Add(r)
	point.Add(r)
	ranges.Add(r)
	textsearch.Add(r)
	xact.Add(r)

	r.AddExtension("btree_gist", btreegist.Add)
	r.AddExtension("citext", citext.Add)
	r.AddExtension("hstore", hstore.Add)
	r.AddExtension("ltree", ltree.Add)
	r.AddExtension("pg_trgm", trigram.Add)
	r.AddExtension("pgcrypto", pgcrypto.Add)
	r.AddExtension("unaccent", unaccent.Add)
	r.AddExtension("uuid-ossp", uuidossp.Add)
	r.AddExtension("vector", vector.Add)
}
