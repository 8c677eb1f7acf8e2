package commands

import (
	"slices"
	"strings"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxNameLength bounds the bytes in the name of a subscription, a group or a task.
const MaxNameLength = 1024

// arguments evaluates the clauses of one of Eddy's statements, and keeps the first error.
type arguments struct {
	call *Call
	err  error
}

func (a *arguments) refuse(e *plan.Expr, code sqlerr.Code, format string, args ...any) {
	if a.err == nil {
		a.err = sqlerr.New(code, format, args...).At(e.Offset)
	}
}

// value returns a clause's value, or fallback if it was left out or is at fault.
func (a *arguments) value(clause string, e *plan.Expr, fallback types.Value) types.Value {
	if e == nil || a.err != nil {
		return fallback
	}
	var v types.Value
	v, a.err = a.call.Program.Evaluate(e, a.call.Inputs)
	if v.IsNull() {
		a.refuse(e, sqlerr.NullValueNotAllowed, "%s must not be null", clause)
		return fallback
	}
	return v
}

func (a *arguments) integer(clause string, e *plan.Expr, fallback int64) int64 {
	return a.value(clause, e, types.NewInt(fallback)).Int()
}

func (a *arguments) atLeast(clause string, e *plan.Expr, least, fallback int64) int64 {
	n := a.integer(clause, e, fallback)
	if n < least {
		a.refuse(e, sqlerr.InvalidParameterValue, "%s must be at least %d", clause, least)
	}
	return n
}

func (a *arguments) text(clause string, e *plan.Expr) string {
	return a.value(clause, e, types.NewString("")).Str()
}

func (a *arguments) name(clause string, e *plan.Expr) string {
	name := a.text(clause, e)
	if e != nil && name == "" {
		a.refuse(e, sqlerr.InvalidParameterValue, "%s must not be empty", clause)
	} else if len(name) > MaxNameLength {
		a.refuse(e, sqlerr.NameTooLong, "%s is longer than %d bytes", clause, MaxNameLength)
	}
	return name
}

// oneOf returns the choice that a clause names. The first is the default.
func (a *arguments) oneOf(clause string, e *plan.Expr, choices ...string) string {
	choice := strings.ToLower(a.value(clause, e, types.NewString(choices[0])).Str())
	if !slices.Contains(choices, choice) {
		a.refuse(e, sqlerr.InvalidParameterValue, "%s must be %s", clause, strings.Join(choices, " or "))
	}
	return choice
}

func (a *arguments) duration(clause string, e *plan.Expr, least, fallback time.Duration) time.Duration {
	if e == nil {
		return fallback
	}
	d := a.value(clause, e, types.NewInterval(types.Duration{})).Interval().Span()
	if d < least {
		a.refuse(e, sqlerr.InvalidParameterValue, "%s must be at least %s", clause, least)
	}
	return d
}
