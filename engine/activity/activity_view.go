package activity

import (
	"strings"

	"github.com/eddydb/eddy/engine/advisory"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// ActivityView is pg_stat_activity. Its client_addr is text, for want of inet.
var ActivityView = &schema.View{
	Header: catalogName(schema.SessionIDs, "pg_stat_activity"),
	Columns: []schema.Column{
		schema.NewColumn("datid", types.OID),
		schema.NewColumn("datname", types.Name),
		schema.NewColumn("pid", types.Int4),
		schema.NewColumn("leader_pid", types.Int4),
		schema.NewColumn("usesysid", types.OID),
		schema.NewColumn("usename", types.Name),
		schema.NewColumn("application_name", types.Text),
		schema.NewColumn("client_addr", types.Text),
		schema.NewColumn("client_hostname", types.Text),
		schema.NewColumn("client_port", types.Int4),
		schema.NewColumn("backend_start", types.TimestampTZ),
		schema.NewColumn("xact_start", types.TimestampTZ),
		schema.NewColumn("query_start", types.TimestampTZ),
		schema.NewColumn("state_change", types.TimestampTZ),
		schema.NewColumn("wait_event_type", types.Text),
		schema.NewColumn("wait_event", types.Text),
		schema.NewColumn("state", types.Text),
		schema.NewColumn("backend_xid", types.XID),
		schema.NewColumn("backend_xmin", types.XID),
		schema.NewColumn("query_id", types.Int8),
		schema.NewColumn("query", types.Text),
		schema.NewColumn("backend_type", types.Text),
	},
}

func catalogName(id schema.ID, name string) schema.Header {
	return schema.Header{ID: id, Name: schema.Name{Database: schema.Shared, Schema: schema.PGCatalog, Name: name}}
}

// ListActivity yields the rows of ActivityView.
func (r *Registry) ListActivity(ctx *functions.Context, emit func([]types.Value) error) error {
	for _, p := range r.all() {
		status := p.readStatus()
		if status.Settings == nil { // it is still starting
			continue
		}
		if resource, waits := r.store.Locks().Awaited(p.LockOwner); waits {
			status.wait = lockWait(resource)
		}
		if err := emit(r.activityRow(p, status, ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) activityRow(p *Process, s status, reader *functions.Context) []types.Value {
	var database, transactionID types.Value
	if object := r.store.Catalog().Object(p.Database); object != nil {
		database = types.NewString(object.Head().Name.Name)
	}
	if s.TransactionID != 0 {
		transactionID = functions.XID(s.TransactionID)
	}
	_, application, _ := s.Settings.Get("application_name") // which always exists
	query := parser.WithoutSecrets(strings.ToValidUTF8(s.query, ""))
	row := []types.Value{
		types.NewInt(int64(p.Database)), database,
		types.NewInt(int64(p.ID)), types.Null,
		types.NewInt(int64(p.Role)), types.NewString(reader.Rights.Catalog.NameOfRole(p.Role)),
		types.NewString(application),
		types.NewString(p.Address.Addr().Unmap().String()), types.Null, types.NewInt(int64(p.Address.Port())),
		types.NewTime(p.began), types.NullIfZero(s.TransactionStart),
		types.NullIfZero(s.queryStart), types.NullIfZero(s.stateChange),
		types.NullIfEmpty(s.wait.kind), types.NullIfEmpty(s.wait.name), types.NewString(s.state()),
		transactionID, types.Null,
		types.Null, types.NewString(query), types.NewString("client backend"),
	}
	if !p.isOpenTo(reader) {
		const clientAddrColumn, queryColumn = 7, 20
		clear(row[clientAddrColumn:])
		row[queryColumn] = types.NewString("<insufficient privilege>")
	}
	return row
}

func (s status) state() string {
	switch {
	case s.active:
		return "active"
	case s.Failed:
		return "idle in transaction (aborted)"
	case !s.TransactionStart.IsZero():
		return "idle in transaction"
	}
	return "idle"
}

// lockWait names a wait as PostgreSQL does, where that for a row is one for its writer.
func lockWait(resource string) WaitEvent {
	switch {
	case advisory.IsResource(resource):
		return WaitForAdvisoryLock
	case storage.IsObjectLock(resource):
		return waitForRelation
	}
	return waitForWriter
}
