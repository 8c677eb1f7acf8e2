package settings

import (
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// State is one session's settings, and the roles that follow from them.
type State struct {
	// Current holds the values in force. Only State's methods replace it.
	Current *Values
	// lasting is what Current becomes when the transaction commits: it lacks each SET LOCAL.
	lasting *Values
	// initial is what RESET goes back to, and reported what the client has been told.
	initial, reported *Values

	owner    Owner
	identity Identity
	// scopes has the latest of each routine that has been entered.
	scopes map[*schema.Routine]Scope
	// locked is set once LockIdentity has been called.
	locked bool
}

// Owner is the session to which a State belongs.
type Owner struct {
	Database schema.ID
	// User is the role that logged in.
	User *schema.Role
	// ScheduledBy, unless it is 0, is the role that session_user names in a task's run.
	ScheduledBy schema.ID
	// Catalog returns the latest catalog, with the session's own uncommitted changes.
	Catalog func() *schema.Catalog
}

// Snapshot is a State's values at a savepoint.
type Snapshot struct{ current, lasting *Values }

// NewState returns the settings that are stored for a session: its database's, its role's, and its
// role's for the database, in that order. One that no longer holds gives a warning.
func NewState(defaults *Values, owner Owner) (s *State, warnings []*sqlerr.Error) {
	catalog := owner.Catalog()
	values := defaults.InLocale(catalog.LocaleOf(owner.Database).Declared).As(owner.User, nil)
	s = &State{Current: values, lasting: values, initial: values, owner: owner}
	apply := func(stored []schema.Setting, database schema.ID) {
		for _, setting := range stored {
			if setting.Database != database {
				continue
			}
			if err := s.change(setting.Name, setting.Value, false); err != nil {
				warnings = append(warnings, sqlerr.From(err))
			}
		}
	}
	if database, ok := catalog.Object(owner.Database).(*schema.Database); ok {
		apply(database.Settings, owner.Database)
	}
	apply(owner.User.Settings, schema.Shared)
	apply(owner.User.Settings, owner.Database)
	return s, warnings
}

// KeepAsInitial makes the present values those that RESET goes back to.
func (s *State) KeepAsInitial() { s.initial = s.Current }

// Set changes a setting, if the current role may. A local change ends with the transaction.
func (s *State) Set(name, value string, local bool) error {
	if err := s.checkMaySet(name); err != nil {
		return err
	}
	return s.change(name, value, local)
}

func (s *State) checkMaySet(name string) error {
	if s.locked && IsFixedByToken(name) {
		return ErrFixedByToken(name)
	}
	if needsSuperuser(name) && !s.Identity().Rights.Superuser {
		return sqlerr.Denied("permission denied to set parameter \"%s\"", name)
	}
	return nil
}

func (s *State) change(name, value string, local bool) error {
	key := strings.ToLower(name)
	if key == roleSetting || key == sessionSetting {
		return s.changeRole(key, value, local)
	}
	base, err := s.baseFor(key, value)
	if err != nil {
		return err
	}
	changed, err := base.With(name, value)
	if err != nil {
		return err
	}
	switch {
	case local:
	case s.lasting == s.Current:
		s.lasting = changed
	default:
		s.lasting, _ = s.lasting.With(name, changed.text[key]) // it has just been accepted
	}
	s.Current = changed
	return nil
}

// ResetValue returns the value to which RESET takes a setting.
func (s *State) ResetValue(name string) string { return s.initial.Reset(name) }

// ResetAll carries out RESET ALL, which leaves the session's roles as they are.
func (s *State) ResetAll() { s.resetAllBut(s.Save()) }

// Discard resets all settings and the session's roles, for DISCARD ALL.
func (s *State) Discard() { s.resetAllBut(Snapshot{current: s.initial, lasting: s.initial}) }

func (s *State) resetAllBut(roles Snapshot) {
	reset := s.initial.resetAll(s.Current)
	s.Current = reset.withRolesOf(roles.current)
	s.lasting = reset.withRolesOf(roles.lasting)
}

// Save returns what Restore needs to undo later changes.
func (s *State) Save() Snapshot { return Snapshot{current: s.Current, lasting: s.lasting} }

// Restore undoes the changes since a Save.
func (s *State) Restore(saved Snapshot) {
	s.Current = saved.current
	s.lasting = saved.lasting
}

// Commit ends the transaction's local changes.
func (s *State) Commit() { s.Current = s.lasting }

// SetStandby keeps in_hot_standby true to the node's role.
func (s *State) SetStandby(standby bool) {
	if standby != s.Current.Standby {
		s.Current = s.Current.asStandby(standby)
		s.lasting = s.lasting.asStandby(standby)
	}
}

// Report calls send for each setting of which the client has yet to be told.
func (s *State) Report(send func(name, value string)) {
	s.Current.Report(s.reported, send)
	s.reported = s.Current
}

// Listing returns the rows of pg_settings.
func (s *State) Listing() []functions.Setting { return s.Current.Listing(s.initial) }

// CheckStored checks the SET of a role, a database or a routine, and returns the name and the value to store.
func (s *State) CheckStored(a plan.Assignment) (name, value string, err error) {
	if err := s.checkMaySet(a.Name); err != nil || a.Values == nil && !a.FromCurrent {
		return a.Name, "", err
	}
	if a.FromCurrent {
		return s.Current.Get(a.Name)
	}
	value, err = Join(a.Name, a.Values)
	if err != nil {
		return "", "", err
	}
	values, err := Defaults().With(a.Name, value)
	if err != nil {
		return "", "", err
	}
	name, _, err = values.Get(a.Name)
	return name, value, err
}
