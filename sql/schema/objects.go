package schema

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// ID identifies an object or a range of keys. IDs are unique across databases
// and never reused.
type ID uint32

// The fixed IDs.
const (
	// Shared stands in for the database of built-in objects, which all see.
	Shared ID = iota
	// DefaultDatabase is the database named postgres.
	DefaultDatabase
	// CatalogID is notified of every commit that changes the catalog, unless only in temporary objects.
	CatalogID
	// ObjectCounter numbers objects.
	ObjectCounter
	// TickID is notified of the empty commits that move the clock of live queries.
	TickID
	// MessagesID is notified of every commit that carries messages.
	MessagesID
	// PositionsID is notified of every commit that moves a reader of a change log.
	PositionsID
	// TransactionCounter numbers the transactions that ask for a number.
	TransactionCounter
	// AnyTable is notified of every commit that writes rows.
	AnyTable

	// Each of these starts a block of 100 for one package.
	SubscriptionIDs ID = 100
	TaskIDs         ID = 200
	LogIDs          ID = 300
	SinkIDs         ID = 400
	WebIDs          ID = 500
	SessionIDs      ID = 900

	// defaultPublic is the schema public that DefaultDatabase starts with.
	defaultPublic ID = 2200

	// FirstUserID follows all built-in objects.
	FirstUserID ID = 16384
)

// DefaultDatabaseName and Superuser name the first database and the first role.
const DefaultDatabaseName, Superuser = "postgres", "postgres"

// The schemas that every database starts with.
const (
	Public = "public"
	Eddy   = "eddy"
	// ListedEddy is the name of Eddy in the catalogs, and means it too. Tools take any schema without that prefix for the user's.
	ListedEddy = "pg_eddy"
	PGCatalog  = "pg_catalog"
	// InformationSchema holds the standard's views over PGCatalog.
	InformationSchema = "information_schema"
	// Internal holds the tables behind Eddy's views. Only those views see it.
	Internal = "eddy_internal"
)

// Name is an object's full name.
type Name struct {
	Database ID     `json:"database"`
	Schema   string `json:"schema"`
	Name     string `json:"name"`
}

// Sibling returns another name in the same schema.
func (n Name) Sibling(name string) Name {
	n.Name = name
	return n
}

// Header is what all objects have.
type Header struct {
	ID ID `json:"id"`
	Name
}

// Head returns the object's ID and name.
func (h Header) Head() Header { return h }

// IDs implements Object.
func (h *Header) IDs() []*ID { return []*ID{&h.ID} }

// MoveTo implements Object.
func (h *Header) MoveTo(schema string) { h.Schema = schema }

// Object is a pointer to anything that the catalog holds.
type Object interface {
	Head() Header
	// IDs points to the fields that need an ID of their own before it is stored.
	IDs() []*ID
	// MoveTo changes the schema of an object that is not yet in a catalog.
	MoveTo(schema string)
	// Storage lists the IDs whose keys belong to the object and go with it.
	Storage() []ID
}

