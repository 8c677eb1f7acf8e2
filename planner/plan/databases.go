package plan

import "github.com/eddydb/eddy/sql/schema"

// CreateDatabase makes an empty database.
type CreateDatabase struct {
	Name   string
	Owner  schema.ID
	Locale schema.DatabaseLocale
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
