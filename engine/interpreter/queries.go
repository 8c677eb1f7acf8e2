package interpreter

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// prepare returns SQL of the body as a query that is ready to run. With a cursor, a SELECT is planned for one.
func (r *run) prepare(sql *plpgsql.SQL, cursor *plan.Cursor) (*spi.Query, error) {
	s := r.statement(sql)
	s.Body.Cursor = cursor
	q, err := r.call.Prepare(s)
	if err != nil {
		return nil, err
	}
	r.disown(s.Shares)
	return q, refuseControl(q.Program.Plan, "unsupported transaction command in PL/pgSQL")
}

// refuseControl refuses the statements that no body can run as SQL.
func refuseControl(p *plan.Plan, ifTransaction string) error {
	switch p.Statement.(type) {
	case *plan.Control:
		return sqlerr.New(sqlerr.FeatureNotSupported, "%s", ifTransaction)
	case *plan.CopyFrom, *plan.CopyTo:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot COPY to/from client in PL/pgSQL")
	}
	return nil
}

// computed is the statements of an EXECUTE, with their arguments.
type computed struct {
	text       string
	statements []*parser.Statement
	params     []*types.Type
	arguments  []types.Value
}

func (r *run) compute(query plpgsql.Query) (*computed, error) {
	text, isNull, err := r.written(query.SQL)
	if err != nil {
		return nil, err
	}
	if isNull {
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "query string argument of EXECUTE is null")
	}
	c := &computed{text: text}
	for _, sql := range query.Using {
		d, err := r.evaluate(sql)
		if err != nil {
			return nil, err
		}
		d = r.call.Open(d)
		c.params = append(c.params, d.Type)
		c.arguments = append(c.arguments, d.Value)
	}
	c.statements, err = parser.Split(text)
	if err != nil {
		return nil, sqlerr.From(err).InQuery(text)
	}
	return c, nil
}

func (r *run) prepareComputed(c *computed, statement *parser.Statement, cursor *plan.Cursor) (*spi.Query, error) {
	q, err := r.call.Prepare(&spi.Statement{
		Parsed: statement, Kind: string(plpgsql.KindStatement), Text: c.text, Offset: statement.Offset,
		Params: c.params, Body: planner.Body{Cursor: cursor},
	})
	if err != nil {
		return nil, err
	}
	q.Arguments = c.arguments
	return q, refuseControl(q.Program.Plan, "EXECUTE of transaction commands is not implemented")
}

// prepareQuery is prepare for one query, which may be computed.
func (r *run) prepareQuery(query plpgsql.Query, cursor *plan.Cursor) (*spi.Query, error) {
	if !query.Dynamic {
		return r.prepare(query.SQL, cursor)
	}
	c, err := r.compute(query)
	if err != nil {
		return nil, err
	}
	if len(c.statements) != 1 {
		return nil, sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	}
	return r.prepareComputed(c, c.statements[0], cursor)
}

// sql carries out a statement of SQL, or an EXECUTE.
func (r *run) sql(statement *plpgsql.Run) error {
	if statement.Dynamic {
		return r.executeText(statement)
	}
	q, err := r.prepare(statement.SQL, nil)
	if err != nil {
		return err
	}
	if statement.Targets != nil {
		return r.selectInto(q, statement, func() string { return r.describeVariables(r.statement(statement.SQL)) })
	}
	r.rowCount, err = r.call.Run(q, nil)
	switch {
	case err != nil:
		return err
	case q.Columns != nil && plan.IsQuery(q.Program.Statement):
		return errNoDestination.WithHint("If you want to discard the results of a SELECT, use PERFORM instead.")
	case q.Columns != nil:
		return errNoDestination
	case plan.ModifyIn(q.Program.Statement) != nil:
		r.setFound(r.rowCount > 0)
	}
	return nil
}

var errNoDestination = sqlerr.New(sqlerr.SyntaxError, "query has no destination for result data")

