package subscriptions

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Definition is all that is stored of a subscription. A row-level one has Tables, and
// of its Query only the owner, the time zone and a Text that describes it.
type Definition struct {
	live.Spec
	Name string `json:"name,omitempty"`
	// TTL is 0 for never.
	TTL time.Duration `json:"ttl"`
	// Node is where it lives, in a cluster.
	Node string `json:"node,omitempty"`
	// Dormant is set if its query is not to run before the first fetch, as one from a dump may not be granted yet.
	Dormant bool `json:"dormant,omitempty"`

	Tables []schema.TableRef `json:"tables,omitempty"`
	// Reader is its schema.Capture.
	Reader schema.ID `json:"reader,omitempty"`
	// After, if not nil, is the event after which a new one starts.
	After *int64 `json:"-"`
}

// RowLevel reports whether the subscription is to events, not to a query.
func (d *Definition) RowLevel() bool { return d.Tables != nil }

// runsIn reports whether a catalog has all that the subscription needs.
func (d *Definition) runsIn(catalog *schema.Catalog) bool {
	if !d.RowLevel() {
		return d.Query.RunsIn(catalog)
	}
	return !slices.ContainsFunc(d.Tables, func(table schema.TableRef) bool { return catalog.Object(table.ID) == nil })
}

// IDCounter numbers subscriptions.
const IDCounter = schema.SubscriptionIDs

var (
	definitions = table.NewRecords(schema.InternalTable(schema.SubscriptionIDs+1, "subscriptions", 1,
		schema.NewColumn("id", types.Int8), schema.NewColumn("definition", types.JSON)))
	names = table.NewRecords(schema.InternalTable(schema.SubscriptionIDs+3, "subscription_names", 3,
		schema.NewColumn("database", types.Int8), schema.NewColumn("owner", types.Int8),
		schema.NewColumn("name", types.Text), schema.NewColumn("id", types.Int8)))
)

// Builtin returns the objects that the catalog must have for this package.
func Builtin() []schema.Object { return []schema.Object{definitions.Table, names.Table, listing} }

func definitionKey(id int64) []byte { return definitions.Key(types.NewInt(id)) }

func nameValues(owner live.Owner, name string) []types.Value {
	return []types.Value{types.NewInt(int64(owner.Database)), types.NewInt(int64(owner.Role)), types.NewString(name)}
}

func nameKey(owner live.Owner, name string) []byte { return names.Key(nameValues(owner, name)...) }

func (d *Definition) nameKey() []byte { return nameKey(d.Query.Owner, d.Name) }

func (d *Definition) encode() ([]types.Value, error) {
	encoded, err := json.Marshal(d)
	return []types.Value{types.NewInt(d.ID), types.NewString(string(encoded))}, err
}

func decodeDefinition(row []types.Value) (*Definition, error) {
	var d Definition
	if err := json.Unmarshal([]byte(row[1].Str()), &d); err != nil {
		return nil, fmt.Errorf("definition of subscription %d: %w", row[0].Int(), err)
	}
	return &d, nil
}

// insert stores a new definition. Its name, if it has one, is locked and free.
func (d *Definition) insert(ctx context.Context, tx *storage.Tx) error {
	if d.RowLevel() {
		if err := d.addReader(ctx, tx); err != nil {
			return err
		}
	}
	row, err := d.encode()
	if err == nil && d.Name != "" {
		err = names.Put(ctx, tx, table.Row{}, append(nameValues(d.Query.Owner, d.Name), row[0]))
	}
	if err != nil {
		return err
	}
	return definitions.Put(ctx, tx, table.Row{}, row)
}

// erase deletes a definition, if it is still there. Like a SUBSCRIBE, it locks
// the name first.
func (d *Definition) erase(ctx context.Context, tx *storage.Tx) error {
	if d.Name != "" {
		named, err := names.Lock(ctx, tx, d.nameKey())
		if err == nil && named.Key != nil && named.Values[3].Int() == d.ID {
			err = names.Put(ctx, tx, named, nil)
		}
		if err != nil {
			return err
		}
	}
	row, err := definitions.Lock(ctx, tx, definitionKey(d.ID))
	if row.Key == nil {
		return err
	}
	stored, err := decodeDefinition(row.Values)
	if err == nil && stored.RowLevel() {
		err = changelog.DropReader(ctx, tx, stored.Query.Database, stored.Reader)
	}
	if err != nil {
		return err
	}
	return definitions.Put(ctx, tx, row, nil)
}

// heldBy reports whether tx has locked the definition or consumed its events.
func (d *Definition) heldBy(tx *storage.Tx) bool {
	return tx.Holds(definitionKey(d.ID)) || d.RowLevel() && tx.Holds(storage.AppendPrefix(nil, d.Query.Database, d.Reader))
}

// AwaitsCommit reports whether a subscription takes effect only when tx commits.
func AwaitsCommit(tx *storage.Tx, id int64) bool { return tx.Holds(definitionKey(id)) }

// uncommitted returns the definition that tx has stored and not yet committed, or nil.
func uncommitted(tx *storage.Tx, id int64) (*Definition, error) {
	if !tx.Holds(definitionKey(id)) {
		return nil, nil
	}
	return current(tx, id)
}

// current returns the latest definition with an id, or nil.
func current(tx *storage.Tx, id int64) (*Definition, error) {
	stored, err := tx.Current(definitionKey(id))
	if stored == nil {
		return nil, err
	}
	return decodeDefinition(definitions.Decode(stored))
}
