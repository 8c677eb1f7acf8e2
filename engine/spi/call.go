package spi

import (
	"context"
	"strings"

	"github.com/eddydb/eddy/engine/plancache"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// MaxDepth bounds the calls that are in progress at once.
const MaxDepth = 2000

// Calls share a goroutine's stack, whose overflow would end the process. What they take of it is counted in the units of
// executor.Program.Size.
const (
	// maxStack is what all the calls in progress may take.
	maxStack = 500_000
	// maxProgramStack is the most that one statement counts: a program that is larger is wide, and not deep.
	maxProgramStack = 100_000
	// callStack is for a call itself, and nestingStack for each level of its body's statements.
	callStack, nestingStack = 32, 4
)

// maxContext bounds the bytes of an error's context.
const maxContext = 64 << 10

// ErrTooDeep refuses a call or a statement that would pass MaxDepth, or take too much of the stack.
var ErrTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").
	WithHint("Functions can be nested at most %d deep, and less if their statements are large.", MaxDepth)

// Place is a body, or a part of one, that can say where it is.
type Place interface {
	// Where returns a line of an error's context, or "".
	Where() string
}

// Call is one run of a body.
type Call struct {
	// Context is the Host's or, until the body needs that, the caller's.
	Context *functions.Context
	Routine *schema.Routine
	// Place is nil until the body starts.
	Place Place
	// Values has the variables by slot. Types has the present type of each that has none of its own, or nil for none yet.
	Values []types.Value
	Types  []*types.Type

	// State is the body's, and is kept for the next run in this place.
	State any

	backend Backend
	host    Host
	entry   Entry
	plans   *plancache.Cache
	caller  *Call
	// running is the statement that an error's context is to show, if any.
	running *Statement
	// stack is what this call, its statements and its callers take, and evaluating what its latest simple expression does.
	stack, evaluating int
}

// NewCall returns a place for calls within another, which may be nil.
func NewCall(backend Backend, plans *plancache.Cache, caller *Call) *Call {
	return &Call{backend: backend, plans: plans, caller: caller}
}

// Host enters the call, if that has not been done. A body that only computes never needs to.
func (c *Call) Host() Host {
	if c.host == nil {
		_ = c.enter() // which fails only on a role or a setting, and Start has seen to those
	}
	return c.host
}

func (c *Call) enter() (err error) {
	c.host, err = c.backend.Enter(c.Context, c.entry)
	if err == nil {
		c.Context = c.host.Context()
	}
	return err
}

// End must follow Start, whether or not that has failed.
func (c *Call) End() {
	if c.host != nil {
		c.host.Leave()
		c.host = nil
	}
	c.Values = nil
	c.Types = nil
}

// Start begins a call from an expression with some context.
func (c *Call) Start(ctx *functions.Context, entry Entry) error {
	c.Context = ctx
	c.Routine = entry.Routine
	c.Place = nil
	c.entry = entry
	c.running = nil
	c.stack = callStack
	c.evaluating = 0
	if c.caller != nil {
		c.stack += c.caller.stack + c.caller.evaluating
	}
	if entry.Settings != nil || entry.Role() != 0 || entry.MayCommit {
		if err := c.enter(); err != nil {
			return err
		}
	}
	if c.stack > maxStack {
		return ErrTooDeep
	}
	return c.Poll()
}

// Nest counts the stack that the body takes for statements within statements.
func (c *Call) Nest(depth int) { c.stack += depth * nestingStack }

// Poll fails if the client's statement has been cancelled. Every loop must call it.
func (c *Call) Poll() error {
	if c.Context.Cancel.Err() == nil {
		return nil
	}
	return context.Cause(c.Context.Cancel)
}

// Stack returns a line for each call in progress and the statement that it runs, the innermost first.
func (c *Call) Stack() string {
	var lines []string
	size := 0
	add := func(line string) {
		if line != "" {
			lines = append(lines, line)
			size += len(line)
		}
	}
	for call := c; call != nil && size < maxContext; call = call.caller {
		if s := call.running; s != nil && s.Kind != "" {
			add(s.Kind + " \"" + s.Text[:min(len(s.Text), maxContext)] + "\"")
		}
		if call.Place != nil {
			add(call.Place.Where())
		}
	}
	return strings.Join(lines, "\n")
}

// Trace gives an error the Stack as its context, unless that has been done or it IsFatal.
func (c *Call) Trace(err error) error {
	if err == nil || sqlerr.From(err).Traced || IsFatal(err) {
		return err
	}
	return c.Traced(sqlerr.From(err))
}

// Traced returns an error or a notice with the Stack after its own context.
func (c *Call) Traced(e *sqlerr.Error) *sqlerr.Error {
	traced := e.Unplaced()
	traced.Context = strings.Trim(e.Context+"\n"+c.Stack(), "\n")
	traced.Traced = true
	return traced
}

// IsFatal reports whether an error says that the transaction has lost its client, its leader or its disk. Nothing that
// a body does can then succeed, so no handler may catch it.
func IsFatal(err error) bool {
	switch e := sqlerr.From(err); {
	case e.Traced || e.Code == sqlerr.ReadOnlyTransaction:
		return false
	case e.Code == sqlerr.ConnectionFailure || e.Code == sqlerr.IOError || strings.HasPrefix(string(e.Code), "57P"):
		return true
	}
	return storage.Leaderless(err)
}

// blame traces the error of the running statement. One with a position shows the statement as its internal query instead.
func (c *Call) blame(err error) error {
	e := sqlerr.From(err)
	if s := c.running; s != nil && e.Position > 0 {
		err = e.Shifted(s.Offset).InQuery(s.Text)
		c.running = nil
	}
	return c.Trace(err)
}
