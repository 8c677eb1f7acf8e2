package types

import "strings"

// postgresTypes lists types of PostgreSQL's, to tell what Eddy lacks from what is misspelt.
// An entry has no effect once its type is built in, so it need not be removed.
var postgresTypes = []struct {
	name          string
	oid, arrayOID uint32
}{
	{"int2vector", 22, 1006}, {"tid", 27, 1010}, {"cid", 29, 1012}, {"oidvector", 30, 1013},
	{"xml", 142, 143}, {"point", 600, 1017}, {"lseg", 601, 1018}, {"path", 602, 1019},
	{"box", 603, 1020}, {"polygon", 604, 1027}, {"line", 628, 629}, {"cidr", 650, 651},
	{"circle", 718, 719}, {"macaddr8", 774, 775}, {"money", 790, 791}, {"macaddr", 829, 1040},
	{"inet", 869, 1041}, {"bit", 1560, 1561}, {"varbit", 1562, 1563},
	{"regoper", 2203, 2208}, {"regoperator", 2204, 2209}, {"txid_snapshot", 2970, 2949}, {"pg_lsn", 3220, 3221},
	{"tsvector", 3614, 3643}, {"tsquery", 3615, 3645}, {"gtsvector", 3642, 3644}, {"regconfig", 3734, 3735},
	{"regdictionary", 3769, 3770}, {"int4range", 3904, 3905}, {"numrange", 3906, 3907}, {"tsrange", 3908, 3909},
	{"tstzrange", 3910, 3911}, {"daterange", 3912, 3913}, {"int8range", 3926, 3927}, {"jsonpath", 4072, 4073},
	{"int4multirange", 4451, 6150}, {"nummultirange", 4532, 6151}, {"tsmultirange", 4533, 6152}, {"tstzmultirange", 4534, 6153},
	{"datemultirange", 4535, 6155}, {"int8multirange", 4536, 6157}, {"pg_snapshot", 5038, 5039}, {"xid8", 5069, 271},
}

// NotYetBuilt reports whether PostgreSQL has a type of this pg_type name and Eddy does not.
func NotYetBuilt(name string) bool {
	element := strings.TrimPrefix(name, "_")
	for _, known := range postgresTypes {
		if known.name == element {
			return ByName(name) == nil
		}
	}
	return false
}

// NameOfMissing names a type that PostgreSQL has and Eddy does not.
func NameOfMissing(oid uint32) (string, bool) {
	if ByOID(oid) != nil {
		return "", false
	}
	for _, known := range postgresTypes {
		switch oid {
		case known.oid:
			return known.name, true
		case known.arrayOID:
			return known.name + "[]", true
		}
	}
	return "", false
}