func (r *run) executeText(statement *plpgsql.Run) error {
	c, err := r.compute(statement.Query)
	if err != nil {
		return err
	}
	r.rowCount = 0
	for i, parsed := range c.statements {
		q, err := r.prepareComputed(c, parsed, nil)
		switch {
		case err != nil:
		case isDDL(q) && planner.IsSelectInto(parsed):
			err = sqlerr.New(sqlerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
				WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
		case i == len(c.statements)-1 && statement.Targets != nil:
			return r.selectInto(q, statement, func() string { return r.describeArguments(c) })
		default:
			r.rowCount, err = r.call.Run(q, nil)
		}
		if err != nil {
			return err
		}
	}
	if statement.Targets != nil {
		return errNoData
	}
	return nil
}

var errNoData = sqlerr.New(sqlerr.SyntaxError, "INTO used with a command that cannot return data")

// selectInto runs a query, and gives its first row to the statement's targets.
func (r *run) selectInto(q *spi.Query, statement *plpgsql.Run, parameters func() string) error {
	values := r.call.Host().Settings().PLpgSQL
	isWrite := !statement.Dynamic && plan.ModifyIn(q.Program.Statement) != nil && !plan.IsQuery(q.Program.Statement)
	refusesMany := statement.Strict || isWrite || !statement.Dynamic && values.ExtraErrors&settings.TooManyRows != 0
	warnsOfMany := !statement.Dynamic && values.ExtraWarnings&settings.TooManyRows != 0
	limit := int64(1)
	if statement.Dynamic {
		limit = math.MaxInt64
	} else if refusesMany || warnsOfMany {
		limit = 2
	}
	row, count, err := r.call.First(q, limit)
	if err != nil {
		return err
	}
	r.rowCount = count
	if !statement.Dynamic {
		r.setFound(count > 0)
	}
	withParameters := func(fault *sqlerr.Error) *sqlerr.Error {
		if r.PrintStrictParams && parameters() != "" {
			return fault.WithDetail("parameters: %s", parameters())
		}
		return fault
	}
	switch {
	case q.Columns == nil:
		err = errNoData
	case count == 0 && statement.Strict:
		err = withParameters(sqlerr.New(sqlerr.NoDataFound, "query returned no rows"))
	case count > 1 && refusesMany:
		err = withParameters(errManyRows)
	case count > 1 && warnsOfMany:
		err = r.notify(settings.Warning, withParameters(errManyRows))
	}
	if err != nil {
		return err
	}
	rowType, err := q.RowType()
	if err != nil {
		return err
	}
	return r.assignRow(statement.Targets, row, rowType)
}

var errManyRows = sqlerr.New(sqlerr.TooManyRows, "query returned more than one row").
	WithHint("Make sure the query returns a single row, or use LIMIT 1.")

func (r *run) describeVariables(s *spi.Statement) string {
	var parts []string
	for _, slot := range slices.Sorted(slices.Values(s.Variables())) {
		parts = append(parts, r.describe(r.Variables[slot].Name, r.read(r.Variables[slot])))
	}
	return strings.Join(parts, ", ")
}

func (r *run) describeArguments(c *computed) string {
	var parts []string
	for i, argument := range c.arguments {
		parts = append(parts, r.describe("$"+strconv.Itoa(i+1), spi.Datum{Value: argument, Type: c.params[i]}))
	}
	return strings.Join(parts, ", ")
}

func (r *run) describe(name string, d spi.Datum) string {
	if d.IsNull() {
		return name + " = NULL"
	}
	return name + " = '" + strings.ReplaceAll(d.Type.Text(&r.call.Context.Env, d.Value), "'", "''") + "'"
}

func (r *run) perform(statement *plpgsql.Perform) error {
	q, err := r.prepare(statement.SQL, nil)
	if err != nil {
		return err
	}
	r.rowCount, err = r.call.Run(q, nil)
	if err == nil {
		r.setFound(r.rowCount > 0)
	}
	return err
}

// callProcedure carries out a CALL or a DO.
func (r *run) callProcedure(statement *plpgsql.Call) error {
	q, err := r.prepare(statement.SQL, nil)
	if err != nil {
		return err
	}
	var targets []plpgsql.Target
	if call, ok := q.Program.Statement.(*plan.CallProcedure); ok {
		targets, err = outputTargets(call, statement.Names)
		if err != nil {
			return err
		}
	}
	q.MayCommit = true
	row, _, err := r.call.First(q, 1)
	for i := 0; err == nil && i < len(targets); i++ {
		err = r.assignTo(targets[i], spi.Datum{Value: row[i], Type: q.Columns[i].Type})
	}
	return err
}

// outputTargets returns the variables that were written as the arguments of a procedure's outputs.
func outputTargets(call *plan.CallProcedure, names plpgsql.Names) (targets []plpgsql.Target, _ error) {
	for i, output := range call.Call.Function.Stored.Routine.OutputParameters() {
		var v *plpgsql.Variable
		var used int
		name := call.Targets[i]
		if name != nil {
			v, used = names.Find(name)
		}
		switch {
		case v == nil || len(name) > used+1:
			const message = "procedure parameter \"%s\" is an output parameter but corresponding argument is not writable"
			return nil, sqlerr.New(sqlerr.SyntaxError, message, output.ColumnName(i))
		case v.Constant:
			return nil, errConstant(v)
		}
		targets = append(targets, plpgsql.Target{Variable: v, Field: strings.Join(name[used:], "")})
	}
	return targets, nil
}

func errConstant(v *plpgsql.Variable) error {
	return sqlerr.New(sqlerr.ErrorInAssignment, "variable \"%s\" is declared CONSTANT", v.Name)
}

func isDDL(q *spi.Query) bool {
	_, ok := q.Program.Statement.(plan.DDL)
	return ok
}
