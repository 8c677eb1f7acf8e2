package session

import (
	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/wire/session/settings"
)

// author is who a session's changes are logged under, given one set of settings.
type author struct {
	*storage.Author
	under *settings.Values
	role  *schema.Role
}

// sign makes the transaction's next changes the session's, with its eddy.actor.
func (s *Session) sign(role *schema.Role) {
	if s.author.under != s.settings || s.author.role != role {
		_, actor, _ := s.settings.Get(settings.Actor) // which need not be set
		s.author = author{&storage.Author{Role: []byte(role.Name.Name), Actor: []byte(actor)}, s.settings, role}
	}
	s.tx.Author = s.author.Author
}

// maySwitchCapture leaves a table's capture to its owner, and the log as a whole to the database's.
func (r *run) maySwitchCapture(statement *plan.SwitchCapture) error {
	rights := r.rights()
	enabled, database := rights.Catalog.Enabled(r.database), rights.Catalog.Object(r.database)
	if rights.Owns(database) || statement.Tables == nil || statement.Capacity != nil || statement.MaxBytes != nil || !statement.On && enabled != nil && enabled.All {
		return rights.RequireOwner(database)
	}
	for _, table := range statement.Tables {
		if err := rights.RequireOwner(r.program.Catalog.Object(table.ID)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) switchCapture(statement *plan.SwitchCapture) error {
	if err := r.maySwitchCapture(statement); err != nil {
		return err
	}
	a := &arguments{run: r}
	change := changelog.Switch{Database: r.database, On: statement.On, Tables: statement.Tables, Capacity: -1, MaxBytes: -1}
	if statement.Capacity != nil {
		change.Capacity = a.atLeast("capacity", statement.Capacity, 1, 0)
	}
	if statement.MaxBytes != nil {
		change.MaxBytes = a.atLeast("max_bytes", statement.MaxBytes, 1, 0)
	}
	if a.err != nil {
		return a.err
	}
	r.tx.tidies = true
	return change.Apply(r.call.Cancel, r.tx.Tx)
}

// ChangeLog returns the host itself.
func (h host) ChangeLog() functions.ChangeLog { return h }

func (h host) Capturing() bool {
	view, release := h.snapshot()
	defer release()
	return changelog.Capturing(view.Catalog, h.database)
}

func (h host) LatestSeq() (int64, error) {
	view, release := h.snapshot()
	defer release()
	head, err := view.LogHead(h.database)
	return head.Latest, err
}

func (h host) Since(seq int64, emit func([]types.Value) error) error {
	renderer, audience := changes.Renderer{Env: &h.call.Env}, changes.Audience{Rights: h.call.Rights, View: h.view}
	return changelog.Since(h.view, h.database, seq, func(e *storage.Event) error {
		verdict, err := audience.Judge(e)
		switch {
		case err != nil:
			return err
		case verdict == changes.Visible:
			return emit(renderer.Row(e))
		case verdict == changes.Doubtful:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "event %d is too old to tell whether this role could read its table then", e.Seq).
				WithHint(changelog.CopyAgain)
		}
		return nil
	})
}

func (h host) Consume(subscription types.Value, limit int64, emit func([]types.Value) error) error {
	id, err := int64(0), h.checkWritable("eddy.consume()")
	switch {
	case err != nil:
	case subscription.Kind() == types.KindString:
		id, err = h.Subscriptions.Named(h.tx.Tx, h.owner(), subscription.Str())
	default:
		id = subscription.Int()
	}
	if err != nil {
		return err
	}
	return h.Subscriptions.Consume(h.call.Cancel, h.tx.Tx, h.view, h.owner(), id, limit, emit)
}
