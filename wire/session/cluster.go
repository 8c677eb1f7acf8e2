package session

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// NodesView is eddy.nodes.
var NodesView = &schema.View{
	Header: schema.EddyName(schema.SessionIDs+2, "nodes"),
	Columns: []schema.Column{
		schema.NewColumn("id", types.Text), schema.NewColumn("role", types.Text),
		schema.NewColumn("address", types.Text), schema.NewColumn("client_address", types.Text),
		schema.NewColumn("seq", types.Int8), schema.NewColumn("lag", types.Int8),
		schema.NewColumn("reachable", types.Bool), schema.NewColumn("local", types.Bool),
	},
}

// ListNodes yields the rows of NodesView.
func (b *Backend) ListNodes(ctx *functions.Context, emit func([]types.Value) error) error {
	if b.Node == nil {
		return nil
	}
	for _, m := range b.Node.Members(ctx.Cancel) {
		var seq, lag types.Value
		if m.Heard {
			seq, lag = types.NewInt(m.Seq), types.NewInt(m.Lag)
		}
		err := emit([]types.Value{
			types.NewString(m.ID), types.NewString(m.Role), types.NewString(m.Address), types.NullIfEmpty(m.ClientAddress),
			seq, lag, types.NewBool(m.Reachable), types.NewBool(m.ID == b.Node.ID()),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) dropNode(statement *plan.DropNode) error {
	a := &arguments{run: r}
	switch id := a.name("the node's ID", statement.ID); {
	case a.err != nil:
		return a.err
	case !r.rights().Superuser:
		return denied("must be superuser to drop nodes")
	case r.Node == nil:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the server is not in a cluster")
	default:
		return r.skipMissing(statement.IfExists, r.Node.Remove(r.call.Cancel, id))
	}
}

var errDatabaseDropped = sqlerr.New(sqlerr.DatabaseDropped, "terminating connection because its database has been dropped")

// Notify implements storage.Listener for the catalog, as a DROP DATABASE on another node knows nothing of this one's sessions.
func (b *Backend) Notify(*storage.Commit) { b.occupants.evictDropped(b.Store) }

// awaitCurrent brings the node up to date for a statement, or says why that cannot have any data.
func (s *Session) awaitCurrent(ctx context.Context) error {
	if s.Node == nil {
		return nil
	} else if err := s.Node.AwaitCurrent(ctx); err != nil || s.Store.Catalog().Object(s.database) != nil {
		return err
	}
	s.occupants.evictDropped(s.Store) // ahead of Notify
	return errDatabaseDropped
}

// noteStandby keeps in_hot_standby true to the node's role.
func (s *Session) noteStandby() {
	if standby := s.Node != nil && !s.Store.Leading(); standby != s.settings.Standby {
		s.config = config{s.settings.AsStandby(standby), s.lasting.AsStandby(standby)}
	}
}

// checkNode refuses a statement that this node cannot serve.
func (r *run) checkNode() error {
	if err := r.advisory.lost(); err != nil {
		return err
	}
	switch {
	case r.stale != nil && readsData(r.program.Plan):
		return r.stale
	case r.outlivesLeader() && (r.program.Writes || r.temporary.used):
		// Its temporary tables mean nothing now, and its pool must look for the leader.
		cause := r.Node.NotLeader()
		r.roster.find(r.processID).Terminate(cause)
		return cause
	case r.program.Writes:
		return r.claimLeader()
	}
	return nil
}

// readsData is false for what concerns only the session, and for eddy.nodes.
func readsData(p *plan.Plan) bool {
	switch p.Statement.(type) {
	case *plan.Control, *plan.Set, *plan.Show, *plan.Deallocate, *plan.CloseCursor, *plan.Unlisten, *plan.DiscardAll:
		return false
	}
	return len(p.Bindings) == 0 || slices.ContainsFunc(p.Bindings, func(b schema.Binding) bool { return b.Table.ID != NodesView.ID })
}

// claimLeader refuses a write that could not commit, and otherwise notes that the session relies on this node's lead.
func (s *Session) claimLeader() error {
	err := s.tx.CheckLeading()
	if err == nil && s.Node != nil && s.processID != 0 {
		s.reliesOn.Store(s.tx.Tenure())
	}
	return err
}

func (s *Session) outlivesLeader() bool {
	t := s.reliesOn.Load()
	return t != nil && t.Over()
}

// EndEarlierWriters closes the connections that wrote when this node last led, whose locks would be in the way.
func (b *Backend) EndEarlierWriters() {
	for _, c := range b.roster.all() {
		if c.session.outlivesLeader() {
			c.Terminate(sqlerr.New(sqlerr.AdminShutdown, "terminating connection because the leader has changed"))
		}
	}
}
