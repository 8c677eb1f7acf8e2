package sqlerr

import (
	"errors"
	"fmt"
)

// Error is a PostgreSQL error or notice. Message is one lower-case line of
// fact; Detail and Hint are sentences. Its methods return changed copies, so
// an Error may be shared.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Context says what was being done, such as which line was being copied.
	Context string
	// Position is one more than the byte offset of the fault, or 0 if unknown.
	Position int

	// InternalQuery is the SQL in a routine's body that has failed, and InternalPosition is as Position, but in that.
	InternalQuery    string
	InternalPosition int
	// Traced is set once Context has the calls of stored routines that were in progress.
	Traced bool
	// Uncatchable is set if no handler in a routine may take it.
	Uncatchable bool

	Schema, Table, Column, Constraint, DataType string
	// Reveals is the ID of the table whose values Detail shows, or 0.
	Reveals uint32
	// Routine is set only where drivers are known to depend on it.
	Routine string
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Denied refuses a role that lacks a privilege.
func Denied(format string, args ...any) *Error { return New(InsufficientPrivilege, format, args...) }

// NeedsSession refuses what a routine does where there is no session. A handler would turn that into a result that no session gets.
func NeedsSession(format string, args ...any) *Error {
	e := Unsupported("%s in a function that runs outside a session", fmt.Sprintf(format, args...))
	e.Uncatchable = true
	return e
}

// Unsupported refuses a feature by name.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// From returns the Error in err's chain. Anything else is an internal error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(InternalError, "%v", err)
}

// Is reports whether err carries code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}

func (e *Error) Error() string { return e.Message }

// WithDetail adds a formatted detail.
func (e Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return &e
}

// WithHint adds a formatted hint.
func (e Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return &e
}

// At places the error at a byte offset, unless it already has a place. A
// negative offset stands for an unknown one.
func (e Error) At(offset int) *Error {
	if e.Position == 0 && offset >= 0 {
		e.Position = offset + 1
	}
	return &e
}

// Shifted moves the position, if there is one, into an enclosing text in
// which the original starts at offset.
func (e Error) Shifted(offset int) *Error {
	if e.Position > 0 {
		e.Position += offset
	}
	return &e
}

// Unplaced drops a position that points into text the client did not send.
func (e Error) Unplaced() *Error {
	e.Position = 0
	return &e
}

// InQuery has an error with a position show the text that it points into, which the client did not send.
func (e Error) InQuery(text string) *Error {
	if e.Position > 0 {
		e.InternalQuery = text
		e.InternalPosition = e.Position
	}
	return e.Unplaced()
}