// Table is a table with its indexes.
type Table struct {
	Header
	Description
	Access
	// Columns are in order of ID.
	Columns []Column `json:"columns"`
	// Indexes starts with the primary index, which holds the rows.
	Indexes    []Index  `json:"indexes"`
	LastColumn ColumnID `json:"last_column"`
	// Checks are in order of name, which is that in which they are tested.
	Checks      []Check      `json:"checks,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	Triggers    []Trigger    `json:"triggers,omitempty"`
	OnCommit    OnCommit     `json:"on_commit,omitempty"`
	// TriggersDisabled keeps writes to this table from setting off foreign keys, at either end.
	TriggersDisabled bool `json:"triggers_disabled,omitempty"`
	// ReplicaIdentity is as in pg_class, or empty for the default. It is only remembered: the change log has whole rows.
	ReplicaIdentity string `json:"replica_identity,omitempty"`
	// Materialized is nil for an ordinary table.
	Materialized *Materialized `json:"materialized,omitempty"`

	// Parents are the tables that it inherits from. With a Bound, it is a partition of the only one.
	Parents      []ID          `json:"parents,omitempty"`
	Bound        *Bound        `json:"bound,omitempty"`
	Partitioning *Partitioning `json:"partitioning,omitempty"`
}

// OnCommit is what each commit does to a temporary table.
type OnCommit uint8

// The actions. Their numbers are part of the data format.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// ColumnID identifies a column within its table, and is never reused there.
type ColumnID uint16

// Column is a column of a table.
type Column struct {
	Description
	ID       ColumnID       `json:"id"`
	Name     string         `json:"name"`
	Type     types.Ref      `json:"type"`
	Modifier types.Modifier `json:"modifier"`
	NotNull  bool           `json:"not_null,omitempty"`
	// Collation is set if it is not that of Type. It may come from Domain, or be the database's default.
	Collation types.Collation `json:"collation,omitempty"`
	// Default is an expression in SQL.
	Default string `json:"default,omitempty"`
	// Generated computes the column whenever its row is written.
	Generated *Expression `json:"generated,omitempty"`
	// Missing is the stored form of the value in rows older than the column.
	Missing []byte `json:"missing,omitempty"`
	// DefaultUses lists the objects and indexes that Default names.
	DefaultUses []ID `json:"default_uses,omitempty"`
	// Domain is set if Type and Modifier are those of a domain's base. For an array of that, it is the ArrayOf.
	Domain ID `json:"domain,omitempty"`
	// Identity is set if Default draws from the column's own sequence, for good.
	Identity Identity `json:"identity,omitempty"`
	// OnlyInherited is set if the table has not declared the column itself, so that it goes with its parents'.
	OnlyInherited bool `json:"only_inherited,omitempty"`
}

// Index orders a table's rows. A primary index without columns is keyed by a
// hidden row number and has no name. An index gets a new ID when it is rebuilt.
type Index struct {
	Description
	// ConstraintRemark is the comment on the constraint, which is not that on its index.
	ConstraintRemark Description `json:"constraint_remark,omitzero"`

	ID ID `json:"id"`
	// FirstID is set once it has been rebuilt, and stays its OID.
	FirstID ID            `json:"first_id,omitempty"`
	Name    string        `json:"name,omitempty"`
	Columns []IndexColumn `json:"columns,omitempty"`
	Unique  bool          `json:"unique,omitempty"`
	// Constraint marks an index made for PRIMARY KEY, UNIQUE or EXCLUDE.
	Constraint       bool `json:"constraint,omitempty"`
	NullsNotDistinct bool `json:"nulls_not_distinct,omitempty"`
	// Deferrable marks a constraint that is checked after the statement or later.
	// Its index is not Unique, as it may hold duplicates until then.
	Deferrable        bool `json:"deferrable,omitempty"`
	InitiallyDeferred bool `json:"initially_deferred,omitempty"`
	// DeferrablePrimary marks a PRIMARY KEY that is Deferrable or Violated, and so cannot hold the rows.
	DeferrablePrimary bool `json:"deferrable_primary,omitempty"`
	// Violated marks a unique index in which an upgrade has left duplicates. It is not Unique, and yet refuses new ones.
	Violated bool `json:"violated,omitempty"`
	// ReplicaIdentity marks the index of the table's REPLICA IDENTITY USING INDEX.
	ReplicaIdentity bool `json:"replica_identity,omitempty"`
	// Parent is the OID of the partitioned table's index to which it is attached, or 0.
	Parent ID `json:"parent,omitempty"`
	// Method names the index method. It is empty for a B-tree.
	Method string `json:"method,omitempty"`
	// Where makes the index partial.
	Where *Expression `json:"where,omitempty"`
	// Include is only remembered: an entry leads to its row in any case.
	Include []ColumnID `json:"include,omitempty"`
	// Parameters are its storage parameters, as name=value. They are only remembered.
	Parameters []string `json:"parameters,omitempty"`
}

// IndexColumn is one part of an index's key: a column, or else an Expression of a Type.
type IndexColumn struct {
	ID         ColumnID    `json:"id,omitempty"`
	Expression *Expression `json:"expression,omitempty"`
	Type       types.Ref   `json:"type,omitzero"`
	Descending bool        `json:"descending,omitempty"`
	// NullsLow makes NULL less than any value, where otherwise it is greater.
	NullsLow bool `json:"nulls_low,omitempty"`
	// Class is the operator class, unless that is the default for the type. A key with a pattern class sorts by its bytes.
	Class string `json:"class,omitempty"`
	// Extension is the one that an inverted index has its class from, or 0.
	Extension ID `json:"extension,omitempty"`
	// Options are those of the class, as name=value. They are only remembered.
	Options []string `json:"options,omitempty"`
	// Excludes is the column's operator in an exclusion constraint.
	Excludes string `json:"excludes,omitempty"`
	// Collation is set by COLLATE. Without it, the key has its column's, or ExpressionCollation, which is as a column's.
	Collation           types.Collation `json:"collation,omitempty"`
	ExpressionCollation types.Collation `json:"expression_collation,omitempty"`
	// CollationVersion is set if the key sorts by a language's rules. It is the collation.Version that built the index.
	CollationVersion string `json:"collation_version,omitempty"`
}

// Excludes reports whether the index is that of an exclusion constraint.
func (i *Index) Excludes() bool { return len(i.Columns) > 0 && i.Columns[0].Excludes != "" }

// Watch asks the commit pipeline to record the last commit that changes any of
// Tables, atomically with that commit. It has no name.
type Watch struct {
	Header
	Tables []TableRef `json:"tables"`
}

// TableRef refers to a table from outside the catalog's dependencies. It means
// the table of that name or, if there is none, the table that once had it.
type TableRef = Header

// Storage implements Object. The table's own ID counts its hidden row numbers.
func (t *Table) Storage() []ID {
	ids := []ID{t.ID}
	for _, index := range t.Indexes {
		ids = append(ids, index.ID)
	}
	return ids
}

// Storage implements Object.
func (w *Watch) Storage() []ID { return []ID{w.ID} }

// Primary returns the index that holds the rows.
func (t *Table) Primary() *Index { return &t.Indexes[0] }

// PrimaryKey returns the index of the PRIMARY KEY constraint. If there is none, it has no name and no columns.
func (t *Table) PrimaryKey() *Index {
	return &t.Indexes[max(0, slices.IndexFunc(t.Indexes, func(i Index) bool { return i.DeferrablePrimary }))]
}

// Ordinal returns the position of a column, or -1.
func (t *Table) Ordinal(id ColumnID) int {
	i, found := slices.BinarySearchFunc(t.Columns, id, func(c Column, id ColumnID) int { return cmp.Compare(c.ID, id) })
	if !found {
		return -1
	}
	return i
}

// OrdinalOf returns the position of the column with a name, or -1.
func (t *Table) OrdinalOf(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// IndexNamed returns the position of an index, or -1.
func (t *Table) IndexNamed(name string) int {
	return slices.IndexFunc(t.Indexes, func(i Index) bool { return i.Name == name })
}

// AddColumn appends a column and gives it an ID.
func (t *Table) AddColumn(c Column) {
	t.LastColumn++
	c.ID = t.LastColumn
	t.Columns = append(t.Columns, c)
}

// Clone returns a copy whose columns, indexes and constraints may be changed.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns = slices.Clone(t.Columns)
	clone.Indexes = slices.Clone(t.Indexes)
	clone.Parents = slices.Clone(t.Parents)
	clone.Triggers = slices.Clone(t.Triggers)
	clone.Checks = slices.Clone(t.Checks)
	clone.ForeignKeys = slices.Clone(t.ForeignKeys)
	return &clone
}

// OID returns the number by which SQL knows the index.
func (i *Index) OID() ID { return cmp.Or(i.FirstID, i.ID) }

// Rebuild makes DDL build the index anew, under another ID.
func (i *Index) Rebuild() {
	if i.Name != "" {
		i.FirstID = i.OID()
	}
	i.ID = 0
}

// Covers reports whether a column is part of the index's key.
func (i *Index) Covers(id ColumnID) bool {
	return slices.ContainsFunc(i.Columns, func(c IndexColumn) bool { return c.ID == id })
}

// Computed reports whether the index has a condition or an expression.
func (i *Index) Computed() bool { return i.Where != nil || i.Covers(0) }
