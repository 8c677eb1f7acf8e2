package plan

import "github.com/eddydb/eddy/sql/schema"

// CreateDatabase makes a database.
type CreateDatabase struct {
	// Database lacks its ID.
	Database *schema.Database
	// Template names the database to copy. It is empty for an empty one.
	Template string
	// SetsLocale is set unless the locale is left to the template.
	SetsLocale bool
}

// DropDatabase removes a database. With Force, it first ends the sessions in it.
type DropDatabase struct {
	Name            string
	IfExists, Force bool
}

// DiscardTemporary drops a session's temporary objects.
type DiscardTemporary struct{}

func (*CreateDatabase) statement()   {}
func (*DropDatabase) statement()     {}
func (*DiscardTemporary) statement() {}
