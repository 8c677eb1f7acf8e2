package session

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/wire/session/settings"
)

// identity is what follows from a session's roles, given one set of settings and one catalog.
type identity struct {
	under  *settings.Values
	rights *schema.Rights
	// user is the role that session_user names.
	user *schema.Role
	// path is the search path, without the schemas that the role may not use.
	path []string
}

// who goes by the latest catalog, so that no snapshot keeps a privilege that has been revoked.
func (s *Session) who() *identity {
	var catalog *schema.Catalog
	if s.tx != nil {
		catalog = s.tx.LatestCatalog()
	} else {
		catalog = s.Store.Catalog()
	}
	if s.identity.under == s.settings && s.identity.rights.Catalog == catalog {
		return &s.identity
	}
	rights := catalog.RightsOf(s.settings.Role, s.database)
	s.identity = identity{under: s.settings, rights: rights, user: rights.Of(s.settings.SessionRole).Role}
	if scheduler := catalog.RoleByID(s.scheduledBy); scheduler != nil && s.settings.SessionRole == s.authenticated {
		s.identity.user = scheduler
	}
	for _, name := range s.settings.SearchPath {
		if name == settings.UserSchema {
			name = rights.Name.Name
		}
		if rights.RequireUsage(name) == nil {
			s.identity.path = append(s.identity.path, name)
		}
	}
	return &s.identity
}

func (s *Session) rights() *schema.Rights { return s.who().rights }

func denied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, format, args...)
}

// start gives a new session its settings: its database's, its role's, its role's for the database, and the client's.
func (s *Session) start(user *schema.Role, login Login) error {
	s.scheduledBy = login.ScheduledBy
	s.settings = s.Defaults.InLocale(s.Store.Catalog().Ctype(s.database)).As(user, nil)
	s.initial, s.lasting = s.settings, s.settings
	if database, ok := s.Store.Catalog().Object(s.database).(*schema.Database); ok {
		s.applyStored(database.Settings, s.database)
	}
	s.applyStored(user.Settings, schema.Shared)
	s.applyStored(user.Settings, s.database)
	if login.Terminate == nil { // a task runs as its owner, whatever role those name
		s.settings = s.settings.As(user, nil)
		s.lasting = s.settings
	}
	for name, value := range login.Settings {
		if err := s.setAtStart(name, value); err != nil {
			return err
		}
	}
	s.initial = s.settings
	return nil
}

// applyStored applies those settings that are for a database. One that no longer holds gives a warning.
func (s *Session) applyStored(stored []schema.Setting, database schema.ID) {
	for _, setting := range stored {
		if setting.Database != database {
			continue
		} else if err := s.change(setting.Name, setting.Value, false); err != nil {
			s.notify(settings.Warning, sqlerr.From(err))
		}
	}
}

// changeIdentity carries out SET ROLE or SET SESSION AUTHORIZATION. It returns what that does to a set of values.
func (s *Session) changeIdentity(setting, name string) (func(*settings.Values) *settings.Values, error) {
	rights := s.rights()
	role := rights.Catalog.Role(name)
	switch {
	case setting == settings.RoleSetting && name == settings.NoRole:
	case setting == settings.SessionSetting && name == s.initial.Reset(setting) && s.initial.SessionRole == s.authenticated:
		role = rights.Of(s.authenticated).Role // which may have been renamed
	case role == nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "role \"%s\" does not exist", name)
	case setting == settings.RoleSetting && !rights.Of(s.settings.SessionRole).MayBecome(role.ID):
		return nil, denied("permission denied to set role \"%s\"", name)
	case setting == settings.SessionSetting && role.ID != s.authenticated && !rights.Of(s.authenticated).Superuser:
		return nil, denied("permission denied to set session authorization \"%s\"", name)
	}
	return func(v *settings.Values) *settings.Values {
		if setting == settings.SessionSetting {
			return v.As(role, nil)
		}
		return v.As(rights.Of(v.SessionRole).Role, role)
	}, nil
}

func (s *Session) maySet(name string) error {
	if settings.NeedsSuperuser(name) && !s.rights().Superuser {
		return denied("permission denied to set parameter \"%s\"", name)
	}
	return nil
}

// maySignal refuses a role that may not cancel the query, or terminate the process, of another.
func maySignal(rights *schema.Rights, target schema.ID, verb, object string) error {
	done := map[string]string{"cancel": "canceled", "terminate": "terminated"}[verb]
	if rights.Of(target).Superuser && !rights.Superuser {
		return denied("must be a superuser to %s superuser %s", verb, object)
	} else if !rights.ActsAs(target) && !rights.ActsAs(schema.SignalBackend) {
		return denied("must be a member of the role whose %s is being %s or member of pg_signal_backend", object, done)
	}
	return nil
}

// checkStoredSetting implements planner.Request.CheckSetting.
func (s *Session) checkStoredSetting(a plan.Assignment) (name, value string, err error) {
	if err := s.maySet(a.Name); err != nil || a.Values == nil {
		return a.Name, "", err
	} else if value, err = settings.Join(a.Name, a.Values); err != nil {
		return "", "", err
	}
	values, err := settings.Defaults().With(a.Name, value)
	if err != nil {
		return "", "", err
	}
	name, _, err = values.Get(a.Name)
	return name, value, err
}

// depart removes what runs in the name of roles that are dropped or disowned.
func (r *run) depart(departure *plan.Departure) error {
	for _, role := range departure.Roles {
		tasks, err := r.Scheduler.TasksOf(r.tx.Tx, role.ID)
		if err != nil {
			return err
		}
		var lines []string
		for _, task := range tasks {
			switch {
			case !departure.DropOwned && task.Database == r.database:
				lines = append(lines, "owner of task "+task.Name)
			case !departure.DropOwned:
				lines = append(lines, "owner of a task in database "+r.tx.LatestCatalog().Object(task.Database).Head().Name.Name)
			case task.Database == r.database:
				if err := r.Scheduler.Unschedule(r.call.Cancel, r.tx.Tx, r.rights(), r.database, task.Name); err != nil {
					return err
				}
			}
		}
		if lines != nil {
			return role.StillNeeded(strings.Join(slices.Compact(lines), "\n"))
		}
		err = r.Subscriptions.DropWhere(r.call.Cancel, r.tx.Tx, func(owner live.Owner) bool {
			return owner.Role == role.ID && (!departure.DropOwned || owner.Database == r.database)
		})
		if err != nil {
			return err
		}
		if err := r.publications().DropEmpty(role.ID, !departure.DropOwned); err != nil {
			return err
		}
	}
	return nil
}

// censor drops an error's detail if that shows values of a table which the role may not read.
func (s *Session) censor(err error) error {
	if err == nil {
		return nil
	}
	failure, rights := *sqlerr.From(err), s.rights()
	if table := rights.Catalog.Object(schema.ID(failure.Reveals)); table == nil || rights.Require(table, schema.Select) == nil {
		return err
	}
	failure.Detail = ""
	return &failure
}
