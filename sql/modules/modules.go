package modules

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/bitstring"
	"github.com/eddydb/eddy/sql/modules/jsonpath"
	"github.com/eddydb/eddy/sql/modules/lsn"
	"github.com/eddydb/eddy/sql/modules/money"
	"github.com/eddydb/eddy/sql/modules/network"
	"github.com/eddydb/eddy/sql/modules/point"
	"github.com/eddydb/eddy/sql/modules/ranges"
	"github.com/eddydb/eddy/sql/modules/textsearch"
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
}
