package prepared

import (
	"slices"
	"time"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Statement is a prepared statement.
type Statement struct {
	// SQL is the text to which error positions are relative.
	SQL string
	// Parsed is nil if SQL is empty.
	Parsed *parser.Statement
	Params []*types.Type
	// ParamDomains has the domain, or 0, that each of the first Params was declared as.
	ParamDomains []schema.ID
	// Columns is nil if the statement returns no rows.
	Columns []plan.ResultColumn
	// Command is the whole text of its PREPARE, or empty if the protocol has made it.
	Command string
	Created time.Time
	// Executing is set while an EXECUTE runs the statement.
	Executing bool

	// program is the latest plan, made with searchPath. It saves a look in the shared cache.
	program    *executor.Program
	searchPath []string
}

// Program returns the remembered plan if it suits a request, or else nil.
func (s *Statement) Program(request *planner.Request) *executor.Program {
	if s.program == nil || !request.Suits(s.program.Plan) || !slices.Equal(s.searchPath, request.SearchPath) {
		return nil
	}
	return s.program
}

// Remember keeps the plan that was made for a request.
func (s *Statement) Remember(request *planner.Request, program *executor.Program) {
	s.program = program
	s.searchPath = request.SearchPath
	if program.Transient {
		s.program = nil
	}
}

// CheckColumns refuses a result that a client, going by the description, would misread.
func (s *Statement) CheckColumns(columns []plan.ResultColumn) error {
	same := func(a, b plan.ResultColumn) bool {
		return a.Name == b.Name && types.Same(a.Type, b.Type) && a.Modifier == b.Modifier
	}
	if slices.EqualFunc(s.Columns, columns, same) {
		return nil
	}
	err := sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	err.Routine = "RevalidateCachedQuery" // by which drivers know to prepare it again
	return err
}

// Place makes an error's position relative to SQL.
func (s *Statement) Place(err error) error {
	if err == nil || s.Parsed == nil {
		return err
	}
	return sqlerr.From(err).Shifted(s.Parsed.Offset)
}
