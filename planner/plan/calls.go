package plan

// Do runs a block of PL/pgSQL.
type Do struct{ Body string }

// CallProcedure is CALL.
type CallProcedure struct {
	// Call has the procedure in Function.Stored, and an argument for each input.
	Call *Expr
	// Targets has an entry for each output. It is the name that was written as its argument, or nil if that was anything else.
	Targets [][]string
}

func (*Do) statement()            {}
func (*CallProcedure) statement() {}
