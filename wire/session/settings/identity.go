package settings

import (
	"maps"
	"strings"

	"github.com/eddydb/eddy/sql/schema"
)

// The settings that say who a session is. They are changed through As, by a session that has checked its right.
const (
	RoleSetting    = "role"
	SessionSetting = "session_authorization"
	// NoRole is the value of RoleSetting while the session's user is the current one.
	NoRole = "none"
)

// UserSchema, in a search path, stands for the schema with the current role's name.
const UserSchema = "$user"

// As returns the values for a session's user who has taken on a role, or none if that is nil.
func (v *Values) As(user, role *schema.Role) *Values {
	changed := *v
	changed.text = maps.Clone(v.text)
	if changed.text[RoleSetting] = NoRole; role == nil {
		role = user
	} else {
		changed.text[RoleSetting] = role.Name.Name
	}
	changed.text[SessionSetting], changed.text["is_superuser"] = user.Name.Name, FormatBool(role.Superuser)
	changed.SessionRole, changed.Role = user.ID, role.ID
	return &changed
}

// WithIdentityOf returns the values with the roles of others.
func (v *Values) WithIdentityOf(other *Values) *Values {
	changed := *v
	changed.text, changed.SessionRole, changed.Role = maps.Clone(v.text), other.SessionRole, other.Role
	for _, key := range []string{RoleSetting, SessionSetting, "is_superuser"} {
		changed.text[key] = other.text[key]
	}
	return &changed
}

// NeedsSuperuser reports whether only a superuser may change a setting.
func NeedsSuperuser(name string) bool { return strings.EqualFold(name, "session_replication_role") }

// AsStandby returns the values for a node that does not lead, or one that does.
func (v *Values) AsStandby(standby bool) *Values {
	changed := *v
	changed.text, changed.Standby = maps.Clone(v.text), standby
	changed.text["in_hot_standby"] = FormatBool(standby)
	return &changed
}
