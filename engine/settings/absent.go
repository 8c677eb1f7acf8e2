package settings

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// absent names the settings of PostgreSQL 15 that Eddy lacks.
//
//go:embed absent.txt
var absent string

// errUnknown tells a setting that Eddy lacks from one that is misspelt.
func errUnknown(name string) error {
	if slices.Contains(strings.Fields(absent), strings.ToLower(name)) {
		return sqlerr.Unsupported("the setting \"%s\"", name)
	}
	return sqlerr.New(sqlerr.UndefinedObject, "unrecognized configuration parameter \"%s\"", name)
}
