package session

import (
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// The defaults and least values of SUBSCRIBE's options.
const (
	defaultTTL, minTTL   = time.Hour, time.Millisecond
	defaultTick, minTick = time.Second, 10 * time.Millisecond
)

func (s *Session) owner() live.Owner { return live.Owner{Database: s.database, Role: s.role} }

func (r *run) subscribe(statement *plan.Subscribe) error {
	a := &arguments{run: r}
	d := &subscriptions.Definition{
		Name: a.name("name", statement.Name),
		TTL:  a.duration("ttl", statement.TTL, minTTL, defaultTTL),
		Spec: live.Spec{
			Group:       a.name("group", statement.Group),
			NoSnapshots: !a.value("snapshot", statement.Snapshot, types.NewBool(true)).Bool(),
			Format: live.Format{
				Objects:      a.either("format", statement.Format, "arrays", "objects"),
				QuoteNumbers: a.either("numbers", statement.Numbers, "json", "strings"),
			},
			Query: live.Query{
				Owner: r.owner(), Text: statement.Query.Text, SearchPath: r.settings.SearchPath, TimeZone: r.settings.Zone.String(),
				Tick: a.duration("tick", statement.Tick, minTick, defaultTick),
			},
		},
	}
	if a.err != nil {
		return a.err
	} else if statement.Explain {
		return r.explainSubscription(statement.Plan)
	}
	d.Query.Bind(statement.Plan, r.params)
	id, err := r.Subscriptions.Subscribe(r.call.Cancel, r.tx.Tx, d)
	if err != nil {
		return err
	}
	return r.Row([]types.Value{types.NewInt(id)})
}

func (r *run) explainSubscription(p *plan.Plan) error {
	for _, line := range live.Explain(p) {
		if err := r.Row([]types.Value{types.NewString(line)}); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) unsubscribe(statement *plan.Unsubscribe) error {
	a := &arguments{run: r}
	id, group := a.integer("the subscription id", statement.ID, 0), a.name("the group's name", statement.Group)
	switch {
	case a.err != nil:
		return a.err
	case statement.Group != nil:
		return r.skipMissing(statement.IfExists, r.Subscriptions.UnsubscribeGroup(r.call.Cancel, r.tx.Tx, r.owner(), group))
	}
	return r.skipMissing(statement.IfExists, r.Subscriptions.Unsubscribe(r.call.Cancel, r.tx.Tx, r.owner(), id))
}
