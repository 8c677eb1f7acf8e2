package schema

import (
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The roles that every data folder has, under PostgreSQL's OIDs.
const (
	// Everyone is the grantee PUBLIC.
	Everyone    ID = 0
	SuperuserID ID = 10
	// DatabaseOwner has one member in each database: its owner.
	DatabaseOwner ID = 6171
	ReadAllData   ID = 6181
	WriteAllData  ID = 6182
	ReadAllStats  ID = 3375
	SignalBackend ID = 4200
	// monitor has ReadAllStats. The two others that it is a member of give nothing that Eddy withholds.
	monitor, readAllSettings, scanTables ID = 3373, 3374, 3377
)

// Eddy's own predefined roles. A JSON Web Token may name the members of Web, and may send SQL for those of WebSQL.
const Web, WebSQL = WebIDs, WebIDs + 1

// WebRoles returns Web and WebSQL as a new data folder has them.
func WebRoles() []*Role { return []*Role{NewRole(Web, "eddy_web"), NewRole(WebSQL, "eddy_web_sql")} }

// roleSpace stands in for the schema of roles, whose names are apart from all others.
const roleSpace = "pg_roles"

// Role is a user or a group. All databases share it.
type Role struct {
	Header
	Description
	Superuser  bool `json:"superuser,omitempty"`
	Inherit    bool `json:"inherit,omitempty"`
	CreateRole bool `json:"create_role,omitempty"`
	CreateDB   bool `json:"create_db,omitempty"`
	Login      bool `json:"login,omitempty"`
	// Replication is only remembered.
	Replication bool `json:"replication,omitempty"`
	BypassRLS   bool `json:"bypass_rls,omitempty"`
	// ConnectionLimit is -1 for none.
	ConnectionLimit int32 `json:"connection_limit"`

	// Verifier is what SCRAM stores of the password, or empty. Only pg_authid shows it, to superusers.
	Verifier string `json:"verifier,omitempty"`
	// ValidUntil, a timestamptz as a Value holds it, ends the password's life.
	ValidUntil *int64 `json:"valid_until,omitempty"`
	// Pepper is random and set with the first password. The salts of unknown users come from it.
	Pepper []byte `json:"pepper,omitempty"`

	MemberOf []Membership `json:"member_of,omitempty"`
	Settings []Setting    `json:"settings,omitempty"`
	Defaults []DefaultACL `json:"defaults,omitempty"`
}

// Membership is a role's place in another.
type Membership struct {
	Role    ID   `json:"role"`
	Grantor ID   `json:"grantor"`
	Admin   bool `json:"admin,omitempty"`
}

// Setting is a value with which sessions start: in one database or, for Shared, in all.
type Setting struct {
	Database ID     `json:"database,omitempty"`
	Name     string `json:"name"`
	Value    string `json:"value"`
}

// Storage implements Object.
func (*Role) Storage() []ID { return nil }

// RoleName returns the full name of a role.
func RoleName(name string) Name { return Name{Database: Shared, Schema: roleSpace, Name: name} }

// NewRole returns a role as CREATE ROLE makes it without options.
func NewRole(id ID, name string) *Role {
	return &Role{Header: Header{ID: id, Name: RoleName(name)}, Inherit: true, ConnectionLimit: -1}
}

func initialRoles() []Object {
	first := NewRole(SuperuserID, Superuser)
	first.Superuser = true
	first.CreateRole = true
	first.CreateDB = true
	first.Login = true
	first.Replication = true
	first.BypassRLS = true
	monitors := NewRole(monitor, "pg_monitor")
	for _, group := range []ID{readAllSettings, ReadAllStats, scanTables} {
		monitors.MemberOf = append(monitors.MemberOf, Membership{Role: group, Grantor: SuperuserID})
	}
	roles := []Object{
		first,
		NewRole(DatabaseOwner, "pg_database_owner"),
		NewRole(ReadAllData, "pg_read_all_data"),
		NewRole(WriteAllData, "pg_write_all_data"),
		NewRole(ReadAllStats, "pg_read_all_stats"),
		NewRole(SignalBackend, "pg_signal_backend"),
		monitors,
		NewRole(readAllSettings, "pg_read_all_settings"),
		NewRole(scanTables, "pg_stat_scan_tables"),
	}
	for _, role := range WebRoles() {
		roles = append(roles, role)
	}
	return roles
}

// Role returns the role with a name, or nil.
func (c *Catalog) Role(name string) *Role {
	role, _ := c.Lookup(RoleName(name)).(*Role)
	return role
}

// RoleByID returns a role, or nil.
func (c *Catalog) RoleByID(id ID) *Role {
	role, _ := c.Object(id).(*Role)
	return role
}

// Roles returns all roles, in order of ID.
func (c *Catalog) Roles() []*Role { return listOf[*Role](c.group(membersKey(Shared, roleSpace))) }

// ObjectsNaming returns the objects of all databases that a role owns, or whose ACL mentions it, in order of ID.
func (c *Catalog) ObjectsNaming(role ID) []Owned {
	return listOf[Owned](c.group(idKey(objectsNamingRole, role)))
}

// NameOfRole also names one that has been dropped, as pg_get_userbyid does.
func (c *Catalog) NameOfRole(id ID) string {
	if role := c.RoleByID(id); role != nil {
		return role.Name.Name
	}
	return "unknown (OID=" + strconv.FormatUint(uint64(id), 10) + ")"
}

// UndefinedRole is the error for a role that does not exist.
func UndefinedRole(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, "role \"%s\" does not exist", name)
}

// Expired reports whether the role's password has run out.
func (r *Role) Expired(now time.Time) bool {
	return r.ValidUntil != nil && *r.ValidUntil < types.NewTime(now).Int()
}

// MembershipIn returns the position of a group in MemberOf, or -1.
func (r *Role) MembershipIn(group ID) int {
	return slices.IndexFunc(r.MemberOf, func(m Membership) bool { return m.Role == group })
}

// SetVerifier changes the password of a role that is not yet in a catalog.
func (r *Role) SetVerifier(verifier string) {
	r.Verifier = verifier
	if r.Pepper == nil && verifier != "" {
		r.Pepper = []byte(rand.Text())
	}
}

// StillNeeded is the error for dropping a role that something names.
func (r *Role) StillNeeded(detail string) *sqlerr.Error {
	const message = "role \"%s\" cannot be dropped because some objects depend on it"
	return sqlerr.New(sqlerr.DependentObjectsStillExist, message, r.Name.Name).WithDetail("%s", detail)
}
