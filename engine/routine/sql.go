package routine

import (
	"fmt"
	"slices"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// sqlBody is a body in SQL. Its variables are the routine's inputs.
type sqlBody struct {
	*planner.SQLBody
	statements []*sqlStatement
	result     sqlResult
}

// sqlStatement is one of a body's. It implements spi.Place.
type sqlStatement struct {
	spi.Statement
	where string
}

func (s *sqlStatement) Where() string { return s.where }

// compileSQL cuts a body into statements. An error has its position in the body.
func compileSQL(signature spi.Signature) (*sqlBody, error) {
	routine := signature.Routine
	b := &sqlBody{SQLBody: planner.NewSQLBody(routine, signature.Parameters)}
	b.result = sqlResult{routine: routine, Target: signature.ResultTarget()}
	if routine.Standard != nil {
		nodes, err := b.Parse()
		for _, node := range nodes {
			standard := &planner.StandardStatement{Text: routine.Standard, Node: node}
			b.add(spi.Statement{Parsed: parser.Embedded("SELECT"), Body: planner.Body{Standard: standard}})
		}
		return b, err
	}
	statements, err := parser.Split(routine.Body)
	for _, statement := range statements {
		b.add(spi.Statement{Parsed: parser.Embedded(statement.Text), Text: routine.Body, Offset: statement.Offset})
	}
	return b, err
}

func (b *sqlBody) add(statement spi.Statement) {
	statement.Scope = b
	statement.Body.Conflict = planner.UseColumn
	where := fmt.Sprintf("SQL function \"%s\" statement %d", b.Routine.Name.Name, len(b.statements)+1)
	b.statements = append(b.statements, &sqlStatement{statement, where})
}

// HoldsIn implements body. Only its plans depend on the catalog.
func (b *sqlBody) HoldsIn(*functions.Context) bool { return true }

// Find implements spi.Scope.
func (b *sqlBody) Find(name []string, _ func(int) *types.Type) (*planner.Variable, error) {
	return b.SQLBody.Find(name), nil
}

// Run implements body.
func (b *sqlBody) Run(c *spi.Call, args []types.Value, emit func(types.Value) error) (types.Value, error) {
	c.Values = args
	for i, s := range b.statements {
		c.Place = s
		if i == len(b.statements)-1 && b.result.Type != types.Void {
			return b.runLast(c, &s.Statement, emit)
		}
		q, err := c.Prepare(&s.Statement)
		if err != nil {
			return types.Null, err
		}
		if err := refuseInSQL(q.Program.Plan); err != nil {
			return types.Null, err
		}
		if _, err := c.Run(q, nil); err != nil {
			return types.Null, err
		}
	}
	return types.Null, b.result.check(c, nil)
}

func refuseInSQL(p *plan.Plan) error {
	switch p.Statement.(type) {
	case *plan.Control:
		return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed in an SQL function", p.Tag)
	case *plan.CopyFrom, *plan.CopyTo:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot COPY to/from client in an SQL function")
	}
	return nil
}

// runLast runs the statement that gives the result.
func (b *sqlBody) runLast(c *spi.Call, s *spi.Statement, emit func(types.Value) error) (types.Value, error) {
	d, q, err := c.Simple(s)
	if err != nil {
		return types.Null, err
	}
	if q == nil {
		v, err := b.result.ofValue(c, d)
		if err != nil || emit == nil {
			return v, err
		}
		return types.Null, emit(v)
	}
	if err := b.result.checkPlan(c, q.Program.Plan); err != nil {
		return types.Null, err
	}
	if emit == nil {
		row, count, err := c.First(q, 1)
		if count == 0 || err != nil {
			return types.Null, err
		}
		return b.result.ofRow(c, q, row)
	}
	_, err = c.Run(q, func(row []types.Value) error {
		v, err := b.result.ofRow(c, q, row)
		if err != nil {
			return err
		}
		return emit(v)
	})
	return types.Null, err
}

// validateSQL checks a body's syntax and, unless the routine is polymorphic, its names and its result.
func validateSQL(c *spi.Call, signature spi.Signature) error {
	err := checkSQL(c, signature)
	if err == nil || sqlerr.From(err).Position > 0 {
		return err
	}
	fault := *sqlerr.From(err)
	fault.Context = fmt.Sprintf("SQL function \"%s\"", signature.Routine.Name.Name)
	return &fault
}

func checkSQL(c *spi.Call, signature spi.Signature) error {
	b, err := compileSQL(signature)
	if err != nil {
		return err
	}
	for _, s := range b.statements {
		if _, err := s.Parsed.Parse(); err != nil {
			return sqlerr.From(err).Shifted(s.Offset)
		}
	}
	if slices.ContainsFunc(b.Routine.Parameters, func(p schema.Parameter) bool { return p.Type.Family() != nil }) {
		return nil
	}
	var last *plan.Plan
	for _, s := range b.statements {
		last = nil
		if !planner.IsAnalyzed(s.Parsed) {
			continue
		}
		last, err = c.Describe(&s.Statement)
		if err != nil {
			return sqlerr.From(err).Shifted(s.Offset)
		}
		if call, ok := last.Statement.(*plan.CallProcedure); ok && call.Targets != nil {
			return sqlerr.New(sqlerr.FeatureNotSupported, "calling procedures with output arguments is not supported in SQL functions")
		}
	}
	return b.result.checkPlan(c, last)
}
