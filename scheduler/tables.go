package scheduler

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// KeptRuns is the number of each task's runs that eddy.task_runs keeps.
const KeptRuns = 100

var (
	column = schema.NewColumn

	tasks = table.NewRecords(schema.InternalTable(schema.TaskIDs, "tasks", 2,
		column("database", types.Int8), column("name", types.Text),
		column("schedule", types.Text), column("sql", types.Text), column("owner", types.Int8), column("paused", types.Bool),
		column("next_run", types.TimestampTZ), column("last_run", types.TimestampTZ), column("run_count", types.Int8),
		column("last_error", types.Text), column("state", types.JSON)))
	runs = table.NewRecords(schema.InternalTable(schema.TaskIDs+2, "task_runs", 3,
		column("database", types.Int8), column("name", types.Text), column("run", types.Int8),
		column("started_at", types.TimestampTZ), column("finished_at", types.TimestampTZ), column("error", types.Text)))
)

// Builtin returns the objects that the catalog must have for this package.
func Builtin() []schema.Object {
	return []schema.Object{
		tasks.Table, runs.Table,
		&schema.View{Header: schema.EddyName(schema.TaskIDs+4, "tasks"), Barrier: true, BoundText: schema.BoundText{Query: `
			SELECT name, schedule, sql, eddy.role_name(owner) AS owner, paused, CASE WHEN NOT paused THEN next_run END AS next_run,
				last_run, run_count, last_error
			FROM eddy_internal.tasks WHERE database = eddy.database_id() AND eddy.acts_as(owner)`}},
		&schema.View{Header: schema.EddyName(schema.TaskIDs+5, "task_runs"), Barrier: true, BoundText: schema.BoundText{Query: `
			SELECT name, run, started_at, finished_at, error
			FROM eddy_internal.task_runs JOIN eddy_internal.tasks USING (database, name)
			WHERE database = eddy.database_id() AND eddy.acts_as(owner)`}},
	}
}

func keyValues(database schema.ID, name string) []types.Value {
	return []types.Value{types.NewInt(int64(database)), types.NewString(name)}
}

func (t *task) keyValues() []types.Value { return keyValues(t.Job.Database, t.name) }

func (t *task) key() []byte { return tasks.Key(t.keyValues()...) }

// decodeTask returns nil for nil.
func decodeTask(row []types.Value) (*task, error) {
	if row == nil {
		return nil, nil
	}
	timeOf := func(v types.Value) time.Time {
		if v.IsNull() {
			return time.Time{}
		}
		return v.Time()
	}
	t := &task{name: row[1].Str(), paused: row[5].Bool(), next: timeOf(row[6]), lastRun: timeOf(row[7]), runs: row[8].Int()}
	if !row[9].IsNull() {
		t.lastError = row[9].Str()
	}
	if err := json.Unmarshal([]byte(row[10].Str()), &t.state); err != nil {
		return nil, fmt.Errorf("state of task %q: %w", t.name, err)
	}
	t.Job.Database = schema.ID(row[0].Int())
	t.Job.SQL = row[3].Str()
	t.Job.Owner = schema.ID(row[4].Int())
	return t, nil
}

// lockedTask is a task's row, locked. Its task is nil if there is none.
type lockedTask struct {
	*task
	tx  *storage.Tx
	row table.Row
}

func lockTask(ctx context.Context, tx *storage.Tx, key []byte) (locked lockedTask, err error) {
	locked.tx = tx
	locked.row, err = tasks.Lock(ctx, tx, key)
	if err == nil {
		locked.task, err = decodeTask(locked.row.Values)
	}
	return locked, err
}

func (l lockedTask) save(ctx context.Context) error {
	state, err := json.Marshal(l.state)
	if err != nil {
		return err
	}
	return tasks.Put(ctx, l.tx, l.row, append(l.keyValues(),
		types.NewString(l.Schedule.Text), types.NewString(l.Job.SQL), types.NewInt(int64(l.Job.Owner)), types.NewBool(l.paused),
		types.NullIfZero(l.next), types.NullIfZero(l.lastRun), types.NewInt(l.runs),
		types.NullIfEmpty(l.lastError), types.NewString(string(state))))
}

// logRun records the task's latest run, and forgets the one that it displaces.
func (l lockedTask) logRun(ctx context.Context, a *attempt) error {
	row := append(l.keyValues(), types.NewInt(l.runs), types.NewTime(a.started), types.NewTime(a.finished), types.NullIfEmpty(a.failure))
	if err := runs.Put(ctx, l.tx, table.Row{}, row); err != nil {
		return err
	}
	return l.forgetRun(ctx, l.runs-KeptRuns)
}

func (l lockedTask) forgetRun(ctx context.Context, run int64) error {
	row, err := runs.Lock(ctx, l.tx, runs.Key(append(l.keyValues(), types.NewInt(run))...))
	if err != nil {
		return err
	}
	return runs.Put(ctx, l.tx, row, nil)
}
