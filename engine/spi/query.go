package spi

import (
	"errors"
	"slices"

	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Query is one run of a Statement.
type Query struct {
	Request   planner.Request
	Program   *executor.Program
	Arguments []types.Value
	// Emit receives the rows, and must not keep the slice.
	Emit func([]types.Value) error
	// Lazy is set if not all rows may be wanted, or if the body goes on running between them.
	Lazy bool
	// MayCommit lets a CALL or a DO end the transaction, if the call that runs it may.
	MayCommit bool
	// Columns is set by the Host before the first row. It stays nil if the statement returns none.
	Columns []plan.ResultColumn

	statement *Statement
}

// RowType returns the type of the query's rows as records.
func (q *Query) RowType() (*types.Type, error) { return q.statement.rowType.Of(q.Columns) }

// RowTypeCache remembers the record type of one list of columns.
type RowTypeCache struct {
	first  *plan.ResultColumn
	record *types.Type
}

// Of returns the type of records with these columns.
func (c *RowTypeCache) Of(columns []plan.ResultColumn) (*types.Type, error) {
	if len(columns) == 0 {
		return types.RecordOf(nil), nil
	}
	if c.first == &columns[0] {
		return c.record, nil
	}
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		if column.Type.Depth() >= types.MaxRecordDepth {
			return nil, sqlerr.New(sqlerr.StatementTooComplex, "records are nested more than %d levels deep", types.MaxRecordDepth)
		}
		fields[i] = types.NewField(column.Name, column.Type)
		fields[i].Modifier = column.Modifier
		fields[i].Collation = collate.ForStorage(column.Collation, column.Type)
	}
	*c = RowTypeCache{first: &columns[0], record: types.RecordOf(fields)}
	return c.record, nil
}

// ErrStop, from a query's Emit, ends it early without failing it.
var ErrStop = errors.New("no more rows are wanted")

// Run carries out a query, and returns the number of rows that it has read or written. A nil emit drops them.
func (c *Call) Run(q *Query, emit func([]types.Value) error) (int64, error) {
	q.Emit = emit
	if emit == nil {
		q.Emit = func([]types.Value) error { return nil }
	}
	c.running = q.statement
	return c.run(q)
}

// Iterate is Run for a loop, whose body runs within emit and may assign to the variables.
func (c *Call) Iterate(q *Query, emit func([]types.Value) error) error {
	q.Arguments = slices.Clone(q.Arguments)
	q.Lazy = true
	q.Emit = emit
	_, err := c.run(q)
	return err
}

func (c *Call) run(q *Query) (count int64, err error) {
	size := min(q.Program.Size, maxProgramStack)
	c.stack += size
	c.evaluating = 0
	if c.stack > maxStack {
		err = ErrTooDeep
	} else {
		count, err = c.Host().Run(q)
	}
	c.stack -= size
	if errors.Is(err, ErrStop) {
		err = nil
	} else if err != nil {
		err = c.blame(err)
	}
	c.running = nil
	return count, err
}

// First runs a query, and returns a copy of its first row and the number of rows. It need not look for more than limit.
func (c *Call) First(q *Query, limit int64) (first []types.Value, count int64, err error) {
	q.Lazy = plan.IsQuery(q.Program.Statement)
	_, err = c.Run(q, func(row []types.Value) error {
		count++
		if count == 1 {
			first = slices.Clone(row)
		}
		if q.Lazy && count == limit {
			return ErrStop
		}
		return nil
	})
	return first, count, err
}

// OpenCursor makes a cursor of a query, whose statement has Body.Cursor set.
func (c *Call) OpenCursor(name string, q *Query) error {
	d := portal.Declaration{Cursor: new(*q.statement.Body.Cursor), SQL: q.statement.Text, Created: c.Context.StatementTime}
	d.Name = name
	q.Arguments = slices.Clone(q.Arguments)
	c.running = q.statement
	err := c.Host().Declare(q, d)
	if err != nil {
		err = c.blame(err)
	}
	c.running = nil
	return err
}

// DeclareWhole is a Host's Declare for a query that it runs to its end at once. depth is that of the savepoints in force.
func DeclareWhole(host Host, q *Query, d portal.Declaration, depth int) error {
	rows := spill.NewRows(host.Portals().Space)
	q.Emit = rows.Append
	_, err := host.Run(q)
	if err == nil && q.Columns == nil {
		err = ErrNoRows(q)
	}
	if err != nil {
		rows.Close()
		return err
	}
	d.Columns = q.Columns
	return host.Portals().DeclareRows(d, rows, depth)
}

// ErrNoRows refuses to go through the rows of a statement that returns none.
func ErrNoRows(q *Query) error {
	return sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot open %s query as cursor", q.Program.Tag)
}
