package schema

import (
	"hash/fnv"
	"strconv"
)

// Checks, foreign keys, defaults and enum labels have no ID, but clients expect an OID of them. Each gets one from
// a hash of its holder's ID and its name, so that it is the same in every version and on every node. If two want
// the same OID, the holder with the lower ID has it, and the other hashes again.

// Hashed OIDs stay positive as 32-bit integers, which is how many clients read them.
const (
	FirstHashedOID ID = 1 << 30
	HashedOIDs        = 1 << 29
)

// HashOID returns the OID that a part of a holder wants.
func HashOID(holder ID, name string) ID {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(strconv.FormatUint(uint64(holder), 10) + " " + name)) // never fails
	return FirstHashedOID + ID(hash.Sum32()%HashedOIDs)
}

// PartOIDs has the OIDs of one object's parts.
type PartOIDs struct {
	// Constraints has the checks and the foreign keys, by name.
	Constraints map[string]ID
	// Defaults has the columns that HasDefault.
	Defaults map[ColumnID]ID
	// FirstLabel is followed by an enum's other labels, since some clients sort them by OID.
	FirstLabel ID
}

// HasDefault reports whether pg_attrdef lists the column: it is generated, or has a default and is no identity column.
func (c *Column) HasDefault() bool { return c.Generated != nil || c.Default != "" && c.Identity == "" }

// numberParts gives each part of an object the OID that assign returns for its name. That takes count consecutive ones.
func numberParts(object Object, assign func(name string, count int) ID) PartOIDs {
	oids := PartOIDs{Constraints: map[string]ID{}, Defaults: map[ColumnID]ID{}}
	var checks []Check
	switch object := object.(type) {
	case *Enum:
		oids.FirstLabel = assign("", len(object.Labels))
	case *Domain:
		checks = object.Checks
	case *Table:
		checks = object.Checks
		for _, key := range object.ForeignKeys {
			oids.Constraints[key.Name] = assign(key.Name, 1)
		}
	}
	for _, check := range checks {
		oids.Constraints[check.Name] = assign(check.Name, 1)
	}
	for _, column := range ColumnsOf(object) {
		if column.HasDefault() {
			oids.Defaults[column.ID] = assign(strconv.Itoa(int(column.ID)), 1)
		}
	}
	return oids
}

// claimedOIDs returns the OIDs that an object's parts want.
func claimedOIDs(object Object) (claimed []ID) {
	numberParts(object, func(name string, count int) ID {
		first := HashOID(object.Head().ID, name)
		for i := range ID(count) {
			claimed = append(claimed, first+i)
		}
		return first
	})
	return claimed
}

// PartOIDs returns the OIDs of the parts of one of the catalog's objects.
func (c *Catalog) PartOIDs(object Object) PartOIDs {
	holder := object.Head().ID
	assigned := map[ID]bool{}
	isFree := func(first ID, count int, isClaimed bool) bool {
		for oid := first; oid < first+ID(count); oid++ {
			claimant := c.group(idKey(claimantsOfOID, oid)).first()
			mayTake := claimant == nil || isClaimed && claimant.Head().ID == holder
			if assigned[oid] || !mayTake {
				return false
			}
		}
		return true
	}
	return numberParts(object, func(name string, count int) ID {
		first := HashOID(holder, name)
		for attempt := 0; !isFree(first, count, attempt == 0); attempt++ {
			first = HashOID(holder, strconv.Itoa(attempt)+"\x00"+name)
		}
		for i := range ID(count) {
			assigned[first+i] = true
		}
		return first
	})
}
