package subscriptions

import (
	"context"
	"strings"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// The least values of SUBSCRIBE's options.
const MinTTL, MinTick = time.Millisecond, 10 * time.Millisecond

// Portable is a named subscription as a dump holds it, so its tags must stay readable. It has a Query or Tables.
type Portable struct {
	Name   string               `json:"name"`
	Owner  string               `json:"owner"`
	Query  *live.PortableQuery  `json:"query,omitempty"`
	Tables []schema.PortableRef `json:"tables,omitempty"`

	TTL         time.Duration `json:"ttl,omitempty"`
	Tick        time.Duration `json:"tick,omitempty"`
	Group       string        `json:"group,omitempty"`
	NoSnapshots bool          `json:"no_snapshots,omitempty"`
	Positions   bool          `json:"positions,omitempty"`
	Format      live.Format   `json:"format,omitzero"`

	TimeZone    string                   `json:"time_zone"`
	Style       live.Style               `json:"style,omitzero"`
	SessionUser string                   `json:"session_user,omitempty"`
	Settings    functions.CustomSettings `json:"settings,omitempty"`
}

// EachNamed calls visit for each of a database's named subscriptions.
func EachNamed(view *storage.View, database schema.ID, visit func(id int64, name string, owner schema.ID)) error {
	return names.Scan(view, names.Key(types.NewInt(int64(database))), func(row table.Row) error {
		visit(row.Values[3].Int(), row.Values[2].Str(), schema.ID(row.Values[1].Int()))
		return nil
	})
}

// Export returns a subscription that is in the view, and the relations that it reads.
func Export(view *storage.View, id int64) (Portable, []schema.Object, error) {
	stored, err := view.Get(definitionKey(id))
	if err != nil {
		return Portable{}, nil, err
	}
	d, err := decodeDefinition(definitions.Decode(stored))
	if err != nil {
		return Portable{}, nil, err
	}
	catalog := view.Catalog
	q := &d.Query
	p := Portable{
		Name: d.Name, Owner: catalog.ExportRole(q.Role), Tables: catalog.ExportAll(d.Tables),
		TTL: d.TTL, Tick: q.Tick, Group: d.Group, NoSnapshots: d.NoSnapshots, Positions: q.Positions, Format: d.Format,
		TimeZone: q.TimeZone, Style: q.Style, SessionUser: catalog.ExportRole(q.SessionRole), Settings: q.Settings,
	}
	relations := catalog.Referents(d.Tables)
	if !d.RowLevel() {
		p.Query, relations = q.Export(catalog)
	}
	return p, relations, nil
}

// Import creates a subscription for an owner, as part of tx, that starts after its commit. A query that cannot be
// planned is kept all the same, failing as it did where it came from, and warn is told why.
func (r *Registry) Import(ctx context.Context, tx *storage.Tx, in schema.Importer, owner schema.ID, p Portable, warn func(error)) error {
	d, err := p.definition(in, owner)
	if err != nil {
		return err
	}
	d.Node = r.store.Node()
	if !d.RowLevel() {
		if err := d.Query.Describe(in.Catalog); err != nil {
			warn(err)
		}
	}
	named, err := names.Lock(ctx, tx, d.nameKey())
	if err != nil {
		return err
	}
	if named.Key != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "subscription \"%s\" already exists", d.Name)
	}
	if _, err := r.put(ctx, tx, d); err != nil {
		return err
	}
	if d.RowLevel() {
		tx.PostponeCapture(d.Reader, nil)
	}
	return nil
}

func (p Portable) definition(in schema.Importer, owner schema.ID) (d *Definition, err error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	d = &Definition{Name: p.Name, TTL: p.TTL}
	d.Format = p.Format
	d.Query = live.Query{Owner: live.Owner{Database: in.Database, Role: owner}, TimeZone: p.TimeZone, Style: p.Style, Settings: p.Settings}
	d.Query.SessionRole, err = in.Role(p.SessionUser)
	if err != nil {
		return nil, err
	}
	if p.Query == nil {
		d.Tables, err = in.ReadableTables(p.Tables)
		d.Query.Text = DescribeTables(d.Tables)
		return d, err
	}
	d.Dormant = true
	d.Group = p.Group
	d.NoSnapshots = p.NoSnapshots
	d.Query.Tick = p.Tick
	d.Query.Positions = p.Positions
	return d, d.Query.Import(in, p.Query)
}

func (p Portable) check() error {
	digits := p.Style.ExtraFloatDigits
	switch {
	case (p.Query == nil) == (len(p.Tables) == 0):
		return sqlerr.New(sqlerr.InvalidParameterValue, "a subscription has either a query or tables")
	case p.TTL < MinTTL && (p.TTL != 0 || p.Query != nil):
		return sqlerr.New(sqlerr.InvalidParameterValue, "ttl must be at least %s", MinTTL)
	case p.Tick < MinTick && p.Query != nil:
		return sqlerr.New(sqlerr.InvalidParameterValue, "tick must be at least %s", MinTick)
	case digits != nil && (*digits < -15 || *digits > 0):
		return sqlerr.New(sqlerr.InvalidParameterValue, "extra_float_digits must be from -15 to 0")
	}
	_, _, err := types.LoadZone(p.TimeZone)
	return err
}

// DescribeTables returns the text that stands for a row-level subscription's query.
func DescribeTables(tables []schema.TableRef) string {
	labels := make([]string, len(tables))
	for i, table := range tables {
		labels[i] = table.Label()
	}
	return "TO " + strings.Join(labels, ", ")
}
