package session

import (
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// ActivityView is pg_stat_activity. Its client_addr is text, for want of inet.
var ActivityView = &schema.View{
	Header: schema.Header{ID: schema.SessionIDs, Name: schema.Name{Database: schema.Shared, Schema: schema.PGCatalog, Name: "pg_stat_activity"}},
	Columns: []schema.Column{
		schema.NewColumn("datid", types.OID), schema.NewColumn("datname", types.Name),
		schema.NewColumn("pid", types.Int4), schema.NewColumn("leader_pid", types.Int4),
		schema.NewColumn("usesysid", types.OID), schema.NewColumn("usename", types.Name),
		schema.NewColumn("application_name", types.Text),
		schema.NewColumn("client_addr", types.Text), schema.NewColumn("client_hostname", types.Text), schema.NewColumn("client_port", types.Int4),
		schema.NewColumn("backend_start", types.TimestampTZ), schema.NewColumn("xact_start", types.TimestampTZ),
		schema.NewColumn("query_start", types.TimestampTZ), schema.NewColumn("state_change", types.TimestampTZ),
		schema.NewColumn("wait_event_type", types.Text), schema.NewColumn("wait_event", types.Text), schema.NewColumn("state", types.Text),
		schema.NewColumn("backend_xid", types.XID), schema.NewColumn("backend_xmin", types.XID),
		schema.NewColumn("query_id", types.Int8), schema.NewColumn("query", types.Text), schema.NewColumn("backend_type", types.Text),
	},
}

// ListActivity yields the rows of ActivityView.
func (b *Backend) ListActivity(ctx *functions.Context, emit func([]types.Value) error) error {
	for _, c := range b.roster.all() {
		if err := emit(c.activityRow(ctx.Rights)); err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) activityRow(reader *schema.Rights) []types.Value {
	s := c.session
	a := s.activity.read()
	if resource, waits := s.Store.Locks().Awaited(&s.advisory.owner); waits {
		a.wait = lockWait(resource)
	}
	var database, transactionID types.Value
	if object := s.Store.Catalog().Object(s.database); object != nil {
		database = types.NewString(object.Head().Name.Name)
	}
	if a.transactionID != 0 {
		transactionID = functions.XID(a.transactionID)
	}
	_, application, _ := a.settings.Get("application_name") // which always exists
	row := []types.Value{
		types.NewInt(int64(s.database)), database,
		types.NewInt(int64(s.processID)), types.Null,
		types.NewInt(int64(c.Role)), types.NewString(reader.Catalog.NameOfRole(c.Role)),
		types.NewString(application),
		types.NewString(c.Address.Addr().Unmap().String()), types.Null, types.NewInt(int64(c.Address.Port())),
		types.NewTime(c.began), types.NullIfZero(a.transactionStart),
		types.NullIfZero(a.queryStart), types.NullIfZero(a.stateChange),
		types.NullIfEmpty(a.wait.kind), types.NullIfEmpty(a.wait.name), types.NewString(a.state()),
		transactionID, types.Null,
		types.Null, types.NewString(parser.WithoutSecrets(strings.ToValidUTF8(a.query, ""))), types.NewString("client backend"),
	}
	if !c.isOpenTo(reader) {
		const clientAddr, query = 7, 20
		clear(row[clientAddr:])
		row[query] = types.NewString("<insufficient privilege>")
	}
	return row
}

// isOpenTo reports whether a role may see where the connection is from and what it does.
func (c *connection) isOpenTo(reader *schema.Rights) bool {
	return reader.ActsAs(c.Role) || reader.ActsAs(schema.ReadAllStats)
}

func (a shown) state() string {
	switch {
	case a.active:
		return "active"
	case a.status == InTransaction:
		return "idle in transaction"
	case a.status == Failed:
		return "idle in transaction (aborted)"
	}
	return "idle"
}

// lockWait names a wait as PostgreSQL does, where that for a row is one for its writer.
func lockWait(resource string) waitEvent {
	switch {
	case strings.HasPrefix(resource, advisoryPrefix):
		return waitForAdvisoryLock
	case storage.IsObjectLock(resource):
		return waitEvent{"Lock", "relation"}
	}
	return waitEvent{"Lock", "transactionid"}
}
