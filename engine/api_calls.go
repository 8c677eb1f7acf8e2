package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/eddydb/eddy/engine/api"
	"github.com/eddydb/eddy/engine/idempotency"
	"github.com/eddydb/eddy/engine/sequences"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// APICall asks for one call of a function of the schema api.
type APICall struct {
	api.Invocation
	// QuoteNumbers writes bigint and numeric values as strings.
	QuoteNumbers bool
	// Key, unless it is empty, makes the call take effect once. Each User has keys of its own.
	User, Key string
	// BeforeCommit, which may be nil, is called once the function has returned. It must not wait, as the call holds locks.
	BeforeCommit func()
}

// Call runs a function in a transaction of its own, and leaves nothing in the session for the next call to see.
// It needs no Fail, and must not be called in a transaction.
func (s *Session) Call(request APICall) (answer idempotency.Answer, err error) {
	s.forgetInterrupt()
	defer s.ShowIdle()
	defer s.forgetCall(s.settings.Save())
	defer s.txn.Rollback()
	defer s.engine.recoverInto(&err)
	ctx, cancel := s.statementContext()
	defer cancel()
	s.txn.Begin()
	tx := s.txn.Current.Tx
	call, err := s.bindInvocation(ctx, request.Invocation)
	if err != nil {
		return answer, err
	}
	var slot *idempotency.Slot
	if request.Key != "" {
		var first *idempotency.Answer
		first, slot, err = s.lockKey(ctx, request)
		if err != nil {
			return answer, err
		}
		if first != nil {
			return *first, nil
		}
	}
	answer.Result, err = s.runCall(ctx, call, request.QuoteNumbers)
	if err == nil && slot != nil {
		err = slot.Keep(ctx, answer.Result, s.engine.now())
	}
	if err != nil {
		return answer, err
	}
	if request.BeforeCommit != nil {
		request.BeforeCommit()
	}
	if err := s.txn.Commit(ctx); err != nil {
		return answer, err
	}
	answer.Seq = cmp.Or(tx.CommitNumber(), s.engine.Store.Seq())
	return answer, nil
}

func (s *Session) lockKey(ctx context.Context, request APICall) (*idempotency.Answer, *idempotency.Slot, error) {
	e := s.engine
	if err := s.requireLeader(); err != nil {
		return nil, nil, err
	}
	if err := e.sweeper.Sweep(ctx, e.Store, e.now()); err != nil {
		return nil, nil, err
	}
	key := idempotency.Key{Database: s.process.Database, User: request.User, Name: request.Key}
	return idempotency.Lock(ctx, s.txn.Current.Tx, key, request.Meaning(), e.now())
}

// forgetCall undoes what a function can do to a session beyond its transaction.
func (s *Session) forgetCall(before settings.Snapshot) {
	s.settings.Restore(before)
	s.locks.ReleaseSessionLocks()
	s.Portals.CloseCursors()
	s.sequences = sequences.History{}
	s.random = functions.Random{}
	_ = s.Statements.Deallocate("") // which fails only for a name
	if !s.temporary.Used && s.listener.Mailbox() == nil {
		return
	}
	err := s.engine.Store.Update(func(tx *storage.Tx) error {
		return cmp.Or(s.listener.Unlisten(tx, ""), s.discardTemporary(context.Background(), tx))
	})
	if err != nil { // the next call must not find them
		s.process.Terminate(err)
	}
}

// bindInvocation needs a transaction.
func (s *Session) bindInvocation(ctx context.Context, invocation api.Invocation) (*api.Call, error) {
	if err := s.awaitCurrent(ctx); err != nil {
		return nil, err
	}
	return api.Bind(&functions.Context{
		Env: s.env(), Cancel: ctx, Catalog: s.txn.Current.Catalog(), Database: s.process.Database, Rights: s.settings.Identity().Rights,
	}, invocation)
}

// statementOf gives a statement the parameters of the call in it.
func statementOf(sql string, call *api.Call) (Statement, error) {
	parsed, err := parser.Split(sql)
	if err != nil {
		return Statement{}, err
	}
	statement := Statement{Parsed: parsed[0], Params: call.Types, Arguments: call.Values}
	if slices.ContainsFunc(call.Domains, func(id schema.ID) bool { return id != 0 }) {
		statement.ParamDomains = call.Domains
	}
	return statement, nil
}

// runCall returns the function's result as JSON.
func (s *Session) runCall(ctx context.Context, call *api.Call, quoteNumbers bool) (string, error) {
	statement, err := statementOf("SELECT "+call.SQL, call)
	if err != nil {
		return "", err
	}
	s.ShowActive(statement.Parsed.Text)
	result := &jsonResult{quoteNumbers: quoteNumbers, memory: s.memory.Account()}
	defer result.memory.Release()
	if _, err := s.Run(ctx, statement, result); err != nil {
		return "", sqlerr.From(err).Unplaced()
	}
	if call.Routine.ReturnsSet {
		return "[" + string(result.text) + "]", nil
	}
	return string(result.text), nil
}

// jsonResult is the client of a call's statement. It writes the values of one column, with commas between.
type jsonResult struct {
	NoClient
	quoteNumbers bool
	text         []byte
	memory       memory.Account
}

func (r *jsonResult) Row(env *types.Env, columns []plan.ResultColumn, _ []bool, values []types.Value) error {
	before := len(r.text)
	if before > 0 {
		r.text = append(r.text, ',')
	}
	value := values[0]
	if columns[0].Type == types.Void {
		value = types.Null
	}
	r.text = columns[0].Type.AppendJSONValue(env, r.text, value, r.quoteNumbers)
	return r.memory.Grow(len(r.text) - before)
}
