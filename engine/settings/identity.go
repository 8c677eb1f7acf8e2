package settings

import (
	"maps"
	"strings"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// The settings that say who a session is.
const (
	roleSetting      = "role"
	sessionSetting   = "session_authorization"
	superuserSetting = "is_superuser"
	// noRole is the value of roleSetting while the session's user is the current one.
	noRole = "none"
)

// userSchema, in a search path, stands for the schema with the current role's name.
const userSchema = "$user"

// Identity is what follows from a session's roles, given one set of values and one catalog.
type Identity struct {
	// Rights are the current role's.
	Rights *schema.Rights
	// SessionUser is the role that session_user names.
	SessionUser *schema.Role
	// SearchPath lacks the schemas that the role may not use.
	SearchPath []string

	values *Values
}

// Identity goes by the latest catalog, so that no snapshot keeps a privilege that has been revoked.
// The result is valid until the next call.
func (s *State) Identity() *Identity {
	catalog := s.owner.Catalog()
	if s.identity.values != s.Current || s.identity.Rights.Catalog != catalog {
		s.identity = s.identityIn(catalog)
	}
	return &s.identity
}

func (s *State) identityIn(catalog *schema.Catalog) Identity {
	values := s.Current
	rights := catalog.RightsOf(values.Role, s.owner.Database)
	identity := Identity{Rights: rights, SessionUser: rights.Of(values.SessionRole).Role, values: values}
	scheduler := catalog.RoleByID(s.owner.ScheduledBy)
	if scheduler != nil && values.SessionRole == s.owner.User.ID {
		identity.SessionUser = scheduler
	}
	identity.SearchPath = values.PathFor(rights)
	return identity
}

// PathFor returns the schemas of the search path that a role may use.
func (v *Values) PathFor(rights *schema.Rights) (path []string) {
	for _, name := range v.SearchPath {
		if name == userSchema {
			name = rights.Name.Name
		}
		if rights.RequireUsage(name) == nil {
			path = append(path, name)
		}
	}
	return path
}

// IsRole reports whether a setting says who a session is.
func IsRole(name string) bool {
	return strings.EqualFold(name, roleSetting) || strings.EqualFold(name, sessionSetting)
}

// BecomeUser makes the role that logged in the current one, whatever role its stored settings name.
func (s *State) BecomeUser() {
	s.Current = s.Current.As(s.owner.User, nil)
	s.lasting = s.Current
}

// Override makes another role the current one, unchecked, until restore is called.
// It does the same with a search path, unless that is nil.
func (s *State) Override(role schema.ID, searchPath []string) (restore func()) {
	outside := s.Current
	inside := *outside
	inside.Role = role
	if searchPath != nil {
		inside.SearchPath = searchPath
	}
	s.Current = &inside
	return func() {
		if s.Current == &inside {
			s.Current = outside
			return
		}
		changed := *s.Current // by a SET meanwhile, which stays
		changed.Role = outside.Role
		if searchPath != nil {
			changed.SearchPath = outside.SearchPath
		}
		s.Current = &changed
	}
}

// changeRole carries out SET ROLE or SET SESSION AUTHORIZATION.
func (s *State) changeRole(setting, name string, local bool) error {
	if s.Current.roleIsFixed {
		return sqlerr.Denied("cannot set parameter \"%s\" within security-definer function", setting)
	}
	role, err := s.roleToBecome(setting, name)
	if err != nil {
		return err
	}
	rights := s.Identity().Rights
	apply := func(v *Values) *Values {
		if setting == sessionSetting {
			return v.As(role, nil)
		}
		return v.As(rights.Of(v.SessionRole).Role, role)
	}
	changed := apply(s.Current)
	switch {
	case local:
	case s.lasting == s.Current:
		s.lasting = changed
	default:
		s.lasting = apply(s.lasting)
	}
	s.Current = changed
	return nil
}

// roleToBecome returns the role that a name means, if the session may become it. It returns nil for SET ROLE NONE.
func (s *State) roleToBecome(setting, name string) (*schema.Role, error) {
	rights := s.Identity().Rights
	user := s.owner.User.ID
	role := rights.Catalog.Role(name)
	switch {
	case setting == roleSetting && name == noRole:
	case setting == sessionSetting && name == s.initial.Reset(setting) && s.initial.SessionRole == user:
		role = rights.Of(user).Role // which may have been renamed
	case role == nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "role \"%s\" does not exist", name)
	case setting == roleSetting && !rights.Of(s.Current.SessionRole).MayBecome(role.ID):
		return nil, sqlerr.Denied("permission denied to set role \"%s\"", name)
	case setting == sessionSetting && role.ID != user && !rights.Of(user).Superuser:
		return nil, sqlerr.Denied("permission denied to set session authorization \"%s\"", name)
	}
	return role, nil
}

// As returns the values for a session's user who has taken on a role, or none if that is nil.
func (v *Values) As(user, role *schema.Role) *Values {
	changed := v.clone()
	if role == nil {
		role = user
		changed.text[roleSetting] = noRole
	} else {
		changed.text[roleSetting] = role.Name.Name
	}
	changed.text[sessionSetting] = user.Name.Name
	changed.text[superuserSetting] = FormatBool(role.Superuser)
	changed.SessionRole = user.ID
	changed.Role = role.ID
	return changed
}

func (v *Values) withRolesOf(other *Values) *Values {
	changed := v.clone()
	changed.SessionRole = other.SessionRole
	changed.Role = other.Role
	changed.roleIsFixed = other.roleIsFixed
	for _, key := range []string{roleSetting, sessionSetting, superuserSetting} {
		changed.text[key] = other.text[key]
	}
	return changed
}

func needsSuperuser(name string) bool {
	return strings.EqualFold(name, "session_replication_role") || strings.EqualFold(name, conflictSetting)
}

// asStandby returns the values for a node that does not lead, or one that does.
func (v *Values) asStandby(standby bool) *Values {
	changed := v.clone()
	changed.Standby = standby
	changed.text["in_hot_standby"] = FormatBool(standby)
	return changed
}

// clone returns a copy that may be changed until it is shared.
func (v *Values) clone() *Values {
	changed := *v
	changed.text = maps.Clone(v.text)
	return &changed
}
