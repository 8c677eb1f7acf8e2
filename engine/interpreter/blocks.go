package interpreter

import (
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (r *run) block(block *plpgsql.Block) (ended outcome, err error) {
	if len(block.Variables) > 0 {
		if err := r.declare(block.Variables); err != nil {
			return proceeds, err
		}
	}
	if block.Handlers == nil {
		ended, err = r.executeAll(block.Body)
	} else {
		ended, err = r.guarded(block)
	}
	if ended == exits && r.leaving == block.Scope {
		return proceeds, err
	}
	return ended, err
}

// declare gives a block's variables their first values.
func (r *run) declare(variables []*plpgsql.Variable) error {
	defer func() { r.phase = "" }()
	r.phase = "during statement block local variable initialization"
	for _, v := range variables {
		if err := r.initialize(v); err != nil {
			return r.call.Trace(err)
		}
	}
	return nil
}

func (r *run) initialize(v *plpgsql.Variable) error {
	r.call.Types[v.Slot] = nil
	switch err := r.store(v.Slot, types.Null); {
	case err != nil:
		return err
	case v.Cursor != nil:
		return r.store(v.Slot, types.NewString(v.Name))
	case v.Default != nil:
		return r.assignFrom(v, v.Default)
	case v.Domain != 0: // which may not allow NULL
		return r.assign(v, spi.Datum{Type: v.Type})
	}
	return nil
}

// guarded runs a block that has an EXCEPTION section.
func (r *run) guarded(block *plpgsql.Block) (ended outcome, err error) {
	at := r.at
	err = r.call.Host().Subtransaction(func() (err error) {
		defer sqlerr.Catch(&err)
		ended, err = r.executeAll(block.Body)
		return err
	})
	if err == nil || spi.IsFatal(err) || sqlerr.From(err).Uncatchable {
		return ended, err
	}
	failure := sqlerr.From(r.call.Trace(err))
	r.at = at
	for i := range block.Handlers {
		if handler := &block.Handlers[i]; handler.Catches(failure.Code) {
			return r.handle(block, handler, failure)
		}
	}
	return proceeds, failure
}

func (r *run) handle(block *plpgsql.Block, handler *plpgsql.Handler, failure *sqlerr.Error) (outcome, error) {
	outer := r.handling
	defer func() { r.handling = outer }()
	r.handling = failure
	r.call.Values[block.State.Slot] = types.NewString(string(failure.Code))
	if err := r.store(block.Message.Slot, types.NewString(failure.Message)); err != nil {
		return proceeds, err
	}
	return r.executeAll(handler.Body)
}

func (r *run) exit(statement *plpgsql.Exit) (outcome, error) {
	if statement.Condition != nil {
		if holds, err := r.holds(statement.Condition); !holds {
			return proceeds, err
		}
	}
	r.leaving = statement.Scope
	if statement.Continue {
		return continues, nil
	}
	return exits, nil
}
