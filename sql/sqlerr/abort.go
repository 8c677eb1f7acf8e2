package sqlerr

import "context"

type aborted struct{ err error }

// Abort fails a statement from code that cannot return an error, such as a value's printer
// or a pass of the optimizer. It panics, and whatever runs such code must defer Catch.
func Abort(err error) { panic(aborted{err}) }

// AbortIfDone aborts with the cause of ctx's end, if it has ended. A nil ctx never does.
func AbortIfDone(ctx context.Context) {
	if ctx != nil && ctx.Err() != nil {
		Abort(context.Cause(ctx))
	}
}

// Aborted returns the error given to Abort if that is what recover has returned, and otherwise nil.
func Aborted(recovered any) error {
	a, _ := recovered.(aborted)
	return a.err
}

// Catch, when deferred, turns an Abort into an error. Any other panic goes on.
func Catch(err *error) {
	if cause := recover(); Aborted(cause) != nil {
		*err = Aborted(cause)
	} else if cause != nil {
		panic(cause)
	}
}
