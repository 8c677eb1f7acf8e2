package engine

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/cluster"
)

// nodesView is eddy.nodes.
var nodesView = &schema.View{
	Header: schema.EddyName(schema.SessionIDs+2, "nodes"),
	Columns: []schema.Column{
		schema.NewColumn("id", types.Text),
		schema.NewColumn("role", types.Text),
		schema.NewColumn("address", types.Text),
		schema.NewColumn("client_address", types.Text),
		schema.NewColumn("seq", types.Int8),
		schema.NewColumn("lag", types.Int8),
		schema.NewColumn("reachable", types.Bool),
		schema.NewColumn("local", types.Bool),
	},
}

// listNodes returns the source of nodesView, which is empty for a nil node.
func listNodes(node *cluster.Node) executor.ViewSource {
	return func(ctx *functions.Context, emit func([]types.Value) error) error {
		if node == nil {
			return nil
		}
		for _, m := range node.Members(ctx.Cancel) {
			var seq, lag types.Value
			if m.Heard {
				seq = types.NewInt(m.Seq)
				lag = types.NewInt(m.Lag)
			}
			err := emit([]types.Value{
				types.NewString(m.ID), types.NewString(m.Role), types.NewString(m.Address), types.NullIfEmpty(m.ClientAddress),
				seq, lag, types.NewBool(m.Reachable), types.NewBool(m.ID == node.ID()),
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func (e *Engine) isStandby() bool { return e.Node != nil && !e.Store.Leading() }

func (s *Session) noteStandby() { s.settings.SetStandby(s.engine.isStandby()) }

// awaitCurrent brings the node up to date for a statement, or says why that cannot have any data.
func (s *Session) awaitCurrent(ctx context.Context) error {
	e := s.engine
	if e.Node == nil {
		return nil
	}
	if err := e.Node.AwaitCurrent(ctx); err != nil {
		return err
	}
	if e.Store.Catalog().Object(s.process.Database) == nil {
		e.Processes.EvictDropped() // ahead of the notifier
		return activity.ErrDatabaseDropped
	}
	return nil
}

// checkNode refuses a statement that this node cannot serve.
func (f *frame) checkNode() error {
	s := f.session
	if err := s.locks.Err(); err != nil {
		return err
	}
	switch {
	case f.stale != nil && readsData(f.program.Plan):
		return f.stale
	case s.process.OutlivesLeader() && (f.program.Writes || s.temporary.Used):
		// Its temporary tables mean nothing now, and its pool must look for the leader.
		cause := s.engine.Node.NotLeader()
		s.process.Terminate(cause)
		return cause
	case f.program.Writes:
		return s.requireLeader()
	}
	return nil
}

// readsData is false for what concerns only the session, and for eddy.nodes.
func readsData(p *plan.Plan) bool {
	switch p.Statement.(type) {
	case *plan.Control, *plan.Set, *plan.Show, *plan.Deallocate, *plan.CloseCursor, *plan.Unlisten, *plan.DiscardAll:
		return false
	}
	isData := func(b schema.Binding) bool { return b.Table.ID != nodesView.ID }
	return len(p.Bindings) == 0 || slices.ContainsFunc(p.Bindings, isData)
}

// requireLeader refuses a write that could not commit, and otherwise notes that the connection relies on this node's lead.
func (s *Session) requireLeader() error {
	tx := s.txn.Current
	if err := tx.CheckLeading(); err != nil {
		return err
	}
	if s.engine.Node != nil && s.process.ID != 0 {
		s.process.NoteWrite(tx.LeaderTerm())
	}
	return nil
}
