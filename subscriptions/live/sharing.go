package live

import (
	"encoding/json"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Subscriptions share a query if they have the same constants, and settings that its plans cannot tell apart. With a
// policy of tenant = eddy.jwt() ->> 'tenant', those are all the users of a tenant. New plans may tell them apart, and
// those who then differ go on in queries of their own, from the result that they had together.

// queryKey finds a query among those of its shape.
type queryKey struct {
	constants constants
	settings  settingsKey
	// unique is set if another query has the rest of the key.
	unique int
}

// settingsKey is the values that some plans read of a subscription's settings or, without plans, all of the settings.
type settingsKey struct {
	plans  *planSet
	values string
}

// settingsKeyOf takes plans that may be nil.
func (e *Engine) settingsKeyOf(q *Query, literals []parser.Literal, plans *planSet) settingsKey {
	if len(q.Settings) == 0 {
		return settingsKey{}
	}
	if plans != nil && plans.listsSettingReads {
		if values, err := e.readSettings(q, literals, plans); err == nil {
			return settingsKey{plans, values}
		}
	}
	all, _ := json.Marshal(q.Settings) // strings always encode
	return settingsKey{values: string(all)}
}

func (e *Engine) readSettings(q *Query, literals []parser.Literal, plans *planSet) (_ string, err error) {
	defer sqlerr.Catch(&err)
	ctx := q.Context(e.ctx, plans.whole.Catalog, plans.zone)
	inputs := executor.Inputs{Context: ctx, Memory: e.runMemory, Literals: literals, Params: q.paramValues()}
	var values []byte
	for _, read := range plans.settingReads {
		value, err := plans.whole.Evaluate(read, inputs)
		if err != nil {
			return "", err
		}
		values = types.AppendStored(values, value)
	}
	return string(values), nil
}

// regroup follows a run with new plans, before its outcome is recorded. It leaves the query with the subscribers for whom
// that is right. The others start again from the rows that the query had before.
func (e *Engine) regroup(q *query, before []Row) {
	if len(q.Settings) == 0 { // and so have all its subscribers
		return
	}
	own := e.settingsKeyOf(q.Query, q.literals, q.plans)
	others := map[settingsKey]*query{}
	for s := range q.subscribers {
		key := e.settingsKeyOf(&s.Query, s.literals, q.plans)
		if key == own {
			continue
		}
		if others[key] == nil {
			others[key] = e.fork(q, s, key, before)
		}
		s.moveTo(others[key])
	}
	delete(q.shape.queries, q.key)
	q.register(queryKey{constants: q.key.constants, settings: own})
}

// fork returns a query with a subscription's settings that is as far as q, and has its rows.
func (e *Engine) fork(q *query, s *Subscription, key settingsKey, rows []Row) *query {
	forked := e.newQuery(s, queryKey{constants: q.key.constants, settings: key})
	forked.hold(rows)
	forked.evaluated = q.evaluated
	forked.err = q.err
	e.wake(forked, q.through)
	return forked
}

// register lists the query in its shape, where new subscribers find it unless another has the key.
func (q *query) register(key queryKey) {
	if q.shape.queries[key] != nil {
		key.unique = q.number
	}
	q.key = key
	q.shape.queries[key] = q
}

func (s *Subscription) moveTo(q *query) {
	delete(s.query.subscribers, s)
	q.subscribers[s] = struct{}{}
	if s.joining != nil {
		delete(s.query.joiners, s)
		q.addJoiner(s)
	}
	s.query = q
}
