package schema

// Extension is a part of every database that clients know as an extension. That is how pg_dump and migration tools
// know to leave its objects out.
type Extension struct {
	OID           ID
	Name, Comment string
}

// ExtensionVersion is that of each of the Extensions.
const ExtensionVersion = "1.0"

// The extensions.
var (
	EddyExtension    = Extension{13901, Eddy, "live queries, the change log, sinks and tasks"}
	PLpgSQLExtension = Extension{13902, LanguagePLpgSQL, "PL/pgSQL procedural language"}
	Extensions       = []Extension{EddyExtension, PLpgSQLExtension}
)
