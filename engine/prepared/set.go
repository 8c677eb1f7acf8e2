package prepared

import (
	"cmp"
	"maps"
	"slices"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// The limits on a session's statements. The unnamed one does not count, so a session at its limit can still send what makes room.
const (
	MaxStatements = 50_000
	// MaxBytes bounds the statements' names and texts together.
	MaxBytes = parser.MaxQueryBytes
)

const makeRoom = "Use DEALLOCATE, or a smaller statement cache in the driver."

// Set is a session's statements. Its zero value is empty.
type Set struct {
	unnamed *Statement
	named   map[string]*Statement
	bytes   int
}

// Find returns a statement, or nil.
func (s *Set) Find(name string) *Statement {
	if name == "" {
		return s.unnamed
	}
	return s.named[name]
}

// Get is Find for a statement that must exist.
func (s *Set) Get(name string) (*Statement, error) {
	statement := s.Find(name)
	switch {
	case statement != nil:
		return statement, nil
	case name == "":
		return nil, sqlerr.New(sqlerr.InvalidStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, "prepared statement \"%s\" does not exist", name)
}

// ForPlanner is Get for the planning of an EXECUTE.
func (s *Set) ForPlanner(name string) (planner.Prepared, error) {
	statement, err := s.Get(name)
	if err != nil {
		return planner.Prepared{}, err
	}
	return planner.Prepared{Statement: statement.Parsed, Params: statement.Params, ParamDomains: statement.ParamDomains}, nil
}

// Add stores a statement under a name that is free.
func (s *Set) Add(name string, statement *Statement) error {
	size := len(name) + len(statement.SQL)
	switch {
	case name == "":
		s.unnamed = statement
		return nil
	case len(s.named) >= MaxStatements:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d prepared statements", MaxStatements).
			WithHint(makeRoom)
	case s.bytes+size > MaxBytes:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session's prepared statements can have at most %d MiB of text", MaxBytes>>20).
			WithHint(makeRoom)
	}
	if s.named == nil {
		s.named = map[string]*Statement{}
	}
	s.named[name] = statement
	s.bytes += size
	return nil
}

// Close drops a statement, if there is one.
func (s *Set) Close(name string) {
	if name == "" {
		s.unnamed = nil
	} else if statement := s.named[name]; statement != nil {
		s.bytes -= len(name) + len(statement.SQL)
		delete(s.named, name)
	}
}

// Deallocate drops a named statement, which must exist, or all named ones for an empty name.
func (s *Set) Deallocate(name string) error {
	if name == "" {
		*s = Set{unnamed: s.unnamed}
		return nil
	}
	_, err := s.Get(name)
	s.Close(name)
	return err
}

// Listing describes the named statements, in order of name.
func (s *Set) Listing() (list []functions.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(s.named)) {
		p := s.named[name]
		listed := functions.PreparedStatement{Name: name, SQL: cmp.Or(p.Command, p.SQL), Created: p.Created, FromSQL: p.Command != ""}
		for i, t := range p.Params {
			listed.Params = append(listed.Params, schema.Declare(t, 0))
			if i < len(p.ParamDomains) {
				listed.Params[i].Domain = p.ParamDomains[i]
			}
		}
		list = append(list, listed)
	}
	return list
}
