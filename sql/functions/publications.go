package functions

import "github.com/eddydb/eddy/sql/schema"

// Publication is a task, a sink, a named subscription or a database's capture, as the catalogs list it for pg_dump.
type Publication struct {
	Name  string
	Owner schema.ID
	// Definition is JSON, or empty if it has yet to be given. A Secret one is not for a comment.
	Definition string
	Secret     bool
	// Follows has the relations that a restore must finish before it. Some may be nil.
	Follows []schema.Object
}
