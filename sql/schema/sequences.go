package schema

import (
	"fmt"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Sequence hands out numbers outside transactions.
type Sequence struct {
	Header
	Description
	Access
	// Counter holds the position. A change of options takes a new one, so it can be rolled back.
	Counter ID `json:"counter"`
	// Origin is the position until Counter is first used. A plan leaves it nil to
	// carry on from where the old definition stands.
	Origin *Position `json:"origin"`
	Steps
	Type  types.Ref `json:"type"`
	Start int64     `json:"start"`
	// Cache is only remembered: all sessions draw from one block.
	Cache int64 `json:"cache"`
	// Owner is the column with which the sequence is dropped.
	Owner ColumnRef `json:"owner,omitzero"`
	// Identity marks the sequence of an identity column.
	Identity bool `json:"identity,omitempty"`
}

// Steps says which number follows which.
type Steps struct {
	Increment int64 `json:"increment"`
	Min       int64 `json:"min"`
	Max       int64 `json:"max"`
	Cycle     bool  `json:"cycle,omitempty"`
}

// Position is where a counter stands. Unless it is Called, Last is yet to be handed out.
type Position struct {
	Last   int64 `json:"last"`
	Called bool  `json:"called,omitempty"`
}

// ColumnRef identifies a column of a table.
type ColumnRef struct {
	Table  ID       `json:"table"`
	Column ColumnID `json:"column"`
}

// Identity says whether a column is an identity column, and of which kind.
type Identity string

// The kinds, as the grammar and pg_attribute spell them.
const (
	IdentityAlways    Identity = "a"
	IdentityByDefault Identity = "d"
)

// IDs implements Object.
func (s *Sequence) IDs() []*ID { return []*ID{&s.ID, &s.Counter} }

// Storage implements Object.
func (s *Sequence) Storage() []ID { return []ID{s.Counter} }

// NextValue returns a default that draws from the sequence, whatever it comes to be called.
func (s *Sequence) NextValue() string { return fmt.Sprintf("nextval('%d')", s.ID) }

// Admit refuses a START or RESTART value that is out of bounds.
func (s Steps) Admit(option string, value int64) error {
	if value < s.Min {
		return sqlerr.New(sqlerr.InvalidParameterValue, "%s value (%d) cannot be less than MINVALUE (%d)", option, value, s.Min)
	}
	if value > s.Max {
		return sqlerr.New(sqlerr.InvalidParameterValue, "%s value (%d) cannot be greater than MAXVALUE (%d)", option, value, s.Max)
	}
	return nil
}

// Room returns how many steps can follow a value within the bounds, and where a cycle starts again.
func (s Steps) Room(value int64) (steps uint64, again int64) {
	if s.Increment > 0 {
		return uint64(s.Max-value) / uint64(s.Increment), s.Min
	}
	return uint64(value-s.Min) / uint64(-s.Increment), s.Max
}

// SequencesOf returns the sequences that a table's columns own, in order of ID.
func (c *Catalog) SequencesOf(table ID) []*Sequence {
	return listOf[*Sequence](c.group(idKey(sequencesOfTable, table)))
}
