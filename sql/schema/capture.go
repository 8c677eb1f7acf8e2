package schema

import (
	"regexp"
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/types"
)

// Capture asks the commit pipeline to put the changes to some of a database's tables
// in its log. It is either a reader of the log, whose position is stored under its
// ID, or, if it has Retention, what ENABLE CDC has turned on. It has no name.
type Capture struct {
	Header
	// All covers every table but those in Tables. Otherwise it covers only those.
	All    bool       `json:"all,omitempty"`
	Tables []TableRef `json:"tables,omitempty"`
	// Pattern is a valid regular expression that a table's Label must also match.
	Pattern   string     `json:"pattern,omitempty"`
	Retention *Retention `json:"retention,omitempty"`
	// Starts say since when ENABLE CDC has covered each table. The first that fits counts.
	Starts []CaptureStart `json:"onsets,omitempty"`
	// Rewind is set for a reader that began with events which were already in the log.
	Rewind *Rewind `json:"rewind,omitempty"`
	// SharedBy is set for a shared capture. It names the node whose HTTP subscribers rely on it, and it is dropped after the last.
	SharedBy *string `json:"tap_of,omitempty"`

	compile sync.Once
	pattern *regexp.Regexp
}

// CaptureStart is where the log and the commits stood when a table's capture was asked for.
type CaptureStart struct {
	// Table is nil for any.
	Table  *TableRef `json:"table,omitempty"`
	Event  int64     `json:"event"`
	Commit int64     `json:"commit"`
}

// Rewind says After which event a reader began, when the log and the commits stood at Latest and Commit.
type Rewind struct {
	After  int64 `json:"after"`
	Latest int64 `json:"latest"`
	Commit int64 `json:"commit"`
}

// Retention bounds a log.
type Retention struct {
	// Capacity is the number of events kept when no reader needs them.
	Capacity int64 `json:"capacity"`
	// MaxBytes is the most that is kept, even for a reader.
	MaxBytes int64 `json:"max_bytes"`
}

// DefaultRetention holds until ENABLE CDC says otherwise.
var DefaultRetention = Retention{Capacity: 65536, MaxBytes: 10 << 30}

// Storage implements Object.
func (c *Capture) Storage() []ID { return []ID{c.ID} }

// Covers reports whether the changes to a table are captured.
func (c *Capture) Covers(table Header) bool {
	c.compile.Do(func() { c.pattern = regexp.MustCompile(c.Pattern) })
	return table.Database == c.Database && !table.Temporary() && c.All != slices.ContainsFunc(c.Tables, table.Succeeds) &&
		(c.Pattern == "" || c.pattern.MatchString(table.Label()))
}

// Succeeds reports whether a table is ref's, under any name, or has taken its name.
func (h Header) Succeeds(ref TableRef) bool { return h.ID == ref.ID || h.Name == ref.Name }

// Label is how an event names a table: with its schema, unless that is public.
func (n Name) Label() string {
	if n.Schema == Public {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Captures returns a database's captures.
func (c *Catalog) Captures(database ID) []*Capture {
	return listOf[*Capture](c.group(idKey(capturesInDatabase, database)))
}

// Enabled returns the capture of ENABLE CDC, or nil if a database has never had one.
func (c *Catalog) Enabled(database ID) *Capture {
	for _, capture := range c.Captures(database) {
		if capture.Retention != nil {
			return capture
		}
	}
	return nil
}

// Changes is eddy.changes. Each database has its own rows, which are the records of
// its log, in a format of their own.
var Changes = func() *Table {
	t := InternalTable(LogIDs, "changes", 1,
		NewColumn("seq", types.Int8), NewColumn("commit_seq", types.Int8), NewColumn("committed_at", types.TimestampTZ),
		NewColumn("table_name", types.Text), NewColumn("op", types.Text),
		NewColumn("key", types.JSON), NewColumn("old_row", types.JSON), NewColumn("new_row", types.JSON),
		NewColumn("role_name", types.Text), NewColumn("actor", types.Text), NewColumn("last_in_commit", types.Bool))
	t.Schema = Eddy
	return t
}()

// WrittenByServer reports whether the table's rows come from the server and not from statements.
func (t *Table) WrittenByServer() bool { return t.Database == Shared || t.ID == Changes.ID }
