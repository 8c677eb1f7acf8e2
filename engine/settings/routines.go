package settings

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/schema"
)

// PLpgSQL holds the settings of that language.
type PLpgSQL struct {
	VariableConflict                string
	PrintStrictParams, CheckAsserts bool
	ExtraWarnings, ExtraErrors      ExtraChecks
}

// ExtraChecks is a set of the checks that PL/pgSQL makes only if it is asked to.
type ExtraChecks uint8

// The checks, in the order of extraCheckNames.
const (
	ShadowedVariables ExtraChecks = 1 << iota
	TooManyRows
	StrictMultiAssignment
)

var extraCheckNames = []string{"shadowed_variables", "too_many_rows", "strict_multi_assignment"}

const conflictSetting = "plpgsql.variable_conflict"

func plpgsqlDefinitions() []definition {
	return []definition{
		{conflictSetting, "error", applyVariableConflict, silent},
		{"plpgsql.print_strict_params", "off", boolean(func(v *Values, on bool) { v.PLpgSQL.PrintStrictParams = on }), silent},
		{"plpgsql.check_asserts", "on", boolean(func(v *Values, on bool) { v.PLpgSQL.CheckAsserts = on }), silent},
		{"plpgsql.extra_warnings", "none", extraChecks(func(v *Values) *ExtraChecks { return &v.PLpgSQL.ExtraWarnings }), silent},
		{"plpgsql.extra_errors", "none", extraChecks(func(v *Values) *ExtraChecks { return &v.PLpgSQL.ExtraErrors }), silent},
	}
}

func applyVariableConflict(v *Values, name, value string) (_ string, err error) {
	v.PLpgSQL.VariableConflict, err = choice(plpgsql.Conflicts...)(v, name, value)
	return v.PLpgSQL.VariableConflict, err
}

func extraChecks(field func(*Values) *ExtraChecks) applier {
	return func(v *Values, name, value string) (string, error) {
		words, err := parser.SplitIdentifiers(value, ',')
		if err != nil {
			return "", errInvalid(name, value).WithDetail("List syntax is invalid.")
		}
		var checks ExtraChecks
		for _, word := range words {
			switch position := slices.Index(extraCheckNames, word); {
			case position >= 0:
				checks |= 1 << position
			case word != "all" && word != "none":
				return "", errInvalid(name, value).WithDetail("Unrecognized key word: \"%s\".", word)
			case len(words) > 1:
				return "", errInvalid(name, value).WithDetail("Key word \"%s\" cannot be combined with other key words.", word)
			case word == "all":
				checks = ShadowedVariables | TooManyRows | StrictMultiAssignment
			}
		}
		*field(v) = checks
		return value, nil
	}
}

// maxKeptScopes bounds the routines whose Scope a State remembers.
const maxKeptScopes = 64

// Scope is the time for which a routine's SET clauses and its role are in force.
type Scope struct {
	routine *schema.Routine
	role    schema.ID
	catalog *schema.Catalog
	outside Snapshot
	inside  *Values
}

// FixRole puts a role in force, which SET ROLE cannot change. Only Restore and Leave undo it.
func (s *State) FixRole(role schema.ID) {
	inside := *s.Current
	inside.Role = role
	inside.roleIsFixed = true
	s.Current = &inside
}

// Enter puts a routine's settings and, unless it is 0, a role in force. The values are made once for a series of calls.
func (s *State) Enter(routine *schema.Routine, role schema.ID) (Scope, error) {
	scope := Scope{routine: routine, role: role, catalog: s.owner.Catalog(), outside: s.Save()}
	if kept := s.scopes[routine]; kept.catalog == scope.catalog && kept.outside == scope.outside && kept.role == role {
		s.Current = kept.inside
		return kept, nil
	}
	if role != 0 {
		s.FixRole(role)
	}
	for _, setting := range routine.Settings {
		if err := s.Set(setting.Name, setting.Value, true); err != nil {
			s.Restore(scope.outside)
			return Scope{}, err
		}
	}
	scope.inside = s.Current
	if s.scopes == nil || len(s.scopes) >= maxKeptScopes {
		s.scopes = map[*schema.Routine]Scope{}
	}
	s.scopes[routine] = scope
	return scope, nil
}

// Leave undoes Enter. What the body has set stays, except for a SET LOCAL of one of the routine's own settings.
func (s *State) Leave(scope Scope) {
	outside := scope.outside
	if s.Current == scope.inside {
		s.Current = outside.current
		return
	}
	if scope.role != 0 {
		s.Current = s.Current.withRolesOf(outside.current)
	}
	for _, setting := range scope.routine.Settings {
		key := strings.ToLower(setting.Name)
		source := outside.current
		if s.lasting.text[key] != outside.lasting.text[key] {
			source = s.lasting
		}
		if IsRole(key) {
			s.Current = s.Current.withRolesOf(source)
			s.Current.roleIsFixed = outside.current.roleIsFixed
		} else if restored, err := s.Current.With(key, source.text[key]); err == nil {
			s.Current = restored
		}
	}
}
